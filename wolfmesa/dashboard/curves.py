"""What a table of episodes says about the boundary: two charts, a table and a sentence."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.colors import to_hex

from wolfmesa import estimate
from wolfmesa.dashboard.charts import Chart, json_numbers, series
from wolfmesa.dashboard.picture import key
from wolfmesa.estimate.bootstrap import DRAWS
from wolfmesa.estimate.boundary import ABOVE, NONE_NEEDED, RESOLVED, Exponent
from wolfmesa.report import style
from wolfmesa.report.boundaries import what_the_grid_lacks
from wolfmesa.report.section import with_interval

HEADINGS = ["Size N", "Critical share, % [95% interval]", "Critical count [95% interval]"]
_ROUGH_DRAWS = 300
_MARKERS = ("dot", "square", "diamond", "triangle")


def _empty_charts() -> tuple[Chart, Chart]:
    curves = {
        "title": "Chance of collapse",
        "x": {"low": 0, "percent": True, "label": "harmful share α", "empty": [0, 0.1]},
        "y": {"low": 0, "high": 1, "percent": True},
        "levels": [(0.5, style.GREY)],
        "series": [],
    }
    scaling = {
        "title": "Critical share, on log axes",
        "x": {"log": True, "label": "society size N", "empty": [100, 2000]},
        "y": {"log": True, "percent": True, "empty": [0.01, 0.1]},
        "series": [],
    }
    return curves, scaling


def _limits(rows: pd.DataFrame, name: str) -> list[Any]:
    return [json_numbers(rows[f"{name}_{end}"]) for end in ("low", "high")]


def _sentence(sizes: pd.DataFrame, exponent: Exponent) -> str:
    nu, resolved = exponent.nu, sizes[sizes["alpha_c"] > 0]
    if resolved.empty:
        ways_on = {
            ABOVE: "Few seeds collapse: add larger shares.",
            NONE_NEEDED: "Half collapse with no wolf at all, so there is no critical share.",
        }
        way_on = ways_on.get(sizes["status"].iloc[0], "Most seeds collapse: add smaller shares.")
        return f"No curve crosses one half. {way_on}"
    first, last = (f"{r.alpha_c:.1%} at N = {r.n:,}" for r in resolved.iloc[[0, -1]].itertuples())
    if not np.isfinite(nu.estimate):
        return f"The critical share is {first}; an exponent needs two sizes."
    interval = f" [{nu.low:z.2f}, {nu.high:z.2f}]" if np.isfinite(nu.low) else ""
    return f"The critical share goes from {first} to {last}: ν = {nu.estimate:z.2f}{interval}."


def _row(size: Any) -> list[str]:
    if np.isnan(size.alpha_c):
        return [f"{size.n:,}", size.status, "–"]
    share = with_interval(100 * size.alpha_c, 100 * size.alpha_c_low, 100 * size.alpha_c_high)
    share += f", {size.status}" * (size.status != RESOLVED)
    return [f"{size.n:,}", share, with_interval(size.k_c, size.k_c_low, size.k_c_high)]


class Findings(NamedTuple):
    text: str
    charts: list[Chart]
    legend: list[dict[str, Any]]
    rows: list[list[str]]  # Under `HEADINGS`.


def findings(episodes: pd.DataFrame, rough: bool, unfinished: str = "") -> Findings:
    """`rough` intervals take few draws, for a sweep that is still running."""
    curves, scaling = _empty_charts()
    legend = []
    half = key("one half", style.GREY, "dashes")
    caveat = unfinished and f"Unfinished: {unfinished}"
    if episodes.empty:
        question = "At what share of wolves do half of the seeds collapse?"
        return Findings(caveat or question, [curves, scaling], [half], [])
    draws = _ROUGH_DRAWS if rough else DRAWS
    sizes = estimate.boundaries(episodes, draws)
    exponent = estimate.scaling_exponent(episodes, draws)
    colours = map(to_hex, style.ordered_colours(len(sizes)))
    by_size = estimate.collapse_curves(episodes).groupby("n")
    for rank, ((n, rows), colour) in enumerate(zip(by_size, colours, strict=True)):
        marker, size = _MARKERS[rank % len(_MARKERS)], sizes[sizes["n"] == n]
        curves["series"].append(
            series(rows["alpha"], rows["p"], colour, "line", marker=marker, band=_limits(rows, "p"))
        )
        if size["alpha_c"].iloc[0] > 0:
            bars = _limits(size, "alpha_c")
            point = series(size["n"], size["alpha_c"], colour, "none", marker=marker, bars=bars)
            scaling["series"].append(point)
        legend.append(key(f"N = {n:,}", colour, marker))
    if np.isfinite(exponent.nu.estimate) and not unfinished:
        ends = np.array([min(exponent.sizes), max(exponent.sizes)], float)
        fitted = exponent.prefactor * ends**-exponent.nu.estimate
        scaling["series"].insert(0, series(ends, fitted, style.BLACK, "dots"))
        legend.append(key("power-law fit", style.BLACK, "dots"))
    legend += [half, key("95% interval", style.GREY, "band")]
    text = caveat or f"{_sentence(sizes, exponent)} {what_the_grid_lacks(sizes)}"
    text = "Still running: these curves will move." if rough else text
    return Findings(text.strip(), [curves, scaling], legend, list(map(_row, sizes.itertuples())))
