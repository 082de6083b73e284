"""The nodes of the harmful agents, by the placement or by the user's list."""

import numpy as np

from wolfmesa.agents.mix import method_of
from wolfmesa.engine import placement, reach
from wolfmesa.engine.graphs import arcs_of, nodes_named
from wolfmesa.engine.state import Array
from wolfmesa.engine.timetable import campaign_day, within
from wolfmesa.parameters import Parameters

_MAX_KEPT = 64
_worst: dict[tuple[object, ...], Array] = {}


def days_of_promotion(p: Parameters) -> list[list[int]]:
    """For each kind of attacker whose compiled rule posts, the days on which it may."""
    own = [attack.options for attack, _ in p.configured_attacks() if attack.cls.kernels.draft]
    return [
        [day for day in range(p.days) if within(table.push, campaign_day(table.period, day))]
        for table in own or [p.timetable]
    ]


def promotion_days(p: Parameters) -> int:
    """The most on which any attacker posts."""
    return max(map(len, days_of_promotion(p)))


def routes_in(p: Parameters, edges: Array) -> reach.Routes:
    days = max(1, promotion_days(p))
    return reach.routes_of(arcs_of(p, edges), p.accounts, p.delivery_chance, p.relay_chance, days)


def posters(p: Parameters) -> tuple[Array, Array]:
    """In agent order, which harmful agents post with no relays, and which with them.

    A rule in Python may post, so it counts as doing so.
    """
    attacks = p.configured_attacks()
    counts = [count for _, count in attacks]
    posts = np.repeat([bool(a.cls.kernels.draft or method_of(a.cls)) for a, _ in attacks], counts)
    relayed = np.repeat([attack.cls.relayed for attack, _ in attacks], counts)
    return posts & ~relayed, posts & relayed


def seats_of(p: Parameters, seed: int, edges: Array) -> Array:
    """In agent order."""
    if p.attackers:
        return _named_seats(p, seed)
    if p.placement == "newest" or not p.k:
        return np.arange(p.benign, p.n)
    if p.placement == "random":
        return placement.shuffled(seed, p.accounts)[: p.k]
    if p.placement == "hubs":
        return placement.by_followers(arcs_of(p, edges), p.accounts)[: p.k]
    if not p.network:
        return _worst_seats(p, edges)
    # On the user's network they are the same for every seed.
    facts = p.direction, p.weighted, p.delivery_chance, p.relay_chance, promotion_days(p)
    key = p.network.content_digest, *facts, np.array(posters(p)).tobytes()
    if key not in _worst:
        if len(_worst) >= _MAX_KEPT:
            _worst.clear()
        _worst[key] = _worst_seats(p, edges)
    return _worst[key]


def _worst_seats(p: Parameters, edges: Array) -> Array:
    hubs = placement.by_followers(arcs_of(p, edges), p.accounts)
    return placement.worst_seats(routes_in(p, edges), hubs, *posters(p))


def _named_seats(p: Parameters, seed: int) -> Array:
    """Those with no kind are dealt out to the attack's classes by lot."""
    assert p.attackers
    nodes, kinds = nodes_named(p, p.attackers), np.array(list(p.attackers.values()), object)
    by_node = nodes.argsort()
    nodes, kinds = nodes[by_node], kinds[by_node]
    open_seats = nodes[kinds == None]  # noqa: E711  It compares each entry.
    lot = iter(open_seats[placement.shuffled(seed, open_seats.size)].tolist())
    seats: list[int] = []
    for attack, count in p.configured_attacks():
        own = nodes[kinds == attack.name].tolist()
        seats += [*own, *(next(lot) for _ in range(count - len(own)))]
    return np.array(seats)
