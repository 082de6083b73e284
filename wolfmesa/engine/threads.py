"""Shares the rows of a large society among threads.

A part writes only to its own rows, and draws do not depend on order, so the result is the same
for any number of threads.
"""

import itertools
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numba

MIN_ROWS = 40_000  # For fewer, starting a thread costs more than it saves.
limit: int = numba.config.NUMBA_NUM_THREADS  # The cores, unless the user has set that variable.


def parts(first: int, end: int) -> list[tuple[int, int]]:
    """These rows as one range a thread."""
    count = max(1, min(limit, (end - first) // MIN_ROWS))
    return list(itertools.pairwise(first + (end - first) * i // count for i in range(count + 1)))


def in_parts[T](work: Callable[..., T], world: Any, first: int, end: int, *more: Any) -> list[T]:
    """`work(world, first, end, *more)` for each part of these rows, all at once."""
    if end - first < 2 * MIN_ROWS or limit == 1:
        return [work(world, first, end, *more)]
    own, *others = parts(first, end)
    with ThreadPoolExecutor(len(others)) as pool:
        started = [pool.submit(work, world, *rows, *more) for rows in others]
        return [work(world, *own, *more), *(each.result() for each in started)]
