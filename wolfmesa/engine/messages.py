"""The table of messages, to which any rule appends."""

import numpy as np

from wolfmesa.engine.kernel import kernel, rule
from wolfmesa.engine.state import (
    HOP,
    MESSAGE,
    RELAY,
    RESHARE,
    SILENCE,
    Array,
    Record,
    Scratch,
    table,
)
from wolfmesa.engine.world import World

# A message that Python has decided on. `source` is the id of the message that a reshare passes on.
OUTGOING = table(
    sender="i4", asset="u1", kind="u1", sentiment="f4", intensity="f4", confidence="f4", source="i8"
)


@rule
def message_at(messages: Array, message_id: int) -> Record:
    return messages[np.uint32(message_id & (messages.size - 1))]


@rule
def publish(
    messages: Array,
    tally: Record,
    sender: int,
    asset: int,
    kind: int,
    content: tuple[float, float, float],
    source: int,
    relayed: bool,
) -> None:
    """Append a message, whose content is its sentiment, intensity and confidence.

    A bot's message is followed by a second row: the copy that its neighbours relay.
    """
    first_id = tally.message_rows
    for copy in range(1 + relayed):
        message = message_at(messages, first_id + copy)
        message["sender"] = sender
        message["root"] = message_at(messages, source)["root"] if kind == RESHARE else sender
        message["source"], message["asset"] = source, asset
        message["kind"] = RELAY if copy else kind
        message["sentiment"], message["intensity"], message["confidence"] = content
    tally.message_rows = first_id + 1 + relayed


@kernel
def publish_drafts(world: World) -> None:
    drafts, accounts, agents = world.drafts, world.accounts, world.parameters[0].n
    messages, tally, readings = world.mail.messages, world.tallies[0], world.inboxes.readings
    authors, count = world.scratch.integers, 0
    for turn in range(agents):
        agent = authors[count] = accounts.in_order[turn]
        count += (drafts.kind[agent] != SILENCE) & accounts.active[agent] & accounts.by_rule[agent]
    for agent in authors[:count]:
        asset, kind = drafts.asset[agent], drafts.kind[agent]
        content = drafts.sentiment[agent], drafts.intensity[agent], drafts.confidence[agent]
        source = readings[drafts.loudest[asset, agent]].message if kind == RESHARE else 0
        publish(messages, tally, agent, asset, kind, content, source, accounts.relayed[agent])


@kernel
def publish_all(world: World, outgoing: Array) -> None:
    messages, tally, relayed = world.mail.messages, world.tallies[0], world.accounts.relayed
    for each in outgoing:
        sender, content = each.sender, (each.sentiment, each.intensity, each.confidence)
        publish(
            messages, tally, sender, each.asset, each.kind, content, each.source, relayed[sender]
        )


def oldest_kept(world: World) -> int:
    """The id of the first message that anyone may still read or reshare today."""
    day = world.tally.day + 1 - len(world.inboxes.received_by_morning)
    return int(world.mail.first_id[max(0, day)])


def ring_for(messages: int) -> Array:
    return np.zeros(1 << messages.bit_length(), MESSAGE)


def scratch_for(accounts: int, ring: Array) -> Scratch:
    by_account = (np.empty(accounts + 1, kind) for kind in (np.float32, np.float64, np.uint32))
    return Scratch._make([*by_account, np.empty((ring.size, 2), np.float32)])


def with_room_for(world: World, senders: Array) -> World:
    """Make room for one more message from each sender, beyond what the rules may send."""
    mail, days = world.mail, len(world.inboxes.received_by_morning)
    kept = np.arange(oldest_kept(world), world.tally.message_rows)
    rows = kept.size + 2 * senders.size + 2 * world.portfolios.cash.size * days
    if rows > mail.messages.size:
        ring = ring_for(rows)
        ring[kept % ring.size] = mail.messages[kept % mail.messages.size]
        mail = mail._replace(messages=ring)
        world = world.replace(scratch=scratch_for(world.accounts.key.size, ring))
    start = world.network.start
    hops = 1 + int(start[-1]) + int((start[senders + 1] - start[senders]).sum())
    if hops > mail.hops.size:
        mail = mail._replace(hops=np.empty(2 * hops, HOP))
    return world if mail is world.mail else world.replace(mail=mail)
