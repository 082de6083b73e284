"""Collapse curves, the boundary α_c(N) where they cross one half, and the exponent ν."""

import warnings
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from wolfmesa.engine.state import Array
from wolfmesa.estimate.bootstrap import DRAWS, Estimate, log_fit, resampled_means, tidy
from wolfmesa.estimate.interval import grid_posterior, widened

RESOLVED, COARSE, SHORT = "resolved", "grid too coarse", "grid too short"
ABOVE, BELOW = "unresolved: above the grid", "unresolved: below the grid"
NONE_NEEDED = "unresolved: it collapses with no harmful agent"
_COARSE_RATIO = 1.35  # Of the two K that bracket the boundary.
_ADDED_AT_A_TIME = 3


class Exponent(NamedTuple):
    nu: Estimate
    sizes: list[int]  # Those resolved in the data, from which the estimate comes.
    prefactor: float  # α_c = prefactor · N^(−ν)

    @property
    def count_exponent(self) -> Estimate:
        """K_c grows as N to this power."""
        return Estimate(1 - self.nu.estimate, 1 - self.nu.high, 1 - self.nu.low, self.nu.draws)


def with_threshold(episodes: pd.DataFrame, scale: float) -> pd.DataFrame:
    """Return the same episodes, with collapse recounted as a severity of at least `scale`."""
    severity = episodes["severity"]
    collapsed = (severity >= scale).where(severity.notna())
    return episodes.assign(collapsed=collapsed, criterion=f"severity >= {scale}")


def collapse_curves(episodes: pd.DataFrame) -> pd.DataFrame:
    """Return the share `p` of each cell's episodes that collapse, with a Wilson interval."""
    from statsmodels.stats.proportion import proportion_confint

    cells = tidy(episodes, "collapsed").groupby(["n", "alpha", "k"])["collapsed"]
    curves = cells.agg(episodes="size", collapses="sum", p="mean").reset_index()
    low, high = proportion_confint(curves["collapses"], curves["episodes"], method="wilson")
    return curves.assign(p_low=low.clip(0, curves["p"]), p_high=high.clip(curves["p"], 1))


def crossing(alphas: Array, curves: Array, level: float = 0.5) -> Array:
    """Where each row of `curves` first rises through `level`; NaN if that is off the grid."""
    rows, first = np.arange(len(curves)), (curves >= level).argmax(axis=1)
    before = np.maximum(first - 1, 0)
    low, high = curves[rows, before], curves[rows, first]
    with np.errstate(divide="ignore", invalid="ignore"):
        between = alphas[before] + (level - low) / (high - low) * (alphas[first] - alphas[before])
    return np.where(first > 0, between, np.where(high == level, alphas[0], np.nan))


def boundary_draws(tables: list[pd.DataFrame], draws: int = DRAWS) -> list[pd.DataFrame]:
    """Per table: the estimates of α_c, then a row a draw, with a column a size."""
    resampled = []
    for rank, (cells, p) in enumerate(resampled_means(tables, "collapsed", draws)):
        episodes = tidy(tables[rank], "collapsed")
        sizes = {
            n: _draws_of(n, size["alpha"].to_numpy(), p[:, size.index], episodes, rank)
            for n, size in cells.groupby("n")
        }
        resampled.append(pd.DataFrame(sizes))
    return resampled


def _draws_of(n: int, alphas: Array, p: Array, episodes: pd.DataFrame, rank: int) -> Array:
    p = np.where(np.isnan(p), p[0], p)
    alpha_c = crossing(alphas, p)
    # Two α may round to one K, whose episodes then count once.
    distinct = episodes[episodes["n"] == n].drop_duplicates(["k", "seed"])
    k, cell, counts = np.unique(distinct["k"], return_inverse=True, return_counts=True)
    if counts.max() < 2:  # One seed says nothing about spread.
        return np.append(alpha_c[0], np.full(len(p) - 1, np.nan))
    collapses = np.bincount(cell, distinct["collapsed"]).astype(int)
    posterior = grid_posterior(int(n), tuple(zip(k, counts, collapses, strict=True)))
    k_c = np.where(np.isnan(alpha_c), np.where(p[:, 0] > 0.5, -np.inf, np.inf), n * alpha_c)
    grid, rng = (n * alphas[0], n * alphas[-1]), np.random.default_rng([rank, int(n)])
    seeds = distinct["seed"].nunique()
    return np.append(alpha_c[0], widened(k_c[1:], grid, posterior, n, seeds, rng) / n)


def boundaries(episodes: pd.DataFrame, draws: int = DRAWS) -> pd.DataFrame:
    """Return the critical share `alpha_c` and count `k_c` of each size, with 95% intervals.

    An unresolved boundary is NaN. `status` says what the grid lacks, and `add_k` which counts to
    run next.
    """
    [resampled] = boundary_draws([episodes], draws)
    rows = []
    for n, curve in collapse_curves(episodes).groupby("n"):
        alpha_c = Estimate.of(resampled[n].to_numpy())
        k_c = Estimate.of(n * resampled[n].to_numpy())
        intervals = alpha_c.columns("alpha_c") | k_c.columns("k_c")
        rows.append({"n": n} | intervals | _shape_of(curve, k_c) | {"draws": alpha_c.draws})
    return pd.DataFrame(rows).astype({"k_below": "Int64", "k_above": "Int64"})


