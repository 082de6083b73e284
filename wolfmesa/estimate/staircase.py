"""Where a collapse curve first crosses one half, from episodes at any scattering of K.

The curve is given no shape. From the crossing outwards, its probit walks over a ladder of K: it
may stay level, climb, dip a little or, rarely, jump anywhere. How steeply it climbs is learnt.
The posterior of the crossing then follows exactly, as for any hidden Markov chain.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import gammainc, ndtr

from wolfmesa.engine.state import Array

_HALF = 40  # Levels of the probit on each side of p = ½.
_PROBITS = (np.arange(-_HALF, _HALF) + 0.5) * 0.08
_P = ndtr(_PROBITS)
_MEAN_STEPS = (0.04, 0.1, 0.25, 0.6, 1.5, 4.0)
_LEVEL, _DIP, _JUMP = 0.3, 0.04, 0.002
_STEADY_STEPS, _STEADINESS = (0.05, 0.08, 0.125, 0.2), 4  # Gamma means, and shape.
_CLIFF_STEP, _CLIFF_EDGE = 4.0, 0.5
_SLICES, _FINER_SLICES = 10, 60  # Of the gap between two rungs.
_PRIOR_OF_NO_CROSSING = 0.1


class Posterior(NamedTuple):
    k: Array
    cumulative: Array  # Ends below 1 by the chance that the curve never crosses.

    def quantile(self, share: Array | float) -> Array:
        """K, or infinity for the part of the posterior that never crosses."""
        return np.asarray(np.interp(share, self.cumulative, self.k, right=np.inf))


def ladder(n: int, precision: float, max_alpha: float) -> Array:
    """Every K while that is coarser than a third of the precision, then a geometric series."""
    rungs, top = [0], min(n - 1, max(1, round(max_alpha * n)))
    while rungs[-1] < top:
        rungs.append(min(top, rungs[-1] + max(1, int(rungs[-1] * precision / 3))))
    return np.array(rungs)


@cache
def _chains(on_grid: bool) -> tuple[Array, Array, Array]:
    """Per steepness: the walks up and down from the crossing, and where its step lands."""
    rise, above = _PROBITS[None, :] - _PROBITS[:, None], _PROBITS[_HALF:]
    walks, landings = [], []
    for mean in _MEAN_STEPS:
        climb, dip = _tail(rise, mean), _tail(-rise, mean / 2)
        walks.append(_LEVEL * np.eye(_P.size) + (1 - _LEVEL - _DIP) * climb + _DIP * dip)
        landings.append(np.exp(-above / mean))
    for mean in _STEADY_STEPS if on_grid else ():
        up_to = gammainc(_STEADINESS, _STEADINESS / mean * (rise + above[0]).clip(min=0))
        walks.append(np.diff(up_to[:, :-1], prepend=0, append=1))
        landings.append(1 - gammainc(_STEADINESS, _STEADINESS / mean * above))
    if on_grid:  # A cliff, from never to always.
        walks.append(_tail(rise, _CLIFF_STEP))
        landings.append(np.exp(above / _CLIFF_EDGE))
    upward = (1 - _JUMP) * np.array(walks) + _JUMP / _P.size
    # Below the first crossing the walk is the mirror image, but may not pass one half.
    downward = upward[:, ::-1, ::-1][:, :_HALF, :_HALF]
    downward = downward / downward.sum(axis=2, keepdims=True)
    # The two ends of the crossing step count as independent, as an exponential step's are.
    return upward, downward, landings / np.sum(landings, axis=1, keepdims=True)


@cache
def _slices(count: int) -> Array:
    """By pair of levels, in which slice of the gap the line between them crosses one half."""
    share = (0.5 - _P[:_HALF, None]) / (_P[None, _HALF:] - _P[:_HALF, None])
    return np.asarray((share * count).astype(int).reshape(-1, 1) == np.arange(count), float)


def _tail(rise: Array, mean: float) -> Array:
    """An exponential step. Whatever would pass the last level stops there."""
    ratio = np.exp(-(_PROBITS[1] - _PROBITS[0]) / mean)
    chance = np.where(rise >= 0, np.exp(-np.abs(rise) / mean) * (1 - ratio), 0.0)
    chance[:, -1 if rise[0, -1] > 0 else 0] += 1 - chance.sum(axis=1)
    return chance


def _towards_crossing(likelihood: Array, walk: Array) -> tuple[Array, Array]:
    """By rung, steepness and level: the chance of the data from there out, and its log scale."""
    chances = np.ones((len(likelihood), *walk.shape[:2]))
    scales, outer = np.ones(chances.shape[:2]), np.ones((*walk.shape[:2], 1))
    probed = (likelihood < 1).any(axis=1)
    for rung in range(probed.argmax(), len(likelihood)):  # Before any data, every chance is 1.
        if probed[rung]:
            outer *= likelihood[rung, :, None]
            scales[rung] = outer.max(axis=(1, 2))
            outer /= scales[rung, :, None, None]
        chances[rung], outer = outer[:, :, 0], walk @ outer
    return chances, np.log(scales).cumsum(axis=0)


def crossing_posterior(
    rungs: Array, episodes: Array, collapses: Array, on_grid: bool = False
) -> Posterior:
    """`episodes` and `collapses` are counts per rung, each episode with a seed of its own.

    A search fills the gaps near the crossing, and a grid does not. So `on_grid` also weighs curves
    that climb evenly, and cliffs.
    """
    logs = np.outer(collapses, np.log(_P)) + np.outer(episodes - collapses, np.log1p(-_P))
    likelihood = np.exp(logs - logs.max(axis=1, keepdims=True)) + 1e-200
    upward, downward, landing = _chains(on_grid)
    below, below_logs = _towards_crossing(likelihood[:, :_HALF], downward)
    above, above_logs = (each[::-1] for each in _towards_crossing(likelihood[::-1], upward))

    gaps = np.diff(rungs)
    prior = np.diff(np.log(rungs + 1.0)) / np.log(rungs[-1] + 1.0) * (1 - _PRIOR_OF_NO_CROSSING)
    logs = np.vstack([below_logs[:-1] + above_logs[1:], below_logs[-1]])
    weight = np.exp(logs - logs.max())
    leaves = below[:-1] * landing[:, ::-1] * weight[:-1, :, None]
    joint = leaves.mT @ (above[1:, :, _HALF:] * landing)  # By gap and pair of levels.
    # Between neighbouring K the boundary is the linear interpolation, as on a grid.
    mass = joint.reshape(gaps.size, -1) @ _slices(_SLICES) * prior[:, None]
    if mass[0].sum() > 0.99 * mass.sum():  # Below K = 1, a tenth of the gap is too much.
        mass = joint.reshape(gaps.size, -1) @ _slices(_FINER_SLICES) * prior[:, None]
    mass[gaps > 1] = mass[gaps > 1].mean(axis=1, keepdims=True)
    never = _PRIOR_OF_NO_CROSSING * weight[-1] @ below[-1].mean(axis=1)

    k = rungs[:-1, None] + gaps[:, None] * np.arange(1, mass.shape[1] + 1) / mass.shape[1]
    cumulative = mass.cumsum() / (mass.sum() + never)
    return Posterior(np.append(0, k), np.append(0, cumulative))
