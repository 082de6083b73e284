"""What a study found, in one sentence. None claims a difference that its intervals leave open."""

import math
from collections.abc import Sequence
from typing import Any

import pandas as pd

from wolfmesa.estimate.boundary import ABOVE, BELOW, NONE_NEEDED, RESOLVED
from wolfmesa.text_values import about, at_the_boundary, percent

_NEEDED = "the harmful share that a collapse needs"
_NOT_FOUND = {BELOW: "lies below the shares that were tried", NONE_NEEDED: "is zero"}
_ELSE_NOT_FOUND = "was not reached by the shares that were tried"


def listed(words: Sequence[str], last: str = "and") -> str:
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def _change(first: Any, last: Any, name: str) -> str:
    if last[f"{name}_high"] < first[f"{name}_low"]:
        return "falls"
    return "rises" if last[f"{name}_low"] > first[f"{name}_high"] else "goes"


def _across_series(found: pd.DataFrame, share: str) -> str:
    """An end is named only if its interval lies apart from every other."""
    ranked = found.sort_values("alpha_c").to_dict("records")
    ends = [
        percent(end["alpha_c"])
        + f" ({end['series']})"
        * all(_change(end, other, "alpha_c") != "goes" for other in ranked if other is not end)
        for end in (ranked[0], ranked[-1])
    ]
    span = f"is {ends[0]}" if ends[0] == ends[1] else f"runs from {ends[0]} to {ends[1]}"
    if len(ranked) > 1 and _change(ranked[0], ranked[-1], "alpha_c") == "goes":
        span += ", with no clear difference between the series"
    return f"At N = {ranked[0]['n']:,}, the {share} {span}"


def _across_sizes(first: Any, last: Any, share: str) -> str:
    counts = about(first["k_c"]), about(last["k_c"])
    count = f"{_change(first, last, 'k_c')} from {counts[0]} to {counts[1]}"
    return (
        f"The {share} {_change(first, last, 'alpha_c')} from {percent(first['alpha_c'])} at "
        f"N = {first['n']:,} to {percent(last['alpha_c'])} at N = {last['n']:,}, while the number "
        f"of harmful agents {f'stays near {counts[0]}' if counts[0] == counts[1] else count}"
    )


def _of_one_size(size: Any, outcome: str) -> str:
    low, high = size["k_c_low"], size["k_c_high"]
    if size["status"] == RESOLVED or not high < math.inf:
        return at_the_boundary(size["alpha_c"], size["n"], outcome)
    return (
        f"Half of the episodes {outcome} once somewhere between {about(low)} and {about(high)} "
        f"of {size['n']:,} agents are harmful"
    )


def _where_not_found(sizes: pd.DataFrame, others: str) -> list[str]:
    statuses = sizes["status"][sizes["alpha_c"].isna()]
    places = statuses.map(lambda status: _NOT_FOUND.get(status, _ELSE_NOT_FOUND)).value_counts()
    return [f"{where} for {count} of {len(sizes)} {others}" for where, count in places.items()]


def of_boundaries(sizes: pd.DataFrame, outcome: str) -> str:
    """`outcome` is what half of the episodes do at the boundary, such as "collapse"."""
    found = sizes[sizes["alpha_c"].notna()].astype({"alpha_c": float}).sort_values("n")
    share, others = f"harmful share at which half of the episodes {outcome}", "sizes"
    if found.empty:
        statuses = set(sizes["status"])
        if statuses == {NONE_NEEDED}:
            return f"Most episodes {outcome} with no harmful agent at all."
        if statuses == {BELOW}:
            return f"Most episodes {outcome} even at the smallest harmful share that was tried."
        if statuses == {ABOVE}:
            return f"At no harmful share that was tried do half of the episodes {outcome}."
        if statuses.isdisjoint(_NOT_FOUND):
            return f"This study found no {share}."
        return f"The {share} {listed(_where_not_found(sizes, 'settings'))}."
    quoted = found.iloc[[0, -1]]
    if sizes["series"].nunique() > 1:
        sizes, quoted = (rows[rows["n"] == found["n"].max()] for rows in (sizes, found))
        sentence, others = _across_series(quoted, share), "series"
    elif len(found) > 1:
        sentence = _across_sizes(found.iloc[0], found.iloc[-1], share)
    else:
        sentence = _of_one_size(found.iloc[0], outcome)
    if faults := sorted({*quoted["status"]} - {RESOLVED}):
        sentence += f" (a rough answer: {', '.join(faults)})"
    if elsewhere := _where_not_found(sizes, others):
        sentence += f"; that share {listed(elsewhere)}"
    return f"{sentence}."


def of_cells(cells: pd.DataFrame, outcome: str) -> str:
    count = f"{cells['collapses'].sum():,.0f} of {cells['episodes'].sum():,} episodes {outcome}"
    if len(cells) == 1:
        return f"With {cells['k'].iloc[0]:,} of {cells['n'].iloc[0]:,} agents harmful, {count}."
    low, high = cells["p"].min(), cells["p"].max()
    span = f": from {low:.0%} to {high:.0%} of a setting's seeds" if low < high else ""
    return f"Over {len(cells):,} settings, {count}{span}."


def of_surfaces(surfaces: pd.DataFrame) -> str:
    slopes = surfaces.loc[surfaces["over"] == "all", ["b_n", "b_k"]].dropna()
    if slopes.empty:
        return ""
    size, count = (
        " to ".join(dict.fromkeys(f"{2**end:.2f}" for end in (column.min(), column.max())))
        for _, column in slopes.items()
    )
    across = f"Over {len(slopes)} series, doubling" if len(slopes) > 1 else "Doubling"
    return (
        f"{across} the society, with the same harmful agents, multiplies mean severity by {size}, "
        f"and doubling the harmful agents in the same society multiplies it by {count}."
    )


def of_defences(gains: pd.DataFrame, name: str) -> str:
    """The rest of a sentence, from a row a defence. Its column `name` names each."""
    beyond = gains["beyond_the_grid"].eq(True)
    higher = gains[~beyond & (gains["shift_low"] > 0)].nlargest(1, "shift")
    clauses = [
        f"the largest clear rise in {_NEEDED} comes from “{row[name]}”, "
        f"{100 * row['shift']:.2g} percentage points"
        for row in higher.to_dict("records")
    ]
    if beyond.any():
        strongest = listed([f"“{each}”" for each in gains[name][beyond]], "or")
        pushed = f"no harmful share that was tried collapses half of the episodes under {strongest}"
        return "; of the others, ".join([pushed, *clauses]) + "."
    return f"{clauses[0]}." if clauses else f"no defence is shown to raise {_NEEDED}."
