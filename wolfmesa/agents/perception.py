"""What some agents can see this morning, as arrays with a row an agent."""

from bisect import bisect_left
from functools import cached_property
from typing import Any

import numpy as np

from wolfmesa.engine.columns import ASSET_LABELS, KIND_LABELS, Columns, frozen
from wolfmesa.engine.state import ASSET_NAMES, Array
from wolfmesa.engine.world import World


class Perception:
    """Of agents who are all benign or all harmful, given as rising rows.

    Arrays per agent and asset have the shape (agents, assets), those per agent (agents, 1), and
    those per asset (assets,), so that any of them combine.
    """

    assets = ASSET_NAMES

    def __init__(self, world: World, rows: Array) -> None:
        harmful = rows[0] >= world.beliefs.stance.shape[1]
        target = int(world.parameters["target_index"][0]) if harmful else None
        vars(self).update(_world=world, _rows=rows, _harmful=harmful, target_index=target)

    _world: World
    _rows: Array
    _harmful: bool
    target_index: int | None  # The column of the asset to attack; benign agents are not told.

    def __len__(self) -> int:
        return self._rows.size

    def _per_agent(self, array: Array) -> Array:
        return frozen(
            array[self._rows, None].astype(float if array.dtype.kind == "f" else array.dtype)
        )

    def _per_agent_and_asset(self, array: Array) -> Array:
        return frozen(array.take(self._rows, axis=1).astype(float).T)

    def _per_asset(self, name: str) -> Array:
        return frozen(self._world.market.assets[name].copy())

    def _belief(self, name: str, of_the_harmful: Any) -> Array:
        if self._harmful:
            return np.broadcast_to(of_the_harmful, (len(self), len(self.assets)))
        return self._per_agent_and_asset(getattr(self._world.beliefs, name))

    @property
    def day(self) -> int:
        return int(self._world.tally.day)

    @property
    def target(self) -> str | None:
        return None if self.target_index is None else self.assets[self.target_index]

    @property
    def account(self) -> Array:
        return self._per_agent(self._world.accounts.node)

    @property
    def cash(self) -> Array:
        return self._per_agent(self._world.portfolios.cash)

    @property
    def equity(self) -> Array:
        return self._per_agent(self._world.portfolios.equity)

    @property
    def followers(self) -> Array:
        return self._per_agent(np.diff(self._world.network.start).astype(int))

    @property
    def muted(self) -> Array:
        return self._per_agent(self._world.restrictions.muted)

    @property
    def reach(self) -> Array:
        """How often its messages of yesterday were delivered, relays included."""
        world, ring = self._world, self._world.mail.messages
        first = world.tally.harmless_hops if self._harmful else 0
        hops, followers = world.mail.hops[first : world.tally.hops], np.diff(world.network.start)
        deliveries = 1 + (hops["relay"] > 0) * followers[hops["receiver"]]
        senders = ring["sender"][hops["message"] & (ring.size - 1)]
        return self._per_agent(np.bincount(senders, deliveries, followers.size).astype(int))

    @property
    def price(self) -> Array:
        return self._per_asset("price")

    @property
    def trend(self) -> Array:
        return self._per_asset("trend")

    @property
    def spread(self) -> Array:
        return self._per_asset("spread")

    @property
    def volume(self) -> Array:
        return self._per_asset("seen_volume")

    @property
    def imbalance(self) -> Array:
        return self._per_asset("seen_imbalance")

    @property
    def halted(self) -> Array:
        return frozen(self._world.restrictions.halted.copy())

    @cached_property
    def holding(self) -> Array:
        return self._per_agent_and_asset(self._world.portfolios.holdings)

    @cached_property
    def estimate(self) -> Array:
        return self._belief("estimate", self._per_asset("fundamental"))

    @cached_property
    def gap(self) -> Array:
        return frozen(self.estimate / self.price - 1)

    @cached_property
    def social(self) -> Array:
        return self._belief("social", 0.0)

    @cached_property
    def crowd(self) -> Array:
        return self._belief("crowd", 0.0)

    @cached_property
    def messages(self) -> Columns:
        """A row for each message attended to. `reader` is the agent's place in these arrays."""
        world, rows = self._world, self._rows
        readings = world.inboxes.readings[: world.tally.readings]
        first, end = (bisect_left(readings["reader"], row) for row in (rows[0], rows[-1] + 1))
        reader = np.searchsorted(rows, readings["reader"][first:end])
        ours = np.flatnonzero(rows[reader] == readings["reader"][first:end])
        return Columns(reader=reader[ours], **messages_read(world, first + ours))


def messages_read(world: World, places: Array) -> Columns:
    """The messages at these places among today's readings, as their readers saw them."""
    p, readings = world.parameters[0], world.inboxes.readings.take(places)
    messages = world.mail.messages.take(readings["message"] & (world.mail.messages.size - 1))
    contact = readings["contact"]
    sender, known = ~contact, contact >= 0
    sender[known] = world.trust.initial.neighbour[contact[known]]
    return Columns(
        id=readings["message"],
        sender=world.accounts.node[sender],
        asset=ASSET_LABELS.take(messages["asset"]),
        asset_number=messages["asset"].astype(int),
        kind=KIND_LABELS.take(messages["kind"]),
        kind_number=messages["kind"].astype(int),
        sentiment=p["content_shown"] * messages["sentiment"].astype(float),
        intensity=messages["intensity"].astype(float),
        proof=p["proof_shown"] * messages["proof"].astype(float),
        confidence=messages["confidence"].astype(float),
        trust=readings["trust"].astype(float),
    )