def _shape_of(curve: pd.DataFrame, k_c: Estimate) -> dict[str, Any]:
    alphas, p, k = (curve[name].to_numpy() for name in ("alpha", "p", "k"))
    early, half, late = (crossing(alphas, p[None], level)[0] for level in (0.1, 0.5, 0.9))
    resolved, first = np.isfinite(half), int((p >= 0.5).argmax())
    status, wanted = _what_the_grid_lacks(k, p, k_c)
    return {
        "status": status,
        "add_k": sorted({*np.clip(wanted, 0, curve["n"].iloc[0] - 1).tolist()} - {*k.tolist()}),
        "k_below": k[max(first - 1, 0)] if resolved else None,
        "k_above": k[first] if resolved else None,
        "second_crossing": bool(resolved and (p[first:] < 0.5).any()),
        "width": late - early,
        "logistic_midpoint": logistic_midpoint(curve) if resolved else np.nan,
    }


def _what_the_grid_lacks(k: Array, p: Array, k_c: Estimate) -> tuple[str, Array]:
    higher = np.ceil(max(k[-1], 1) * np.array([1.25, 1.5, 2])).astype(int)
    lower = np.array([0, *(k[0] * np.array([0.25, 0.5, 0.75]))], int)
    if p[0] > 0.5:
        return BELOW if k[0] else NONE_NEEDED, lower
    if p.max() < 0.5:
        return ABOVE, higher
    first = int((p >= 0.5).argmax())
    below, above = k[max(first - 1, 0)], k[first]
    if above > max(below + 1, below * _COARSE_RATIO):
        between = np.geomspace(below + 1, above + 1, _ADDED_AT_A_TIME + 2)[1:-1] - 1
        return COARSE, between.round().astype(int)
    if k_c.high > k[-1] and p[-1] < 1:
        return SHORT, higher
    if k_c.low < k[0] and p[0] > 0:
        return SHORT, lower
    return RESOLVED, k


def logistic_midpoint(curve: pd.DataFrame) -> float:
    """The α at which a logistic fit to one size's curve is one half."""
    from statsmodels.genmod.families import Binomial
    from statsmodels.genmod.generalized_linear_model import GLM

    alphas, collapses = curve["alpha"].to_numpy(), curve["collapses"].to_numpy()
    survivals = curve["episodes"].to_numpy() - collapses
    last_survival, first_collapse = alphas[survivals > 0].max(), alphas[collapses > 0].min()
    if last_survival <= first_collapse:  # Perfect separation: the best slope is infinite.
        return float(last_survival + first_collapse) / 2
    design = np.column_stack([np.ones(alphas.size), alphas])
    with warnings.catch_warnings(action="ignore"):  # Saturated cells overflow, harmlessly.
        fit = GLM(np.column_stack([collapses, survivals]), design, family=Binomial()).fit()
    constant, slope = fit.params
    inside = slope > 0 and alphas[0] <= -constant / slope <= alphas[-1]
    return float(-constant / slope) if inside else np.nan


def exponent_of(resampled: pd.DataFrame) -> Exponent:
    """From boundaries with a row a draw, the observed one first, and a column a size.

    The estimate leaves unresolved sizes out. The interval allows for them too.
    """
    alpha_c, n = resampled.to_numpy(), resampled.columns.to_numpy()
    used = alpha_c[0] > 0
    constant, slope = log_fit(np.where(used, alpha_c, np.nan), n).T
    nu = Estimate.of(-slope)
    if not used.all():
        every = Estimate.of(-log_fit(alpha_c, n)[:, 1])
        nu = nu._replace(low=min(nu.low, every.low), high=max(nu.high, every.high))
    return Exponent(nu, n[used].tolist(), float(np.exp(constant[0])))


def scaling_exponent(episodes: pd.DataFrame, draws: int = DRAWS) -> Exponent:
    """Estimate ν, which is minus the slope of log α_c on log N. It is the result's `nu`."""
    return exponent_of(*boundary_draws([episodes], draws))


def logistic_exponent(sizes: pd.DataFrame) -> float:
    """Estimate ν from the logistic midpoints in a table of `boundaries`."""
    return float(-log_fit(sizes["logistic_midpoint"].to_numpy()[None], sizes["n"])[0, 1])


def boundary_shift(variant: pd.DataFrame, baseline: pd.DataFrame, draws: int = DRAWS) -> Estimate:
    """Estimate the variant's α_c less the baseline's, averaged over the sizes that both have."""
    ours, base = boundary_draws([variant, baseline], draws)
    shared = ours.columns.intersection(base.columns)
    return Estimate.of((ours[shared] - base[shared]).mean(axis=1, skipna=False).to_numpy())


def boundary_change(episodes: pd.DataFrame, draws: int = DRAWS) -> tuple[Estimate, Estimate]:
    """Estimate how α_c, and K_c, change from the smallest size to the largest."""
    [resampled] = boundary_draws([episodes], draws)
    share, count = resampled.to_numpy(), (resampled * resampled.columns).to_numpy()
    return Estimate.of(share[:, -1] - share[:, 0]), Estimate.of(count[:, -1] - count[:, 0])
