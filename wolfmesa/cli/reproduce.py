"""`wolfmesa reproduce`"""

from argparse import Namespace
from pathlib import Path

from wolfmesa.cli.study import print_forecast
from wolfmesa.studies.built_in import PAPER_STUDIES
from wolfmesa.studies.loading import load_study


def main(options: Namespace) -> None:
    folder = Path(options.out or "results/reproduce")
    studies = {
        folder / name: load_study(name).changed(seeds=options.seeds) for name in PAPER_STUDIES
    }
    if options.dry_run:
        print_forecast(studies, options)
        return

    from wolfmesa.report.build import write_joint_report
    from wolfmesa.studies.pool import open_pool
    from wolfmesa.studies.runner import fill_folder, tell
    from wolfmesa.studies.store import Folder

    store = Folder(folder)
    with (
        open_pool(options.workers, options.scheduler) as pool,
        store.claimed("studies", tell) as before,
    ):
        store.remove_outputs(before)
        store.describe(studies=PAPER_STUDIES)
        for done, (subfolder, study) in enumerate(studies.items()):
            fill_folder(study, subfolder, pool, neighbours=list(studies)[:done])
        report = write_joint_report(folder, list(PAPER_STUDIES), pool.on_this_machine)
    print(f"{report.as_text()}\n\nReport: {folder / 'report.html'}")
