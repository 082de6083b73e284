"""Tells a table's columns apart by what they hold.

The ends are the two columns that draw on the same names, which times, row numbers, weights and
constants do not.
"""

from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pyarrow.compute as pc

from wolfmesa.errors import BadInput
from wolfmesa.networks import headings
from wolfmesa.networks.ids import all_normalised
from wolfmesa.networks.links import Array, Weights
from wolfmesa.networks.rows import matches, numbers

type Pair = tuple[int, int]

_FEW = 10  # A rating or a class has no more values than this.
_DATE = r"^(\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4})([ T]|$)|^\d\d?(:\d\d){1,2}$"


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
        """Of some thousands of rows, evenly spread."""
        spread = np.arange(0, len(self.text), 1 + len(self.text) // 5000)
        return float(matches(self.text.take(spread).fill_null(""), pattern).mean())

    @property
    def empty(self) -> bool:
        return not matches(self.text, ".").any()

    @property
    def distinct(self) -> int:
        return len(self.coded[0])

    @cached_property
    def numeric(self) -> bool:
        return bool(np.isfinite(self.values).mean() > 0.5)

    @cached_property
    def rising(self) -> bool:
        return self.distinct > 2 and bool((np.diff(self.values) >= 0).all())

    @cached_property
    def counts_rows(self) -> bool:
        return self.rising and self.values[0] <= 1 and bool((np.diff(self.values) == 1).all())

    @cached_property
    def clock(self) -> bool:
        """Seconds or milliseconds since 1970."""
        return any(((u * 1e8 < self.values) & (self.values < u * 3e9)).all() for u in (1, 1000))

    @cached_property
    def may_be_end(self) -> bool:
        if self.heading is not None and headings.is_no_node(self.heading):
            return False
        return self.share(f"^$|{_DATE}") <= 0.5 and self.share(r"^-?\d*[.,]\d+(e.*)?$") < 0.3

    def is_detail_beside(self, end: "Column") -> bool:
        """Whether it has too few values to rival an end, as a rating or a class has."""
        return self.distinct <= min(_FEW, max(1, end.distinct / 2))


class Overlap(NamedTuple):
    shared: int  # Names in both columns.
    share: float  # Of those in either.
    loops: int  # Rows with the same name in both.
    chance: float  # The loops that unrelated columns would have. A node seldom links to itself.

    @property
    def by_chance(self) -> bool:
        return self.loops >= max(2, self.chance / 2)

    @property
    def score(self) -> float:
        return self.share / 4 if self.by_chance else self.share


def overlap(one: Column, other: Column) -> Overlap:
    (names, rows), (other_names, other_rows) = one.coded, other.coded
    place = np.asarray(pc.index_in(names, other_names).fill_null(-1))
    both, loops = (
        (place >= 0) & np.asarray(pc.not_equal(names, "")),
        int((place[rows] == other_rows).sum()),
    )
    chance = (np.bincount(rows) / rows.size)[both] @ np.bincount(other_rows)[place[both]]
    shared = int(both.sum()) if loops < 0.9 * rows.size else 0  # Else one repeats the other.
    return Overlap(shared, shared / (len(names) + len(other_names) - shared), loops, float(chance))


def belie_their_headings(columns: list[Column], named: Pair) -> bool:
    """Whether from and to hold times, or source and target mere classes, beside true ends."""
    ends = [columns[n] for n in named]
    others = [c for n, c in enumerate(columns[:_FEW]) if n not in named]
    if len(others) < 2:
        return False
    times = all(
        c.share(_DATE) > 0.5 or c.share(r"^(|1[89]\d\d|20\d\d)$") == 1 or c.clock for c in ends
    )
    if not (times or (max(c.distinct for c in ends) <= _FEW and not overlap(*ends).shared)):
        return False
    able = (column for column in others if column.may_be_end)
    return any(overlap(*pair).score > 0.3 for pair in combinations(able, 2))


def ends_of(columns: list[Column]) -> Pair | None:
    """The first two that may be ends, unless others plainly are. None where it is not clear."""
    headed = columns[0].heading is not None
    able = [n for n, column in enumerate(columns) if column.may_be_end]
    if len(able) < 2:  # Ids may look like measures, as 1.5 does.
        return None if headed or (len(columns) > 2 and {0, 1} & set(able)) else (0, 1)
    if not headed and able[0] > 1 and overlap(*columns[:2]).score > 0.1:
        return None
    if len(columns) == 2 and columns[1].numeric:
        keyed = headings.plain(columns[0].heading or "") in ("id", "name", "label")
        unlike = keyed and 2 * overlap(*columns).shared < columns[1].distinct
        return None if unlike else (0, 1)  # Nodes with a number each are no links.
    found = {(a, b): overlap(columns[a], columns[b]) for a, b in combinations(able, 2)}
    first, (left, right, *rest) = (able[0], able[1]), (columns[n] for n in able)
    usual = found[first]

    hinted = headings.likely_ends([c.heading or "" if c.may_be_end else "" for c in columns])
    if hint := max(hinted, key=lambda pair: found[min(pair), max(pair)].shared, default=None):
        shared = found[min(hint), max(hint)].shared
        if set(hint) == set(first) or left.counts_rows or shared > max(usual.shared, _FEW):
            return hint

    # In a star, the second column may have a single value.
    yardstick = left if right.distinct == 1 and rest and rest[0].numeric else right
    details = {n for n in able[2:] if columns[n].is_detail_beside(yardstick) or columns[n].clock}
    if not left.counts_rows and left.distinct > _FEW and (usual.score > 0.2 or not left.rising):
        details |= {n for n in able[2:] if columns[n].rising}  # Steps of time.
    rivals = [
        pair
        for pair, each in found.items()
        if each.score > usual.score * (1 if left.rising else 1.5)
        and each.shared >= max(2, usual.shared / 2)
        and not (each.loops > usual.loops == 0 and usual.chance >= 1)
        and not (details & set(pair) or columns[pair[0]].counts_rows)
        and (pair[0] <= able[1] or not usual.shared)
    ]
    if best := max(rivals, key=lambda pair: found[pair].shared, default=None):
        clear = best[0] <= able[1] and found[best].score > max(0.2, 3 * usual.score)
        return (
            best if clear and _are_no_measures(found[best], columns[best[1]], left, right) else None
        )

    fewer, more = sorted((left.distinct, right.distinct))
    if usual.score > 0.1 and not left.counts_rows and fewer > min(_FEW, more / 3):
        return first
    # Two kinds of node, a star or a tree, if no other column could as well be an end.
    for n in able[2:]:
        alike = columns[n].numeric == right.numeric
        alike |= right.distinct < min(_FEW, columns[n].distinct)
        apart = usual.score > 0.5 and not found[able[1], n].shared
        if alike and not apart and (n not in details or left.clock):
            return None
    if not usual.shared and right.distinct > 1 and not (right.numeric and len(able) == 2):
        listed = left.counts_rows or (headed and left.distinct == len(left.text) > 2)
        return None if listed else first  # Nodes with their attributes.
    return first


def _are_no_measures(found: Overlap, column: Column, left: Column, right: Column) -> bool:
    """Small numbers overlap whatever they mean, so these must also avoid loops, or be many."""
    if not column.numeric or left.clock or (left.distinct == 1 and not left.numeric):
        return True
    many = found.chance >= 4 or found.shared >= 50 or np.nanmin(column.values) >= 1000
    many |= not right.numeric and right.distinct <= _FEW  # The kind of link, between the ends.
    return bool(many and found.loops <= found.chance / 5 and column.distinct > _FEW)


def numbered_apart(one: Column, other: Column) -> bool:
    """Whether each counts from the start to an end of its own, as users and items do."""
    fewer, more = sorted((one.distinct, other.distinct))
    if not 2 < fewer < 0.9 * more or not all(
        one.values.min() == c.values.min() in (0, 1) and np.ptp(c.values) + 1 == c.distinct
        for c in (one, other)
    ):
        return False
    return overlap(one, other).loops > 1


def weights_of(columns: list[Column], ends: Pair, given: Column | None) -> Weights:
    def of(column: Column, sure: bool) -> Weights:
        return Weights(np.where(np.asarray(column.text.is_null()), 1, column.values), sure)

    if given:
        return of(given, True)
    others = {n: column for n, column in enumerate(columns) if n not in ends}
    named = headings.weight_among(column.heading or "" for column in others.values())
    if named and not (column := list(others.values())[named[0]]).empty:
        return of(column, named[1] or _lists_all_pairs(columns, ends, column))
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
        if _lists_all_pairs(columns, ends, column):
            return of(column, True)
        # Days, steps and years rise, start at 0 or are large.
        timelike = column.rising and len(column.text) > 4
        timelike |= (column.values == 0).any() or np.nanmedian(column.values) > 1000
        if column.heading is None and measures == [max(ends) + 1] and not timelike:
            return of(column, False)
    example = f"{ends[0] + 1},{ends[1] + 1},{measures[0] + 1}"
    if any(_lists_all_pairs(columns, ends, columns[n]) for n in measures):
        raise BadInput(
            "every pair has a row, and it is not clear which column says who is linked: "
            f"name it third, as in --columns {example}"
        )
    return Weights(
        problem=f"it is not clear which column is the weight: name it, as in --columns {example}"
    )


def _lists_all_pairs(columns: list[Column], ends: Pair, weight: Column) -> bool:
    """Whether every pair has a row, so that only a weight of 0 can say which are not linked."""
    if weight.values.min() != 0 or weight.rising or weight.distinct == 1:
        return False
    (names, one), (other_names, other) = (columns[n].coded for n in ends)
    n = len(names) + len(other_names) - overlap(columns[ends[0]], columns[ends[1]]).shared
    pairs = np.unique(one.astype(np.int64) << 32 | other).size
    return n > 3 and pairs == one.size >= min(
        n * (n - 1) // 2, max(n, len(names) * len(other_names))
    )
