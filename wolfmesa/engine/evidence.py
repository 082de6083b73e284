"""What a benign agent perceives each morning: a private signal, and the messages it attends to."""

from typing import Any

import numpy as np
from numpy import float32, int32

from wolfmesa.declare import Group, number, option
from wolfmesa.engine import draws, threads
from wolfmesa.engine.delivery import MAX_INBOX_SIZE
from wolfmesa.engine.elementary import Number, clip, exp, larger, smaller, tanh
from wolfmesa.engine.kernel import CACHE_BYTES, inlined, kernel, on_stack, prefetch, rule
from wolfmesa.engine.kernel_parameters import local
from wolfmesa.engine.messages import message_at
from wolfmesa.engine.state import ASSETS, READING, Array, Inboxes, Record, Trust
from wolfmesa.engine.trust import fetch_trust, learn, trust_in, with_room_to_learn
from wolfmesa.engine.world import World

NO_READING = -1
_VACANT = float32(-np.inf)
_BLOCK = 4  # Places are filled this many at a time, so the last few may be spare.
_PLACES = MAX_INBOX_SIZE + _BLOCK
_AHEAD = 4


class EvidenceParameters(Group):
    """Attention"""

    days_readable: int = number("the days for which a delivery can be read", 1, 30, 3)
    delay: int = number("δ: extra days before a delivery can be read", 0, 30, 0)
    proof_hidden: bool = option("receivers read social proof as 0", False)
    content_hidden: bool = option("receivers read sentiment as 0", False)
    salience_base: float = number("what is added to trust in a message's salience", 0, 100, 0.35)
    salience_proof: float = number("the weight of social proof in salience", 0, 100, 0.35)
    attention_noise: float = number("the scale of the Gumbel noise on salience", 0, 100, 0.08)

    @property
    def proof_shown(self) -> float:
        return float(not self.proof_hidden)

    @property
    def content_shown(self) -> float:
        return float(not self.content_hidden)

    @property
    def days_kept(self) -> int:
        """How many mornings an inbox must remember, today's included."""
        return self.days_readable + self.delay + 1


def with_room_to_perceive(world: World) -> World:
    readable, readings = world.tally.readable, world.inboxes.readings
    if readable >= readings.size:
        grown = np.empty(2 * readable + 1, READING)  # What is never written takes no memory.
        _copy(readings[: world.tally.readings], grown)
        world = world.replace(inboxes=world.inboxes._replace(readings=grown))
    return with_room_to_learn(world)


def _copy(readings: Array, target: Array) -> None:
    """As bytes, since NumPy would copy one field at a time."""
    target[: readings.size].view(np.uint8)[:] = readings.view(np.uint8)


def perceive(world: World) -> None:
    """Each agent updates its trust and its estimate of value, and reads its inbox."""
    learn(world)
    read, strangers, benign = 0, 0, world.traits.attention.size
    for first, end, start, stop, of_strangers in threads.in_parts(_perceive, world, 0, benign):
        if start > read:  # Close the gap that the part before has left.
            _copy(world.inboxes.readings[start:stop], world.inboxes.readings[read:])
            places = world.drafts.loudest[:, first:end]
            places -= (start - read) * (places != NO_READING)
        read, strangers = read + stop - start, strangers + of_strangers
    world.tally.readings, world.tally.strangers_read = read, strangers


@kernel
def _perceive(world: World, first: int, end: int) -> tuple[int, ...]:
    estimate_value(world, first, end)
    start, stop, of_strangers = attend(world, first, end)
    weigh_messages(world, first, end)
    return first, end, start, stop, of_strangers


