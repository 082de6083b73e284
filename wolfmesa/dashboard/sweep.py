"""The Boundary page's sweep: the `scaling` study, with a visitor's sizes, shares and settings."""

from typing import Any

import pandas as pd

from wolfmesa.dashboard import limits, recipes, typed
from wolfmesa.dashboard.episodes import Fields, Job
from wolfmesa.dashboard.startup import is_llm_setting
from wolfmesa.dashboard.view import SWEPT, View
from wolfmesa.errors import BadInput
from wolfmesa.studies.cells import Cell
from wolfmesa.studies.loading import load_study
from wolfmesa.studies.refine import missing_cells

_MAX_SIZES = 8
_SCALING = load_study("scaling")


def _missing(cells: list[Cell], episodes: list[Fields]) -> list[Cell]:
    table = pd.DataFrame(episodes).assign(series="base")
    return missing_cells(cells, table, _SCALING.search_up_to)


class Sweep:
    """If it cannot be run here, it has no job, and `problems` says why."""

    def __init__(self, view: View) -> None:
        options, network = view.options, view.parameters.network
        self.settings: dict[str, Any] = {
            name: value
            for name, value in view.settings.items()
            if name not in SWEPT and not is_llm_setting(name)
        } | {
            "n": [network.n] if network else typed.numbers(options.sizes),
            "alpha": typed.numbers(options.shares) if options.shares else _SCALING.sweep["alpha"],
        }
        self.recipe = recipes.sweep(self.settings, options.seeds, _SCALING.refine)
        self.job: Job | None = None
        self.problems: dict[str, str] = {}
        try:
            if view.parameters.chosen_scenario.clean:
                raise BadInput("this scenario has no harmful agents: choose another", "alpha")
            self.job = self._checked_job(options.seeds)
        except BadInput as error:
            self.problems["shares" if error.parameter == "alpha" else "sizes"] = str(error)

    def _checked_job(self, seeds: int) -> Job:
        for size in self.settings["n"]:
            limits.check_kind("n", size)
        why = f"more than {_MAX_SIZES} sizes would crowd the chart"
        if len(self.settings["n"]) <= _MAX_SIZES:
            study = _SCALING.changed(self.settings, seeds)
            if not (why := limits.excess_of_sweep(study.cells, seeds) or ""):
                return Job(study.cells, study.seed_list, _missing if study.refine else None)
        raise BadInput(f"{why}: use {self.recipe.command}")
