"""A promotion's diffusion in closed form, and the placement of posters that makes it largest.

Only the harmful agents' own messages count towards q. Each route from a poster to an account,
direct or through one relay, succeeds or fails by itself. So an account stays unreached with the
chance exp(−h), where its *hazard* h is a sum over routes.
"""

import heapq
from typing import NamedTuple

import numpy as np

from wolfmesa.engine.kernel import allocating_kernel, rule
from wolfmesa.engine.network import Arcs, arcs_from, arrival_chance
from wolfmesa.engine.state import Array

_NEARLY_CERTAIN = 1 - 1e-15
_GOOD_ENOUGH = 0.999  # Of the most that any other account could add. It spares comparing ties.
_NEGLIGIBLE = 1e-9  # Accounts.


class Routes(NamedTuple):
    """The arcs in the order of their senders, with the hazards that a poster on each adds."""

    start: Array
    sender: Array
    receiver: Array
    direct: Array  # To the receiver.
    relayed: Array  # To each follower of the receiver, if the poster is a bot.


def routes_of(
    arcs: Arcs, nodes: int, delivery_chance: float, relay_chance: float, days: int
) -> Routes:
    sender, receiver, tries = arcs.by_sender()
    arrives = arrival_chance(delivery_chance, tries if tries.size else np.ones(1))
    direct, relayed = (
        np.broadcast_to(-days * np.log1p(-np.minimum(chance, _NEARLY_CERTAIN)), sender.shape).copy()
        for chance in (arrives, relay_chance * arrives)
    )
    return Routes(np.searchsorted(sender, np.arange(nodes + 1)), sender, receiver, direct, relayed)


def _sent_by(routes: Routes, senders: Array) -> Array:
    return arcs_from(routes.start, senders)[0]


def hazards(routes: Routes, leaders: Array, bots: Array) -> tuple[Array, Array]:
    """Each account's hazard, and that which it passes on to each of its followers."""
    nodes, receiver = routes.start.size - 1, routes.receiver
    posts, bots_posts = _sent_by(routes, np.append(leaders, bots)), _sent_by(routes, bots)
    passed_on = np.bincount(receiver[bots_posts], routes.relayed[bots_posts], nodes)
    relays = _sent_by(routes, np.flatnonzero(passed_on))
    direct = np.bincount(receiver[posts], routes.direct[posts], nodes)
    return direct + np.bincount(
        receiver[relays], passed_on[routes.sender[relays]], nodes
    ), passed_on


def chances(routes: Routes, leaders: Array, bots: Array) -> Array:
    """Each account's chance of being reached."""
    return np.asarray(-np.expm1(-hazards(routes, leaders, bots)[0]))


def owed_to_relays(routes: Routes, hazard: Array, passed_on: Array, counted: Array) -> Array:
    """How many fewer of the counted accounts would be reached if each stopped relaying."""
    arcs = _sent_by(routes, np.flatnonzero(passed_on))
    relayer, follower = routes.sender[arcs], routes.receiver[arcs]
    lost = np.exp(passed_on[relayer] - hazard[follower]) - np.exp(-hazard[follower])
    return np.bincount(relayer, lost * counted[follower], hazard.size)


@rule
def _gain(
    routes: Routes, poster: int, bot: bool, missed: Array, work: tuple[Array, Array], take: bool
) -> float:
    """How many more accounts this poster would reach. With `take`, it does."""
    (start, _, receiver, direct, relayed), (hazard, touched) = routes, work
    count = 0
    for arc in range(start[poster], start[poster + 1]):
        follower = receiver[arc]
        touched[count] = follower
        count += hazard[follower] == 0 and direct[arc] > 0
        hazard[follower] += direct[arc]
        if bot and relayed[arc] > 0:
            for onward in range(start[follower], start[follower + 1]):
                touched[count] = receiver[onward]
                count += hazard[receiver[onward]] == 0
                hazard[receiver[onward]] += relayed[arc]
    gain, last, chance = 0.0, 0.0, 0.0
    for index in range(count):
        account = touched[index]
        if hazard[account] != last:  # Most share one hazard, whose exponential is dear.
            last, chance = hazard[account], -np.expm1(-hazard[account])
        gain += missed[account] * chance
        missed[account] *= 1 - take * chance
        hazard[account] = 0.0
    return gain


@allocating_kernel
def own_reach(routes: Routes, bot: bool, counted: Array) -> Array:
    """How many of the counted accounts each would reach, posting alone."""
    nodes = counted.size
    work, reach = (np.zeros(nodes), np.empty(nodes + 1, np.int64)), np.empty(nodes)
    for poster in range(nodes):
        reach[poster] = _gain(routes, poster, bot, counted, work, False)
    return reach


@rule
def _audience(routes: Routes, account: int, missed: Array) -> float:
    total = 0.0
    for arc in range(routes.start[account], routes.start[account + 1]):
        total += missed[routes.receiver[arc]]
    return total


@rule
def _most_gain(routes: Routes, poster: int, bot: bool, missed: Array, audience: Array) -> float:
    """A bound that takes no two routes to meet, and so needs no second hop."""
    bound = 0.0
    for arc in range(routes.start[poster], routes.start[poster + 1]):
        follower = routes.receiver[arc]
        bound -= missed[follower] * np.expm1(-routes.direct[arc])
        bound -= bot * audience[follower] * np.expm1(-routes.relayed[arc])
    return bound


@allocating_kernel
def add_greedily(routes: Routes, count: int, bot: bool, missed: Array, taken: Array) -> Array:
    """Up to `count` more posters, each where it adds most. It updates `missed` and `taken`.

    What an account adds only falls as others are placed, so an old figure bounds the new one.
    """
    nodes = missed.size
    work, audience = (np.zeros(nodes), np.empty(nodes + 1, np.int64)), np.empty(nodes)
    for account in range(nodes):
        audience[account] = _audience(routes, account, missed)
    heap = [(-_most_gain(routes, each, bot, missed, audience), each) for each in range(nodes)]
    heapq.heapify(heap)
    chosen, placed = np.empty(count, np.int64), 0
    while placed < count and heap and -heap[0][0] > _NEGLIGIBLE:
        old, poster = heapq.heappop(heap)
        if taken[poster]:
            continue
        rival = -heap[0][0] * _GOOD_ENOUGH if heap else 0.0
        gain = min(-old, _most_gain(routes, poster, bot, missed, audience))
        if gain >= rival:
            gain = _gain(routes, poster, bot, missed, work, False)
            if gain >= rival:
                _gain(routes, poster, bot, missed, work, True)
                chosen[placed], taken[poster], placed = poster, True, placed + 1
            for arc in range(routes.start[poster], routes.start[poster + 1] * bot):
                audience[routes.receiver[arc]] = _audience(routes, routes.receiver[arc], missed)
        if not taken[poster]:
            heapq.heappush(heap, (-gain, poster))
    return chosen[:placed]