@inlined
def estimate_value(world: World, first: int, end: int) -> None:
    day, assets = world.tallies[0].day, world.market.assets
    keys, active = world.accounts.key, world.accounts.active
    noise, memory, error = world.traits.noise, world.traits.memory, world.scratch.float32
    for asset in range(ASSETS):
        estimate, gap = world.beliefs.estimate[asset], world.beliefs.gap[asset]
        price, fundamental = assets[asset].price, assets[asset].fundamental
        stream = draws.stream(world.seed, draws.EVIDENCE, day, asset)
        draws.fill_normal(error[first:end], stream, keys[first:end])
        for agent in range(np.uint64(first), np.uint64(end)):
            signal = fundamental * exp(noise[agent] * error[agent])
            kept = memory[agent] if day > 0 else 0.0
            kept = kept if active[agent] else 1.0
            value = kept * estimate[agent] + (1 - kept) * signal
            estimate[agent] = value
            gap[agent] = value * (1 / price) - 1


@rule
def pull(intensity: Any, proof: Any, p: EvidenceParameters) -> Any:
    """The part of a message's salience that is the same for every reader."""
    return intensity * (1 + p.salience_proof * p.proof_shown * proof)


@rule
def salience(
    message: Record, trust: float, caution: float, noise: float, p: EvidenceParameters
) -> Any:
    plain = message["pull"] * (float32(p.salience_base) + trust) + noise
    return plain * (float32(1) - caution + caution * message["confidence"])


@rule
def _tagged(score: float, index: int, mask: int) -> Any:
    """The score, with its last bits replaced by the candidate's number. No two then tie."""
    return int32(float32(score).view(int32) & ~mask | index).view(float32)


@rule
def _tag(score: Number, mask: int) -> Any:
    return np.uint32(float32(score).view(int32) & mask)


@rule
def _enter(leaders: Array, asset: int, places: np.uint64, score: float) -> None:
    """Insert into an asset's sorted top few. Unpredictable branches would cost more than this."""
    first = np.uint64(0)
    while first < places:
        for step in range(_BLOCK):
            place = first + np.uint64(step)
            holder = leaders[asset, place]
            leaders[asset, place], score = larger(holder, score), smaller(holder, score)
        first += np.uint64(_BLOCK)


@rule
def _first_slot(inboxes: Inboxes, opened: Array, agent: int) -> Any:
    """Where an inbox holds its oldest delivery that has not expired."""
    size = inboxes.deliveries.shape[1]
    slot = np.int64(inboxes.next_slot[agent]) - min(inboxes.received[agent] - opened[agent], size)
    return slot + size if slot < 0 else slot


@rule
def _fetch_inbox(inboxes: Inboxes, opened: Array, agent: int) -> None:
    """Attention waits on memory, so it asks early for an inbox, and then for what that names."""
    slot, size = _first_slot(inboxes, opened, agent), inboxes.deliveries.shape[1]
    for step in (0, 8, 16):  # Eight deliveries fill a line of the cache.
        prefetch(inboxes.deliveries[agent], slot + step - size * (slot + step >= size))


@rule
def _fetch_messages(
    inboxes: Inboxes, trust: Trust, opened: Array, messages: Array, agent: int
) -> None:
    slot, size = _first_slot(inboxes, opened, agent), inboxes.deliveries.shape[1]
    for _ in range(min(inboxes.received[agent] - opened[agent], size)):
        delivery, slot = inboxes.deliveries[agent, slot], slot + 1 if slot < size - 1 else 0
        prefetch(messages, delivery.message & (messages.size - 1))
        fetch_trust(trust, agent, delivery.contact)


