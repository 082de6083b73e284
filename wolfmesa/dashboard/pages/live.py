"""What the pages that play societies day by day have in common."""

from abc import abstractmethod
from functools import cached_property
from typing import Any

from wolfmesa.dashboard import controls, picture, recipes
from wolfmesa.dashboard.charts import daily_charts
from wolfmesa.dashboard.pages.base import Page, Parts
from wolfmesa.dashboard.run import Run
from wolfmesa.dashboard.status import status
from wolfmesa.dashboard.view import View
from wolfmesa.errors import Stopped

OTHER_SEEDS = 30
_SEED = controls.Control("seed", "Seed", "seed: the same seed gives the same episode")


class LivePage(Page):
    names: tuple[str, ...]  # Of its societies, in the charts' legend.

    @property
    @abstractmethod
    def sides(self) -> list[View]:
        """A view a society."""

    @cached_property
    def runs(self) -> list[Run]:
        return [self.run_cache.run_of(side) for side in self.sides]

    @property
    def last_day(self) -> int:
        return max(side.parameters.days for side in self.sides) - 1

    def advance_to(self, day: int) -> None:
        try:
            for run in self.runs:
                run.advance_to(day)
        except Stopped as error:
            self.problems["page"] = str(error)

    @cached_property
    def day(self) -> int:
        """The day shown. An address or the slider runs no day that costs money."""
        if not any(run.paid for run in self.runs):
            self.advance_to(self.view.options.day)
        unfinished = (run.last_day for run in self.runs if run.last_day < run.parameters.days - 1)
        return min(self.view.options.day, self.last_day, *unfinished)

    def days_by_run(self) -> list[tuple[Run, int]]:
        """A shorter episode stays on its last day."""
        return [(run, min(self.day, run.last_day)) for run in self.runs]

    def parts(self) -> Parts:
        settings = controls.describe([side.parameters for side in self.sides], self.view.entries)
        settings.insert(3, _SEED.showing(self.view.seed, changed="seed" in self.view.entries))
        parts: Parts = {
            "controls": settings,
            "clock": {"day": self.day, "last": self.last_day},
            "colour": self.view.options.colour,
            "charts": daily_charts(self.runs, list(self.names), self.day),
        }
        for side, (run, day) in enumerate(self.days_by_run()):
            parts[f"seating{side}"] = picture.seating(run, day)
            parts[f"dots{side}"] = picture.dots(run, day, self.view.options.colour)
            parts[f"status{side}"] = status(run, day)
            parts[f"seeds{side}"] = self._other_seeds(side, run)
        return parts

    def _other_seeds(self, side: int, run: Run) -> dict[str, Any]:
        if run.paid:
            return {"text": "Other seeds are not run: language models cost money.", "marks": []}
        seeds = range(1, OTHER_SEEDS + 2)  # One to spare, so that a click moves no mark.
        rows = self.rows_of(self.run_cache.jobs.ensure(f"seeds{side}", [run.cell], seeds))
        others = [seed for seed in seeds if seed != run.seed][:OTHER_SEEDS]
        ended = {row["seed"]: row for row in rows if row["seed"] in others}
        collapses = sum(row["collapsed"] for row in ended.values())
        return {
            "text": f"{collapses} of {len(ended)} other seeds collapse"
            + "…" * (len(ended) < OTHER_SEEDS),
            "marks": [
                seed_mark(ended[seed])
                if seed in ended
                else {"seed": seed, "state": "current" if seed == run.seed else "waiting"}
                for seed in seeds
                if seed in others or seed == run.seed
            ],
        }

    def recipes(self) -> list[recipes.Recipe]:
        return [recipes.episode(side.settings, side.seed) for side in self.sides]


def seed_mark(episode: dict[str, Any]) -> dict[str, Any]:
    collapsed = episode["collapsed"]
    ending = f"collapsed on day {episode['collapse_day']}" if collapsed else "held"
    return {
        "seed": episode["seed"],
        "state": "collapsed" if collapsed else "held",
        "about": f"{ending}, severity {episode['severity']:.2f}",
    }
