"""What only the person who starts the dashboard may choose: files, classes and language models."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

import pandas as pd

from wolfmesa.dashboard.lesson import Lesson, built_in_lessons, load_lesson
from wolfmesa.dashboard.limits import checked_cell
from wolfmesa.dashboard.run import free_model
from wolfmesa.errors import BadInput
from wolfmesa.llm.parameters import LLM
from wolfmesa.parameters import DEFAULT_SEED, Settings
from wolfmesa.parameters.settings import flatten
from wolfmesa.report.results import Results
from wolfmesa.studies.store import Folder


class SavedSeries(NamedTuple):
    folder: Path
    episodes: pd.DataFrame  # Of its finished sizes.
    unfinished: str = ""


type Panel = Callable[[Any], Any]  # Given the model, as in Mesa's `SolaraViz`.


@dataclass(frozen=True, eq=False)
class Startup:
    settings: Settings
    llm: LLM
    results: str | None
    saved: dict[str, SavedSeries]
    lesson_files: list[str]
    lessons: tuple[Lesson, ...]  # The built-in ones, then those of the files.
    panels: tuple[Panel, ...]

    @classmethod
    def of(
        cls,
        settings: Settings,
        results: str | Path | None = None,
        lessons: str | Path | Iterable[str | Path] = (),
        panels: Iterable[Panel] = (),
    ) -> Self:
        cell = checked_cell(flatten(settings), DEFAULT_SEED)
        free_model(cell, DEFAULT_SEED)  # What cannot be built is refused here, once.
        saved = _collapse_curves_in(Path(results)) if results else {}
        if results and not saved:
            raise BadInput(f"{results} holds no grid of harmful shares: open its report.html")
        files = list(map(str, [lessons] if isinstance(lessons, str | Path) else lessons))
        all_lessons = (*built_in_lessons(), *map(load_lesson, files))
        folder = str(results) if results else None
        return cls(
            cell.settings, cell.parameters.llm, folder, saved, files, all_lessons, tuple(panels)
        )

    @property
    def first_query(self) -> str:
        """A dashboard opens on what it was given."""
        if self.lesson_files:
            return f"page=lessons&lesson={len(built_in_lessons()) + 1}"
        return "page=boundary" if self.saved else ""


def _collapse_curves_in(folder: Path) -> dict[str, SavedSeries]:
    """By name, each series of a study, or of several, that has a curve to draw."""
    if studies := Folder(folder).manifest().get("studies"):
        begun = [folder / name for name in studies if (folder / name / "episodes").exists()]
        return {name: each for part in begun for name, each in _collapse_curves_in(part).items()}
    results = Results(folder)
    if results.study.search or results.study.sensitivity:
        return {}
    return {
        f"{folder.resolve().name}: {series}".removesuffix(": base"): SavedSeries(
            folder, results.settled[results.settled["series"] == series], results.unfinished
        )
        for series, episodes in results.series.items()
        if results.unfinished or episodes.groupby("n")["alpha"].nunique().max() > 1
    }


def is_llm_setting(name: str) -> bool:
    return name.partition(".")[0] == "llm"
