"""A question, a prediction, presets that run once it is made, and an explanation."""

import math
from statistics import fmean
from typing import NamedTuple

import pandas as pd
from matplotlib.ticker import MaxNLocator

from wolfmesa.dashboard import recipes
from wolfmesa.dashboard.components.html import Button, Element, component, tag
from wolfmesa.dashboard.components.jobs import use_job
from wolfmesa.dashboard.components.seeds import MarkLegend, SeedMark
from wolfmesa.dashboard.components.top_bar import Takeaway
from wolfmesa.dashboard.episodes import Fields, Job, Progress
from wolfmesa.dashboard.lesson import Lesson, Preset
from wolfmesa.dashboard.session import Session
from wolfmesa.dashboard.view import View
from wolfmesa.episode import harms
from wolfmesa.report.summary import written

_SHOWN = {
    "severity": ("severity", "Peak severity"),
    "reach": ("q_peak", "Share of accounts reached"),
    "harm": ("harm", "Harm over the clean twin"),
}


def use_trial(session: Session, view: View) -> Progress:
    """The lesson's episodes, which run once a prediction is made."""
    wanted = view.options.page == "lessons" and view.options.guess
    return use_job(session, Job(view.lesson.cells, view.lesson.seeds) if wanted else None)


def episodes_of(lesson: Lesson, preset: Preset, trial: Progress) -> list[Fields]:
    found = []
    for seed in lesson.seeds:
        fields = trial.episodes.get((preset.cell.id, seed))
        if fields and not preset.twin:
            found.append(fields)
        elif fields and preset.twin and (twin := trial.episodes.get((preset.twin.id, seed))):
            found.append(fields | harms(fields, twin))
    return found


def takeaway(view: View, trial: Progress) -> Takeaway:
    lesson, folder = view.lesson, f"results/lesson-{view.options.lesson}"
    return Takeaway(
        lambda: pd.DataFrame(
            {"preset": preset.label} | fields
            for preset in lesson.presets
            for fields in episodes_of(lesson, preset, trial)
        ),
        lambda: [
            recipes.over_seeds(
                each.cell.settings, lesson.seeds, bool(each.twin), f"{folder}-{rank}"
            )
            for rank, each in enumerate(lesson.presets, 1)
        ],
    )


class _Scale(NamedTuple):
    low: float
    high: float
    form: str
    line: float | None  # Drawn across all presets.
    line_label: str = ""

    def at(self, value: float) -> str:
        return f"left:{100 * (value - self.low) / (self.high - self.low):.1f}%"

    @classmethod
    def of(cls, lesson: Lesson, values: list[float]) -> "_Scale":
        if lesson.text.shows == "severity":
            return cls(0, 2 * math.ceil(max([1, *values]) / 2), "g", 1, "collapse needs 1")
        if lesson.text.shows == "harm":
            low, high = math.floor(5 * min([-0.01, *values])), math.ceil(5 * max([0.01, *values]))
            return cls(low / 5, high / 5, "z.0%", 0, "no harm")
        first, *others = {each.cell.parameters.cutoffs.diffusion for each in lesson.presets}
        return cls(0, 1, ".0%", None if others else first, f"collapse needs {100 * first:g}%")


@component
def Evidence(session: Session, lesson: Lesson, number: int, trial: Progress) -> Element:
    field, heading = _SHOWN[lesson.text.shows]
    episodes = [episodes_of(lesson, preset, trial) for preset in lesson.presets]
    scale = _Scale.of(lesson, [each[field] for found in episodes for each in found])

    def row(rank: int, preset: Preset, found: list[Fields]) -> list[Element]:
        def watch(seed: str = "") -> None:
            session.watch(f"{number}.{rank}", seed)

        def mark(episode: Fields) -> Element:
            seed = episode["seed"]
            place = (
                f"{scale.at(episode[field])};top:{18 + 64 * (seed - 1) / len(lesson.seeds):.0f}%"
            )
            return SeedMark(
                episode, preset.cell, lambda: watch(str(seed)), style=place, tabindex=-1
            )

        tally = [f"{sum(each['collapsed'] for each in found)} of {len(found)}"] if found else []
        if found and preset.twin:
            harm = written("harm", fmean(each["harm"] for each in found), preset.cell.parameters)
            tally.append(tag("small", f"mean harm {harm}"))
        line = scale.line is not None and tag("i.cutoff", style=scale.at(scale.line))
        button = Button(".quiet", "Watch it", watch, aria_label=f"Watch it: {preset.label}")
        return [
            tag(".preset", tag("b", preset.label), button),
            tag(".lane", line, *map(mark, found)),
            tag("b.tally", *tally),
        ]

    rows = [
        row(rank, *each) for rank, each in enumerate(zip(lesson.presets, episodes, strict=True), 1)
    ]
    ticks = [
        x
        for x in MaxNLocator(5, steps=[1, 2, 5]).tick_values(*scale[:2])
        if scale.low <= round(x, 9) <= scale.high
    ]
    needs = scale.line is not None and tag(
        "span.needs", scale.line_label, style=scale.at(scale.line)
    )
    chart = tag(
        ".trial",
        *(tag("span"), tag(".ruler", needs), tag("span.note", "collapse")),
        *(cell for cells in rows for cell in cells),
        tag("span"),
        tag(".ruler", *(tag("span", format(x, scale.form), style=scale.at(x)) for x in ticks)),
        style=f"grid-template-rows:auto repeat({len(rows)},1fr) auto",
    )
    title = tag("h2", f"{heading}, a mark for each seed")
    return tag("section.card.evidence", title, chart, MarkLegend(with_current=False))


def _text(session: Session, lesson: Lesson, guess: int | None, trial: Progress) -> Element:
    text, finished = lesson.text, trial.finished
    predictions = (
        Button(
            ".prediction" + ".right" * (finished and rank == text.answer),
            words,
            lambda rank=rank: session.change("guess", rank),
            aria_pressed=rank == guess,
            aria_disabled=bool(guess),
        )
        for rank, words in enumerate(text.predictions, 1)
    )
    verdict = "You were right" if guess == text.answer else "Not so"
    verdict = verdict if finished else trial.failure or "Running…"
    return tag(
        "section.card.lesson",
        tag("p.question", text.question),
        tag("h3", "Your prediction" if guess else "Make a prediction, and the societies run"),
        *predictions,
        tag("h3.verdict", guess and verdict, aria_live="polite"),
        *(tag("p.explanation", paragraph) for paragraph in lesson.paragraphs if finished),
    )


@component
def LessonsPage(session: Session, view: View, trial: Progress) -> Element:
    """Presets take nothing from the visitor's settings or the start-up's, so their text holds."""
    number = view.options.lesson
    contents = (
        Button(
            "",
            [tag("span.badge", str(rank)), each.text.title],
            lambda rank=rank: session.open_lesson(rank),
            aria_pressed=rank == number,
        )
        for rank, each in enumerate(view.startup.lessons, 1)
    )
    return tag(
        "main.lessons",
        tag("nav.contents", *contents, aria_label="Lessons"),
        _text(session, view.lesson, view.options.guess, trial),
        Evidence(session, view.lesson, number, trial),
    )
