"""Compiles the kernels of an ordinary day, once for an installation, on two cores.

Numba compiles one function at a time. So a second process, which is this module run as a script,
works through the same list from its other end, and each finds the other's kernels in the cache.
"""

import gc
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial

from filelock import FileLock

from wolfmesa.agents.population import Population
from wolfmesa.engine import decisions, delivery, evidence, exposure, limits, market, threads
from wolfmesa.engine.kernel import CACHE_FOLDER
from wolfmesa.engine.messages import publish_drafts
from wolfmesa.engine.readouts import read_out
from wolfmesa.estimate.information import information_measures
from wolfmesa.model.initialise import build_world
from wolfmesa.parameters import Parameters

_COMPLETE = CACHE_FOLDER / "complete"


def _calls() -> list[Callable[[], object]]:
    """Each is harmless on a society's first morning. A kernel not listed compiles at first use."""
    p = Parameters(n=200)
    population = Population(p, 1)
    world = build_world(p, 1, population)
    of_roles = (call for step in population.calls.values() for call in step)
    of_the_day = (
        publish_drafts, limits.place_benign_orders, market.clear,
        exposure.expose, market.close_day, read_out,
    )  # fmt: skip
    return [
        partial(evidence.perceive, world),
        *(partial(kernel, world, first, end, *more) for kernel, first, end, more in of_roles),
        partial(delivery.deliver, world),
        partial(market.open_day, world, 0),
        partial(limits.check_new_orders, world, world.accounts.by_rule),
        *(partial(kernel, world) for kernel in of_the_day),
    ]


@contextmanager
def _second_process() -> Iterator[None]:
    if threads.limit < 2:
        yield
        return
    quiet = subprocess.DEVNULL
    command = [sys.executable, "-P", "-m", __name__]
    with subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet) as helper:
        try:
            yield
        finally:
            helper.kill()


@cache
def compile_kernels() -> None:
    """Any other process that needs them meanwhile waits, and then loads them."""
    if _COMPLETE.exists():
        return
    with suppress(OSError), FileLock(CACHE_FOLDER / "lock"):  # With no cache, there is no sharing.
        if not _COMPLETE.exists():
            print("Compiling the simulation, once: about 15 s...", file=sys.stderr)
            with _second_process():
                for call in _calls():
                    call()
            _COMPLETE.touch()


if __name__ == "__main__":
    gc.disable()
    information_measures(decisions.empty_table(1))  # Meanwhile the first builds a society.
    for each in reversed(_calls()):
        each()
