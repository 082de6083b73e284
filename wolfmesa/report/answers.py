"""What a study found, in one sentence. None claims a difference that its intervals leave open."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from wolfmesa.estimate.boundary import ABOVE, NONE_NEEDED
from wolfmesa.text_values import about, at_the_boundary, percent

_NEEDED = "the harmful share that a collapse needs"


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def _change(first: Any, last: Any, name: str) -> str:
    if last[f"{name}_high"] < first[f"{name}_low"]:
        return "falls"
    return "rises" if last[f"{name}_low"] > first[f"{name}_high"] else "goes"


def _across_series(found: pd.DataFrame, share: str) -> str:
    ends = found.sort_values("alpha_c").iloc[[0, -1]].drop_duplicates("series")
    shares = [f"{percent(row.alpha_c)} ({row.series})" for row in ends.itertuples()]
    span = f"runs from {' to '.join(shares)}" if len(shares) > 1 else f"is {shares[0]}"
    return f"At N = {found['n'].iloc[0]:,}, the {share} {span}"


def _across_sizes(first: Any, last: Any, share: str) -> str:
    return (
        f"The {share} {_change(first, last, 'alpha_c')} from {percent(first['alpha_c'])} at "
        f"N = {first['n']:,} to {percent(last['alpha_c'])} at N = {last['n']:,}, while the number "
        f"of harmful agents {_change(first, last, 'k_c')} from {about(first['k_c'])} to "
        f"{about(last['k_c'])}"
    )


def of_boundaries(sizes: pd.DataFrame, outcome: str) -> str:
    """`outcome` is what half of the episodes do at the boundary, such as "collapse"."""
    found = sizes[sizes["alpha_c"].notna()].astype({"alpha_c": float}).sort_values("n")
    if found.empty:
        if (sizes["status"] == NONE_NEEDED).all():
            return f"Most episodes {outcome} with no harmful agent at all."
        if (sizes["status"] == ABOVE).all():
            return f"At no harmful share that was tried do half of the episodes {outcome}."
        return f"This study found no harmful share at which half of the episodes {outcome}."
    share, others = f"harmful share at which half of the episodes {outcome}", "sizes"
    first, last = found.iloc[0], found.iloc[-1]
    if sizes["series"].nunique() > 1:
        sizes, found = (rows[rows["n"] == last["n"]] for rows in (sizes, found))
        sentence, others = _across_series(found, share), "series"
    elif len(found) > 1:
        sentence = _across_sizes(first, last, share)
    else:
        sentence = at_the_boundary(first["alpha_c"], first["n"], outcome)
    if missing := len(sizes) - len(found):
        sentence += f"; {missing} of {len(sizes)} {others} gave no such share"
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
    return (
        f"Doubling the society multiplies mean severity by {size}, "
        f"and doubling the harmful agents multiplies it by {count}."
    )


def of_defences(gains: pd.DataFrame, name: str) -> str:
    """The rest of a sentence, from a row a defence. Its column `name` names each."""
    beyond = gains["beyond_the_grid"].eq(True)
    higher = gains[~beyond & (gains["shift_low"] > 0)].nlargest(1, "shift")
    clauses = [
        f"{row[name]} adds most to {_NEEDED}, {100 * row['shift']:.2g} percentage points"
        for row in higher.to_dict("records")
    ]
    if beyond.any():
        strongest = listed(list(gains[name][beyond]))
        pushed = f"a collapse needs a larger harmful share than was tried with {strongest}"
        return "; of the others, ".join([pushed, *clauses]) + "."
    return f"{clauses[0]}." if clauses else f"no defence is shown to raise {_NEEDED}."
