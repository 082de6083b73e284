"""How today's messages reach inboxes."""

import numpy as np

from wolfmesa.declare import Group, number, option
from wolfmesa.engine import draws, threads
from wolfmesa.engine.elementary import clip, log
from wolfmesa.engine.kernel import CACHE_BYTES, kernel, prefetch, rule
from wolfmesa.engine.kernel_parameters import local
from wolfmesa.engine.messages import message_at
from wolfmesa.engine.network import arrival_chance
from wolfmesa.engine.state import (
    CHALLENGE,
    RELAY,
    RESHARE,
    Inboxes,
    Network,
    Record,
)
from wolfmesa.engine.trust import contact_between, sender_behind
from wolfmesa.engine.world import World

MAX_INBOX_SIZE = 1000
_ARRIVAL, _RELAY, _SHUFFLE = range(3)
_AHEAD = 16


class DeliveryParameters(Group):
    """Delivery"""

    delivery_chance: float = number("the chance that a message reaches a neighbour", 0, 1, 0.6)
    relay_chance: float = number("the chance that a neighbour relays a bot's message", 0, 1, 0.25)
    relay_intensity: float = number("the factor on a relayed message's intensity", 0, 100, 0.5)
    relay_proof: float = number("the social proof that a relay adds", 0, 100, 0.25)
    activity_decay: float = number(
        "the share of an account's activity that lasts a day", 0, 1, 0.75
    )
    sender_shuffled: bool = option("each delivery shows a random account as its sender", False)
    count_reshares: bool = option("a reshare of a harmful message is harmful too", False)
    inbox_size: int = number(
        "the deliveries that an inbox keeps", 1, MAX_INBOX_SIZE, 96, fixed=True
    )


def deliver(world: World) -> None:
    _send(world)
    accounts = world.accounts.key.size
    world.tally.readable = sum(threads.in_parts(_fill_inboxes, world, 0, accounts))


@kernel
def _send(world: World) -> None:
    """Decide each first hop, and whether its receiver relays it."""
    p, tally, network = local(world.parameters), world.tallies[0], world.network
    muted, relay_cap, label, _ = world.restrictions
    messages, first_id, hops, activity = world.mail
    keys, relayed, initial = world.accounts.key, world.accounts.relayed, world.trust.initial
    relays = world.scratch.integers
    for account in range(activity.size):
        activity[account] *= p.activity_decay
        relays[account] = 0
    stream = draws.stream(world.seed, draws.DELIVERY, tally.day, 0)
    count, harmless, last_sender, nth = 0, 0, -1, 0
    for message_id in range(first_id[tally.day], tally.message_rows):
        message = message_at(messages, message_id)
        sender = message.sender
        if activity.nbytes > CACHE_BYTES:
            prefetch(activity, message_at(messages, message_id + _AHEAD).root)
        message.harmful = p.benign <= (message.root if p.count_reshares else sender)
        message.harmful |= p.benign <= sender
        message.muted = muted[sender]
        if message.kind == RELAY:
            original = message_at(messages, message_id - 1)
            message.intensity = p.relay_intensity * original.intensity
            message.proof = original.proof + p.relay_proof
            continue
        if message.muted:
            tally.benign_messages_lost += sender < p.benign
            message.intensity = message.proof = 0.0
            continue
        message.intensity *= label[sender]
        message.proof = log(1.0 + activity[message.root])
        activity[message.root] += 1
        _count(tally, message.kind)

        nth, last_sender = nth + 1 if sender == last_sender else 0, sender
        key, first_hop = draws.bits(stream ^ keys[sender], nth), count
        for edge in range(network.start[sender], network.start[sender + 1]):
            if keys.nbytes > CACHE_BYTES and edge + _AHEAD < network.neighbour.size:
                prefetch(keys, network.neighbour[edge + _AHEAD])
            hop, receiver = hops[np.uint32(count)], network.neighbour[edge]
            chance = p.delivery_chance
            if network.tries.size:
                chance = arrival_chance(chance, network.tries[edge])
            count += draws.chance(key ^ keys[receiver], _ARRIVAL, chance)
            hop.message, hop.receiver = message_id, receiver
            hop.contact, hop.relay = network.contact[edge], 0
        if harmless == first_hop and not message.harmful:
            harmless = count
        if not (relayed[sender] or p.sender_shuffled):
            continue
        for index in range(first_hop, count):
            hop = hops[index]
            hop_key = key ^ keys[hop.receiver]
            if p.sender_shuffled:
                shown = draws.pick(hop_key, _SHUFFLE, keys.size)
                hop.contact = contact_between(initial, hop.receiver, shown)
            if relayed[sender] and draws.chance(hop_key, _RELAY, p.relay_chance):
                cap = 0 if muted[hop.receiver] else relay_cap[hop.receiver]
                if relays[hop.receiver] < cap:
                    hop.relay = relays[hop.receiver] = relays[hop.receiver] + 1
                    followers = network.start[hop.receiver + 1] - network.start[hop.receiver]
                    tally.deliveries += np.int64(followers)
                else:
                    tally.relays_stopped += 1
    tally.hops, tally.harmless_hops = count, harmless  # Those before the first harmful one.
    tally.deliveries += count


