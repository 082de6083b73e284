"""`wolfmesa app`"""

from argparse import Namespace

from wolfmesa.cli.llm_budget import billed
from wolfmesa.cli.parser import say_what_was_read, settings_from
from wolfmesa.errors import BadInput
from wolfmesa.llm.budget import charged_to
from wolfmesa.llm.forecast import Forecast
from wolfmesa.parameters import resolve

MAX_PORT = 65_535


def main(options: Namespace) -> None:
    if not 0 <= options.port <= MAX_PORT:
        raise BadInput(f"--port {options.port} is not allowed: give from 0 to {MAX_PORT:,}")
    settings = settings_from(options)
    parameters = resolve(settings)  # Before the rest loads, so that a refusal is at once.
    say_what_was_read([parameters])

    from wolfmesa.dashboard.run import BUDGET
    from wolfmesa.dashboard.server import serve
    from wolfmesa.dashboard.startup import Startup

    startup = Startup.of(settings, options.results, options.lessons)
    with charged_to(BUDGET), billed([(parameters.llm, Forecast(), 0)]):
        serve(startup, options.host, options.port, not options.no_open)
