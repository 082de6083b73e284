"""Draws of one boundary, from two methods that each see what the other misses.

The bootstrap knows that cells share their seeds, but not what lies between cells or beyond them.
The staircase's posterior knows that, but takes all episodes as independent. So each tail is that of
whichever method reaches further.
"""

from functools import lru_cache

import numpy as np
from scipy.special import ndtri

from wolfmesa.engine.state import Array
from wolfmesa.estimate.bootstrap import few_seeds_factor
from wolfmesa.estimate.staircase import Posterior, crossing_posterior, ladder

_FINE, _WIDE = 0.05, 0.6  # The precision of the ladder: up to twice the grid's reach, and beyond.
_ENDS = (0.025, 0.975)


@lru_cache(maxsize=512)  # A report asks for each boundary several times.
def grid_posterior(n: int, cells: tuple[tuple[int, int, int], ...]) -> Posterior:
    """From each cell's K, episodes and collapses."""
    k, episodes, collapses = np.array(cells).T
    near = ladder(n, _FINE, min(1, 2 * (k[-1] + 1) / n))
    rungs = np.unique(np.concatenate([k, near, (far := ladder(n, _WIDE, 1))[far > near[-1]]]))
    counts = np.zeros((2, rungs.size), int)
    counts[:, np.searchsorted(rungs, k)] = episodes, collapses
    return crossing_posterior(rungs, counts[0], counts[1], on_grid=True)


def _width(ordered: Array) -> float:
    low, high = np.quantile(ordered, _ENDS)
    return float(high - low)


def widened(
    resampled: Array,
    grid: tuple[float, float],
    posterior: Posterior,
    n: int,
    seeds: int,
    rng: np.random.Generator,
) -> Array:
    """Draws of K_c, from the bootstrap's. Those are ±infinity beyond the ends of the `grid`."""
    order = np.lexsort((rng.random(resampled.size), resampled))
    by_seeds, shares = resampled[order], (np.arange(order.size) + 0.5) / order.size
    first, last = np.interp(grid, posterior.k, posterior.cumulative)
    for beyond, start, end in ((by_seeds == -np.inf, 0, first), (by_seeds == np.inf, last, 1)):
        by_seeds[beyond] = posterior.quantile(np.linspace(start, end, beyond.sum() + 2)[1:-1])
    # A curve that never crosses counts as crossing at N.
    logs = np.log1p(np.sort(by_seeds).clip(max=n))
    middle = np.median(logs)
    by_seeds = np.expm1((middle + (logs - middle) * few_seeds_factor(seeds)).clip(0, np.log1p(n)))
    both = by_seeds, posterior.quantile(shares).clip(max=n)
    either = np.where(shares < 0.5, np.minimum(*both), np.maximum(*both))

    # Draws stay paired with those of other sizes and variants as far as the seeds explain them.
    on_grid = resampled.clip(*grid)
    paired = min(1.0, _width(on_grid) / max(_width(either), 1e-9))
    scores = np.empty(order.size)
    scores[order] = paired * ndtri(shares)
    scores += np.sqrt(1 - paired**2) * rng.standard_normal(order.size)
    draws = np.empty(order.size)
    draws[scores.argsort()] = either
    return draws
