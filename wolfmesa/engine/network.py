"""Adjacency between accounts."""

import numpy as np

from wolfmesa.engine.kernel import kernel, rule
from wolfmesa.engine.state import Array, Network


def link(edges: Array, accounts: int) -> Network:
    """The network of a simple graph, given as pairs of accounts."""
    ends = np.ascontiguousarray(edges, np.int32).ravel()
    start = np.zeros(accounts + 1, np.uint32)
    np.cumsum(np.bincount(ends, minlength=accounts), out=start[1:])
    network = Network(start, np.empty(ends.size, np.uint32), np.empty(ends.size, np.int32))
    _fill(network, ends, np.empty_like(start))
    return network


def edge_list(network: Network) -> Array:
    """Each edge once, as a pair of accounts."""
    owner = np.repeat(np.arange(network.start.size - 1), np.diff(network.start))
    once = owner < network.neighbour
    return np.column_stack([owner[once], network.neighbour[once]]).astype(np.int32)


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
    start, neighbour, contact = network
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
