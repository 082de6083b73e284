"""Trust of a receiver in a sender, for any pair of accounts.

A delivery carries a *contact*, which finds that trust without a search. Between neighbours of
the initial network it is the edge from receiver to sender. For every other pair (relays,
shuffled senders, new links) it is `~sender`, and the trust is in a hash table.
"""

import math
from typing import Any

import numpy as np

from wolfmesa.declare import Group, number
from wolfmesa.engine import draws
from wolfmesa.engine.elementary import clip, smaller
from wolfmesa.engine.kernel import CACHE_BYTES, kernel, prefetch, rule
from wolfmesa.engine.kernel_parameters import local
from wolfmesa.engine.messages import message_at
from wolfmesa.engine.network import find_edge
from wolfmesa.engine.state import Array, Network, Record, Trust
from wolfmesa.engine.world import World

_EMPTY = -1
_AHEAD = 32


class TrustParameters(Group):
    """Trust"""

    first_trust: float = number("τ: the trust in a sender not yet judged", 0, 1, 0.5, fixed=True)
    min_trust: float = number("the least trust that judging leaves", 0, 1, 0.05)
    max_trust: float = number("the most trust that judging leaves", 0, 1, 0.95)
    trust_min_trend: float = number(
        "a smaller trend proves no message right or wrong", 0, 1, 0.0005
    )
    trust_min_sentiment: float = number("a weaker sentiment is neither right nor wrong", 0, 1, 0.05)
    trust_base_weight: float = number("how much a verdict counts in a flat market", 0, 1, 0.2)
    trust_trend_weight: float = number("how much more it counts per unit of trend", 0, 10_000, 40.0)


def fresh(initial: Network, first_trust: float) -> Trust:
    in_neighbour = np.full(initial.neighbour.size, first_trust, np.float32)
    return Trust(initial, in_neighbour, *_stranger_table(2 * initial.start.size, first_trust))


def _stranger_table(pairs: int, first_trust: float) -> tuple[Array, Array]:
    size = 1 << pairs.bit_length()
    return np.full(size, _EMPTY, np.int64), np.full(size, first_trust, np.float32)


