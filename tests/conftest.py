import gc
import os
import runpy
import signal
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest
from hypothesis import HealthCheck, settings

from wolfmesa.cli import main

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=40,
    suppress_health_check=list(HealthCheck),
)  # fmt: skip
settings.load_profile("seeded")

MAX_WORKERS = 4  # Each imports everything, and starts processes of its own.
STARTUP = Path(__file__).parent / "startup"


def is_worker(config):
    return hasattr(config, "workerinput")


def pytest_xdist_auto_num_workers(config):
    """The whole suite is shared out. Chosen tests run in this process, unless `-n` is given."""
    chosen = config.args_source == config.ArgsSource.ARGS or config.option.keyword
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return 0 if chosen or cores == 1 else min(cores, MAX_WORKERS)


def pytest_configure(config):
    if is_worker(config):
        return
    runpy.run_path(STARTUP / "sitecustomize.py")
    # A shell's background job ignores Ctrl-C, and so would the processes that tests interrupt.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    environment = pytest.MonkeyPatch()
    config.add_cleanup(environment.undo)
    environment.setenv("PYTHONPATH", str(STARTUP), prepend=os.pathsep)
    # Or each of some sixty processes would compile the package's source.
    environment.delenv("PYTHONDONTWRITEBYTECODE", raising=False)


def pytest_collection_modifyitems(config, items):
    """What is quick comes last, so that the workers end together."""
    if is_worker(config):
        items.sort(key=lambda item: not item.get_closest_marker("slow"))
    gc.freeze()  # What has been imported is no garbage.


@pytest.fixture
def cli(capsys):
    """Runs a command in this process, and gives its status, stdout and stderr."""

    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def visitor():
    """Opens a dashboard at an address, with what it is started with as keywords."""
    from visitor import Visitor

    opened = []

    def open_at(query="", **start_up):
        opened.append(Visitor(query, **start_up))
        return opened[-1]

    yield open_at
    for each in opened:
        each.close()
