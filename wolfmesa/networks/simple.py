"""Simple undirected graphs as arrays of edges, and the user's own with how it was read."""

import hashlib
import json
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from wolfmesa.errors import BadInput, unknown
from wolfmesa.networks.links import DOWN, UNDIRECTED, UP, Links, added_up, same, weight_problem
from wolfmesa.networks.links import Array as Array

if TYPE_CHECKING:
    from wolfmesa.networks.ids import Directory

type Columns = tuple[int | str, ...]

MAX_AGENTS = 5_000_000
MAX_EDGES = 50_000_000
DIRECTIONS = ("both", "forward", "reverse")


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


class Reading(NamedTuple):
    """What the edges themselves no longer show."""

    columns: Columns | None = None  # As the user gave them.
    notes: tuple[str, ...] = ()
    has_weights: bool = False
    weight_problem: str = ""
    weightless_rows: int = 0


class UserNetwork:  # No dataclass, which a dump of the parameters would take apart.
    """Nodes are numbered in the order of their labels, so the order of a file does not matter."""

    def __init__(
        self,
        source: str,
        labels: Any,
        codes: Array,
        duplicates: int,
        loops: int,
        skipped: int,
        *,
        listed: Array,
        weights: Array | None = None,
        aliases: Any = None,
        reading: Reading | None = None,
    ) -> None:
        self.source, self.n, self.edges = source, len(labels), edges_of(codes)
        self.labels = labels  # A pandas array of text: node i is `labels[i]`.
        self.duplicates, self.loops, self.skipped_lines = duplicates, loops, skipped
        self.digest = hashlib.sha256(np.append(codes, self.n).astype("<i8").data).hexdigest()
        # A row an edge, and a column for each of UP, DOWN and UNDIRECTED.
        self._listed = listed
        self._weights = weights  # None if each way that is listed weighs 1.
        self._aliases, self._reading = aliases, reading or Reading()
        self.columns, self.has_weights = self._reading.columns, self._reading.has_weights
        self.weightless_rows = self._reading.weightless_rows

    @classmethod
    def of(cls, source: str, links: Links, columns: Columns | None = None) -> "UserNetwork":
        """Loops and links that weigh nothing go, and duplicates merge."""
        import pandas as pd
        import pyarrow as pa
        import pyarrow.compute as pc

        from wolfmesa.networks.ids import as_text

        text = as_text(links.labels)
        # Shorter first, so that whole numbers of any size sort by value.
        keys = pa.table({"length": pc.utf8_length(text), "text": text})
        order = pc.sort_indices(keys, [(name, "ascending") for name in keys.column_names])
        node = np.empty(len(text), np.int32)
        node[np.asarray(order)] = np.arange(len(text))

        values, notes = links.weights.values, links.notes
        real = np.ones(links.source.size, bool)
        if values is not None and links.weights.zero_is_no_link and not (real := values != 0).all():
            notes += (f"Rows of weight 0 are no links: {(~real).sum():,}.",)
        kept = real & (links.source != links.target)
        one, other = node[links.source[kept]], node[links.target[kept]]
        codes, edge = np.unique(edge_codes(one, other), return_inverse=True)
        check_size(len(text), codes.size)
        if not codes.size:
            raise BadInput("the network has no edges" + ("" if real.all() else " of any weight"))

        rows = edge, one > other, np.broadcast_to(links.undirected, kept.shape)[kept]
        totals = added_up(*rows, None)
        listed, has_weights = totals > 0, bool((totals > 1).any())
        if values is not None and (values[kept] != 1).any():
            finite = np.nan_to_num(values[kept], posinf=0, neginf=0)
            totals, has_weights = added_up(*rows, finite), True
        return cls(
            source,
            pd.array(text.take(order), dtype="str"),
            codes,
            one.size - codes.size,
            int(real.sum()) - one.size,
            links.skipped_lines,
            listed=listed,
            weights=None if (totals == listed).all() else np.ascontiguousarray(totals),
            aliases=None if links.aliases is None else as_text(links.aliases).take(order),
            reading=Reading(columns, notes, has_weights, weight_problem(links), int((~real).sum())),
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, UserNetwork) and other.content_digest == self.content_digest

    def __hash__(self) -> int:
        return hash(self.content_digest)

    def __repr__(self) -> str:
        return f"UserNetwork({self.source!r}, n={self.n})"

    def __str__(self) -> str:
        return self.source

    def __getstate__(self) -> dict[str, Any]:
        """A worker that needs the directory builds it sooner than it would receive it."""
        return {name: value for name, value in vars(self).items() if name != "_directory"}

    @cached_property
    def content_digest(self) -> str:
        """Of the labels, edges, directions and weights. `digest` is of the edges alone."""
        opening = [self.digest, bool(self._reading.weight_problem), self.labels.tolist()]
        digest = hashlib.sha256(json.dumps(opening).encode())
        digest.update(self._listed.tobytes())
        if self._weights is not None:
            digest.update(self._weights.astype("<f8").tobytes())
        return digest.hexdigest()

    @property
    def description(self) -> dict[str, Any]:
        """What stands for it in JSON."""
        return {
            "nodes": self.n,
            "edges": len(self.edges),
            "sha256": self.digest,
            "content": self.content_digest,
            "source": self.source,
        } | ({"columns": list(self.columns)} if self.columns else {})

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

    def summary(self) -> str:
        """What was read, in one line."""
        counts = (f"{name.replace('_', ' ')} {count:,}" for name, count in self.facts.items())
        return " ".join([f"Read {self.source}: {', '.join(counts)}.", *self._reading.notes])

    @cached_property
    def has_direction(self) -> bool:
        listed = self._listed.T
        return bool(((listed[UP] != listed[DOWN]) & ~listed[UNDIRECTED]).any())

    def tries(self, direction: str, weighted: bool) -> Array:
        """For each edge, a message's tries from the lower node to the higher, and back."""
        if direction not in DIRECTIONS:
            raise unknown("direction", direction, DIRECTIONS)
        if weighted and self._reading.weight_problem:
            raise BadInput(f"{self.source}: {self._reading.weight_problem}")
        totals = self._weights if weighted and self._weights is not None else self._listed
        up, down, undirected = totals.astype(float).T
        if direction == "both":
            up = down = (up + down) / (2 if weighted and same(up, down) else 1)
        tries = np.column_stack([down, up] if direction == "reverse" else [up, down])
        tries += undirected[:, None]
        return tries if weighted else np.minimum(tries, 1)

    @cached_property
    def _directory(self) -> "Directory":
        from wolfmesa.networks.ids import Directory

        return Directory(self.labels, self._aliases)

    def knows(self, given: object) -> bool:
        """Whether it is the id of a node."""
        return self._directory.get(given) is not None

    def nodes_of(self, ids: Iterable[object]) -> Array:
        """The nodes of the user's ids, in their order."""
        ids = [ids] if isinstance(ids, str) else ids
        return np.array([self._directory.node(each, self.source) for each in ids], np.intp)

    def to_table(self) -> Any:
        """A pyarrow Table with a row a node: its label, and its edges to higher neighbours."""
        import pyarrow as pa

        low, high = self.edges.T
        starts = np.searchsorted(low, np.arange(self.n + 1)).astype(np.int32)
        table = {"label": self.labels, "neighbours": pa.ListArray.from_arrays(starts, high)}
        for name, ways in (("listed", self._listed), ("weights", self._weights)):
            if ways is not None:
                table[name] = pa.ListArray.from_arrays(3 * starts, ways.ravel())
        if self._aliases is not None:
            table["alias"] = self._aliases
        rest = {"counts": [self.duplicates, self.loops, self.skipped_lines]}
        return pa.table(table, metadata={"wolfmesa": json.dumps(rest | self._reading._asdict())})

    @classmethod
    def from_table(cls, source: str, table: Any) -> "UserNetwork":
        import pandas as pd

        parts = {name: table[name].combine_chunks() for name in table.column_names}
        ways = {
            name: parts[name].flatten().to_numpy(zero_copy_only=False).reshape(-1, 3)
            for name in parts.keys() & {"listed", "weights"}
        }
        lists = parts["neighbours"]
        codes = edge_codes(lists.value_parent_indices().to_numpy(), lists.flatten().to_numpy())
        rest = json.loads(table.schema.metadata[b"wolfmesa"])
        counts = rest.pop("counts")
        fields: dict[str, Any] = {k: tuple(v) if type(v) is list else v for k, v in rest.items()}
        labels, aliases = pd.array(parts["label"], dtype="str"), parts.get("alias")
        return cls(
            source, labels, codes, *counts, **ways, aliases=aliases, reading=Reading(**fields)
        )
