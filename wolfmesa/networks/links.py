"""What a reader finds in a file, and how its rows add up to the edges of a simple graph."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]

# The ways in which an edge may be listed: from its lower node, from its higher, or undirected.
UP, DOWN, UNDIRECTED = range(3)


class Weights(NamedTuple):
    values: Array | None = None  # One a link, NaN where it is no number. None if all count 1.
    zero_is_no_link: bool = False  # As in a table of pairs. A graph's own formats list links only.
    problem: str = ""  # Why they cannot be used, said only to those who ask for them.

    @classmethod
    def of(cls, values: Sequence[Any]) -> "Weights":
        """From numbers or text, with None for a link that has no weight."""
        if all(value is None for value in values):
            return cls()
        return cls(np.fromiter(map(_number, values), float, len(values)))


def _number(value: Any) -> float:
    try:
        return 1.0 if value is None else float(value)
    except (TypeError, ValueError, OverflowError):
        return math.nan


class Links(NamedTuple):
    labels: Any
    source: Array  # Positions in `labels`.
    target: Array
    weights: Weights = Weights()
    undirected: Array | bool = False  # As the file declares.
    aliases: Any = None  # A second id for each node, or None.
    notes: tuple[str, ...] = ()  # What the reader chose, in sentences for the user.
    skipped_lines: int = 0

    def by_name(self) -> "Links":
        """Labelled by the aliases, which a person would know, if these tell the nodes apart."""
        if self.aliases is None:
            return self
        names = [name or label for name, label in zip(self.aliases, self.labels, strict=True)]
        if len(set(names)) < len(names):
            return self
        return self._replace(labels=names, aliases=self.labels)

    def two_mode(self, left: str, right: str) -> "Links":
        """For sources and targets of different kinds, each numbered on its own."""
        sources, source = np.unique(self.source, return_inverse=True)
        targets, target = np.unique(self.target, return_inverse=True)
        ids = self.labels.to_pylist()
        return self._replace(
            labels=[f"{left} {ids[n]}" for n in sources] + [f"{right} {ids[n]}" for n in targets],
            source=source,
            target=target + sources.size,
            notes=(*self.notes, f"It has two kinds of node, as in '{left} 1' and '{right} 1'."),
        )


def weight_problem(links: Links) -> str:
    values = links.weights.values
    if links.weights.problem or values is None:
        return links.weights.problem
    bad = ~(np.isfinite(values) & (values >= 0)) & (links.source != links.target)
    if not bad.any():
        return ""
    first = bad.argmax()
    one, other = (str(links.labels[end[first]]) for end in (links.source, links.target))
    fault = f"the weight {values[first]:g}" if values[first] < 0 else "no number for a weight"
    return (
        f"the link from {one!r:.60} to {other!r:.60} has {fault}: give each link a weight of 0 or "
        "more, or name a table's weight column with --columns"
    )


def added_up(edge: Array, way: Array, undirected: Array, weights: Array | None) -> Array:
    """Each edge's total in each of the three ways. `edge` and `way` are given for every row."""
    slot, size = 4 * edge + way + 2 * undirected, 4 * (edge.max() + 1)
    if weights is not None and (weights % 1).any():
        order = np.argsort(weights)  # So that the order of the rows cannot change a last digit.
        slot, weights = slot[order], weights[order]
    totals: Array = np.bincount(slot, weights, size).astype(float).reshape(-1, 4)
    # Some files list even undirected edges from both ends.
    twice = same(totals[:, 0], totals[:, 1]) and same(totals[:, 2], totals[:, 3])
    totals[:, UNDIRECTED] += 0 if twice else totals[:, 3]
    return totals[:, :3]


def same(one: Array, other: Array) -> bool:
    return bool(np.allclose(one, other, rtol=1e-9, atol=0))
