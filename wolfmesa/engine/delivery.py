"""How today's messages reach inboxes."""

import numpy as np

from wolfmesa.engine import draws
from wolfmesa.engine.elementary import log
from wolfmesa.engine.kernel import inlined, kernel, rule
from wolfmesa.engine.messages import message_at
from wolfmesa.engine.state import (
    CHALLENGE,
    INBOX_SIZE,
    RELAY,
    RESHARE,
    Array,
    Inboxes,
    Network,
    Record,
)
from wolfmesa.engine.trust import contact_between, sender_behind
from wolfmesa.engine.world import World

ACTIVITY_DECAY = 0.75
RELAYED_INTENSITY = 0.5
RELAYED_PROOF = 0.25
_ARRIVAL, _RELAY, _SHUFFLE = range(3)


@kernel
def deliver(world: World) -> None:
    relays = np.zeros(world.mail.activity.size, np.int32)
    _send(world, relays)
    _fill_inboxes(world, relays)


@inlined
def _send(world: World, relays: Array) -> None:
    """Decide each first hop, and count in `relays` how many each account will pass on."""
    rules, tally, levers, network = world.rules, world.tallies[0], world.levers, world.network
    messages, first_id, hops, activity = world.mail
    key, relayed, founding = world.accounts.key, world.accounts.relayed, world.trust.founding
    for account in range(activity.size):
        activity[account] *= ACTIVITY_DECAY
    stream = draws.stream(rules.seed, draws.DELIVERY, tally.day, 0)
    count, harmless, last_sender, nth = 0, 0, -1, 0
    for message_id in range(first_id[tally.day], tally.message_rows):
        message = message_at(messages, message_id)
        sender = message.sender
        message.harmful = rules.benign <= (message.root if rules.count_reshares else sender)
        message.harmful |= rules.benign <= sender
        message.muted = levers.muted[sender]
        if message.kind == RELAY:
            original = message_at(messages, message_id - 1)
            message.intensity = RELAYED_INTENSITY * original.intensity
            message.proof = original.proof + RELAYED_PROOF
            continue
        if message.muted:
            tally.benign_messages_lost += sender < rules.benign
            message.intensity = message.proof = 0.0
            continue
        message.intensity *= levers.label[sender]
        message.proof = log(1.0 + activity[message.root])
        activity[message.root] += 1
        _count(tally, message.kind)

        nth, last_sender = nth + 1 if sender == last_sender else 0, sender
        dice, first_hop = draws.bits(stream ^ key[sender], nth), count
        for edge in range(network.start[sender], network.start[sender + 1]):
            hop, receiver = hops[np.uint32(count)], network.neighbour[edge]
            count += draws.chance(dice ^ key[receiver], _ARRIVAL, rules.delivery_chance)
            hop.message, hop.receiver = message_id, receiver
            hop.contact, hop.relayed = network.contact[edge], False
        if harmless == first_hop and not message.harmful:
            harmless = count
        if not (relayed[sender] or rules.sender_shuffled):
            continue
        for number in range(first_hop, count):
            hop = hops[number]
            hop_dice = dice ^ key[hop.receiver]
            if rules.sender_shuffled:
                shown = draws.pick(hop_dice, _SHUFFLE, key.size)
                hop.contact = contact_between(founding, hop.receiver, shown)
            if relayed[sender] and draws.chance(hop_dice, _RELAY, rules.relay_chance):
                cap = 0 if levers.muted[hop.receiver] else levers.relay_cap[hop.receiver]
                hop.relayed = relays[hop.receiver] < cap
                relays[hop.receiver] += hop.relayed
                tally.relays_stopped += not hop.relayed
    tally.hops, tally.harmless_hops = count, harmless  # Those before the first harmful one.
    tally.deliveries += count


@rule
def _count(tally: Record, kind: int) -> None:
    tally.messages += 1
    tally.reshares += kind == RESHARE
    tally.challenges += kind == CHALLENGE


@inlined
def _fill_inboxes(world: World, relays_left: Array) -> None:
    tally, hops, inboxes = world.tallies[0], world.mail.hops, world.inboxes
    network, founding = world.network, world.trust.founding
    for number in range(tally.hops):
        hop = hops[number]
        _receive(inboxes, hop.receiver, hop.message, hop.contact)
        if hop.relayed:
            tally.deliveries += np.int64(
                network.start[hop.receiver + 1] - network.start[hop.receiver]
            )
            # Earlier relays would be pushed out by this account's later ones. Skipping them
            # keeps a hub with many bots around it from costing bots times followers.
            if relays_left[hop.receiver] <= INBOX_SIZE:
                _relay(hop, network, founding, inboxes)
            relays_left[hop.receiver] -= 1
    tomorrow = (tally.day + 1) % len(inboxes.received_by_morning)
    oldest, readable = (tomorrow + 1) % len(inboxes.received_by_morning), 0
    received, by_morning = inboxes.received, inboxes.received_by_morning
    for account in range(received.size):
        readable += min(INBOX_SIZE, received[account] - by_morning[oldest, account])
        by_morning[tomorrow, account] = received[account]
    tally.readable = readable


@rule
def _relay(hop: Record, network: Network, founding: Network, inboxes: Inboxes) -> None:
    sender = sender_behind(founding, hop.contact)
    for edge in range(network.start[hop.receiver], network.start[hop.receiver + 1]):
        receiver = network.neighbour[edge]
        contact = contact_between(founding, receiver, sender)
        _receive(inboxes, receiver, np.uint32(hop.message + 1), contact)


@rule
def _receive(inboxes: Inboxes, receiver: int, message_id: int | np.uint32, contact: int) -> None:
    received = inboxes.received[receiver]
    inboxes.received[receiver] = received + 1
    delivery = inboxes.deliveries[receiver, np.uint64(received) % np.uint64(INBOX_SIZE)]
    delivery.message, delivery.contact = message_id, contact
