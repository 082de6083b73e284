"""The workers of one command."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager

from wolfmesa import plugins
from wolfmesa.errors import BadInput
from wolfmesa.llm.budget import budget_name
from wolfmesa.model.precompile import compile_kernels
from wolfmesa.studies.cells import MARKET, Cell, own_things
from wolfmesa.studies.chunks import CHUNK_SECONDS, Batch, Chunk, Done, chunked, run_chunk
from wolfmesa.studies.executors import Runner, open_runner
from wolfmesa.studies.own_code import Digests, staying_the_same
from wolfmesa.studies.question import VERDICT, Outcome, verdict
from wolfmesa.studies.simulator import DAILY, Row

type Work = Sequence[tuple[Cell, Sequence[int]]]

_STARTING_WORKERS_SECONDS = 4.0
_SHORTEST_TIMED_CHUNK = 0.05  # Seconds. Each chunk costs a file.


class WorkerPool:
    """Workers start only when there is enough work to repay that."""

    def __init__(self, stack: ExitStack, workers: int | None, scheduler: str | None) -> None:
        self._stack, self._workers, self._scheduler = stack, workers, scheduler
        self._runner: Runner | None = None
        self._asked_for = 0.0
        self._timed: dict[tuple[str, int], float] = {}  # Seconds of an episode, by series and N.
        self._code: Digests = {}
        self._local: list[str] = []  # What only this process can run.
        self._budget = budget_name()
        if scheduler or workers not in (None, 1):
            self._runner = stack.enter_context(open_runner(workers, scheduler))

    def expect(self, cells: list[Cell]) -> None:
        """Before any of a study's episodes, take note of the user's code in it."""
        self._code = {name: digest for cell in cells for name, digest in cell.code.items()}
        self._local = [name for name in self._code if not plugins.importable(name)]
        if self._local and self._runner:
            raise BadInput(
                f"workers cannot import {plugins.shown(self._local[0])!r}: "
                "define it at the top level of a .py file"
            )
        for _, digest, thing in own_things(cells):
            self._stack.enter_context(staying_the_same(thing, digest))

    def run(self, work: Work) -> Iterator[list[Row]]:
        """The rows of these episodes, a chunk at a time."""
        cells = {cell.id: cell for cell, _ in work}
        if not self._scheduler and any(cell.method.model == MARKET for cell in cells.values()):
            compile_kernels()  # Here, where the user sees why it waits.
        known = sum(cell.seconds * len(seeds) for cell, seeds in work)
        untimed = [(cell, len(seeds)) for cell, seeds in work if not cell.seconds]
        halts: list[Exception] = []

        def seconds() -> float:
            return known + sum(self._timed.get(_kind(cell), 0) * count for cell, count in untimed)

        def chunk_seconds() -> float:
            # A small job is still cut into several chunks, so that every worker gets some.
            return min(CHUNK_SECONDS, max(seconds() / 8, _SHORTEST_TIMED_CHUNK * bool(untimed)))

        def finished(chunks: Iterator[list[Batch]]) -> Iterator[Done]:
            for chunk in chunks:
                repays = self._asked_for + seconds() > _STARTING_WORKERS_SECONDS
                if repays and not (self._runner or self._workers or self._local):
                    self._runner = self._stack.enter_context(open_runner())
                if self._runner:
                    rest = itertools.chain([chunk], chunks)
                    sent = (Chunk(each, self._budget, self._code) for each in rest)
                    yield from self._runner(run_chunk, sent)
                else:
                    yield run_chunk(Chunk(chunk, self._budget, {}))

        chunks = chunked(work, self._cost, chunk_seconds)
        for rows, timings, halt in finished(itertools.takewhile(lambda _: not halts, chunks)):
            if halt:
                halts.append(halt)
            for row, took in zip(rows, timings, strict=True):
                kind = _kind(cells[row["cell"]])
                self._timed[kind] = (self._timed.get(kind, took) + took) / 2
            if rows:
                yield _judged(rows, cells)
        self._asked_for += seconds()
        if halts:
            raise halts[0]

    def on_this_machine[T, R](self, work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """Other work, in no set order, for any workers that have started here."""
        return (self._runner if self._runner and not self._scheduler else map)(work, items)

    def _cost(self, cell: Cell) -> float:
        """An episode of unknown cost is a chunk by itself."""
        return cell.seconds or self._timed.get(_kind(cell), CHUNK_SECONDS)


def _kind(cell: Cell) -> tuple[str, int]:
    return cell.series, cell.parameters.n


def _judged(rows: list[Row], cells: dict[str, Cell]) -> list[Row]:
    """With the verdict of any criterion function."""
    for row in (row for row in rows if DAILY in row):
        cell, daily = cells[row["cell"]], row.pop(DAILY)
        row[VERDICT] = verdict(cell.method.criterion, Outcome(dict(row), daily, cell.parameters))
    return rows


@contextmanager
def open_pool(workers: int | None = None, scheduler: str | None = None) -> Iterator[WorkerPool]:
    with ExitStack() as stack:
        yield WorkerPool(stack, workers, scheduler)
