"""The response surface: how mean severity scales with N and with K."""

from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from wolfmesa.engine.state import Array
from wolfmesa.errors import unknown
from wolfmesa.estimate.bootstrap import DRAWS, Estimate, log_fit, resampled_means, spread_out

type Cells = Literal["all", "subcritical", "no collapse"]
CELL_SETS: tuple[Cells, ...] = ("all", "subcritical", "no collapse")


class Surface(NamedTuple):
    """Mean severity = prefactor · N^b_n · K^b_k."""

    b_n: Estimate
    b_k: Estimate
    nu_response: Estimate
    prefactor: float
    cells: int
    cells_of_zero_severity: int  # Left out, since they have no logarithm.


def _severities(episodes: pd.DataFrame, over: Cells, draws: int) -> tuple[pd.DataFrame, Array]:
    """The cells, and their mean severity per draw: NaN where a draw puts one outside the set."""
    if over not in CELL_SETS:
        raise unknown("set of cells", over, CELL_SETS)
    [(cells, severity)] = resampled_means([episodes], "severity", draws)
    [(_, p)] = resampled_means([episodes], "collapsed", draws)
    inside = {"all": p >= 0, "subcritical": p < 0.5, "no collapse": p == 0}[over]
    return cells, np.where(inside, severity, np.nan)


def _fit(cells: pd.DataFrame, severity: Array) -> Array:
    attacked = (cells["k"] > 0).to_numpy()
    fit = log_fit(severity[:, attacked], cells["n"][attacked], cells["k"][attacked])
    return spread_out(fit, cells["seeds"].median())


def _unless_flat(b_k: Array) -> Array:
    """A saturated surface has a slope of rounding error, which solves for nothing.

    If the slope may be 0, a ratio to it has no bounds, and so gets no draws.
    """
    slope, divisors = Estimate.of(b_k), np.where(np.abs(b_k) > 1e-9, b_k, np.nan)
    if slope.low <= 0 <= slope.high:
        divisors[1:] = np.nan
    return divisors


def response_surface(episodes: pd.DataFrame, over: Cells = "all", draws: int = DRAWS) -> Surface:
    """Fit mean severity as a power of N and of K. The result's `b_n` and `b_k` are the exponents.

    `over` chooses the cells: "all", the "subcritical" ones, or those with "no collapse".
    """
    cells, severity = _severities(episodes, over, draws)
    constant, b_n, b_k = _fit(cells, severity).T
    with np.errstate(divide="ignore", invalid="ignore"):
        slopes = Estimate.of(b_n), Estimate.of(b_k), Estimate.of(1 + b_n / _unless_flat(b_k))
    counts = int((severity[0] > 0).sum()), int((severity[0] == 0).sum())
    return Surface(*slopes, float(np.exp(constant[0])), *counts)


def held_out_draws(episodes: pd.DataFrame, draws: int = DRAWS) -> pd.DataFrame:
    """A row a draw, a column a size."""
    cells, severity = _severities(episodes, "subcritical", draws)
    predicted = {}
    for n in cells["n"].unique():
        constant, b_n, b_k = _fit(cells, np.where(cells["n"] == n, np.nan, severity)).T
        with np.errstate(all="ignore"):
            predicted[n] = np.exp(-(constant + b_n * np.log(n)) / _unless_flat(b_k)) / n
    return pd.DataFrame(predicted)


def held_out(episodes: pd.DataFrame, draws: int = DRAWS) -> pd.DataFrame:
    """Predict each size's critical share from the response surface of the other sizes."""
    return pd.DataFrame(
        {"n": n} | Estimate.of(predicted.to_numpy()).columns("predicted_alpha_c")
        for n, predicted in held_out_draws(episodes, draws).items()
    )
