"""The paired bootstrap: each draw resamples the seeds once, for all cells.

Estimators work on arrays whose row 0 is the data as observed and whose other rows are the draws,
so that one piece of code gives an estimate and its interval.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtri, stdtrit

from wolfmesa.engine.state import Array
from wolfmesa.errors import BadInput

DRAWS = 10_000
_BLOCK = 2_000_000  # Resampled seeds held at a time.
_SHARES = (
    "collapsed", "q_peak", "participation", "social_dependence",
    "benign_messages_lost_share", "benign_accounts_muted_share",
)  # fmt: skip
_SIZES = (
    "severity", "d_peak", "twin_d_peak", "price_gap_max", "trading_days_halted",
    "social_bits", "private_bits", "role_bits", "action_entropy_bits",
)  # fmt: skip
_RANGES = dict.fromkeys(_SHARES, (0.0, 1.0)) | dict.fromkeys(_SIZES, (0.0, np.inf))


class Estimate(NamedTuple):
    """An `estimate`, with its 95% interval from `low` to `high`. NaN means unresolved."""

    estimate: float
    low: float
    high: float
    draws: int  # Those that counted.

    @classmethod
    def of(cls, observed_then_draws: Array) -> "Estimate":
        observed, draws = float(observed_then_draws[0]), observed_then_draws[1:]
        draws = draws[np.isfinite(draws)]
        if not (draws.size and np.isfinite(observed)):
            return cls(observed if np.isfinite(observed) else np.nan, np.nan, np.nan, draws.size)
        low, high = np.percentile(draws, [2.5, 97.5]).tolist()
        return cls(observed, min(low, observed), max(high, observed), draws.size)

    def columns(self, name: str) -> dict[str, float]:
        return {name: self.estimate, f"{name}_low": self.low, f"{name}_high": self.high}


def tidy(episodes: pd.DataFrame, outcome: str) -> pd.DataFrame:
    """The columns n, alpha, k, seed and `outcome`, sorted, of the episodes with that outcome."""
    if "finished" in episodes and not episodes["finished"].all():
        raise BadInput(
            "the table has rows from before an episode's last day: keep those where `finished` is "
            "true, and give batch_run a max_steps of at least `days`"
        )
    wanted = {"n", "alpha", "k", "seed", "severity", outcome}
    columns = {name: episodes[name] for name in wanted & set(episodes)}
    if outcome == "collapsed" and outcome not in columns and "severity" in columns:
        columns["collapsed"] = (columns["severity"] >= 1).where(columns["severity"].notna())
    if "alpha" not in columns and {"k", "n"} <= columns.keys():
        columns["alpha"] = columns["k"] / columns["n"]
    if missing := [name for name in ("n", "alpha", "seed", outcome) if name not in columns]:
        raise BadInput(f"the table of episodes lacks the columns {', '.join(missing)}")
    n, alpha, seed = (columns[name].to_numpy() for name in ("n", "alpha", "seed"))
    k = columns["k"].to_numpy() if "k" in columns else np.rint(alpha * n).astype(int)
    values = columns[outcome].to_numpy(float, na_value=np.nan)
    if ((alpha < 0) | (alpha > 1)).any():
        raise BadInput("the table has an alpha outside 0 to 1: give shares, not percentages")
    if outcome == "collapsed" and not np.isin(values[~np.isnan(values)], (0, 1)).all():
        raise BadInput("the table's collapsed column must be true or false, or 1 or 0")
    if outcome == "collapsed" and outcomes_disagree(episodes):
        raise BadInput(
            "the table's collapsed column is not its severity >= 1: drop the one that should not "
            "decide, or use estimate.with_criterion"
        )
    order = np.lexsort((seed, alpha, n))
    order = order[~np.isnan(values[order])]
    if not order.size:
        raise BadInput(f"no episode of the table has a value for {outcome}")
    n, alpha, seed = n[order], alpha[order], seed[order]
    if not (_changes(n) | _changes(alpha) | _changes(seed)).all():
        raise BadInput("the table repeats an (n, alpha, seed): pass one variant at a time")
    return pd.DataFrame(
        {"n": n, "alpha": alpha, "k": k[order], "seed": seed, outcome: values[order]}
    )


def outcomes_disagree(episodes: pd.DataFrame) -> bool:
    """Whether `collapsed` is other than a severity of 1 or more, with no `criterion` to say why."""
    if "criterion" in episodes or not {"collapsed", "severity"} <= set(episodes):
        return False
    collapsed, severity = episodes[["collapsed", "severity"]].to_numpy(float, na_value=np.nan).T
    if "collapse_day" in episodes and (collapsed == episodes["collapse_day"].isna()).any():
        return False  # The user has recounted `collapsed`, and means it.
    return bool((((collapsed == 1) & (severity < 1)) | ((collapsed == 0) & (severity >= 1))).any())


def _changes(column: Array) -> Array:
    return np.append(True, column[1:] != column[:-1])


def resampled_means(
    tables: list[pd.DataFrame], outcome: str, draws: int = DRAWS
) -> list[tuple[pd.DataFrame, Array]]:
    """Per table: its cells (n, alpha, k, seeds), sorted, and their means as `[draw, cell]`."""
    tables = [tidy(table, outcome) for table in tables]
    seeds = np.unique(np.concatenate([table["seed"] for table in tables]))
    resampled = []
    for table in tables:
        opens_cell = _changes(table["n"].to_numpy()) | _changes(table["alpha"].to_numpy())
        place = np.searchsorted(seeds, table["seed"]), opens_cell.cumsum() - 1
        values, present = np.zeros((2, seeds.size, opens_cell.sum()))
        values[place], present[place] = table[outcome], 1
        with np.errstate(invalid="ignore"):
            means = np.vstack([w @ values / (w @ present) for w in _weights(seeds.size, draws)])
        cells = {name: table[name].to_numpy()[opens_cell] for name in ("n", "alpha", "k")}
        cells["seeds"] = present.sum(axis=0)
        means[1:, cells["seeds"] < 2] = np.nan  # One seed says nothing about spread.
        resampled.append((pd.DataFrame(cells), means))
    return resampled


def _weights(seeds: int, draws: int) -> Iterator[Array]:
    """How often each seed is drawn, in blocks of draws. The same every time, which pairs tables."""
    yield np.ones((1, seeds))
    if draws <= (block := max(1, _BLOCK // seeds)):
        yield _all_weights(seeds, draws)
    else:
        rng = np.random.default_rng(0)
        yield from (_drawn(rng, seeds, min(block, draws - done)) for done in range(0, draws, block))


@lru_cache(maxsize=4)  # A report resamples the same seeds hundreds of times.
def _all_weights(seeds: int, draws: int) -> Array:
    return _drawn(np.random.default_rng(0), seeds, draws)


def _drawn(rng: np.random.Generator, seeds: int, rows: int) -> Array:
    picks = rng.integers(seeds, size=(rows, seeds)) + seeds * np.arange(rows)[:, None]
    return np.bincount(picks.ravel(), minlength=rows * seeds).reshape(rows, seeds).astype(float)


def few_seeds_factor(seeds: ArrayLike) -> Array:
    """By how much the 95% interval of a bootstrap falls short (Hesterberg, 2015)."""
    count = np.maximum(2, seeds)
    return np.asarray(stdtrit(count - 1, 0.975) / ndtri(0.975) * np.sqrt(count / (count - 1)))


def spread_out(observed_then_draws: Array, seeds: ArrayLike) -> Array:
    """With the draws moved away from the estimate, as far as so few seeds require."""
    observed, draws = observed_then_draws[:1], observed_then_draws[1:]
    return np.concatenate([observed, observed + few_seeds_factor(seeds) * (draws - observed)])


def cell_means(episodes: pd.DataFrame, field: str, draws: int = DRAWS) -> Array:
    """`[draw, cell]`, each cell spread out for the seeds in which it has a value."""
    [(cells, means)] = resampled_means([episodes], field, draws)
    return spread_out(means, cells["seeds"])


def within_range(means: Array, episodes: pd.DataFrame, field: str) -> Array:
    """Spread out, draws can pass what is possible. Another model's field may have other ends."""
    ends = _RANGES.get(field)
    return (
        means.clip(*ends) if ends and tidy(episodes, field)[field].between(*ends).all() else means
    )


