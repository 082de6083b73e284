"""The adaptive network: agents drop neighbours whom they distrust, and follow someone new."""

import numpy as np

from wolfmesa.declare import Group, number
from wolfmesa.engine import draws, network
from wolfmesa.engine.kernel import allocating_kernel, kernel
from wolfmesa.engine.kernel_parameters import local
from wolfmesa.engine.state import Array
from wolfmesa.engine.trust import contact_between, trust_in
from wolfmesa.engine.world import World
from wolfmesa.networks.simple import edge_codes


class RewiringParameters(Group):
    """Adaptive network"""

    rewire_below: float = number(
        "agents drop a neighbour trusted less than this; 0 is never", 0, 0.5, 0.0
    )
    rewire_chance: float = number(
        "the daily chance that an agent reviews its neighbours", 0, 1, 0.2
    )
    rewire_attempts: int = number("its tries to find a stranger, before it stays put", 1, 1000, 16)


def with_arcs(world: World, arcs: network.Arcs) -> World:
    """Replace the adjacency by these arcs between rows. Everyone's trust carries over."""
    links = network.link_one_way(arcs, world.accounts.key.size)
    mail = world.mail
    if mail.hops.size <= links.neighbour.size:
        mail = mail._replace(hops=np.resize(mail.hops, links.neighbour.size + 1))
    world = world.replace(network=links, mail=mail)
    _find_contacts(world)
    return world


@kernel
def _find_contacts(world: World) -> None:
    (start, neighbour, contact, _), initial = world.network, world.trust.initial
    for sender in range(start.size - 1):
        for edge in range(start[sender], start[sender + 1]):
            contact[edge] = contact_between(initial, neighbour[edge], sender)


def adapted_arcs(world: World) -> network.Arcs | None:
    """Today's links, or None if nobody moves. An edge that both ends drop is replaced once."""
    agent, dropped, followed = _moves(world).T
    if not agent.size:
        return None
    gone, first = np.unique(edge_codes(agent, dropped), return_index=True)
    edges = np.column_stack(network.all_arcs(world.network)[:2])
    edges = edges[edges[:, 0] < edges[:, 1]]
    kept = np.delete(edges, np.searchsorted(edge_codes(*edges.T), gone), axis=0)
    new = np.column_stack([agent[first], followed[first]])
    return network.Arcs.both_ways(np.vstack([kept, new]))


@allocating_kernel
def _moves(world: World) -> Array:
    """A row per agent who moves: itself, its least trusted neighbour, and a random stranger."""
    p, accounts, trust, links = local(world.parameters), world.accounts, world.trust, world.network
    stream = draws.stream(world.seed, draws.REWIRING, world.tallies[0].day, 0)
    moves, count = np.empty((p.benign, 3), np.int32), 0
    for agent in range(p.benign):
        key = stream ^ accounts.key[agent]
        if not (accounts.active[agent] and draws.chance(key, 0, p.rewire_chance)):
            continue
        least, dropped = p.rewire_below, -1
        for edge in range(links.start[agent], links.start[agent + 1]):
            sender = int(np.int64(links.neighbour[edge]))
            level = trust_in(trust, agent, contact_between(trust.initial, agent, sender))
            if level < least:
                least, dropped = level, sender
        for attempt in range(p.rewire_attempts if dropped >= 0 else 0):
            stranger = accounts.in_order[draws.pick(key, 1 + attempt, accounts.key.size)]
            if stranger != agent and network.find_edge(links, agent, stranger) < 0:
                moves[count, 0], moves[count, 1], moves[count, 2] = agent, dropped, stranger
                count += 1
                break
    return moves[:count]
