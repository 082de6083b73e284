"""`wolfmesa app`"""

from argparse import Namespace

from wolfmesa.cli.parser import say_what_was_read, settings_from
from wolfmesa.errors import BadInput
from wolfmesa.parameters import resolve

MAX_PORT = 65_535


def main(options: Namespace) -> None:
    if not 0 <= options.port <= MAX_PORT:
        raise BadInput(f"--port {options.port} is not allowed: give from 0 to {MAX_PORT:,}")
    settings = settings_from(options)
    say_what_was_read([resolve(settings)])  # Before the rest loads, so that a refusal is at once.

    from wolfmesa.dashboard.server import serve
    from wolfmesa.dashboard.startup import Startup

    serve(Startup.of(settings, options.results), options.host, options.port, not options.no_open)
