"""Collapse curves and the boundary, from a sweep that runs behind the page or from a folder."""

from typing import NamedTuple

import pandas as pd
import solara

from wolfmesa.dashboard import recipes
from wolfmesa.dashboard.components.fields import Field, Shown
from wolfmesa.dashboard.components.html import Button, Element, Table, component, tag
from wolfmesa.dashboard.components.jobs import use_job
from wolfmesa.dashboard.components.scripts import ChartGrid, as_json
from wolfmesa.dashboard.components.top_bar import Takeaway
from wolfmesa.dashboard.controls import Control
from wolfmesa.dashboard.curves import HEADINGS, findings
from wolfmesa.dashboard.episodes import Progress
from wolfmesa.dashboard.session import Session, State
from wolfmesa.dashboard.startup import SavedSeries
from wolfmesa.dashboard.sweep import Sweep
from wolfmesa.dashboard.view import Options, View


class Source(NamedTuple):
    """Where the page's episodes come from: a saved series, or else a sweep."""

    name: str
    saved: SavedSeries | None
    sweep: Sweep | None
    progress: Progress

    def episodes(self) -> pd.DataFrame:
        if self.saved:
            return self.saved.episodes
        return pd.DataFrame(list(self.progress.episodes.values()))


def use_source(session: Session, state: State) -> Source:
    """For the shell to call, so that a sweep goes on while other pages are shown."""
    view = state.set_aside or state.view
    options, saved = view.options, view.startup.saved
    name = options.source or next(iter(saved), "sweep")
    wanted = name == "sweep" and bool(state.view.options.page == "boundary" or options.run)
    given = [wanted, view.cell.id, options.sizes, options.shares, options.seeds]
    sweep = solara.use_memo(lambda: Sweep(view) if wanted else None, given)
    job = sweep.job if sweep and options.run is not None else None
    progress = use_job(session, job, bool(options.run))
    return Source(name, saved.get(name), sweep, progress)


def takeaway(source: Source) -> Takeaway:
    if source.saved:
        recipe = recipes.report(str(source.saved.folder))
    else:
        assert source.sweep
        recipe = source.sweep.recipe
    return Takeaway(source.episodes, lambda: [recipe])


def _fields(session: Session, state: State, source: Source) -> list[Element]:
    view, sweep = state.view, source.sweep
    problems = (sweep.problems if sweep else {}) | state.problems

    def field(name: str, label: str, value: str, fixed: bool = False, **choices: str) -> Element:
        help = str(Options.model_fields[name].description)
        control = Control(name, label, help, choices=tuple(choices.items()))
        shown = Shown(control, value, problem=problems.get(name), fixed=fixed)
        return Field(shown, session.change).key(name)

    sources = {name: name for name in view.startup.saved} | {"sweep": "a new sweep"}
    fields = [field("source", "Show", source.name, False, **sources)] * (len(sources) > 1)
    if sweep:
        sizes, shares = (", ".join(map(str, sweep.settings[name])) for name in ("n", "alpha"))
        fields.append(field("sizes", "Sizes N", sizes, fixed=bool(view.parameters.network)))
        fields.append(field("shares", "Harmful shares α", shares))
        fields.append(field("seeds", "Seeds", str(view.options.seeds)))
    return fields


def _progress(session: Session, view: View, source: Source) -> Element:
    if source.saved:
        return tag(".transport", tag("output", f"{len(source.saved.episodes):,} saved episodes"))
    job, progress = source.sweep and source.sweep.job, source.progress
    done, total = len(progress.episodes), len(job.cells) * len(job.seeds) if job else 0
    total, running = progress.total or total, progress.running
    text = f"{done:,} of {total:,} episodes" * bool(total)
    text += ", with attackers by the placement and not by your list" * bool(
        view.parameters.attackers
    )
    text += ", by rule: no language model is asked" * view.parameters.llm.acts
    return tag(
        ".transport",
        Button(
            ".main", "Run", lambda: session.change("run", "true"), aria_disabled=running or not job
        ),
        Button("", "Cancel", lambda: session.change("run", "false"), aria_disabled=not running),
        tag("progress", max=max(total, 1), value=done, aria_label="Progress"),
        tag("output", text),
    )


@component
def BoundaryPage(session: Session, state: State, source: Source) -> Element:
    progress, rough = source.progress, source.progress.running
    stopped = progress.episodes and not (progress.running or progress.finished)
    unfinished = "press Run for the rest of the sweep." if stopped else ""
    unfinished = source.saved.unfinished if source.saved else progress.failure or unfinished
    found = solara.use_memo(
        lambda: findings(source.episodes(), rough, unfinished),
        [source.name, source.sweep, len(progress.episodes), rough, unfinished],
    )
    charts = as_json({"charts": found.charts, "legend": found.legend})
    controls = tag(".fields", *_fields(session, state, source))
    return tag(
        "main.boundary",
        tag("p.status", found.text, aria_live="off" if rough else "polite"),
        tag("section.card.sweep", controls, _progress(session, state.view, source)),
        tag("section.card.readouts", ChartGrid.element(charts=charts)),
        found.rows and tag("section.card.sizes", Table({HEADINGS[0]: found.rows}, HEADINGS[1:])),
    )
