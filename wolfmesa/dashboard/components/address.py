"""Keeps the browser's address and the view in step, through Solara's router."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from threading import Thread, Timer

import solara

from wolfmesa.dashboard.components.html import Element, component, tag
from wolfmesa.dashboard.session import Session
from wolfmesa.dashboard.view import View

# Changes that follow each other faster make one entry in the history, which browsers ration.
_QUIET_SECONDS = 0.8


@dataclass
class _Address:
    search: str
    query: str  # The view's own spelling of it, which leaves out what was refused.
    changed: float = 0


@component
def Address(session: Session, view: View, playing: bool) -> Element:
    """It acts in other threads, since one that draws must never wait for the session's lock."""
    router = solara.use_router()
    search, query = router.search or "", view.query
    address = solara.use_memo(lambda: _Address(search, query), [])

    def go_there() -> None:
        with session.lock:
            session.open(search)
            address.search, address.query = search, session.state.view.query

    def follow_back_and_forward() -> None:
        if search != address.search:
            Thread(target=go_there, daemon=True).start()

    def write_soon() -> Callable[[], None]:
        def write() -> None:
            with session.lock:
                if query != address.query and not timer.finished.is_set():
                    address.search = address.query = query
                    router.push(router.path + f"?{query}" * bool(query))

        now, before = time.monotonic(), address.changed
        address.changed = now if query != address.query else before
        timer = Timer(_QUIET_SECONDS * (now < before + _QUIET_SECONDS), write)
        timer.start()
        return timer.cancel

    solara.use_effect(follow_back_and_forward, [search])
    # The days of Play would fill the history.
    solara.use_effect(write_soon, [playing, view.entries | ({"day": ""} if playing else {})])
    return tag("span", hidden=True)
