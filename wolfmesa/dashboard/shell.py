"""The whole dashboard: the top bar, the settings, and the page that the view names."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import ipywidgets
import solara
import solara.lab
from IPython.display import display

from wolfmesa.dashboard import replay
from wolfmesa.dashboard.components.address import Address
from wolfmesa.dashboard.components.html import Button, Element, component, tag
from wolfmesa.dashboard.components.scripts import Styles
from wolfmesa.dashboard.components.settings import Settings
from wolfmesa.dashboard.components.top_bar import Bill, Tabs, Takeaway, Takeaways
from wolfmesa.dashboard.controls import open_controls
from wolfmesa.dashboard.pages import boundary, compare, lessons, society
from wolfmesa.dashboard.session import Session, State, use_session
from wolfmesa.dashboard.startup import Panel, Startup
from wolfmesa.dashboard.view import SWEPT, View, preset_named

_OF_THE_PAGE = {"compare": {"to"}, "boundary": {"sizes", "shares", "seeds"}}


def _settings(session: Session, state: State, source: boundary.Source) -> tuple[Element, set[str]]:
    """The column of settings, if the page has one, and the names of its controls."""
    view, names = state.view, {*open_controls(), "seed"}
    problems = {name: text for name, text in state.problems.items() if name in names}
    if state.sides:
        cells = [side.view.cell for side in state.sides]
        return Settings(session, cells, view.seed, view.own, problems), names
    if view.options.page != "boundary" or not source.sweep:
        return None, set()
    # A setting is marked only if it can act at neither end of the sweep.
    cells = [job.cells[0], job.cells[-1]] if (job := source.sweep.job) else [view.cell]
    return Settings(session, cells, None, view.own, problems, SWEPT), names - {"seed", *SWEPT}


def _notice_of_preset(session: Session, view: View) -> Element:
    if not view.options.preset:
        return None
    lesson, preset = preset_named(view.startup, view.options.preset)
    back = Button(".quiet", "Back to your settings", session.leave_preset)
    return tag("p.notice", f"From the lesson “{lesson.text.title}”: {preset.label}.", back)


def _own_address() -> str:
    """As this visitor's browser knows the server."""
    [origin, *_] = (solara.lab.headers.value or {}).get("origin", [""])
    return str(origin)


@component
def Shell(startup: Startup, query: str, whole_page: bool) -> Element:
    router = solara.use_router()
    session, state = use_session(startup, query, (router.search or "") * whole_page)
    view, name = state.view, state.view.options.page
    source, trial = boundary.use_source(session, state), lessons.use_trial(session, view)
    latest = solara.use_ref((source, trial))
    latest.current = source, trial

    def takeaway() -> Takeaway:
        state, (source, trial) = session.state, latest.current
        return {
            "society": lambda: society.takeaway(state),
            "compare": lambda: compare.takeaway(state),
            "boundary": lambda: boundary.takeaway(source),
            "lessons": lambda: lessons.takeaway(state.view, trial),
        }[state.view.options.page]()

    page = {
        "society": lambda: society.SocietyPage(session, state),
        "compare": lambda: compare.ComparePage(session, state),
        "boundary": lambda: boundary.BoundaryPage(session, state, source),
        "lessons": lambda: lessons.LessonsPage(session, view, trial),
    }[name]()
    settings, placed = _settings(session, state, source)
    agent = name == "society" and view.options.agent is not None
    placed = set() if agent else placed | _OF_THE_PAGE.get(name, set())
    problems = (tag("p", text) for culprit, text in state.problems.items() if culprit not in placed)

    address = _own_address() + router.root_path + router.path if whole_page else None
    playable = name == "society" and not replay.excess(view.parameters)
    bar = tag(
        "header.bar",
        tag("h1", tag("i.diamond"), "wolfmesa"),
        Tabs(session, name),
        startup.llm.pays and Bill(startup.llm),
        Takeaways(session, name, playable, takeaway, address),
    )
    body = tag(
        ".body",
        agent and society.ChosenAgent(session, state).key("agent"),
        settings and settings.key("settings"),
        page.key(name),
    )
    notice = name != "lessons" and _notice_of_preset(session, view)
    return tag(
        ".wolfmesa.dashboard" + ".whole-page" * whole_page,
        Styles.element(),
        whole_page and Address(session, view, state.playing),
        tag(".shell", bar, tag(".banner", *problems, role="alert"), notice, body.key("body")),
        data_lm_suppress_shortcuts="true",
    )


def Dashboard(
    view: str = "",
    *,
    results: str | Path | None = None,
    lessons: str | Path | Iterable[str | Path] = (),
    panels: Iterable[Panel] = (),
    whole_page: bool = False,
    **settings: Any,
) -> Element:
    """The dashboard, for Jupyter or a Solara app of your own. It takes `run_episode`'s keywords.

    `view` is an address of the dashboard, or its query: "page=compare&seed=3". `results` is a
    study's folder, and `lessons` are TOML files. Each of `panels` is given the model on show.
    With `whole_page`, it fills the window and keeps its view in the browser's address.
    """
    shell = Shell(Startup.of(settings, results, lessons, panels), view, whole_page)
    # Solara would show it inside a frame of its own, which reports to solara.dev and Mixpanel.
    shell._ipython_display_ = lambda: display(solara.render(shell, ipywidgets.VBox())[0])
    return shell
