"""The module that Solara's server runs: the dashboard as a whole page, with no call to any host."""

import warnings
from typing import Any

import solara
import solara.server.settings

from wolfmesa.dashboard.component import Board
from wolfmesa.dashboard.run import Run
from wolfmesa.dashboard.startup import Startup
from wolfmesa.declare import bounds
from wolfmesa.parameters import DEFAULT_SEED, Parameters
from wolfmesa.scenarios.catalogue import SCENARIOS
from wolfmesa.studies.cells import Cell
from wolfmesa.studies.pool import compile_kernels

_startup = Startup()


def prepare(startup: Startup) -> None:
    """Call it once, before the server starts."""
    global _startup
    _startup = startup
    server = solara.server.settings
    server.telemetry.mixpanel_enable = False
    server.main.mode = "production"  # In any other, the page reports to solara.dev.
    solara.settings.assets.cdn = ""  # A file that is not installed is then missing, not fetched.
    server.theme.loader, server.theme.show_banner = "plain", False
    server.theme.title = "wolfmesa"
    server.kernel.cull_timeout = "30m"  # How long a lost tab's societies are kept.
    warnings.filterwarnings("ignore", "Cookies with samesite")  # Advice on iframes, at each visit.
    _compile()
    Run(Cell.of(startup.settings), DEFAULT_SEED)  # What cannot be built is refused here, once.


def _compile() -> None:
    """So that no visitor waits for the compiler."""
    kinds = [*({"scenario": name} for name in SCENARIOS), {"population": "score"}]
    compile_kernels(map(Cell.of, kinds))
    rewiring = {"n": 100, "rewire_below": bounds(Parameters.model_fields["rewire_below"])["le"]}
    Run(Cell.of(rewiring), DEFAULT_SEED).advance_to(10)


@solara.component  # type: ignore[untyped-decorator]
def Page() -> None:
    solara.Title("wolfmesa")
    Board(_startup, whole_page=True)


@solara.component  # type: ignore[untyped-decorator]
def Layout(children: Any = ()) -> Any:
    """In place of Solara's own bars and margins."""
    return solara.Div(children=list(children))
