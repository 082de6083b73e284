"""The module that Solara's server runs: the dashboard as a whole page, with no call to any host."""

import gc
import os
import re
import sys
import warnings
from importlib import metadata, resources
from typing import Any

import solara
import solara.server.settings

from wolfmesa.dashboard import picture, reconnection
from wolfmesa.dashboard.components.html import Element, component, tag
from wolfmesa.dashboard.run import Run
from wolfmesa.dashboard.shell import Shell
from wolfmesa.dashboard.startup import Startup
from wolfmesa.declare import bounds
from wolfmesa.episode import run_episode
from wolfmesa.errors import Stopped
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
        _use_installed_scripts()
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


def _use_installed_scripts() -> None:
    """On Windows they cannot usually be installed, so Solara fetches and keeps each one."""
    if sys.platform == "win32" and not any(metadata.distributions(name="solara-assets")):
        cdn = solara.settings.assets.cdn
        print(f"The first visit needs the internet, for scripts from {cdn}", file=sys.stderr)
        return
    # solara-assets is released less often than Solara, which may come to need newer scripts.
    page = (resources.files("solara.server") / "templates/solara.html.j2").read_text("utf-8")
    for script in set(re.findall(r"@widgetti/solara-vuetify-app@[\d.]+", page)):
        if not (solara.server.settings.assets.proxy_cache_dir / script).is_dir():
            raise Stopped(
                f"Solara {solara.__version__} lacks its scripts. In a clone, python3 wolf app "
                "installs them. Otherwise install or upgrade solara-assets, or let Solara fetch "
                "them by setting SOLARA_ASSETS_CDN=https://cdn.jsdelivr.net/npm/"
            )
    solara.settings.assets.cdn = ""  # What is not installed is then missing, not fetched.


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
