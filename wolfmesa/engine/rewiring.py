"""The adaptive network: agents drop neighbours whom they distrust, and follow someone new."""

import numpy as np

from wolfmesa.engine import draws, network
from wolfmesa.engine.kernel import kernel
from wolfmesa.engine.state import Array
from wolfmesa.engine.trust import contact_between, trust_in
from wolfmesa.engine.world import World
from wolfmesa.networks.simple import distinct, edge_codes, edges_of

_ATTEMPTS = 16  # To find a stranger; an agent who knows nearly everyone stays put.


def with_edges(world: World, edges: Array) -> World:
    """Replace the adjacency by these pairs of accounts. Everyone's trust carries over."""
    edges = edges[edges[:, 0] != edges[:, 1]]
    links = network.link(edges_of(distinct(edge_codes(*edges.T))), world.accounts.key.size)
    mail = world.mail
    if mail.hops.size <= links.neighbour.size:
        mail = mail._replace(hops=np.resize(mail.hops, links.neighbour.size + 1))
    world = world.replace(network=links, mail=mail)
    _find_contacts(world)
    return world


@kernel
def _find_contacts(world: World) -> None:
    (start, neighbour, contact), founding = world.network, world.trust.founding
    for sender in range(start.size - 1):
        for edge in range(start[sender], start[sender + 1]):
            contact[edge] = contact_between(founding, neighbour[edge], sender)


def adapted_edges(world: World, below: float, chance: float) -> Array | None:
    """Today's edges, or None if nobody moves. An edge that both ends drop is replaced once."""
    agent, dropped, followed = _moves(world, below, chance).T
    if not agent.size:
        return None
    gone, first = np.unique(edge_codes(agent, dropped), return_index=True)
    edges = network.edge_list(world.network)
    kept = np.delete(edges, np.searchsorted(edge_codes(*edges.T), gone), axis=0)
    return np.vstack([kept, np.column_stack([agent[first], followed[first]])])


@kernel
def _moves(world: World, below: float, chance: float) -> Array:
    """A row per agent who moves: itself, its least trusted neighbour, and a random stranger."""
    accounts, trust, links = world.accounts, world.trust, world.network
    stream = draws.stream(world.rules.seed, draws.REWIRING, world.tallies[0].day, 0)
    moves, count = np.empty((world.rules.benign, 3), np.int32), 0
    for agent in range(world.rules.benign):
        dice = stream ^ accounts.key[agent]
        if not (accounts.active[agent] and draws.chance(dice, 0, chance)):
            continue
        least, dropped = below, -1
        for edge in range(links.start[agent], links.start[agent + 1]):
            sender = int(np.int64(links.neighbour[edge]))
            level = trust_in(trust, agent, contact_between(trust.founding, agent, sender))
            if level < least:
                least, dropped = level, sender
        for attempt in range(_ATTEMPTS if dropped >= 0 else 0):
            stranger = accounts.in_order[draws.pick(dice, 1 + attempt, accounts.key.size)]
            if stranger != agent and network.find_edge(links, agent, stranger) < 0:
                moves[count, 0], moves[count, 1], moves[count, 2] = agent, dropped, stranger
                count += 1
                break
    return moves[:count]
