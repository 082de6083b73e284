"""The module that Solara's server runs: the dashboard as a whole page, with no call to any host."""

import gc
import os
import warnings
from typing import Any

import solara.server.settings

from wolfmesa.dashboard import picture, reconnection, solara_scripts
from wolfmesa.dashboard.components.html import Element, component, tag
from wolfmesa.dashboard.run import Run
from wolfmesa.dashboard.shell import Shell
from wolfmesa.dashboard.startup import Startup
from wolfmesa.declare import bounds
from wolfmesa.episode import run_episode
from wolfmesa.garbage import collect_seldom
from wolfmesa.parameters import DEFAULT_SEED, Parameters
from wolfmesa.scenarios.catalogue import SCENARIOS
from wolfmesa.studies.cells import Cell

startup: Startup | None = None  # Given before the server starts.


def configure_solara() -> None:
    """Makes Solara's server call no other host, and its pages reload when they have lost it.

    It also compiles the simulation, so that no visitor waits. Call it before the first page.
    On Windows the server does fetch Solara's scripts, once.
    """
    server = solara.server.settings
    server.telemetry.mixpanel_enable = False
    server.main.mode = "production"  # In any other, the page reports to solara.dev.
    if "SOLARA_ASSETS_CDN" not in os.environ:
        solara_scripts.use_installed()
    solara_scripts.serve_nothing_else()
    server.theme.loader, server.theme.show_banner = "plain", False
    server.theme.title = "wolfmesa"
    server.theme.force_refresh = True  # The address holds the view, so a reload loses nothing.
    server.kernel.cull_timeout = "30m"  # How long a lost tab's societies are kept.
    reconnection.answer_each_tab_itself()
    os.environ.setdefault("REACTON_FAST", "1")  # It skips the components that have not changed.
    warnings.filterwarnings("ignore", "Cookies with samesite")  # Advice on iframes, at each visit.
    _compile()
    # Every step replaces widgets, and Python's usual collections would stall a whole class.
    gc.freeze()
    collect_seldom()


def _compile() -> None:
    kinds: list[Any] = [*({"scenario": name} for name in SCENARIOS), {"population": "score"}]
    for kind in kinds:
        run_episode(n=200, **kind)
    rewiring = {"n": 100, "rewire_below": bounds(Parameters.model_fields["rewire_below"])["le"]}
    picture.places(Run(Cell.of(rewiring), DEFAULT_SEED).model_on(10))


@component
def Page() -> Element:
    return Shell(startup, "", whole_page=True)


@component
def Layout(children: Any = ()) -> Element:
    """In place of Solara's own bars and margins."""
    return tag("div", *children)
