"""The dashboard as a Solara component."""

from pathlib import Path
from typing import Any

import solara
from IPython.display import display

from wolfmesa.dashboard.startup import Startup
from wolfmesa.dashboard.widget import DashboardWidget


@solara.component  # type: ignore[untyped-decorator]
def Board(startup: Startup, query: str = "", whole_page: bool = False) -> Any:
    """Each rendering makes its own widget, and so each browser tab has its own societies."""
    return DashboardWidget.element(startup=startup, query=query, whole_page=whole_page)


def Dashboard(view: str = "", *, results: str | Path | None = None, **settings: Any) -> Any:
    """Show it in Jupyter, or in a Solara app of your own. Keywords are those of `Parameters`.

    `view` is an address of the dashboard, or its query: "page=compare&seed=3". `results` is a
    study's folder, for the Boundary page.
    """
    startup = Startup.of(settings, results)
    board = Board(startup, view)
    # Solara would show it inside a frame of its own, which reports to solara.dev and Mixpanel.
    board._ipython_display_ = lambda: display(DashboardWidget(startup=startup, query=view))
    return board
