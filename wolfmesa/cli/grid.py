"""`wolfmesa grid`"""

from argparse import Namespace
from pathlib import Path

from wolfmesa.cli.parser import settings_from
from wolfmesa.cli.study import carry_out, refinement
from wolfmesa.errors import BadInput
from wolfmesa.studies.definition import Study
from wolfmesa.text_values import value_of


def main(options: Namespace) -> None:
    given = {"n": options.sizes, "alpha": options.shares, "k": options.counts}
    axes = {
        name: [value_of(text) for word in words for text in word.split(",") if text]
        for name, words in given.items()
        if words
    }
    settings = settings_from(options)
    if twice := axes.keys() & settings.keys():
        raise BadInput(f"{twice.pop()} is given twice")
    folder = Path(options.out or "results/grid")
    grid = Study(title="Grid", episodes_csv=True)
    carry_out(grid.changed(settings | axes, options.seeds, **refinement(options)), folder, options)
    if not options.dry_run:
        print(f"Episodes: {folder / 'episodes.csv'}")
