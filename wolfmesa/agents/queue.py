"""Holds the orders and messages that Python code decides on, until their phase files them."""

from typing import Any

import numpy as np

from wolfmesa.agents.actions import Message, Order
from wolfmesa.agents.attributes import MAX_AMOUNT
from wolfmesa.engine import limits, messages, orders
from wolfmesa.engine.messages import OUTGOING
from wolfmesa.engine.state import (
    ASSET_NAMES,
    ASSETS,
    MESSAGE_KINDS,
    ORDER,
    ORDER_KINDS,
    REAL,
    RESHARE,
    Array,
)
from wolfmesa.engine.world import World
from wolfmesa.errors import BadInput


def orders_from(rows: Array, assets: Array, shares: Array, kind: int) -> Array:
    """An order for each entry of `shares[row, asset]` that is not 0."""
    agents, columns = np.nonzero(shares)
    table = np.empty(agents.size, ORDER)
    table["shares"], table["kind"] = shares[agents, columns], kind
    table["account"], table["asset"] = rows[agents], assets[columns]
    return table


class _Table:
    """Rows that arrive one by one, or an array at a time, kept in their order."""

    def __init__(self, columns: np.dtype[Any]) -> None:
        self._columns = columns
        self.rows: list[tuple[Any, ...]] = []
        self._arrays: list[Array] = []

    def __bool__(self) -> bool:
        return bool(self.rows or self._arrays)

    def extend(self, array: Array | None = None) -> None:
        if self.rows:
            self._arrays.append(np.array(self.rows, self._columns))
            self.rows.clear()
        if array is not None and array.size:
            self._arrays.append(array)

    def whole(self) -> Array:
        self.extend()
        if len(self._arrays) != 1:
            self._arrays = [np.concatenate([np.empty(0, self._columns), *self._arrays])]
        return self._arrays[0]

    def take(self) -> Array:
        whole, self._arrays = self.whole(), []
        return whole


class ActionQueue:
    def __init__(self) -> None:
        self.texts: dict[int, str] = {}  # By message id, while the message can still be read.
        self._orders, self._messages = _Table(ORDER), _Table(OUTGOING)
        self._waiting_texts: list[str] = []

    def add(self, row: int, actions: Any) -> None:
        """None, one or several, for the next communication or trading phase."""
        try:
            listed = iter(() if actions is None else actions)
        except TypeError:
            listed = iter([actions])
        for action in listed:
            if isinstance(action, Order):
                asset, kind = ASSET_NAMES.index(action.asset), ORDER_KINDS.index(action.kind)
                self._orders.rows.append((action.shares, row, asset, kind))
            elif isinstance(action, Message):
                asset, kind = ASSET_NAMES.index(action.asset), MESSAGE_KINDS.index(action.kind)
                content = action.sentiment, action.intensity, action.confidence
                source = action.source.id if action.source else 0
                self._messages.rows.append((row, asset, kind, *content, source))
                self._waiting_texts.append(action.text)
            else:
                raise BadInput(f"decide must give Order and Message objects, not {action!r:.80}")

    def add_orders(self, table: Array) -> None:
        self._orders.extend(table)

    def add_messages(self, outgoing: Array, texts: list[str]) -> None:
        self._messages.extend(outgoing)
        self._waiting_texts += texts

    def take_stances(self, world: World) -> None:
        """For a benign agent that follows no compiled rule, the side of its net order."""
        table, stance = self._orders.whole(), world.beliefs.stance
        agents, benign = world.portfolios.cash.size, stance.shape[1]
        cells = table["asset"].astype(int) * agents + table["account"]
        shares = table["shares"].clip(-MAX_AMOUNT, MAX_AMOUNT) * (table["kind"] == REAL)
        net = np.bincount(cells, shares, ASSETS * agents).reshape(ASSETS, agents)
        np.copyto(stance, np.sign(net[:, :benign]), where=~world.accounts.by_rule[:benign])

    def file_messages(self, world: World) -> World:
        """Add them to those of the compiled rules, all in agent order."""
        if not self._messages:
            return world
        outgoing, texts, self._waiting_texts = self._messages.take(), self._waiting_texts, []
        acting = world.accounts.active[outgoing["sender"]]
        outgoing, oldest = outgoing[acting], messages.oldest_kept(world)
        first = int(world.mail.first_id[world.tally.day])
        sources = outgoing["source"][outgoing["kind"] == RESHARE]
        if ((sources < oldest) | (sources >= first)).any():
            raise BadInput(
                "a reshare's source has expired: give one of today's observation.messages"
            )
        world = messages.with_room_for(world, outgoing["sender"])
        by_rule = world.tally.message_rows - first
        messages.publish_all(world, outgoing)

        ring = world.mail.messages
        slots = np.arange(first, world.tally.message_rows) % ring.size
        agent_order = np.argsort(world.accounts.turn[ring["sender"][slots]], kind="stable")
        ring.put(slots, ring.take(slots[agent_order]))
        self.texts = {each: text for each, text in self.texts.items() if each >= oldest}
        if any(texts):
            copies = 1 + world.accounts.relayed[outgoing["sender"]]
            placed = [""] * by_rule + np.array(texts, object)[acting].repeat(copies).tolist()
            in_order = enumerate(agent_order.tolist(), first)
            self.texts |= {each: placed[old] for each, old in in_order if placed[old]}
        return world

    def file_orders(self, world: World) -> World:
        """Add them to those of the compiled rules, all in agent order and then by asset."""
        if not self._orders:
            return world
        table = self._orders.take()
        table["shares"] = table["shares"].clip(-MAX_AMOUNT, MAX_AMOUNT)
        world = orders.with_room_for(world, table.size)
        tally, placed = world.tally, world.market.orders
        placed[tally.orders : tally.orders + table.size] = table
        tally.orders += table.size
        limits.check_new_orders(world, world.accounts.active)
        today = placed[: tally.orders]
        rank = world.accounts.turn[today["account"]] * ASSETS + today["asset"]
        today[:] = today.take(np.argsort(rank, kind="stable"))
        return world
