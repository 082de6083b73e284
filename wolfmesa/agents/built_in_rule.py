"""Runs a class's compiled rule ahead of its phases, to show Python what it would do today."""

from typing import TYPE_CHECKING

import numpy as np

from wolfmesa.agents.actions import Action, Message, Order
from wolfmesa.agents.kernels import options_for
from wolfmesa.agents.observation import Observation
from wolfmesa.agents.queue import orders_from
from wolfmesa.engine.messages import OUTGOING
from wolfmesa.engine.state import (
    ASSET_NAMES,
    ASSETS,
    MESSAGE_KINDS,
    ORDER_KINDS,
    REAL,
    RESHARE,
    Array,
)
from wolfmesa.engine.world import World
from wolfmesa.errors import BadInput

if TYPE_CHECKING:
    from wolfmesa.agents.population import Cohort


def loudest_messages(world: World, reshares: Array) -> Array:
    """The id of the message that each of these passes on."""
    places = world.drafts.loudest[reshares["asset"], reshares["sender"]]
    ids: Array = world.inboxes.readings["message"][places]
    return ids


def propose(world: World, cohort: "Cohort", first: int, end: int) -> tuple[Array, Array]:
    """The orders and the messages of these rows, each sorted by row. None is placed or sent."""
    agent_class, rows = cohort.agent_class, np.arange(first, end)
    if not any(agent_class.kernels):
        raise BadInput(
            f"{agent_class.__name__} inherits no built-in rule to call: "
            "subclass a built-in role or attacker, such as SocialAgent or Bot"
        )
    for kernel in filter(None, agent_class.kernels):
        kernel(world, first, end, *options_for(kernel, cohort.options))
    if agent_class.harmful:  # They place theirs at once, and no others are placed yet.
        orders = world.market.orders[: world.tally["orders"]].copy()
        world.tally["orders"] = 0
    else:
        orders = orders_from(rows, np.arange(ASSETS), world.beliefs.wanted[:, first:end].T, REAL)
    senders = rows[world.drafts.kind[first:end].astype(bool)]
    outgoing = np.zeros(senders.size, OUTGOING)
    outgoing["sender"] = senders
    for name in ("asset", "kind", "sentiment", "intensity", "confidence"):
        outgoing[name] = getattr(world.drafts, name)[senders]
    reshares = outgoing["kind"] == RESHARE
    outgoing["source"][reshares] = loudest_messages(world, outgoing[reshares])
    return orders, outgoing


class Proposals:
    """What `propose` gives, as each agent's own actions."""

    def __init__(self, world: World, cohort: "Cohort", first: int, end: int) -> None:
        orders, outgoing = propose(world, cohort, first, end)
        self._first = first
        self._starts = np.searchsorted(orders["account"], np.arange(first, end + 1)).tolist()
        self._assets, self._shares, self._kinds = (
            orders[name].tolist() for name in ("asset", "shares", "kind")
        )
        self._messages = {row: content for row, *content in outgoing.tolist()}

    def of(self, row: int, observation: Observation) -> list[Action]:
        place = row - self._first
        actions: list[Action] = [
            Order(ASSET_NAMES[self._assets[at]], self._shares[at], ORDER_KINDS[self._kinds[at]])
            for at in range(self._starts[place], self._starts[place + 1])
        ]
        if row in self._messages:
            asset, kind, sentiment, intensity, confidence, source_id = self._messages[row]
            read = (each for each in observation.messages if each.id == source_id)
            source = next(read) if kind == RESHARE else None
            content = sentiment, intensity, confidence
            actions.append(Message(ASSET_NAMES[asset], *content, MESSAGE_KINDS[kind], source))
        return actions
