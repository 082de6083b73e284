"""Episodes that run behind the page, which asks now and then how far they are."""

import itertools
import threading
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

from wolfmesa.dashboard.startup import uses_llm
from wolfmesa.episode import run_episode
from wolfmesa.errors import BadInput
from wolfmesa.studies.cells import Cell

type More = Callable[[list[Cell], list[dict[str, Any]]], list[Cell]]


class Job:
    """`rows` grows by an episode's fields at a time, seed by seed, so that cells fill together.

    Then `more` is asked, with the cells and rows so far, for cells to add.
    """

    def __init__(self, cells: list[Cell], seeds: Sequence[int], more: More | None = None) -> None:
        if any(uses_llm(cell.settings) for cell in cells):
            raise BadInput("episodes with language-model agents run only when stepped")
        self.total = len(cells) * len(seeds)
        self.rows: list[dict[str, Any]] = []
        self.failure: str | None = None
        self._cancelled = threading.Event()
        self._thread = threading.Thread(target=self._run, args=(cells, seeds, more), daemon=True)
        self._thread.start()

    def _run(self, new: list[Cell], seeds: Sequence[int], more: More | None) -> None:
        cells: list[Cell] = []
        try:
            while new:
                cells += new
                self.total = len(cells) * len(seeds)
                for seed, cell in itertools.product(seeds, new):
                    if self._cancelled.is_set():
                        return
                    self.rows.append(run_episode(seed=seed, **cell.settings).fields)
                new = more(cells, self.rows) if more else []
        except Exception as error:  # The user's own classes may raise anything.
            self.failure = f"an episode failed: {error}"

    @property
    def running(self) -> bool:
        return self._thread.is_alive()

    def cancel(self) -> None:
        self._cancelled.set()


class Jobs:
    """One visitor's jobs, each in a named slot. New work cancels what its slot was doing."""

    def __init__(self) -> None:
        self._slots: dict[str, tuple[Hashable, Job]] = {}

    def ensure(
        self, slot: str, cells: list[Cell], seeds: Iterable[int], more: More | None = None
    ) -> Job:
        key = tuple(cell.id for cell in cells), (seeds := tuple(seeds))
        if slot not in self._slots or self._slots[slot][0] != key:
            self.drop(slot)
            self._slots[slot] = key, Job(cells, seeds, more)
        return self._slots[slot][1]

    def cancel(self, slot: str) -> None:
        """What has finished is kept."""
        if slot in self._slots:
            self._slots[slot][1].cancel()

    def drop(self, slot: str) -> None:
        self.cancel(slot)
        self._slots.pop(slot, None)

    def close(self) -> None:
        for slot in list(self._slots):
            self.drop(slot)
