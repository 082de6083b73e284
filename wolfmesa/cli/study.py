"""`wolfmesa study`"""

import math
from argparse import Namespace
from pathlib import Path
from typing import Any

import wolfmesa
from wolfmesa.cli.llm_budget import billed, needs_of, print_llm_forecast
from wolfmesa.cli.parser import say_what_was_read, settings_from
from wolfmesa.errors import Stopped
from wolfmesa.studies.built_in import study_file
from wolfmesa.studies.definition import Study
from wolfmesa.studies.loading import load_study


def main(options: Namespace) -> None:
    study = load_study(options.study)
    study = study.changed(settings_from(options), options.seeds, **refinement(options))
    source = study_file(options.study)
    usual = source if source.is_dir() else Path("results", Path(options.study).stem)
    carry_out(study, Path(options.out or usual), options)


def refinement(options: Namespace) -> dict[str, Any]:
    keys = {"refine": options.refine or None, "search_up_to": options.max_alpha}
    return {key: value for key, value in keys.items() if value is not None}


def introduce(study: Study, options: Namespace) -> None:
    say_what_was_read(cell.parameters for cell in study.cells)
    if options.dry_run:  # A real run does so itself.
        study.point_out_inert_settings()


def carry_out(study: Study, folder: Path, options: Namespace) -> None:
    introduce(study, options)
    needs = needs_of(study, folder)
    if options.dry_run:
        print_forecast({folder: study}, options)
        if needs:
            print_llm_forecast(needs)
        return
    with billed(needs):
        wolfmesa.run_study(study, folder, workers=options.workers, scheduler=options.scheduler)
    report = wolfmesa.write_report(folder)
    print(f"{report.as_text()}\n\nReport: {folder / 'report.html'}")
    if report.failed_episodes:
        raise Stopped(f"{report.failed_episodes:,} episodes failed, as the report says")


def print_forecast(studies: dict[Path, Study], options: Namespace) -> None:
    from wolfmesa.studies.executors import worker_count
    from wolfmesa.studies.runner import forecast

    total, missing, seconds = map(
        sum, zip(*(forecast(s, f) for f, s in studies.items()), strict=True)
    )
    workers = 1 if options.scheduler else worker_count(options.workers)
    wait = seconds / workers
    span = f"{wait:.0f} s" if wait < 100 else f"{wait / 60:,.0f} min"
    about = "about " * any(bool(study.search or study.arena) for study in studies.values())
    time = "" if math.isnan(wait) else f": roughly {span} on {workers} core{'s' * (workers > 1)}"
    more = ", and any that refining adds" * any(study.refine for study in studies.values())
    print(f"{about}{total:,} episodes, {missing:,} still to run{time}{more}")
