"""Finds a boundary with no grid: each round of episodes goes where the boundary probably is."""

import itertools
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import bdtrc

from wolfmesa.engine.state import Array
from wolfmesa.estimate.boundary import NONE_NEEDED
from wolfmesa.estimate.staircase import Posterior, crossing_posterior, ladder
from wolfmesa.studies.cells import Cell
from wolfmesa.studies.definition import Study

type Probes = list[tuple[Cell, int]]  # With the seed of each.

_DOUBT = 0.001
_FIRST_SHARE = 1 / 32  # Of the range.
_SMALLEST_ROUND = 4
_GOLDEN_RATIO = (1 + 5**0.5) / 2
_SWEEP_RATIO, _SWEEP_SEEDS = 1.4, 6


class Boundary(NamedTuple):
    """α_c with its 95% interval. What is unresolved is None."""

    alpha_c: float | None
    low: float | None
    high: float | None
    k_c: float | None
    n: int
    episodes: int
    status: str  # resolved, imprecise (the episodes ran out), unresolved, or NONE_NEEDED


def typical_episodes(n: int, study: Study) -> int:
    """For S1, whose curves sharpen as N grows. Good to a factor of three or so."""
    return min(
        study.search_episodes, int(30 + (0.05 / (study.search or 1)) ** 2 * min(300, 300_000 / n))
    )


def summarise(posterior: Posterior, n: int, counts: Array, study: Study) -> Boundary:
    """`counts` has the episodes on each rung, and then the collapses."""
    episodes, precision, (clean, collapsed) = int(counts[0].sum()), study.search or 0, counts[:, 0]
    # The posterior takes the curve to begin below one half.
    doubt = 0.5 if episodes >= study.search_episodes else _DOUBT
    if 2 * collapsed > clean and bdtrc(collapsed - 1, clean, 0.5) < doubt:
        return Boundary(None, None, None, None, n, episodes, NONE_NEEDED)
    low, middle, high = posterior.quantile(np.array([0.025, 0.5, 0.975])).tolist()
    if np.isinf(high):
        return Boundary(
            None, None if np.isinf(low) else low / n, None, None, n, episodes, "unresolved"
        )
    status = "resolved" if high - low <= 2 * precision * middle else "imprecise"
    return Boundary(middle / n, low / n, high / n, middle, n, episodes, status)


def search(n: int, collapses_at: Callable[[list[int]], list[bool]], study: Study) -> Boundary:
    """`collapses_at` runs one new episode for each K that it is given."""
    precision, max_episodes = study.search or 0, study.search_episodes
    rungs = ladder(n, precision, study.search_up_to)
    episodes, collapses = np.zeros(rungs.size, int), np.zeros(rungs.size, int)
    swept = False
    while True:
        posterior, used = crossing_posterior(rungs, episodes, collapses), int(episodes.sum())
        found = summarise(posterior, n, np.array([episodes, collapses]), study)
        nowhere = found.low is None
        if found.status in ("resolved", NONE_NEEDED) or used >= max_episodes or (nowhere and swept):
            return found
        if nowhere:  # A curve may rise and fall again, so look everywhere before giving up.
            steps = int(np.log(rungs[-1]) / np.log(_SWEEP_RATIO)) + 1
            chosen = np.unique(
                np.searchsorted(rungs, np.geomspace(1, rungs[-1], steps + 1).round())
            )
            chosen, swept = np.tile(chosen, _SWEEP_SEEDS), True
        else:
            chosen = _next_round(posterior, rungs, episodes)
        chosen = chosen[: max_episodes - used]
        np.add.at(episodes, chosen, 1)
        np.add.at(collapses, chosen, collapses_at(rungs[chosen].tolist()))


def _next_round(posterior: Posterior, rungs: Array, episodes: Array) -> Array:
    """Rungs at the posterior's quantiles, climbing no faster than by doubling."""
    size = max(_SMALLEST_ROUND, int(episodes.sum()) // 32 * 2)
    highest = rungs[np.flatnonzero(episodes)].max(initial=0)
    ceiling = min(max(2 * highest, _FIRST_SHARE * rungs[-1], 2), rungs[-1])
    wanted = np.minimum(posterior.quantile((np.arange(size) + 0.5) / size), ceiling)
    # Between two rungs, each gets episodes in proportion to its weight in the interpolation.
    dither = (np.arange(size) + episodes.sum()) * _GOLDEN_RATIO % 1
    return np.asarray(np.interp(wanted, rungs, np.arange(rungs.size)) + dither).astype(int)


def search_boundary(
    cell: Cell,
    run: Callable[[Probes], list[bool]],
    study: Study,
    first_seed: int = 1,
) -> Boundary:
    seeds, with_k = itertools.count(first_seed), cache(cell.with_k)

    def collapses_at(ks: list[int]) -> list[bool]:
        return run([(with_k(k), next(seeds)) for k in ks])

    return search(cell.parameters.n, collapses_at, study)
