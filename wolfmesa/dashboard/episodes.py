"""Whole episodes that run behind the pages. What has run once is remembered, for every visitor."""

import itertools
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from typing import Any, NamedTuple

from wolfmesa.episode import run_episode
from wolfmesa.errors import BadInput
from wolfmesa.studies.cells import Cell

type Fields = dict[str, Any]
type Key = tuple[str, int]  # A cell's id, and a seed.

_MAX_REMEMBERED = 50_000
_SECONDS_BETWEEN_REPORTS = 0.4
_remembered: dict[Key, Fields] = {}
# One at a time, in the order asked: visitors take turns, and steps still get the processor.
_worker = ThreadPoolExecutor(1)


class Job(NamedTuple):
    cells: Sequence[Cell]
    seeds: Sequence[int]
    # Given the cells so far and their episodes, any cells to add.
    more: Callable[[list[Cell], list[Fields]], list[Cell]] | None = None

    @property
    def key(self) -> tuple[Any, ...]:
        return *(cell.id for cell in self.cells), self.seeds


class Progress(NamedTuple):
    episodes: dict[Key, Fields]
    total: int
    running: bool = False
    failure: str | None = None

    @property
    def finished(self) -> bool:
        return 0 < len(self.episodes) == self.total and not (self.running or self.failure)


def _simulated(cell: Cell, seed: int) -> Fields:
    if cell.parameters.llm.acts:
        raise BadInput("episodes with language-model agents run only when stepped")
    if (key := (cell.id, seed)) not in _remembered:
        if len(_remembered) >= _MAX_REMEMBERED:
            del _remembered[next(iter(_remembered))]
        _remembered[key] = run_episode(seed=seed, **cell.settings).fields
    return _remembered[key]


def carry_out(job: Job, stop: Event) -> Iterator[Progress]:
    """Seed by seed, so that cells fill together. Once stopped, it only gathers what has run."""
    cells, new, reported = list[Cell](), list({each.id: each for each in job.cells}.values()), 0.0
    episodes: dict[Key, Fields] = {}
    try:
        while new:
            cells += new
            total, wanted = len(cells) * len(job.seeds), list(itertools.product(job.seeds, new))
            keys = ((cell.id, seed) for seed, cell in wanted)
            episodes |= {key: fields for key in keys if (fields := _remembered.get(key))}
            for seed, cell in wanted:
                if (cell.id, seed) in episodes or stop.is_set():
                    continue
                if time.monotonic() > reported + _SECONDS_BETWEEN_REPORTS:
                    yield Progress(dict(episodes), total, running=True)
                    reported = time.monotonic()
                episodes[cell.id, seed] = _worker.submit(_simulated, cell, seed).result()
            whole = len(episodes) == total
            new = job.more(cells, list(episodes.values())) if job.more and whole else []
    except Exception as error:  # The user's own classes may raise anything.
        yield Progress(episodes, len(cells) * len(job.seeds), failure=f"an episode failed: {error}")
    else:
        yield Progress(episodes, len(cells) * len(job.seeds))
