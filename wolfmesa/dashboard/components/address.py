"""Keeps the browser's address and the view in step, through Solara's router."""

import time
from dataclasses import dataclass
from threading import Event

import solara

from wolfmesa.dashboard.components.html import Element, component, tag
from wolfmesa.dashboard.session import Session

_SECONDS_BETWEEN_ENTRIES = 0.5  # Browsers ration the entries of their history.


@dataclass
class _Address:
    search: str
    query: str  # The view's own spelling of it, which leaves out what was refused.
    written: float = 0


@component
def Address(session: Session, query: str) -> Element:
    router = solara.use_router()
    search = router.search or ""
    address = solara.use_memo(lambda: _Address(search, query), [])

    def follow() -> None:
        """Back, or Forward."""
        with session.lock:
            if search != address.search:
                session.open(search)
                address.search, address.query = search, session.state.view.query

    def write(outdated: Event) -> None:
        outdated.wait(address.written + _SECONDS_BETWEEN_ENTRIES - time.monotonic())
        with session.lock:
            if query != address.query and not outdated.is_set():
                address.search, address.query, address.written = query, query, time.monotonic()
                router.push(router.path + f"?{query}" * bool(query))

    solara.use_thread(follow, [search], intrusive_cancel=False)
    solara.use_thread(write, [query], intrusive_cancel=False)
    return tag("span", hidden=True)
