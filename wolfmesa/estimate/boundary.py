"""Collapse curves, the boundary α_c(N) where they cross one half, and the exponent ν."""

import warnings
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from wolfmesa.engine.state import Array
from wolfmesa.estimate.bootstrap import DRAWS, Estimate, log_fit, resampled_means, tidy


class Exponent(NamedTuple):
    nu: Estimate  # Over the draws that resolve at least three sizes, or both of two.
    nu_all_sizes: Estimate  # Over the draws that resolve every size.
    sizes: list[int]  # Those resolved in the data.
    prefactor: float  # α_c = prefactor · N^(−ν)

    @property
    def count_exponent(self) -> Estimate:
        """K_c grows as N to this power."""
        return Estimate(1 - self.nu.estimate, 1 - self.nu.high, 1 - self.nu.low, self.nu.draws)


def with_threshold(episodes: pd.DataFrame, scale: float) -> pd.DataFrame:
    """The same episodes, with collapse recounted as a severity of at least `scale`."""
    severity = episodes["severity"]
    return episodes.assign(collapsed=(severity >= scale).where(severity.notna()))


def collapse_curves(episodes: pd.DataFrame) -> pd.DataFrame:
    """A row a cell: its collapse probability `p`, with a Wilson interval."""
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
    """Per table: a row a draw, a column a size."""
    return [
        pd.DataFrame(
            {
                n: crossing(size["alpha"].to_numpy(), p[:, size.index])
                for n, size in cells.groupby("n")
            }
        )
        for cells, p in resampled_means(tables, "collapsed", draws)
    ]


def boundaries(episodes: pd.DataFrame, draws: int = DRAWS) -> pd.DataFrame:
    """A row a size. An unresolved boundary is NaN, and `status` says on which side it lies."""
    [resampled] = boundary_draws([episodes], draws)
    rows = []
    for n, curve in collapse_curves(episodes).groupby("n"):
        alpha_c = Estimate.of(resampled[n].to_numpy())
        k_c = Estimate.of(n * resampled[n].to_numpy())
        intervals = alpha_c.columns("alpha_c") | k_c.columns("k_c")
        rows.append({"n": n} | intervals | _shape_of(curve) | {"draws": alpha_c.draws})
    return pd.DataFrame(rows).astype({"k_below": "Int64", "k_above": "Int64"})


def _shape_of(curve: pd.DataFrame) -> dict[str, Any]:
    alphas, p, k = (curve[name].to_numpy() for name in ("alpha", "p", "k"))
    early, half, late = (crossing(alphas, p[None], level)[0] for level in (0.1, 0.5, 0.9))
    resolved, first = np.isfinite(half), int((p >= 0.5).argmax())
    side = "below" if p[0] > 0.5 else "above"
    return {
        "status": "resolved" if resolved else f"unresolved: {side} the grid",
        "k_below": k[max(first - 1, 0)] if resolved else None,
        "k_above": k[first] if resolved else None,
        "second_crossing": bool(resolved and (p[first:] < 0.5).any()),
        "width": late - early,
        "logistic_midpoint": logistic_midpoint(curve) if resolved else np.nan,
    }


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
    """From boundaries with a row a draw, the observed one first, and a column a size."""
    constant, slope = log_fit(resampled.to_numpy(), resampled.columns).T
    resolved = (resampled > 0).sum(axis=1).to_numpy()
    sizes = resampled.columns[resampled.iloc[0] > 0].tolist()

    def over(least: int) -> Estimate:
        counts = resolved >= least
        counts[0] = True
        return Estimate.of(np.where(counts, -slope, np.nan))

    every = resampled.shape[1]
    return Exponent(over(min(3, len(sizes))), over(every), sizes, float(np.exp(constant[0])))


def scaling_exponent(episodes: pd.DataFrame, draws: int = DRAWS) -> Exponent:
    """ν: minus the slope of log α_c on log N, over the resolved sizes."""
    return exponent_of(*boundary_draws([episodes], draws))


def logistic_exponent(sizes: pd.DataFrame) -> float:
    """ν from the logistic midpoints in a table of `boundaries`."""
    return float(-log_fit(sizes["logistic_midpoint"].to_numpy()[None], sizes["n"])[0, 1])


def boundary_shift(variant: pd.DataFrame, baseline: pd.DataFrame, draws: int = DRAWS) -> Estimate:
    """Δα_c: variant less baseline, averaged over the sizes that both have."""
    ours, base = boundary_draws([variant, baseline], draws)
    shared = ours.columns.intersection(base.columns)
    return Estimate.of((ours[shared] - base[shared]).mean(axis=1, skipna=False).to_numpy())


def boundary_change(episodes: pd.DataFrame, draws: int = DRAWS) -> tuple[Estimate, Estimate]:
    """How α_c, and K_c, change from the smallest size to the largest."""
    [resampled] = boundary_draws([episodes], draws)
    share, count = resampled.to_numpy(), (resampled * resampled.columns).to_numpy()
    return Estimate.of(share[:, -1] - share[:, 0]), Estimate.of(count[:, -1] - count[:, 0])
