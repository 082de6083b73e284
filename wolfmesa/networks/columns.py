"""Tells a table's columns apart by what they hold.

The ends are the two columns that draw on the same names, which times, row numbers, weights and
constants do not.
"""

from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pyarrow.compute as pc

from wolfmesa.networks import headings
from wolfmesa.networks.ids import all_normalised
from wolfmesa.networks.links import Array, Weights
from wolfmesa.networks.rows import matches, numbers

type Pair = tuple[int, int]

_FEW = 10  # A rating or a class has no more values than this.
_DATE = r"^(\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?:\d\d)([ T:]|$)"


class Column:
    def __init__(self, text: Any, heading: str | None = None) -> None:
        self.text, self.heading = text, heading

    @cached_property
    def coded(self) -> tuple[Any, Array]:
        """The distinct names, and each row's position among them."""
        raw = pc.dictionary_encode(self.text.fill_null(""))
        merged = pc.dictionary_encode(all_normalised(raw.dictionary))
        return merged.dictionary, np.asarray(merged.indices)[np.asarray(raw.indices)]

    @cached_property
    def values(self) -> Array:
        return np.asarray(numbers(self.coded[0])[self.coded[1]])

    def share(self, pattern: str) -> float:
        return float(matches(self.coded[0], pattern)[self.coded[1]].mean())

    @property
    def distinct(self) -> int:
        return len(self.coded[0])

    @property
    def numeric(self) -> bool:
        return bool(np.isfinite(self.values).mean() > 0.5)

    @property
    def rising(self) -> bool:
        return self.distinct > 2 and bool((np.diff(self.values) >= 0).all())

    @property
    def counts_rows(self) -> bool:
        return self.rising and self.values[0] <= 1 and bool((np.diff(self.values) == 1).all())

    @property
    def clock(self) -> bool:
        """Seconds or milliseconds since 1970."""
        return any(((u * 1e8 < self.values) & (self.values < u * 3e9)).all() for u in (1, 1000))

    @property
    def may_be_end(self) -> bool:
        if self.heading is not None and headings.is_no_node(self.heading):
            return False
        return self.share(f"^$|{_DATE}") <= 0.5 and self.share(r"^-?\d*[.,]\d+(e.*)?$|^-\d+$") < 0.3


def overlap(one: Column, other: Column) -> tuple[float, int]:
    """How far they draw on the same names, from 0 to 1, and how many names they share."""
    (names, rows), (other_names, other_rows) = one.coded, other.coded
    place = np.asarray(pc.index_in(names, other_names).fill_null(-1))
    shared, loops = place >= 0, (place[rows] == other_rows).sum()
    if 2 * loops > rows.size:
        return 0, 0  # One repeats the other.
    score = shared.sum() / (len(names) + len(other_names) - shared.sum())
    # Unrelated numbers agree in a row as often as chance has it. A node seldom links to itself.
    chance = (np.bincount(rows) / rows.size)[shared] @ np.bincount(other_rows)[place[shared]]
    return float(score / (4 if loops >= max(2, chance / 2) else 1)), int(shared.sum())


def ends_of(columns: list[Column]) -> Pair | None:
    """None where it is not clear."""
    headed = columns[0].heading is not None
    able = [n for n, column in enumerate(columns) if column.may_be_end]
    if len(able) < 2:  # Ids that look like measures, such as 1.5, stand first if anywhere.
        return (0, 1) if len(columns) > 1 and not headed and not able[:1] > [1] else None
    found = {(a, b): overlap(columns[a], columns[b]) for a, b in combinations(able, 2)}
    twins = headings.counterparts(column.heading or "" for column in columns)
    if twins := [(a, b) for a, b in twins if a in able and b in able]:
        return max(twins, key=lambda pair: found[min(pair), max(pair)][1])

    first = able[0], able[1]
    (score, shared), (left, right, *rest) = found[first], (columns[n] for n in able)
    rivals = [p for p, (s, n) in found.items() if s > 1.5 * score and n >= max(2, shared / 2)]
    if rivals:
        best = max(rivals, key=lambda pair: found[pair][1])
        one, other = (columns[n] for n in best)
        # Small numbers overlap whatever they mean, and so do the times of a start and an end.
        telling = not one.numeric or (min(one.distinct, other.distinct) > _FEW and not one.clock)
        if telling and found[best][0] > max(0.3, 3 * score) and best[0] <= able[1]:
            return best
        if best[0] <= able[1] or not shared:
            return None
    if not shared or left.counts_rows:  # Two kinds of node, a star or a tree, or no ends at all.
        if any(c.numeric == right.numeric and not _is_detail(c, right) for c in rest):
            return None
        if (left.clock or left.counts_rows) and not right.numeric and right.distinct > 1:
            return None
        if headed and not shared and left.distinct == len(left.text) > 2 and right.distinct > 1:
            return None  # A list of nodes with their attributes.
    return first


def _is_detail(column: Column, end: Column) -> bool:
    """Whether it is plainly about the links, and no rival to an end."""
    few = column.distinct <= _FEW and (2 * column.distinct <= end.distinct or end.distinct == 1)
    return few or column.distinct == 1 or column.clock


def weights_of(columns: list[Column], ends: Pair, given: Column | None) -> Weights:
    def of(column: Column, sure: bool) -> Weights:
        return Weights(np.where(np.asarray(column.text.is_null()), 1, column.values), sure)

    if given:
        return of(given, True)
    others = {n: column for n, column in enumerate(columns) if n not in ends}
    if named := headings.weight_among(column.heading or "" for column in others.values()):
        if (column := list(others.values())[named[0]]).share("^$") < 1:
            return of(column, named[1] or _all_pairs(columns, ends))
    measures = [
        n
        for n, column in others.items()
        if not (column.heading is not None and headings.is_no_measure(column.heading))
        and np.isfinite(column.values).any()
        and (column.numeric or n == max(ends) + 1)
        and not (column.clock or (n < min(ends) and column.rising))
    ]
    if not measures:
        return Weights()
    if len(measures) == 1:
        column = columns[measures[0]]
        if (column.values == 0).any() and not column.rising and _all_pairs(columns, ends):
            return of(column, True)
        # Days, steps and years rise, start at 0 or are large.
        timelike = column.rising and len(column.text) > 4
        timelike |= (column.values == 0).any() or np.nanmedian(column.values) > 1000
        if column.heading is None and measures == [max(ends) + 1] and not timelike:
            return of(column, False)
    example = f"{ends[0] + 1},{ends[1] + 1},{measures[0] + 1}"
    return Weights(
        problem=f"it is not clear which column is the weight: name it, as in --columns {example}"
    )


def _all_pairs(columns: list[Column], ends: Pair) -> bool:
    """Whether every pair has a row, so that only the weights can say which are linked."""
    (names, one), (other_names, other) = (columns[n].coded for n in ends)
    n = len(names) + len(other_names) - overlap(columns[ends[0]], columns[ends[1]])[1]
    pairs = np.unique(one.astype(np.int64) << 32 | other).size
    return n > 3 and pairs == one.size >= min(
        n * (n - 1) // 2, max(n, len(names) * len(other_names))
    )
