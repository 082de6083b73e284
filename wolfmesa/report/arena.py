"""The section that scores each defence against each attack, beside what it costs."""

from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.markers import CARETUPBASE

from wolfmesa import estimate
from wolfmesa.report import answers, style
from wolfmesa.report.defences import COSTS, gains_and_costs
from wolfmesa.report.results import Results
from wolfmesa.report.section import Part, Picture, Section, Table
from wolfmesa.studies.arena import PUBLISHED, TUNED

_GAINS = {"shift": "Δ$α_c$", "harm_avoided": "harm avoided (share of wealth)"}
_NOT_MEASURED = {TUNED["reach"]: ("harm_avoided",), TUNED["harm"]: ("shift", "beyond_the_grid")}
_IN_WORDS = {PUBLISHED: "the published attack", TUNED["reach"]: "an attack that adapts"}
_TEXT = (
    "Each row compares a defence under an attack with no defence under the attack of the same "
    "name, on matched seeds. So a tuned row compares the best attack found against the defence "
    "with the best found against none, by the measure that both were tuned for. Harm and peak "
    "q are means over the attacked shares that every row has. Costs are measured on the clean twin."
)
_NOTE = (
    "A tuned attack is the strongest that the search found in one family. A stronger one may "
    "exist, so a defence may be weaker than it looks here. The intervals cover the luck of the "
    "seeds, and not that of the search."
)


def _scores(results: Results) -> pd.DataFrame:
    shared = set.intersection(*(set(rows["k"]) for rows in results.series.values())) - {0}
    boundaries, scores = results.boundaries.set_index("series"), []
    for series, episodes in results.series.items():
        defence = episodes["variant"].iloc[0]
        row: dict[str, Any] = {"defence": defence, "attack": series.removeprefix(f"{defence} vs ")}
        row |= boundaries.loc[
            series, ["alpha_c", "alpha_c_low", "alpha_c_high", "status"]
        ].to_dict()
        attacked = episodes[episodes["k"].isin(shared)]
        for name in ("q_peak", "harm"):
            row |= estimate.mean_of(attacked, name).columns(name)
        if baseline := results.baseline.get(series):
            row |= gains_and_costs(results, series, baseline, shared)
        # Two attacks that were tuned for one measure say nothing of a defence by the other.
        unfit = _NOT_MEASURED.get(row["attack"], ())
        scores.append(
            {n: v for n, v in row.items() if not n.startswith(unfit)} | {"series": series}
        )
    order = list(results.study.variants)
    table = pd.DataFrame(scores).sort_values(
        "defence", key=lambda names: names.map(order.index), kind="stable"
    )
    return table.drop(columns=["baseline"], errors="ignore")


def _protection_against_cost(scores: pd.DataFrame, costs: pd.DataFrame) -> Figure:
    """A panel for each gain and each cost that any defence has."""
    cost_of = costs.set_index("defence")
    shown = [name for name in COSTS if cost_of[name].any()] or list(COSTS)[:1]
    figure = Figure((3 + 2.4 * len(shown), 6.4), layout="constrained")
    grid = figure.subplots(len(_GAINS), len(shown), sharex="col", sharey="row", squeeze=False)
    colours = dict(zip(cost_of.index, cycle(style.PALETTE)))
    attacks = dict.fromkeys([PUBLISHED, *TUNED.values(), *scores["attack"]])
    markers = dict(zip(attacks, cycle(style.MARKERS)))
    for panels, (gain, label) in zip(grid, _GAINS.items(), strict=True):
        panels[0].set_ylabel(label, parse_math=True)
        rows = scores[scores.reindex(columns=[gain, f"{gain}_low"]).notna().any(axis=1)]
        for panel, cost in zip(panels, shown, strict=True):
            panel.axhline(0, color=style.GREY, linewidth=0.8)
            panel.locator_params(axis="x", nbins=5)
            for row in rows.to_dict("records"):
                place = cost_of.index.get_loc(row["defence"])
                # Open marks of several sizes, so that those in one place all show.
                look = {"color": colours[row["defence"]], "markersize": 11 - 7 * place / len(costs)}
                _mark(panel, costs.iloc[place], cost, row, gain, markers[row["attack"]], look)
            panel.update_datalim([(0, 0)])
    for panel, cost in zip(grid[-1], shown, strict=True):
        panel.set_xlabel(COSTS[cost])
    for name, colour in colours.items():
        grid[0, 0].plot([], [], color=colour, linewidth=4, label=name)
    for name in dict.fromkeys(scores["attack"]):
        grid[0, 0].plot(
            [], [], markers[name], color=style.GREY, fillstyle="none", markersize=7, label=name
        )
    style.shared_legend(figure, 1 + len(shown))
    return figure


def _mark(
    panel: Axes, costs: Any, cost: str, row: Any, gain: str, marker: str, look: dict[str, Any]
) -> None:
    (x, left, right), (y, low, high) = (
        [each[f"{name}{end}"] for end in ("", "_low", "_high")]
        for each, name in ((costs, cost), (row, gain))
    )
    if np.isnan(y):
        y = low
        panel.plot(x, y, marker=CARETUPBASE, **look)
    panel.plot([x, x, np.nan, left, right], [low, high, np.nan, y, y], linewidth=0.8, **look)
    panel.plot(x, y, marker, fillstyle="none", **look)


def _floor_note(results: Results) -> list[str]:
    lone = results.boundaries["series"][results.boundaries["k_above"].eq(1).fillna(False)]
    if lone.empty:
        return []
    return [
        f"A single account is enough for a collapse in {lone.iloc[0]}, so α_c can hardly tell "
        "defences apart: give a larger N, or compare peak q."
    ]


def arena(results: Results) -> Section:
    scores = _scores(results)
    tuned = pd.DataFrame(
        {"series": series} | options for series, options in results.manifest["tuned"].items()
    )
    attacks = ["defence", "attack", "alpha_c", "status", "q_peak", "harm"]
    parts: list[Part] = [
        Table("arena", "What each attack achieves", scores, attacks, headline=True)
    ]
    answer = ""
    if "shift" in scores:
        defended = scores[scores["series"].isin(results.baseline)]
        columns = [name for name in scores if name.startswith(tuple(COSTS))]
        costs = defended.drop_duplicates("defence")[["defence", *columns]]
        gains = ["defence", "attack", "shift", "harm_avoided", "harm_avoided_at_fundamentals"]
        gains[3:3] = ["beyond_the_grid"] * bool(defended["beyond_the_grid"].eq(True).any())
        toughest = TUNED["reach"] if TUNED["reach"] in set(defended["attack"]) else PUBLISHED
        verdict = answers.of_defences(defended[defended["attack"] == toughest], "defence")
        answer = f"Against {_IN_WORDS[toughest]}, {verdict}"
        caption = (
            "Protection against cost, with paired 95% intervals. An arrowhead marks a lower bound, "
            "where the boundary lies beyond the grid."
        )
        parts += [
            Table("arena_gains", "What each defence gains over none", defended, gains, True),
            Table("defence_costs", "What it costs a clean society", costs, headline=True),
            Picture("arena", caption, _protection_against_cost(defended, costs)),
        ]
    if len(tuned):
        parts.append(Table("tuned_attacks", "The options of each tuned attack", tuned))
    summary = {"arena": scores.to_dict("records"), "tuned_attacks": results.manifest["tuned"]}
    return Section(
        "Defences against attacks that adapt",
        _TEXT,
        parts,
        summary,
        notes=[*_floor_note(results), _NOTE],
        answer=answer,
    )