@inlined
def attend(world: World, first: int, end: int) -> tuple[int, int, int]:
    """Each agent reads, per asset, the most salient of its recent deliveries.

    Gives where these readings start and stop, and how many are of strangers.
    """
    p, tally, trust, inboxes = local(world.parameters), world.tallies[0], world.trust, world.inboxes
    messages, keys, active = world.mail.messages, world.accounts.key, world.accounts.active
    attention, cautions = world.traits.attention, world.traits.caution
    social, crowd, loudest = world.beliefs.social, world.beliefs.crowd, world.drafts.loudest
    deliveries, _, received, by_morning, readings = inboxes
    opened = by_morning[(tally.day - p.delay - p.days_readable) % len(by_morning)]
    closed = by_morning[(tally.day - p.delay) % len(by_morning)]
    stream = draws.stream(world.seed, draws.ATTENTION, tally.day, 0)
    proof_shown = float32(p.proof_shown)

    size, mask = deliveries.shape[1], 1
    while mask < size - 1:
        mask = 2 * mask + 1
    candidates = on_stack(READING, MAX_INBOX_SIZE)
    leaders = on_stack(float32, ASSETS, _PLACES)
    for asset in range(ASSETS):
        for place in range(size + _BLOCK):
            leaders[asset, place] = _VACANT
    start = 0  # After all that the agents before these could read.
    for row in range(first):
        start += min(received[row] - opened[row], size)
    read, strangers = np.uint64(start), 0
    for row in range(first, end):
        agent: Any = np.uint64(row)  # Unsigned, so that Numba tests no index's sign.
        if row + 2 * _AHEAD < end:
            _fetch_inbox(inboxes, opened, row + 2 * _AHEAD)
            if messages.nbytes > 2 * CACHE_BYTES:
                _fetch_messages(inboxes, trust, opened, messages, row + _AHEAD)
        key, inbox, caution = stream ^ keys[agent], deliveries[agent], cautions[agent]
        places = np.uint64(clip(attention[agent], 0, size))
        oldest = max(opened[agent], received[agent] - size)
        slot = np.uint32(_first_slot(inboxes, opened, agent))
        for index in range(closed[agent] - oldest if active[agent] else 0):
            message_id, contact = inbox[slot].message, inbox[slot].contact
            slot = np.uint32(slot + 1 if slot < size - 1 else 0)
            message, level = message_at(messages, message_id), trust_in(trust, agent, contact)
            noise = draws.gumbel(key, index, p.attention_noise)
            score = salience(message, level, caution, noise, p)
            _enter(leaders, message.asset, places, _tagged(score, index, mask))
            candidate = candidates[index]
            candidate.message, candidate.contact = message_id, contact
            candidate.reader, candidate.trust = agent, level

        for asset in range(ASSETS):
            weights = opinions = proofs = float32(0)
            place, top_volume = 0, _VACANT
            for spare in range(_BLOCK - 1):
                leaders[asset, places + np.uint64(spare)] = _VACANT
            while leaders[asset, place] > _VACANT:
                reading = candidates[_tag(leaders[asset, place], mask)]
                readings[read + np.uint64(place)] = reading
                message = message_at(messages, reading.message)
                weight = larger(float32(1e-6), message.intensity * reading.trust)
                weights += weight
                opinions += weight * message.sentiment
                proofs += message.proof
                strangers += reading.contact < 0
                volume = message.intensity * (float32(1) + proof_shown * message.proof)
                top_volume = larger(top_volume, _tagged(volume, place, mask))
                leaders[asset, place] = _VACANT
                place += 1
            social[asset, agent] = opinions / larger(weights, float32(1e-6))
            crowd[asset, agent] = proofs / float32(max(place, 1))
            loudest[asset, agent] = np.int64(read) + _tag(top_volume, mask) if place else NO_READING
            read += np.uint64(place)
    return start, int(np.int64(read)), strangers


@inlined
def weigh_messages(world: World, first: int, end: int) -> None:
    """Squash the mean opinion and mean proof into the social evidence and the crowd."""
    p, beliefs, scepticism = local(world.parameters), world.beliefs, world.plans.scepticism
    for asset in range(ASSETS):
        social, crowd = beliefs.social[asset], beliefs.crowd[asset]
        for agent in range(np.uint64(first), np.uint64(end)):
            social[agent] = (1 - scepticism[agent]) * tanh(p.content_shown * social[agent])
            crowd[agent] = tanh(p.proof_shown * crowd[agent])
