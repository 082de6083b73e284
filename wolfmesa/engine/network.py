"""Adjacency between accounts."""

from typing import Any, NamedTuple, Self

import numpy as np

from wolfmesa.engine.kernel import kernel, rule
from wolfmesa.engine.state import Array, Network
from wolfmesa.networks.simple import distinct, edge_codes, edges_of

_ONE_TRY_EACH = np.empty(0)


def arc_codes(sender: Array, receiver: Array) -> Array:
    """One number per arc, which sorts by sender."""
    return np.asarray(sender.astype(np.int64) << 32 | receiver)


class Arcs(NamedTuple):
    """Links that carry messages one way. A mutual link is two."""

    sender: Array
    receiver: Array
    tries: Array = _ONE_TRY_EACH

    @classmethod
    def both_ways(cls, edges: Array, tries: Array = _ONE_TRY_EACH) -> Self:
        return cls(edges.ravel(), edges[:, ::-1].ravel(), tries.repeat(2))

    def renumbered(self, number_of: Array) -> Self:
        return self._replace(sender=number_of[self.sender], receiver=number_of[self.receiver])

    def by_sender(self) -> Self:
        """Sorted, without loops, and with the tries of repeated arcs added up."""
        proper = self.sender != self.receiver
        codes = arc_codes(self.sender, self.receiver)[proper]
        if not self.tries.size:
            return type(self)(*np.ascontiguousarray(edges_of(distinct(codes)).T))
        codes, arc = np.unique(codes, return_inverse=True)
        sender, receiver = np.ascontiguousarray(edges_of(codes).T)
        return type(self)(sender, receiver, np.bincount(arc, self.tries[proper], codes.size))


@rule
def arrival_chance(delivery_chance: float, tries: Any) -> Any:
    """That at least one of so many tries succeeds."""
    return 1 - (1 - delivery_chance) ** tries


def link(edges: Array, accounts: int) -> Network:
    """The network of a simple graph, given as pairs of accounts."""
    ends = np.ascontiguousarray(edges, np.int32).ravel()
    neighbour, contact = np.empty(ends.size, np.uint32), np.empty(ends.size, np.int32)
    network = Network(_starts(ends, accounts), neighbour, contact, _ONE_TRY_EACH)
    _fill(network, ends, np.empty_like(network.start))
    return network


def link_one_way(arcs: Arcs, accounts: int) -> Network:
    """Its contacts are still to be found."""
    sender, receiver, tries = arcs.by_sender()
    contact = np.empty(sender.size, np.int32)
    return Network(_starts(sender, accounts), receiver.astype(np.uint32), contact, tries)


def _starts(senders: Array, accounts: int) -> Array:
    start = np.zeros(accounts + 1, np.uint32)
    np.cumsum(np.bincount(senders, minlength=accounts), out=start[1:])
    return start


def all_arcs(network: Network) -> Arcs:
    sender = np.arange(network.start.size - 1, dtype=np.int32).repeat(np.diff(network.start))
    return Arcs(sender, network.neighbour.astype(np.int32), network.tries)


def arcs_from(start: Array, senders: Array) -> tuple[Array, Array]:
    """The positions of these accounts' arcs, and how many each has."""
    first = start[senders].astype(np.int64)
    counts = start[senders + 1] - first
    return np.repeat(first - counts.cumsum() + counts, counts) + np.arange(counts.sum()), counts


def edge_list(network: Network) -> Array:
    """Each pair of linked accounts once, in order."""
    sender, receiver, _ = all_arcs(network)
    return edges_of(distinct(edge_codes(sender, receiver)))


@rule
def find_edge(network: Network, account: int, neighbour: int) -> int:
    """Its position in the account's row, or -1."""
    low, end = np.int64(network.start[account]), np.int64(network.start[account + 1])
    high = end
    while low < high:
        middle = (low + high) >> 1
        if network.neighbour[middle] < neighbour:
            low = middle + 1
        else:
            high = middle
    return int(low) if low < end and network.neighbour[low] == neighbour else -1


@kernel
def _fill(network: Network, ends: Array, cursor: Array) -> None:
    start, neighbour, contact, _ = network
    unsorted = contact  # Borrowed until the last pass.
    _rewind(cursor, start)
    for end in range(ends.size):
        unsorted[_advance(cursor, ends[end])] = ends[end ^ 1]
    # Transposing a symmetric matrix sorts its rows.
    _rewind(cursor, start)
    for account in range(start.size - 1):
        for edge in range(start[account], start[account + 1]):
            neighbour[_advance(cursor, unsorted[edge])] = account
    _rewind(cursor, start)
    for edge in range(neighbour.size):
        contact[edge] = _advance(cursor, np.int32(neighbour[edge]))


@rule
def _rewind(cursor: Array, start: Array) -> None:
    for account in range(start.size):
        cursor[account] = start[account]


@rule
def _advance(cursor: Array, account: np.int32) -> np.uint32:
    position: np.uint32 = cursor[account]
    cursor[account] = position + 1
    return position
