"""The unit of work: about a second of episodes, which any worker anywhere can run."""

import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from wolfmesa.engine.graphs import DroppedWarning
from wolfmesa.errors import BadInput, EpisodeFailed, Stopped
from wolfmesa.llm.budget import charged_to
from wolfmesa.parameters import InertSettingWarning
from wolfmesa.studies import own_code
from wolfmesa.studies.cells import Cell
from wolfmesa.studies.identity import identity
from wolfmesa.studies.simulator import Row

CHUNK_SECONDS = 1.0
_MAX_EPISODES = 400  # In a chunk, however cheap: their rows wait in memory.


class Batch(NamedTuple):
    cell: Cell
    seeds: list[int]


class Chunk(NamedTuple):
    batches: list[Batch]
    budget: str | None  # Whose cap its LLM requests count against.
    code: own_code.Digests  # What a worker must have: all of the study's, since it may share state.


class Done(NamedTuple):
    rows: list[Row]  # A failed episode has its `error`, and no outcome.
    seconds: list[float]
    # What stopped an LLM run. Raising it would end the other workers, and lose the replies that
    # they are waiting for.
    halt: Exception | None = None


def chunked(
    work: Iterable[tuple[Cell, Iterable[int]]],
    cost: Callable[[Cell], float],
    seconds: Callable[[], float],
) -> Iterator[list[Batch]]:
    """Both estimates are asked for anew with each chunk, since they improve as chunks are done."""
    chunk: list[Batch] = []
    share = step = 0.0
    for cell, seeds in work:
        # A criterion function stays behind, since a lambda cannot travel.
        criterion = cell.method.criterion._replace(function=None)
        sent = cell._replace(method=cell.method._replace(criterion=criterion))
        for seed in seeds:
            if not chunk or chunk[-1].cell is not sent:
                chunk.append(Batch(sent, []))
                step = max(cost(cell) / max(seconds(), 1e-9), 1 / _MAX_EPISODES)
            chunk[-1].seeds.append(seed)
            share += step
            if share >= 1:
                yield chunk
                chunk, share = [], 0.0
    if chunk:
        yield chunk


@contextmanager
def without_notes() -> Iterator[None]:
    """Silences the notes on settings, which every one of many episodes would repeat."""
    with (
        warnings.catch_warnings(action="ignore", category=InertSettingWarning),
        warnings.catch_warnings(action="ignore", category=DroppedWarning),
    ):
        yield


def run_chunk(chunk: Chunk) -> Done:
    own_code.require(chunk.code)
    done = Done([], [])
    with without_notes():  # The study has pointed them out once.
        for cell, seeds in chunk.batches:
            if identity(cell) != cell.id:
                raise Stopped("a worker has another version of wolfmesa")
            for seed in seeds:
                started = time.perf_counter()
                try:
                    with charged_to(chunk.budget):
                        done.rows.append(_row(cell, seed))
                except (Stopped, BadInput) as halt:
                    if not cell.parameters.llm.acts:
                        raise
                    return done._replace(halt=halt)
                done.seconds.append(time.perf_counter() - started)
    return done


def _row(cell: Cell, seed: int) -> Row:
    p = cell.parameters
    row = {"cell": cell.id, "n": p.n, "k": p.k, "alpha": p.alpha, "realised_alpha": p.k / p.n}
    try:
        return row | {"seed": seed} | _measure(cell, seed) | {"error": None}
    except EpisodeFailed as failure:
        outcome = {"seed": seed, "severity": None, "collapsed": None, "error": str(failure)}
        return row | outcome | dict(failure.fields)


def _measure(cell: Cell, seed: int) -> Row:
    return cell.simulator.run(cell, seed)