def mean_of(episodes: pd.DataFrame, field: str, draws: int = DRAWS) -> Estimate:
    """Estimate the mean of a field, over seeds and then over cells."""
    means = cell_means(episodes, field, draws).mean(axis=1)
    return Estimate.of(within_range(means, episodes, field))


def paired_difference(
    variant: pd.DataFrame, baseline: pd.DataFrame, field: str, draws: int = DRAWS
) -> tuple[Estimate, int, int]:
    """Estimate the mean of variant less baseline, over the episodes that they share.

    Also returns in how many seeds that difference is positive, and of how many.
    """
    unresolved = Estimate(np.nan, np.nan, np.nan, 0), 0, 0
    if any(field in table and table[field].isna().all() for table in (variant, baseline)):
        return unresolved
    both = tidy(variant, field).merge(tidy(baseline, field), on=["n", "alpha", "k", "seed"])
    if both.empty:
        return unresolved
    both["difference"] = both[f"{field}_x"] - both[f"{field}_y"]
    by_seed = both.groupby("seed")["difference"].mean()
    return mean_of(both, "difference", draws), int((by_seed > 0).sum()), len(by_seed)


def fit_rows(design: Array, outcomes: Array) -> Array:
    """Least squares for each row of `outcomes`, leaving out its NaNs; NaN where underdetermined."""
    used, terms = np.isfinite(outcomes), design.shape[1]
    products = (design[:, :, None] * design[:, None, :]).reshape(-1, terms**2)
    normal = (used @ products).reshape(-1, terms, terms)
    scale = np.diagonal(normal, axis1=1, axis2=2).prod(axis=1)
    solvable = np.linalg.det(normal) > 1e-11 * scale
    normal[~solvable] = np.eye(terms)
    moments = np.where(used, outcomes, 0) @ design
    fitted = np.linalg.solve(normal, moments[:, :, None])[:, :, 0]
    return np.where(solvable[:, None], fitted, np.nan)


def log_fit(outcomes: Array, *predictors: Any) -> Array:
    """OLS of log outcome on the logs of the predictors: `[draw, (constant, slopes…)]`.

    statsmodels fits the observed row; the draws, far too many for it, are solved together.
    """
    from statsmodels.regression.linear_model import OLS

    with np.errstate(divide="ignore", invalid="ignore"):
        logs = np.log(outcomes)
    columns = [np.log(np.asarray(predictor, float)) for predictor in predictors]
    design = np.column_stack([np.ones(outcomes.shape[1]), *columns])
    fitted = fit_rows(design, logs)
    if np.isfinite(fitted[0]).all():
        used = np.isfinite(logs[0])
        fitted[0] = OLS(logs[0, used], design[used]).fit().params
    return fitted