@rule
def _count(tally: Record, kind: int) -> None:
    tally.messages += 1
    tally.reshares += kind == RESHARE
    tally.challenges += kind == CHALLENGE


@kernel
def _fill_inboxes(world: World, first: int, end: int) -> int:
    """Those of these accounts. Gives how many deliveries they can read tomorrow."""
    tally, hops, inboxes = world.tallies[0], world.mail.hops, world.inboxes
    network, initial, size = world.network, world.trust.initial, inboxes.deliveries.shape[1]
    relays = world.scratch.integers  # How many each account passes on, as `_send` has counted.
    for index in range(tally.hops):
        if relays.nbytes > CACHE_BYTES // 8 and index + 2 * _AHEAD < tally.hops:
            far, near = hops[index + 2 * _AHEAD].receiver, hops[index + _AHEAD].receiver
            _fetch_ahead(inboxes, clip(far, first, end - 1), clip(near, first, end - 1))
        hop = hops[index]
        if first <= hop.receiver < end:
            _receive(inboxes, hop.receiver, hop.message, hop.contact)
        # Earlier relays would be pushed out by this account's later ones. Skipping them keeps a
        # hub with many bots around it from costing bots times followers.
        if hop.relay and relays[hop.receiver] - hop.relay < size:
            _relay(hop, network, initial, inboxes, first, end)
    tomorrow = (tally.day + 1) % len(inboxes.received_by_morning)
    oldest, readable = (tomorrow + 1) % len(inboxes.received_by_morning), 0
    received, by_morning = inboxes.received, inboxes.received_by_morning
    for account in range(np.uint64(first), np.uint64(end)):
        readable += min(size, received[account] - by_morning[oldest, account])
        by_morning[tomorrow, account] = received[account]
    return readable


@rule
def _fetch_ahead(inboxes: Inboxes, far: int, near: int) -> None:
    prefetch(inboxes.next_slot, far)
    prefetch(inboxes.received, near)
    prefetch(inboxes.deliveries[near], inboxes.next_slot[near])


@rule
def _relay(
    hop: Record, network: Network, initial: Network, inboxes: Inboxes, first: int, end: int
) -> None:
    sender = sender_behind(initial, hop.contact)
    for edge in range(network.start[hop.receiver], network.start[hop.receiver + 1]):
        receiver = network.neighbour[edge]
        if first <= receiver < end:
            contact = contact_between(initial, receiver, sender)
            _receive(inboxes, receiver, np.uint32(hop.message + 1), contact)


@rule
def _receive(inboxes: Inboxes, receiver: int, message_id: int | np.uint32, contact: int) -> None:
    slot = inboxes.next_slot[receiver]
    inboxes.next_slot[receiver] = slot + 1 if slot + 1 < inboxes.deliveries.shape[1] else 0
    inboxes.received[receiver] += 1
    delivery = inboxes.deliveries[receiver, slot]
    delivery.message, delivery.contact = message_id, contact
