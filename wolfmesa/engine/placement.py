"""Which node each account sits on. A harmful agent's node is its *seat*."""

import numpy as np

from wolfmesa.engine import draws, reach
from wolfmesa.engine.network import Arcs
from wolfmesa.engine.state import Array


def shuffled(seed: int, nodes: int) -> Array:
    return np.argsort(draws.distinct_bits(seed, draws.PLACEMENT, nodes))


def by_followers(arcs: Arcs, nodes: int) -> Array:
    """The hubs first."""
    return np.argsort(-np.bincount(arcs.sender, minlength=nodes), kind="stable")


def worst_seats(routes: reach.Routes, hubs: Array, leading: Array, relayed: Array) -> Array:
    """For leaders, bots and agents that never post. They reach no fewer than on the `hubs`."""
    missed, taken = np.ones(hubs.size), np.zeros(hubs.size, bool)
    seats = np.full(leading.size, -1)
    for agents, bots in ((relayed, True), (leading, False)):  # Bots first: they reach further.
        chosen = reach.add_greedily(routes, int(agents.sum()), bots, missed, taken)
        seats[np.flatnonzero(agents)[: chosen.size]] = chosen
    unseated = np.flatnonzero(seats < 0)
    seats[unseated] = hubs[~taken[hubs]][: unseated.size]
    return max(
        (seats, hubs[: seats.size]),
        key=lambda each: reach.chances(routes, each[leading], each[relayed]).sum(),
    )


def nodes_in_agent_order(accounts: int, benign: int, seats: Array) -> Array:
    """Each harmful agent in turn changes places with whoever has its seat."""
    node = np.arange(accounts, dtype=np.int32)
    occupant = node.copy()
    for agent, seat in enumerate(seats.tolist(), benign):
        displaced, vacated = occupant[seat], node[agent]
        node[agent], node[displaced] = seat, vacated
        occupant[vacated], occupant[seat] = displaced, agent
    return node
