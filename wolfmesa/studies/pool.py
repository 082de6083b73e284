"""The workers of one command."""

import itertools
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager

from wolfmesa.episode import run_episode
from wolfmesa.llm.budget import budget_name
from wolfmesa.studies.cells import Cell
from wolfmesa.studies.chunks import CHUNK_SECONDS, Row, chunked
from wolfmesa.studies.executors import Runner, open_runner

type Work = list[tuple[Cell, Iterable[int]]]

_STARTING_WORKERS_SECONDS = 4.0


class WorkerPool:
    """Workers start only when there is enough work to repay that."""

    def __init__(self, stack: ExitStack, workers: int | None, scheduler: str | None) -> None:
        self._stack, self._workers, self._scheduler = stack, workers, scheduler
        self._runner: Runner | None = None
        self._asked_for = 0.0
        self._budget = budget_name()
        if scheduler or workers is not None:
            self._runner = stack.enter_context(open_runner(workers, scheduler))

    def run(self, work: Work, seconds: float) -> Iterator[list[Row]]:
        self._asked_for += seconds
        if not self._runner and self._asked_for > _STARTING_WORKERS_SECONDS:
            self._runner = self._stack.enter_context(open_runner())
        if work and not self._scheduler:
            compile_kernels(cell for cell, _ in work)
        # A small job is still cut into several chunks, so that every worker gets some.
        chunks = chunked(work, min(CHUNK_SECONDS, seconds / 8), self._budget)
        halts: list[Exception] = []
        with open_runner(1) as alone:
            for rows in (self._runner or alone)(itertools.takewhile(lambda _: not halts, chunks)):
                if "halt" in rows[-1]:
                    halts.append(rows.pop()["halt"])
                if rows:
                    yield rows
        if halts:
            raise halts[0]


@contextmanager
def open_pool(workers: int | None = None, scheduler: str | None = None) -> Iterator[WorkerPool]:
    with ExitStack() as stack:
        yield WorkerPool(stack, workers, scheduler)


_compiled: set[tuple[str, str]] = set()


def compile_kernels(cells: Iterable[Cell]) -> None:
    """Compile once, here, rather than in every worker."""
    kinds = {(cell.parameters.scenario, cell.parameters.population) for cell in cells}
    for scenario, population in kinds - _compiled:
        run_episode(scenario=scenario, population=population, n=200)
    _compiled.update(kinds)
