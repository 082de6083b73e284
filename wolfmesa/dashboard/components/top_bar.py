"""The pages' tabs, the bill, and what can be taken away."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from threading import Event
from typing import NamedTuple, get_args

import pandas as pd
import solara

from wolfmesa.dashboard import recipes, replay
from wolfmesa.dashboard.components.html import Button, Element, component, tag
from wolfmesa.dashboard.components.scripts import Copyable, FocusedHeading
from wolfmesa.dashboard.run import BUDGET, Run
from wolfmesa.dashboard.session import Session
from wolfmesa.dashboard.view import Options, View
from wolfmesa.errors import BadInput, Stopped
from wolfmesa.files import to_csv
from wolfmesa.llm.budget import Spent, spent
from wolfmesa.llm.cache import open_cache
from wolfmesa.llm.pace import pace_of
from wolfmesa.llm.parameters import LLM

_PAGES = get_args(Options.model_fields["page"].annotation)
_SECONDS_BETWEEN_BILLS = 1


class Takeaway(NamedTuple):
    """What a page gives to download, and what reproduces it. Each is made only when asked for."""

    table: Callable[[], pd.DataFrame]
    recipes: Callable[[], list[recipes.Recipe]]


@component
def Tabs(session: Session, page: str) -> Element:
    tabs = (Button("", p, lambda p=p: session.open_page(p), aria_pressed=p == page) for p in _PAGES)
    return tag("nav", *tabs, aria_label="Pages")


def _bill(llm: LLM) -> str:
    used = Spent(0, 0, 0.0)
    with suppress(BadInput, Stopped), open_cache(llm.cache_file) as cache:  # None before a step.
        used = spent(cache, BUDGET)
    limited = (notice := pace_of(llm).notice) and f". The endpoint is busy: {notice}"
    return f"LLM bill: {used.in_words(llm.cost(0, 0) is not None)}{limited}"


@component
def Bill(llm: LLM) -> Element:
    """What all tabs together have spent."""
    text, set_text = solara.use_state("")

    def follow(closed: Event) -> None:
        set_text(_bill(llm))
        while not closed.wait(_SECONDS_BETWEEN_BILLS):
            set_text(_bill(llm))

    solara.use_thread(follow, [], intrusive_cancel=False)
    return tag("output.bill", text, title=f"The cap is {llm.max_requests:,} requests.")


def _replay_of(view: View) -> str:
    """With LLM agents, of the days that have been paid for."""
    days = Run(view.cell, view.seed).model_on(view.parameters.days).day
    model = Run(view.cell, view.seed).model_on(-1)
    recording = replay.Replay(model)
    model.run_for(days)
    return recording.page()


def _download(label: str, data: Callable[[], str], filename: str, mime_type: str) -> Element:
    button = tag("button.outline", label, type="button")
    return solara.FileDownload(data, filename, mime_type=mime_type, children=[button]).key(label)


def _ways_to_reproduce(view: View, takeaway: Takeaway, address: str | None) -> Iterator[Element]:
    startup, (commands, lines) = view.startup, zip(*takeaway.recipes(), strict=True)
    files = {"results": startup.results, "lessons": startup.lesson_files}
    if address is None:
        ways = {"In a notebook": recipes.dashboard(view.query, startup.settings, **files)}
    else:
        ways = {"Address": address + f"?{view.query}" * bool(view.query)}
    ways |= {"Command line": "\n".join(commands), "Python": "\n".join(["import wolfmesa", *lines])}
    return (Copyable.element(heading=heading, text=text) for heading, text in ways.items())


@component
def Takeaways(
    session: Session,
    page: str,
    playable: bool,
    takeaway: Callable[[], Takeaway],
    address: str | None,
) -> Element:
    """`takeaway` gives that of the page as it is at the moment of a click."""
    ways, set_ways = solara.use_state([])

    def csv() -> str:
        with session.lock:
            return to_csv(takeaway().table())

    def reproduce() -> None:
        with session.lock:
            set_ways(list(_ways_to_reproduce(session.state.view, takeaway(), address)))

    def close() -> None:
        set_ways([])

    heading = tag(
        "header", FocusedHeading.element(text="Reproduce this view"), Button("", "Close", close)
    )
    dialog = solara.v.Dialog(
        v_model=bool(ways),
        on_v_model=lambda is_open: None if is_open else close(),
        max_width="50em",
        children=[tag(".wolfmesa.reproduce", *[heading] * bool(ways), *ways, role="dialog")],
    )
    return tag(
        ".takeaways",
        _download("Download CSV", csv, f"wolfmesa-{page}.csv", "text/csv"),
        playable
        and _download("Replay", lambda: _replay_of(session.state.view), "replay.html", "text/html"),
        Button(".outline", "Reproduce", reproduce).key("reproduce"),
        dialog.key("dialog"),
    )
