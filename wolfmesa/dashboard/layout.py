"""Where each account is drawn: evenly over a disc, so that none hides another, near its neighbours.

Each round pulls the nodes towards their neighbours, then deals them back onto the disc's seats.
Hubs, pulled from all sides, end in the middle.
"""

import numpy as np

from wolfmesa.engine.kernel import allocating_kernel
from wolfmesa.engine.state import Array, Network

_ROUNDS, _PULLS = 8, 4
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


def positions(network: Network, node: Array) -> Array:
    """A row an account, within the unit disc. A node's first place is the same whoever is on it."""
    turn = np.arange(node.size)
    radius, angle = np.sqrt((turn + 0.5) / node.size), turn * _GOLDEN_ANGLE
    seats = np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])
    seats = seats[_halving_order(seats)]
    places = np.random.default_rng(0).permutation(seats)[node]
    for _ in range(_ROUNDS):
        for _ in range(_PULLS):
            places = _pulled(network, places)
        places[_halving_order(places)] = seats
    return places.astype(np.float32)


@allocating_kernel
def _pulled(network: Network, places: Array) -> Array:
    """Most of the way to the mean of each account's neighbours."""
    moved = places.copy()
    for account in range(len(places)):
        first, end = np.int64(network.start[account]), np.int64(network.start[account + 1])
        for axis in range(2 if end > first else 0):
            total = 0.0
            for edge in range(first, end):
                total += places[network.neighbour[edge], axis]
            moved[account, axis] = 0.3 * places[account, axis] + 0.7 * total / (end - first)
    return moved


def _halving_order(points: Array) -> Array:
    """The order of a k-d tree's leaves: equal ranks in two clouds are in like parts of them."""
    return _halve(np.argsort(points[:, 0]), np.argsort(points[:, 1]))


@allocating_kernel
def _halve(along: Array, across: Array) -> Array:
    """Both orders stay sorted within each part, so that no part is sorted again."""
    count, parts = along.size, 1
    in_first_half, dealt = np.empty(count, np.bool_), np.empty_like(along)
    while parts < count:
        for part in range(parts):
            first, end = count * part // parts, count * (part + 1) // parts
            middle = count * (2 * part + 1) // (2 * parts)
            for rank in range(first, end):
                in_first_half[along[rank]] = rank < middle
            low, high = first, middle
            for rank in range(first, end):
                point = across[rank]
                dealt[low if in_first_half[point] else high] = point
                low, high = low + in_first_half[point], high + 1 - in_first_half[point]
        along, across, dealt = dealt, along, across
        parts *= 2
    return along
