"""What a benign agent perceives each morning: a private signal, and the messages it attends to."""

from typing import Any

import numpy as np
from numpy import float32, int32

from wolfmesa.engine import draws
from wolfmesa.engine.elementary import Number, clip, exp, larger, smaller, tanh
from wolfmesa.engine.kernel import inlined, kernel, prefetch, rule
from wolfmesa.engine.messages import message_at
from wolfmesa.engine.state import ASSETS, DAYS_READABLE, INBOX_SIZE, READING, Array, Record
from wolfmesa.engine.trust import learn, trust_in, with_room_to_learn
from wolfmesa.engine.world import World

ATTENTION_NOISE = 0.08
NO_READING = -1
_VACANT = float32(-np.inf)
_TAG = 127
_BLOCK = 4  # Places are filled this many at a time, so the last few may be spare.
_FITS_IN_CACHE, _AHEAD = 20_000, 3


def with_room_to_perceive(world: World) -> World:
    readable, readings = world.tally["readable"], world.inboxes.readings
    if readable >= readings.size:
        grown = np.empty(readable * 5 // 4 + 1, READING)
        yesterdays = slice(world.tally["readings"])
        grown[yesterdays] = readings[yesterdays]
        world = world.replace(inboxes=world.inboxes._replace(readings=grown))
    return with_room_to_learn(world)


@kernel
def perceive(world: World) -> None:
    learn(world)
    estimate_value(world)
    attend(world)
    weigh_messages(world)


@inlined
def estimate_value(world: World) -> None:
    rules, day, assets = world.rules, world.tallies[0].day, world.market.assets
    key, active = world.accounts.key, world.accounts.active
    noise, memory = world.traits.noise, world.traits.memory
    error = np.empty(rules.benign, float32)
    for asset in range(ASSETS):
        estimate, gap = world.beliefs.estimate[asset], world.beliefs.gap[asset]
        price, fundamental = assets[asset].price, assets[asset].fundamental
        stream = draws.stream(rules.seed, draws.EVIDENCE, day, asset)
        draws.fill_normal(error, stream, key)
        for agent in range(rules.benign):
            signal = fundamental * exp(noise[agent] * error[agent])
            kept = memory[agent] if day > 0 else 0.0
            kept = kept if active[agent] else 1.0
            value = kept * estimate[agent] + (1 - kept) * signal
            estimate[agent] = value
            gap[agent] = value * (1 / price) - 1


@rule
def salience(message: Record, trust: float, caution: float, noise: float) -> Any:
    plain = message["pull"] * (float32(0.35) + trust) + noise
    return plain * (float32(1) - caution + caution * message["confidence"])


@rule
def _tagged(score: float, number: int) -> Any:
    """The score, with its last bits replaced by the candidate's number. No two then tie."""
    return int32(float32(score).view(int32) & ~_TAG | number).view(float32)


@rule
def _tag(score: Number) -> Any:
    return float32(score).view(int32) & _TAG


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
def _fetch_ahead(deliveries: Array, opened: Array, messages: Array, agent: int) -> None:
    """A large society waits on memory, so ask early for inboxes, and then for their messages."""
    far, near = agent + 2 * _AHEAD, agent + _AHEAD
    for number in (0, 7):
        prefetch(deliveries[far, (opened[far] + number) % INBOX_SIZE])
    for number in range(8):
        prefetch(
            message_at(messages, deliveries[near, (opened[near] + number) % INBOX_SIZE].message)
        )


@inlined
def attend(world: World) -> None:
    """Each agent reads, per asset, the most salient of its recent deliveries."""
    rules, tally, trust, inboxes = world.rules, world.tallies[0], world.trust, world.inboxes
    messages, key, active = world.mail.messages, world.accounts.key, world.accounts.active
    attention, cautions = world.traits.attention, world.traits.caution
    social, crowd, loudest = world.beliefs.social, world.beliefs.crowd, world.drafts.loudest
    deliveries, received, by_morning, readings = inboxes
    opened = by_morning[(tally.day - rules.delay - DAYS_READABLE) % len(by_morning)]
    closed = by_morning[(tally.day - rules.delay) % len(by_morning)]
    stream = draws.stream(rules.seed, draws.ATTENTION, tally.day, 0)
    proof_shown = float32(rules.proof_shown)

    candidates = np.empty(INBOX_SIZE, READING)
    leaders = np.full((ASSETS, INBOX_SIZE + _BLOCK), _VACANT, float32)
    read, strangers = np.uint64(0), 0
    for agent in range(rules.benign):
        if rules.benign > _FITS_IN_CACHE and agent + 2 * _AHEAD < rules.benign:
            _fetch_ahead(deliveries, opened, messages, agent)
        dice, places, caution = (
            stream ^ key[agent],
            np.uint64(clip(attention[agent], 0, INBOX_SIZE)),
            cautions[agent],
        )
        oldest = max(opened[agent], received[agent] - INBOX_SIZE)
        slot = np.uint32(np.uint64(oldest) % np.uint64(INBOX_SIZE))
        for number in range(closed[agent] - oldest if active[agent] else 0):
            message_id, contact = deliveries[agent, slot].message, deliveries[agent, slot].contact
            slot = np.uint32(slot + 1 if slot < INBOX_SIZE - 1 else 0)
            message, level = message_at(messages, message_id), trust_in(trust, agent, contact)
            if contact < 0:
                strangers += 1
            score = salience(message, level, caution, draws.gumbel(dice, number, ATTENTION_NOISE))
            _enter(leaders, message.asset, places, _tagged(score, number))
            candidate = candidates[number]
            candidate.message, candidate.contact = message_id, contact
            candidate.reader, candidate.trust = agent, level

        for asset in range(ASSETS):
            weights = opinions = proofs = float32(0)
            place, top_volume = 0, _VACANT
            for spare in range(_BLOCK - 1):
                leaders[asset, places + np.uint64(spare)] = _VACANT
            while leaders[asset, place] > _VACANT:
                reading = candidates[_tag(leaders[asset, place])]
                readings[read + np.uint64(place)] = reading
                message = message_at(messages, reading.message)
                weight = larger(float32(1e-6), message.intensity * reading.trust)
                weights += weight
                opinions += weight * message.sentiment
                proofs += message.proof
                volume = message.intensity * (float32(1) + proof_shown * message.proof)
                top_volume = larger(top_volume, _tagged(volume, place))
                leaders[asset, place] = _VACANT
                place += 1
            social[asset, agent] = opinions / larger(weights, float32(1e-6))
            crowd[asset, agent] = proofs / float32(max(place, 1))
            loudest[asset, agent] = np.int64(read) + _tag(top_volume) if place else NO_READING
            read += np.uint64(place)
    tally.readings, tally.strangers_read = read, min(strangers, np.int64(read))  # At most.


@inlined
def weigh_messages(world: World) -> None:
    """Squash the mean opinion and mean proof into the social evidence and the crowd."""
    rules, beliefs, scepticism = world.rules, world.beliefs, world.plans.scepticism
    for asset in range(ASSETS):
        social, crowd = beliefs.social[asset], beliefs.crowd[asset]
        for agent in range(rules.benign):
            social[agent] = (1 - scepticism[agent]) * tanh(rules.content_shown * social[agent])
            crowd[agent] = tanh(rules.proof_shown * crowd[agent])
