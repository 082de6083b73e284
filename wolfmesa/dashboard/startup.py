"""What only the person who starts the dashboard may choose: files, classes and language models."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Self

import pandas as pd

from wolfmesa.dashboard.limits import checked_cell
from wolfmesa.errors import BadInput
from wolfmesa.parameters import DEFAULT_SEED, Settings
from wolfmesa.parameters.settings import flatten
from wolfmesa.report.results import Results
from wolfmesa.studies.store import Folder


class SavedSeries(NamedTuple):
    folder: Path
    episodes: pd.DataFrame  # Of its finished sizes.
    unfinished: str = ""


@dataclass(frozen=True, eq=False)
class Startup:
    settings: Settings = field(default_factory=dict)
    saved: dict[str, SavedSeries] = field(default_factory=dict)

    @classmethod
    def of(cls, settings: Settings, results: str | Path | None = None) -> Self:
        cell = checked_cell(flatten(settings), DEFAULT_SEED)
        saved = _collapse_curves_in(Path(results)) if results else {}
        if results and not saved:
            raise BadInput(f"{results} holds no grid of harmful shares: open its report.html")
        return cls(cell.settings, saved)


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


def uses_llm(settings: Settings) -> bool:
    return any(map(is_llm_setting, settings))


def without_llm(settings: Settings) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if not is_llm_setting(name)}
