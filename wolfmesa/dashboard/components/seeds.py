"""A mark for each seed, which shows how its episode ended."""

from collections.abc import Callable
from typing import Any

from wolfmesa.dashboard.components.html import Button, Element, component, tag
from wolfmesa.dashboard.components.jobs import use_job
from wolfmesa.dashboard.episodes import Fields, Job
from wolfmesa.dashboard.session import Session
from wolfmesa.report.summary import written
from wolfmesa.studies.cells import Cell

OTHER_SEEDS = 30
_SEEDS = range(1, OTHER_SEEDS + 2)  # One to spare, so that a click moves no mark.


def _mark(seed: int, state: str, about: str, on_click: Callable[[], Any], **look: Any) -> Element:
    title = f"Seed {seed}: {about}"
    return Button(f".mark.{state}", "", on_click, title=title, aria_label=title, **look)


def SeedMark(episode: Fields, cell: Cell, on_click: Callable[[], Any], **look: Any) -> Element:
    state = "collapsed" if episode["collapsed"] else "held"
    ending = f"collapsed on day {episode['collapse_day']}" if episode["collapsed"] else state
    severity = written("severity", episode["severity"], cell.parameters)
    return _mark(episode["seed"], state, f"{ending}, severity {severity}", on_click, **look)


@component
def MarkLegend(with_current: bool = True) -> Element:
    states = {"collapsed": "collapsed", "held": "held", "current": "on show"}
    keys = [tag("span.key", tag(f"i.mark.{state}"), label) for state, label in states.items()]
    return tag(".legend", *keys[: 2 + with_current])


@component
def SeedStrip(session: Session, cell: Cell, seed: int, legend: bool = True) -> Element:
    """How the same setting ends on other seeds. A click shows one."""
    by_rule = not cell.parameters.llm.acts
    progress = use_job(session, Job([cell], _SEEDS) if by_rule else None)
    if not by_rule:
        return tag(".seeds", tag("b.tally", "With LLM agents, other seeds run only when stepped."))
    others = [each for each in _SEEDS if each != seed][:OTHER_SEEDS]
    ended = {n: fields for n in others if (fields := progress.episodes.get((cell.id, n)))}
    collapses = sum(fields["collapsed"] for fields in ended.values())
    tally = f"{collapses} of {len(ended)} other seeds collapse" + "…" * (len(ended) < OTHER_SEEDS)

    def mark(number: int) -> Element:
        def show() -> None:
            session.change("seed", number)

        if number in ended:
            return SeedMark(ended[number], cell, show)
        state, about = ("current", "on show") if number == seed else ("waiting", "running")
        return _mark(number, state, about, show)

    marks = tag(".marks", *(mark(each) for each in _SEEDS if each in others or each == seed))
    return tag(".seeds", tag("b.tally", progress.failure or tally), marks, legend and MarkLegend())
