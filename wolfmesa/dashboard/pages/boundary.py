"""Collapse curves and the boundary, from a sweep that runs behind the page or from a folder."""

from functools import cached_property
from typing import Any

import pandas as pd

from wolfmesa.dashboard import controls, limits, recipes
from wolfmesa.dashboard.background import Job
from wolfmesa.dashboard.controls import Control
from wolfmesa.dashboard.curves import findings
from wolfmesa.dashboard.pages.base import Page, Parts
from wolfmesa.dashboard.startup import SavedSeries, uses_llm, without_llm
from wolfmesa.dashboard.view import Options
from wolfmesa.errors import BadInput, unknown
from wolfmesa.studies.cells import Cell
from wolfmesa.studies.definition import Study
from wolfmesa.studies.loading import load_study
from wolfmesa.studies.refine import missing_cells
from wolfmesa.text_values import value_of

SLOT = "sweep"
_SWEPT = ("n", "alpha", "k", "attackers")
_MAX_SIZES = 8
_SCALING = load_study("scaling")  # The sweep is this study, changed.


def _numbers(text: str) -> list[Any]:
    values = (value_of(word) for word in text.replace(",", " ").split())
    return [value if isinstance(value, int | float) else str(value) for value in values]


class Boundary(Page):
    @cached_property
    def _saved(self) -> SavedSeries | None:
        saved, source = self.view.startup.saved, self._source
        if source != "sweep" and source not in saved:
            self.problems["source"] = str(unknown("source", source, ["sweep", *saved]))
        return saved.get(source)

    @property
    def _source(self) -> str:
        return self.view.options.source or next(iter(self.view.startup.saved), "sweep")

    @cached_property
    def _settings(self) -> dict[str, Any]:
        options, network = self.view.options, self.view.parameters.network
        fixed = without_llm(self.view.settings)
        return {name: value for name, value in fixed.items() if name not in _SWEPT} | {
            "n": [network.n] if network else _numbers(options.sizes),
            "alpha": _numbers(options.shares) if options.shares else _SCALING.sweep["alpha"],
        }

    @cached_property
    def _study(self) -> Study | None:
        """Nothing, and a problem, if the sweep cannot be run here."""
        try:
            return self._checked_study()
        except BadInput as error:
            about_shares = error.parameter == "alpha"
            self.problems["shares" if about_shares else "sizes"] = str(error)
            return None

    def _checked_study(self) -> Study:
        seeds = self.view.options.seeds
        study = _SCALING.changed(self._settings, seeds)
        seconds = seeds * sum(cell.seconds for cell in study.cells)
        why = next(filter(None, map(limits.excess, study.cells)), None)
        if len(self._settings["n"]) > _MAX_SIZES:
            why = f"more than {_MAX_SIZES} sizes would crowd the chart"
        elif not why and seconds > limits.MAX_SWEEP_SECONDS:
            why = f"this sweep would take about {seconds / 60:,.0f} minutes"
        if why:
            raise BadInput(
                f"{why}: use {recipes.sweep(self._settings, seeds, study.refine).command}"
            )
        return study

    @cached_property
    def _job(self) -> Job | None:
        if self._saved:
            return None
        if not ((study := self._study) and self.view.options.run):
            self.run_cache.jobs.drop(SLOT)
            return None

        def more(cells: list[Cell], rows: list[dict[str, Any]]) -> list[Cell]:
            return missing_cells(
                cells, pd.DataFrame(rows).assign(series="base"), study.search_up_to
            )

        return self.run_cache.jobs.ensure(
            SLOT, study.cells, study.seed_list, more if study.refine else None
        )

    @cached_property
    def _episodes(self) -> pd.DataFrame:
        if self._saved:
            return self._saved.episodes
        return pd.DataFrame(self.rows_of(self._job) if self._job else [])

    @property
    def _unfinished(self) -> str:
        if self._saved:
            return self._saved.unfinished
        done = len(self._episodes)
        stopped = self._job and not self.busy and done < self._job.total
        return "the sweep was stopped." if stopped else ""

    def _sweep_controls(self) -> list[dict[str, Any]]:
        view, saved = self.view, self.view.startup.saved

        def control(name: str, label: str, value: Any, **more: Any) -> dict[str, Any]:
            help = str(Options.model_fields[name].description)
            return Control(name, label, help).showing(value, hidden=bool(self._saved)) | more

        sources = [*((name, name) for name in saved), ("sweep", "a new sweep")]
        sizes, shares = (", ".join(map(str, self._settings[name])) for name in ("n", "alpha"))
        fixed_size = view.parameters.network and "your own network has one size"
        return [
            control("source", "Show", self._source, choices=sources, hidden=not saved),
            control("sizes", "Sizes N", sizes, inert=fixed_size),
            control("shares", "Harmful shares α", shares),
            control("seeds", "Seeds", view.options.seeds),
        ]

    def _progress(self) -> dict[str, Any]:
        done = len(self._episodes)
        if self._saved:
            return {"state": "saved", "share": 1, "text": f"{done:,} saved episodes"}
        total = len(self._study.cells) * self.view.options.seeds if self._study else 0
        total = self._job.total if self._job else total
        text = f"{done:,} of {total:,} episodes" if total else ""
        if self.view.options.run and not self.busy and done < total:
            text = f"Stopped at {text}"
        if self.view.parameters.attackers:
            text += ", with attackers by the placement and not by your list"
        if uses_llm(self.view.settings):
            text += ", by rule: no language model is asked"
        state = "running" if self.busy else "ready" if total else "refused"
        return {"state": state, "share": done / max(total, 1), "text": text}

    def parts(self) -> Parts:
        study = None if self._saved else self._study
        # A setting is marked only if it can act at neither end of the sweep.
        ends = [study.cells[0], study.cells[-1]] if study else [self.view.cell]
        settings = controls.describe([cell.parameters for cell in ends], self.view.entries, _SWEPT)
        return {
            "controls": None if self._saved else settings,
            "sweep": self._sweep_controls(),
            "progress": self._progress(),
            "findings": findings(self._episodes, self.busy, self._unfinished),
        }

    def table(self) -> pd.DataFrame:
        return self._episodes

    def recipes(self) -> list[recipes.Recipe]:
        if self._saved:
            return [recipes.report(str(self._saved.folder))]
        refine = bool(self._study and self._study.refine)
        return [recipes.sweep(self._settings, self.view.options.seeds, refine)]
