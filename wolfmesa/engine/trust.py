"""Trust of a receiver in a sender, for any pair of accounts.

A delivery carries a *contact*, which finds that trust without a search. Between neighbours of
the founding network it is the edge from receiver to sender. For every other pair (relays,
shuffled senders, new links) it is `~sender`, and the trust is in a hash table.
"""

import math
from typing import Any

import numpy as np

from wolfmesa.engine import draws
from wolfmesa.engine.elementary import clip, smaller
from wolfmesa.engine.kernel import inlined, kernel, rule
from wolfmesa.engine.messages import message_at
from wolfmesa.engine.network import find_edge
from wolfmesa.engine.state import DAYS_READABLE, Array, Network, Trust
from wolfmesa.engine.world import World

FIRST_TRUST = 0.5
_EMPTY = -1


def fresh(founding: Network) -> Trust:
    in_neighbour = np.full(founding.neighbour.size, FIRST_TRUST, np.float32)
    return Trust(founding, in_neighbour, *_stranger_table(2 * founding.start.size))


def _stranger_table(pairs: int) -> tuple[Array, Array]:
    size = 1 << pairs.bit_length()
    return np.full(size, _EMPTY, np.int64), np.full(size, FIRST_TRUST, np.float32)


def with_room_to_learn(world: World) -> World:
    """Grow the hash table if today's updates could fill more than three quarters of it."""
    tally, old = world.tally, world.trust
    needed = int(tally["strangers"] + tally["strangers_read"])
    if 4 * needed <= 3 * old.pairs.size:
        return world
    new = Trust(old.founding, old.in_neighbour, *_stranger_table(needed * 4 // 3))
    _rehash(old.pairs, old.in_stranger, new.pairs, new.in_stranger)
    return world.replace(trust=new)


def held_by(trust: Trust, receiver: int) -> dict[int, float]:
    """The receiver's trust in its founding neighbours and in each stranger that it has judged."""
    edges = slice(*trust.founding.start[receiver : receiver + 2])
    slots = np.flatnonzero(trust.pairs >> 32 == receiver)
    senders = [*trust.founding.neighbour[edges], *(trust.pairs[slots] & 0xFFFFFFFF)]
    levels = [*trust.in_neighbour[edges], *trust.in_stranger[slots]]
    return {int(sender): float(level) for sender, level in zip(senders, levels, strict=True)}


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
def _slot(pairs: Array, pair: int) -> Any:
    """Where the pair is, or would go."""
    slot = np.int64(draws.bits(pair >> 32, pair & 0xFFFFFFFF)) & (pairs.size - 1)
    while pairs[slot] != pair and pairs[slot] != _EMPTY:
        slot = (slot + 1) & (pairs.size - 1)
    return slot


@rule
def contact_between(founding: Network, receiver: int, sender: int) -> Any:
    edge = find_edge(founding, sender, receiver)
    return founding.contact[edge] if edge >= 0 else np.int32(~np.int64(sender))


@rule
def sender_behind(founding: Network, contact: int) -> Any:
    return np.int64(founding.neighbour[contact]) if contact >= 0 else ~np.int64(contact)


@rule
def trust_in(trust: Trust, receiver: int, contact: int) -> Any:
    if contact >= 0:
        return trust.in_neighbour[contact]
    return trust.in_stranger[_slot(trust.pairs, _pair(receiver, contact))]


@rule
def verdict(sentiment: float, trend: float) -> tuple[float, float]:
    """Whether a message called the recent returns right (1, ½ or 0), and how much that counts."""
    informative = (abs(trend) >= 0.0005) & (abs(sentiment) >= 0.05)
    outcome = 0.5 + informative * math.copysign(0.5, sentiment * trend)
    return outcome, smaller(1.0, 40 * abs(trend) + 0.2)


@rule
def updated(level: float, rate: float, outcome: float, weight: float) -> Any:
    return clip(level + rate * weight * (outcome - level), np.float32(0.05), np.float32(0.95))


@inlined
def learn(world: World) -> None:
    """Each agent judges the senders that it attended to yesterday."""
    rules, tally, assets = world.rules, world.tallies[0], world.market.assets
    messages, first_id, readings = world.mail.messages, world.mail.first_id, world.inboxes.readings
    active, rates = world.accounts.active, world.traits.trust_rate
    _, in_neighbour, pairs, in_stranger = world.trust
    oldest = first_id[max(0, tally.day - 1 - DAYS_READABLE - rules.delay)]
    verdicts = np.empty((tally.message_rows - oldest, 2), np.float32)
    for age in range(len(verdicts)):
        message = message_at(messages, oldest + age)
        sentiment = rules.content_shown * message.sentiment
        verdicts[age, 0], verdicts[age, 1] = verdict(sentiment, assets[message.asset].trend)
    for number in range(tally.readings):
        reading = readings[number]
        if not active[reading.reader]:
            continue
        row = np.uint32(reading.message - oldest)
        evidence = rates[reading.reader], verdicts[row, 0], verdicts[row, 1]
        if reading.contact >= 0:
            in_neighbour[reading.contact] = updated(in_neighbour[reading.contact], *evidence)
        else:
            pair = _pair(reading.reader, reading.contact)
            slot = _slot(pairs, pair)
            tally.strangers += pairs[slot] == _EMPTY
            pairs[slot] = pair
            in_stranger[slot] = updated(in_stranger[slot], *evidence)
