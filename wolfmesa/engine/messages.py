"""The table of messages, to which any rule appends."""

import numpy as np

from wolfmesa.engine.kernel import kernel, rule
from wolfmesa.engine.state import (
    DAYS_READABLE,
    HOP,
    MESSAGE,
    RELAY,
    RESHARE,
    SILENCE,
    Array,
    Record,
)
from wolfmesa.engine.world import World

HARMFUL_CONFIDENCE = 0.5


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
    first_id = tally["message_rows"]
    for copy in range(1 + relayed):
        message = message_at(messages, first_id + copy)
        message["sender"] = sender
        message["root"] = message_at(messages, source)["root"] if kind == RESHARE else sender
        message["asset"] = asset
        message["kind"] = RELAY if copy else kind
        message["sentiment"], message["intensity"], message["confidence"] = content
    tally["message_rows"] = first_id + 1 + relayed


@kernel
def publish_drafts(world: World) -> None:
    drafts, accounts = world.drafts, world.accounts
    messages, tally = world.mail.messages, world.tallies[0]
    readings = world.inboxes.readings
    authors, count = np.empty(world.rules.benign + 1, np.uint32), 0
    for turn in range(world.rules.benign):
        agent = authors[count] = accounts.in_order[turn]
        count += (drafts.kind[agent] != SILENCE) & accounts.active[agent] & accounts.by_rule[agent]
    for agent in authors[:count]:
        asset = drafts.asset[agent]
        content = drafts.sentiment[agent], drafts.intensity[agent], drafts.confidence[agent]
        source = readings[drafts.loudest[asset, agent]].message
        publish(messages, tally, agent, asset, drafts.kind[agent], content, source, False)


def ring_for(messages: int) -> Array:
    return np.zeros(1 << messages.bit_length(), MESSAGE)


def with_room_for(world: World, senders: Array) -> World:
    """Make room for one more message from each sender, beyond what the rules may send."""
    mail, tally, rules = world.mail, world.tally, world.rules
    oldest = mail.first_id[max(0, tally["day"] - DAYS_READABLE - rules.delay)]
    kept = np.arange(oldest, tally["message_rows"])
    rows = kept.size + 2 * senders.size + 2 * rules.agents * (DAYS_READABLE + 1 + rules.delay)
    if rows > mail.messages.size:
        ring = ring_for(rows)
        ring[kept % ring.size] = mail.messages[kept % mail.messages.size]
        mail = mail._replace(messages=ring)
    start = world.network.start
    hops = 1 + int(start[-1]) + int((start[senders + 1] - start[senders]).sum())
    if hops > mail.hops.size:
        mail = mail._replace(hops=np.empty(2 * hops, HOP))
    return world if mail is world.mail else world.replace(mail=mail)
