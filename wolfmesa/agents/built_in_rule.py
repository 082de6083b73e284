"""Runs a class's compiled rule ahead of its phases, to show Python what it would do today."""

from typing import TYPE_CHECKING

import numpy as np

from wolfmesa.agents.actions import Action, Message, Order
from wolfmesa.agents.kernels import arguments_from
from wolfmesa.agents.observation import heard_at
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


def _source_places(world: World, reshares: Array) -> Array:
    """Among today's readings, that of the message which each of these passes on."""
    places: Array = world.drafts.loudest[reshares["asset"], reshares["sender"]]
    return places


def source_ids(world: World, reshares: Array) -> Array:
    return world.inboxes.readings.take(_source_places(world, reshares))["message"]


def propose(world: World, cohort: "Cohort", first: int, end: int) -> tuple[Array, Array]:
    """The orders and the messages of these rows, each sorted by row. None is placed or sent."""
    agent_class, rows = cohort.agent_class, np.arange(first, end)
    if not any(agent_class.kernels):
        raise BadInput(
            f"{agent_class.__name__} inherits no built-in rule to call: "
            "subclass a built-in role or attacker, such as SocialAgent or Bot"
        )
    for kernel in filter(None, agent_class.kernels):
        kernel(world, first, end, *arguments_from(cohort.options, kernel))
    if agent_class.harmful:  # They place theirs at once, and no others are placed yet.
        orders = world.market.orders[: world.tally.orders].copy()
        world.tally.orders = 0
    else:
        orders = orders_from(rows, np.arange(ASSETS), world.beliefs.wanted[:, first:end].T, REAL)
    senders = rows[world.drafts.kind[first:end].astype(bool)]
    outgoing = np.zeros(senders.size, OUTGOING)
    outgoing["sender"] = senders
    for name in ("asset", "kind", "sentiment", "intensity", "confidence"):
        outgoing[name] = getattr(world.drafts, name)[senders]
    reshares = outgoing["kind"] == RESHARE
    outgoing["source"][reshares] = source_ids(world, outgoing[reshares])
    return orders, outgoing


class Proposals:
    """What `propose` gives, as each agent's own actions."""

    def __init__(self, world: World, cohort: "Cohort", rows: range, texts: dict[int, str]) -> None:
        orders, outgoing = propose(world, cohort, rows.start, rows.stop)
        self._first = rows.start
        self._starts = np.searchsorted(orders["account"], [*rows, rows.stop]).tolist()
        self._assets, self._shares, self._kinds = (
            orders[name].tolist() for name in ("asset", "shares", "kind")
        )
        self._messages = dict(zip(outgoing["sender"].tolist(), outgoing.tolist(), strict=True))
        reshares = outgoing[outgoing["kind"] == RESHARE]
        sources = heard_at(world, _source_places(world, reshares), texts)
        self._sources = dict(zip(reshares["sender"].tolist(), sources, strict=True))

    def of(self, row: int) -> list[Action]:
        place = row - self._first
        actions: list[Action] = [
            Order(ASSET_NAMES[self._assets[at]], self._shares[at], ORDER_KINDS[self._kinds[at]])
            for at in range(self._starts[place], self._starts[place + 1])
        ]
        if row in self._messages:
            _, asset, kind, sentiment, intensity, confidence, _ = self._messages[row]
            content, source = (sentiment, intensity, confidence), self._sources.get(row)
            actions.append(Message(ASSET_NAMES[asset], *content, MESSAGE_KINDS[kind], source))
        return actions
