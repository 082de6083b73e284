"""A question, a prediction, presets that run once it is made, and an explanation."""

from functools import cached_property
from typing import Any

import pandas as pd

from wolfmesa.dashboard import recipes
from wolfmesa.dashboard.curriculum import LESSONS, SEEDS, Lesson
from wolfmesa.dashboard.pages.base import Page, Parts
from wolfmesa.dashboard.pages.live import seed_mark
from wolfmesa.dashboard.view import query_of
from wolfmesa.studies.cells import Cell


class Lessons(Page):
    """Presets take nothing from the visitor's settings or the start-up's, so their text holds."""

    @property
    def _number(self) -> int:
        return min(self.view.options.lesson, len(LESSONS))

    @property
    def _lesson(self) -> Lesson:
        return LESSONS[self._number - 1]

    @cached_property
    def _cells(self) -> dict[str, Cell]:
        return {label: Cell.of(settings) for label, settings in self._lesson.presets.items()}

    @cached_property
    def _episodes(self) -> dict[str, list[dict[str, Any]]]:
        rows = []
        if self.view.options.guess:
            rows = self.rows_of(
                self.run_cache.jobs.ensure("lesson", [*self._cells.values()], SEEDS)
            )
        return {label: rows[rank :: len(self._cells)] for rank, label in enumerate(self._cells)}

    def _preset(self, label: str) -> dict[str, Any]:
        episodes, settings = self._episodes[label], self._lesson.presets[label]
        collapses = sum(episode["collapsed"] for episode in episodes)
        published = {"published": True} if self.view.startup.settings else {}
        return {
            "label": label,
            "tally": f"{collapses} of {len(episodes)}" if episodes else "",
            "query": query_of(settings, lesson=self._number, **published),
            "marks": [seed_mark(episode) | {"reached": episode["q_peak"]} for episode in episodes],
        }

    def parts(self) -> Parts:
        lesson, guess = self._lesson, self.view.options.guess
        presets = [self._preset(label) for label in lesson.presets]
        finished = guess and not self.busy
        return {
            "controls": None,
            "lesson": {
                "titles": [each.title for each in LESSONS],
                "number": self._number,
                "question": lesson.question,
                "predictions": lesson.predictions,
                "guess": guess,
                "answer": lesson.answer if finished else None,
                "explanation": lesson.explanation if finished else (),
            },
            "trial": {
                "presets": presets,
                "seeds": len(SEEDS),
                "cutoff": next(iter(self._cells.values())).parameters.cutoffs.diffusion,
            },
        }

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {"preset": label} | row for label, rows in self._episodes.items() for row in rows
        )

    def recipes(self) -> list[recipes.Recipe]:
        return [recipes.over_seeds(settings, SEEDS) for settings in self._lesson.presets.values()]
