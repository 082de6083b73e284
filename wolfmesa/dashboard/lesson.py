"""A lesson: a question, a prediction to make, societies that answer it, and an explanation."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

from wolfmesa import plugins
from wolfmesa.dashboard import limits
from wolfmesa.declare import Group, number, option, validate
from wolfmesa.errors import BadInput
from wolfmesa.parameters import DEFAULT_SEED
from wolfmesa.parameters.settings import override
from wolfmesa.studies.cells import Cell
from wolfmesa.studies.loading import lower_keys
from wolfmesa.toml_file import toml_file

MAX_PRESETS = MAX_PREDICTIONS = 8


class LessonFile(Group):
    _noun = "key"
    title: str = option("its name in the list of lessons")
    question: str = option("what is asked")
    predictions: list[str] = option("the answers to choose from", allowed="a list of texts")
    answer: int = option("the right prediction", allowed="its number, counted from 1")
    explanation: str = option("shown afterwards; an empty line starts a paragraph", "")
    shows: Literal["severity", "reach", "harm"] = option("what places a seed's mark", "severity")
    seeds: int = number("episodes of each preset", 1, 100, 30)
    base: dict[str, Any] = option("settings that all presets share", {}, "a table of settings")
    presets: dict[str, dict[str, Any]] = option(
        "each society's settings, by its label", allowed='a table like "Small" = { n = 100 }'
    )


class Preset(NamedTuple):
    label: str
    cell: Cell
    twin: Cell | None  # If the lesson shows harm.


class Lesson(NamedTuple):
    text: LessonFile
    presets: tuple[Preset, ...]

    @property
    def seeds(self) -> range:
        return range(1, self.text.seeds + 1)

    @property
    def cells(self) -> list[Cell]:
        return [cell for _, *cells in self.presets for cell in cells if cell]

    @property
    def paragraphs(self) -> list[str]:
        return [each for each in re.split(r"\n\s*\n", self.text.explanation.strip()) if each]


def _presets(text: LessonFile) -> Iterator[Preset]:
    for label, own in text.presets.items():
        try:
            cell = limits.checked_cell(override(text.base, own), DEFAULT_SEED)
        except BadInput as error:
            raise BadInput(f"preset {label!r}: {error}") from None
        if cell.parameters.llm.acts:
            raise BadInput(f"preset {label!r} has LLM agents, which a whole class would pay for")
        twin = Cell.of({**cell.settings, "idle": True}) if text.shows == "harm" else None
        yield Preset(label, cell, twin)


def _refuse_keys_below_a_table(values: dict[str, Any]) -> None:
    """TOML puts a line into the last table above it, which surprises people."""
    for name in ("base", "presets"):
        table = values[name] if isinstance(values.get(name), dict) else {}
        for key in table.keys() & LessonFile.model_fields.keys():
            if not isinstance(table[key], dict):
                raise BadInput(f"{key} stands under [{name}]: move it above the first table")


def load_lesson(file: str | Path) -> Lesson:
    path = Path(file)
    with toml_file(path, "lesson") as values:
        values = lower_keys(values, path.parent)
        _refuse_keys_below_a_table(values)
        text = validate(LessonFile, values)
        if not 2 <= len(text.predictions) <= MAX_PREDICTIONS:
            raise BadInput(f"give from 2 to {MAX_PREDICTIONS} predictions")
        if not 1 <= text.answer <= len(text.predictions):
            raise BadInput(f"answer = {text.answer}: give from 1 to {len(text.predictions)}")
        if not 1 <= len(text.presets) <= MAX_PRESETS:
            raise BadInput(f"give from 1 to {MAX_PRESETS} presets")
        plugins.look_in(path.parent)
        lesson = Lesson(text, tuple(_presets(text)))
        if why := limits.excess_of_sweep(lesson.cells, text.seeds):
            raise BadInput(f"{why}: give fewer seeds, or smaller societies")
    return lesson


@cache
def built_in_lessons() -> tuple[Lesson, ...]:
    """`tests/dashboard/test_lessons.py` holds each to its words, on unseen seeds too."""
    return tuple(map(load_lesson, sorted((Path(__file__).parent / "lessons").glob("*.toml"))))
