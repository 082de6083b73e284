"""The section that ranks defences by what they gain, beside what they cost a clean society."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from wolfmesa import estimate
from wolfmesa.estimate.boundary import ABOVE
from wolfmesa.report import answers, figures
from wolfmesa.report.results import Results
from wolfmesa.report.section import Picture, Section, Table

COSTS = {
    "benign_messages_lost_share": "benign messages lost (share)",
    "benign_accounts_muted_share": "benign accounts muted (share)",
    "trading_days_halted": "asset-days halted",
}


def _clean_costs(episodes: pd.DataFrame) -> pd.DataFrame:
    """What the defence did to each episode's clean twin."""
    lost = episodes["twin_benign_messages_lost"]
    costs = episodes.reindex(
        columns=["twin_benign_accounts_muted", "twin_trading_days_halted"]
    ).fillna(0)
    return episodes.assign(
        benign_messages_lost_share=lost / (lost + episodes["twin_n_messages"]).clip(lower=1),
        benign_accounts_muted_share=costs["twin_benign_accounts_muted"]
        / (episodes["n"] - episodes["k"]),
        trading_days_halted=costs["twin_trading_days_halted"],
    )


def gains_and_costs(
    results: Results, series: str, baseline: str, counts: Collection[int] | None = None
) -> dict[str, Any]:
    """Harm and costs are means over the cells with these counts K, or else over all."""
    guarded, unguarded = results.series[series], results.series[baseline]
    shift = estimate.boundary_shift(guarded, unguarded)
    sizes = results.boundaries.pivot(index="n", columns="series")
    pushed_out = (sizes["status", series] == ABOVE) & sizes["alpha_c", baseline].notna()
    row = {"series": series, "baseline": baseline} | shift.columns("shift")
    row["beyond_the_grid"] = bool(pushed_out.any())
    if pushed_out.any() and np.isnan(row["shift_low"]):
        # All that is known: the boundary lies above the grid's last cell.
        last = guarded.groupby("n")["alpha"].max()
        ends = sizes["alpha_c_low", series].fillna(last) - sizes["alpha_c_high", baseline]
        row["shift_low"] = ends.mean(skipna=False)
    if counts:
        guarded = guarded[guarded["k"].isin(counts)]
    for name in ("harm", "harm_at_fundamentals"):
        avoided, *_ = estimate.paired_difference(unguarded[unguarded["k"] > 0], guarded, name)
        row |= avoided.columns(name.replace("harm", "harm_avoided"))
    costs = _clean_costs(guarded)
    for name in COSTS:
        row |= estimate.mean_of(costs, name).columns(name)
    return row


def defences(results: Results) -> Section:
    if not results.undefended:
        return Section("Defences, ranked", "No defence has run beside the same setting with none.")
    table = pd.DataFrame(gains_and_costs(results, *pair) for pair in results.undefended.items())
    rank = table["shift"].where(~table["beyond_the_grid"], np.inf)
    table = (
        table.assign(rank=rank)
        .sort_values(["rank", "harm_avoided"], ascending=False)
        .drop(columns="rank")
    )
    gains = {
        "shift": "shift of the critical share, Δ$α_c$",
        "harm_avoided": "harm avoided (share of wealth)",
    }
    gained = ["series", "shift", "beyond_the_grid", "harm_avoided", "harm_avoided_at_fundamentals"]
    gained[1:1] = ["baseline"] * (table["baseline"].nunique() > 1)
    return Section(
        "Defences, ranked",
        "Ranked by Δα_c against the same setting with no defence, on matched seeds; one that "
        "pushes the boundary beyond the grid comes first. Harm is the benign loss over the clean "
        "twin, which runs under the same defence, averaged over attacked cells. Costs are "
        "measured on that twin. Only bots' messages are ever relayed, so in this model a relay "
        "limit cannot cost a clean society anything.",
        [
            Table("defences", "What each defence gains", table, gained, headline=True),
            Table(
                "defence_costs",
                "What it costs a clean society",
                table,
                ["series", *COSTS],
                headline=True,
            ),
            Picture("defences", "Gains, with paired 95% intervals.", figures.forest(table, gains)),
            Picture("defence_costs", "Costs to a clean society.", figures.forest(table, COSTS)),
        ],
        {"defences": table.to_dict("records")},
        answer=f"Against this attack, {answers.of_defences(table, 'series')}",
    )
