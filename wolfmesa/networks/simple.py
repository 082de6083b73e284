"""Simple undirected graphs as arrays of edges, and the user's own with how it was read."""

import hashlib
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wolfmesa.errors import BadInput

type Array = NDArray[Any]

MAX_AGENTS = 5_000_000
MAX_EDGES = 50_000_000


def edge_codes(one: Array, other: Array) -> Array:
    """One number per edge, the same in either direction."""
    return np.asarray(np.minimum(one, other).astype(np.int64) << 32 | np.maximum(one, other))


def edges_of(codes: Array) -> Array:
    return np.column_stack([(codes >> 32).astype(np.int32), codes.astype(np.int32)])


def distinct(codes: Array) -> Array:
    """Sorted. `np.unique` hashes integers, which for millions of them is many times slower."""
    codes = np.sort(codes)
    return codes.compress(np.diff(codes, prepend=-1) != 0)


def check_size(nodes: int, edges: int) -> None:
    if nodes > MAX_AGENTS:
        raise BadInput(f"the network has {nodes:,} nodes: the limit is {MAX_AGENTS:,}")
    if edges > MAX_EDGES:
        raise BadInput(f"the network has {edges:,} edges: the limit is {MAX_EDGES:,}")


class UserNetwork:  # No dataclass, which a dump of the parameters would take apart.
    """Nodes are numbered in the order of their labels, so the order of a file does not matter."""

    def __init__(
        self, source: str, labels: Any, codes: Array, duplicates: int, loops: int, skipped: int
    ) -> None:
        self.source, self.n, self.edges = source, len(labels), edges_of(codes)
        self.labels = labels  # A pandas array of text: node i is `labels[i]`.
        self.duplicates, self.loops, self.skipped_lines = duplicates, loops, skipped
        self.digest = hashlib.sha256(np.append(codes, self.n).astype("<i8").data).hexdigest()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, UserNetwork) and other.digest == self.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def __repr__(self) -> str:
        return f"UserNetwork({self.source!r}, n={self.n})"

    @property
    def description(self) -> dict[str, Any]:
        """What stands for it in JSON."""
        return {
            "nodes": self.n,
            "edges": len(self.edges),
            "sha256": self.digest,
            "source": self.source,
        }

    @classmethod
    def of(
        cls, source: str, labels: Any, one: Array, other: Array, skipped_lines: int = 0
    ) -> "UserNetwork":
        """`one` and `other` are positions in `labels`. Loops go, and duplicates merge."""
        import pandas as pd

        text = pd.Series(labels, dtype="str")
        # Shorter first, so that whole numbers of any size sort by value.
        order = (
            pd.DataFrame({"length": text.str.len(), "text": text})
            .sort_values(["length", "text"])
            .index
        )
        node = np.empty(len(text), np.int32)
        node[order] = np.arange(len(text))
        proper = one != other
        codes = distinct(edge_codes(node[one[proper]], node[other[proper]]))
        check_size(len(text), codes.size)
        if not codes.size:
            raise BadInput("the network has no edges")
        kept = int(proper.sum())
        counts = kept - codes.size, one.size - kept, skipped_lines
        return cls(source, text.array[order], codes, *counts)

    @cached_property
    def facts(self) -> dict[str, int]:
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        adjacency = coo_array((np.ones(len(self.edges), bool), self.edges.T), (self.n, self.n))
        components, membership = connected_components(adjacency, directed=False)
        sizes = np.bincount(membership)
        return {
            "nodes": self.n,
            "edges": len(self.edges),
            "merged_duplicates": self.duplicates,
            "dropped_loops": self.loops,
            "isolates": int((sizes == 1).sum()),
            "components": int(components),
            "largest_component": int(sizes.max()),
            "skipped_heading_lines": self.skipped_lines,
        }

    def account(self) -> str:
        """What was read, in one line."""
        counts = (f"{name.replace('_', ' ')} {count:,}" for name, count in self.facts.items())
        return f"Read {self.source}: {', '.join(counts)}. Direction and weights are dropped."

    def __str__(self) -> str:
        return self.source
