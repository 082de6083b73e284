"""One browser tab's dashboard: it takes a request, and answers with the page's parts."""

import warnings
from collections.abc import Mapping
from typing import Any

from wolfmesa.dashboard.pages import boundary
from wolfmesa.dashboard.pages.base import Page, Parts
from wolfmesa.dashboard.pages.compare import Compare
from wolfmesa.dashboard.pages.lessons import Lessons
from wolfmesa.dashboard.pages.live import LivePage
from wolfmesa.dashboard.pages.society import Society
from wolfmesa.dashboard.run_cache import RunCache
from wolfmesa.dashboard.startup import Startup
from wolfmesa.dashboard.view import MORNING, View, view_at
from wolfmesa.errors import BadInput
from wolfmesa.files import to_csv
from wolfmesa.parameters import InertSettingWarning

PAGES: dict[str, type[Page]] = {
    "society": Society,
    "compare": Compare,
    "boundary": boundary.Boundary,
    "lessons": Lessons,
}


class Session:
    def __init__(self, startup: Startup, query: str = "") -> None:
        warnings.simplefilter("ignore", InertSettingWarning)  # The controls say so themselves.
        self.run_cache = RunCache()
        self.view, self._refusals = view_at(startup, query)

    def _page(self) -> Page:
        return PAGES[self.view.options.page](self.view, self.run_cache)

    def open(self, query: str) -> None:
        self.view, self._refusals = view_at(self.view.startup, query)

    def change(self, changes: Mapping[str, Any]) -> None:
        """A refused change leaves the view as it was."""
        entries = {str(name): str(text).strip() for name, text in changes.items()}
        try:
            self.view, self._refusals = self.view.changed(entries), {}
        except BadInput as error:
            self._refusals = {list(entries)[-1]: str(error)}

    def restore_defaults(self) -> None:
        self.view, self._refusals = self.view.with_default_settings(), {}

    def step(self) -> None:
        if isinstance(page := self._page(), LivePage):
            tomorrow = page.day + 1
            page.advance_to(tomorrow)
            self._refusals |= page.problems
            self._show_day(tomorrow)

    def reset(self) -> None:
        if isinstance(page := self._page(), LivePage):
            self.run_cache.forget(page.sides)
            self._refusals = {}
            self._show_day(MORNING)

    def sweep(self) -> None:
        self.run_cache.jobs.drop(boundary.SLOT)
        self.change({"run": "true"})

    def cancel(self) -> None:
        self.run_cache.jobs.cancel(boundary.SLOT)

    def _show_day(self, day: int) -> None:
        self.view = self.view.with_entries({"day": "" if day == MORNING else str(day)})

    def csv(self) -> str:
        return to_csv(self._page().table())

    def parts(self) -> Parts:
        page = self._page()
        parts = page.parts()
        if isinstance(page, LivePage) and page.day != self.view.options.day:
            self._show_day(page.day)
        return parts | {
            "page": self.view.options.page,
            "query": self.view.query,
            "recipes": page.recipes(),
            "problems": page.problems | self._refusals,
            "busy": page.busy,
        }

    def answer(self, request: Mapping[str, Any]) -> Parts:
        action, argument = request.get("action"), request.get("argument")
        before: View = self.view
        try:
            if action == "open":
                self.open(str(argument))
            elif action == "change" and isinstance(argument, Mapping):
                self.change(argument)
            elif action in ("step", "reset", "sweep", "cancel", "restore_defaults"):
                getattr(self, action)()
            elif action == "csv":
                return {"csv": self.csv()}
            return self.parts()
        except BadInput as error:  # Some settings fail only when a society is built.
            self.view, self._refusals = before, {"page": str(error)}
            return self.parts()

    def close(self) -> None:
        self.run_cache.close()