def with_room_to_learn(world: World) -> World:
    """Grow the hash table if today's updates could fill more than three quarters of it."""
    tally, old = world.tally, world.trust
    needed = tally.strangers + tally.strangers_read
    if 4 * needed <= 3 * old.pairs.size:
        return world
    table = _stranger_table(needed * 4 // 3, world.parameters["first_trust"][0])
    new = Trust(old.initial, old.in_neighbour, *table)
    _rehash(old.pairs, old.in_stranger, new.pairs, new.in_stranger)
    return world.replace(trust=new)


def held_by(world: World, receiver: int) -> dict[int, float]:
    """By node, its trust in its first neighbours and in each stranger that it has judged."""
    trust = world.trust
    edges = slice(*trust.initial.start[receiver : receiver + 2])
    slots = np.flatnonzero(trust.pairs >> 32 == receiver)
    senders = np.append(trust.initial.neighbour[edges], trust.pairs[slots] & 0xFFFFFFFF)
    levels = np.append(trust.in_neighbour[edges], trust.in_stranger[slots])
    return dict(zip(world.accounts.node[senders].tolist(), levels.tolist(), strict=True))


def with_trust(world: World, receiver: int, sender: int, level: float) -> World:
    world.tally.strangers_read += 1
    world = with_room_to_learn(world)
    world.tally.strangers_read -= 1
    _set(world, receiver, sender, level)
    return world


@kernel
def _set(world: World, receiver: int, sender: int, level: float) -> None:
    trust = world.trust
    contact = contact_between(trust.initial, receiver, sender)
    if contact >= 0:
        trust.in_neighbour[contact] = level
    else:
        trust.in_stranger[_claim(trust.pairs, world.tallies[0], receiver, contact)] = level


@kernel
def _rehash(old_pairs: Array, old_levels: Array, pairs: Array, levels: Array) -> None:
    for old in range(old_pairs.size):
        if old_pairs[old] != _EMPTY:
            slot = _slot(pairs, old_pairs[old])
            pairs[slot] = old_pairs[old]
            levels[slot] = old_levels[old]


@rule
def _pair(receiver: int, contact: int) -> Any:
    return np.int64(receiver) << 32 | ~np.int64(contact)


@rule
def _first_choice(pairs: Array, pair: int) -> Any:
    return np.int64(draws.bits(pair >> 32, pair & 0xFFFFFFFF)) & (pairs.size - 1)


@rule
def _slot(pairs: Array, pair: int) -> Any:
    """Where the pair is, or would go."""
    slot = _first_choice(pairs, pair)
    while pairs[slot] != pair and pairs[slot] != _EMPTY:
        slot = (slot + 1) & (pairs.size - 1)
    return slot


@rule
def _claim(pairs: Array, tally: Record, receiver: int, contact: int) -> Any:
    pair = _pair(receiver, contact)
    slot = _slot(pairs, pair)
    tally.strangers += pairs[slot] == _EMPTY
    pairs[slot] = pair
    return slot


@rule
def contact_between(initial: Network, receiver: int, sender: int) -> Any:
    edge = find_edge(initial, sender, receiver)
    return initial.contact[edge] if edge >= 0 else np.int32(~np.int64(sender))


@rule
def sender_behind(initial: Network, contact: int) -> Any:
    return np.int64(initial.neighbour[contact]) if contact >= 0 else ~np.int64(contact)


@rule
def trust_in(trust: Trust, receiver: int, contact: int) -> Any:
    if contact >= 0:
        return trust.in_neighbour[contact]
    return trust.in_stranger[_slot(trust.pairs, _pair(receiver, contact))]


@rule
def fetch_trust(trust: Trust, receiver: int, contact: int) -> None:
    """Ask early for what `trust_in` will need. That in neighbours is read in order anyway."""
    if contact < 0:
        slot = _first_choice(trust.pairs, _pair(receiver, contact))
        prefetch(trust.pairs, slot)
        prefetch(trust.in_stranger, slot)


@rule
def verdict(sentiment: float, trend: float, p: TrustParameters) -> tuple[float, float]:
    """Whether a message called the recent returns right (1, ½ or 0), and how much that counts."""
    informative = (abs(trend) >= p.trust_min_trend) & (abs(sentiment) >= p.trust_min_sentiment)
    outcome = 0.5 + informative * math.copysign(0.5, sentiment * trend)
    return outcome, smaller(1.0, p.trust_trend_weight * abs(trend) + p.trust_base_weight)


@rule
def updated(level: float, rate: float, outcome: float, weight: float, p: TrustParameters) -> Any:
    moved = level + rate * weight * (outcome - level)
    return clip(moved, np.float32(p.min_trust), np.float32(p.max_trust))


@kernel
def learn(world: World) -> None:
    """Each agent judges the senders that it attended to yesterday."""
    p, tally, assets = local(world.parameters), world.tallies[0], world.market.assets
    messages, first_id, readings = world.mail.messages, world.mail.first_id, world.inboxes.readings
    active, rates, verdicts = world.accounts.active, world.traits.trust_rate, world.scratch.verdicts
    _, in_neighbour, pairs, in_stranger = world.trust
    oldest = first_id[max(0, tally.day - len(world.inboxes.received_by_morning))]
    for age in range(tally.message_rows - oldest):
        message = message_at(messages, oldest + age)
        sentiment = p.content_shown * message.sentiment
        verdicts[age, 0], verdicts[age, 1] = verdict(sentiment, assets[message.asset].trend, p)
    for index in range(tally.readings):
        if verdicts.nbytes > CACHE_BYTES and index + _AHEAD < tally.readings:
            later = readings[index + _AHEAD]
            prefetch(verdicts, 2 * (later.message - oldest))
            fetch_trust(world.trust, later.reader, later.contact)
        reading = readings[index]
        if not active[reading.reader]:
            continue
        row = np.uint32(reading.message - oldest)
        rate, outcome, weight = rates[reading.reader], verdicts[row, 0], verdicts[row, 1]
        if reading.contact >= 0:
            in_neighbour[reading.contact] = updated(
                in_neighbour[reading.contact], rate, outcome, weight, p
            )
        else:
            slot = _claim(pairs, tally, reading.reader, reading.contact)
            in_stranger[slot] = updated(in_stranger[slot], rate, outcome, weight, p)
