"""Keeps every message, delivery and order of an episode, and gives them as tables."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from wolfmesa.engine.network import arcs_from
from wolfmesa.engine.state import (
    ASSET_NAMES,
    MESSAGE_KINDS,
    ORDER_KINDS,
    REAL,
    RELAY,
    RESHARE,
    Array,
    Network,
)
from wolfmesa.errors import BadInput
from wolfmesa.extension import Extension
from wolfmesa.model.seats import promotion_days

if TYPE_CHECKING:
    from wolfmesa.model import WolfSociety
    from wolfmesa.parameters import Parameters

MAX_RECORD_BYTES = 4_000_000_000
_BYTES_A_ROW = 80  # As it is kept, and while its table is built.
_USUAL_SPEAKERS, _USUAL_ORDERS = 0.5, 1.5  # Per agent and day.


def expected_rows(p: "Parameters") -> float:
    """Roughly, in the three tables, without relays."""
    arcs = 2 * len(p.network.edges) if p.network else p.n * p.mean_degree
    per_day = _USUAL_SPEAKERS * (p.n + p.delivery_chance * arcs) + _USUAL_ORDERS * p.n
    return p.days * per_day


def _expected_relays(model: "WolfSociety") -> float:
    p, world = model.parameters, model.world
    start, neighbour = world.network.start, world.network.neighbour
    arcs, _ = arcs_from(start, np.flatnonzero(world.accounts.relayed & world.accounts.present))
    onward = np.diff(start)[neighbour[arcs]].sum(dtype=float)
    return float(promotion_days(p) * p.delivery_chance * p.relay_chance * onward)


def check_size(rows: float) -> None:
    if (size := rows * _BYTES_A_ROW) > MAX_RECORD_BYTES:
        raise BadInput(
            f"the record would take about {size / 1e9:,.1f} GB, in {rows / 1e6:,.0f} million rows, "
            f"and the limit is {MAX_RECORD_BYTES / 1e9:.0f} GB: record fewer days, or leave out "
            "record, since episode.agents needs none",
            "record",
        )


class _Day(NamedTuple):
    messages: Array
    texts: dict[int, str]
    hops: Array
    network: Network | None  # If anything was relayed over it.
    orders: Array
    prices: Array  # Of each order; NaN if its asset was halted.


class Recorder(Extension):
    def __init__(self, model: "WolfSociety") -> None:
        check_size(expected_rows(model.parameters) + _expected_relays(model))
        self.days: list[_Day] = []
        self._orders = 0

    def end_of_day(self, model: "WolfSociety") -> None:
        world, tally = model.world, model.world.tally
        first, end = int(world.mail.first_id[tally.day]), tally.message_rows
        check_size(end + tally.deliveries + self._orders)
        hops, orders = world.mail.hops[: tally.hops], world.market.orders[: tally.orders]
        self._orders += orders.size
        rounds = np.arange(orders.size) % model.parameters.clearing_rounds
        prices = world.fills[rounds, orders["asset"], (orders["shares"] > 0).astype(int)]
        prices[world.restrictions.halted[orders["asset"]] | (orders["kind"] != REAL)] = np.nan
        self.days.append(
            _Day(
                world.mail.messages.take(np.arange(first, end), mode="wrap"),
                {each: text for each, text in model.queue.texts.items() if each >= first},
                _copied(hops),
                world.network if hops["relay"].any() else None,
                _copied(orders),
                prices,
            )
        )


def _copied(rows: Array) -> Array:
    """As bytes, since NumPy copies a structured array field by field."""
    return rows.view(np.uint8).copy().view(rows.dtype)


class Record:
    """`named` gives the user's ids for rows of the engine, and nothing for −1."""

    def __init__(self, days: list[_Day], named: Callable[[Array], Any]) -> None:
        self._days, self._named = days, named

    def _joined(self, part: str, field: str) -> Array:
        return np.concatenate([getattr(day, part)[field] for day in self._days])

    def _day_of(self, part: str) -> Array:
        sizes = [getattr(day, part).size for day in self._days]
        return np.arange(len(sizes), dtype=np.int32).repeat(sizes)

    @cached_property
    def _sent(self) -> tuple[Array, Array]:
        """By the engine's id: whether it went out, and its number. A relay has its original's."""
        sent = (self._joined("messages", "kind") != RELAY) & ~self._joined("messages", "muted")
        return sent, (sent.cumsum() - 1).astype(np.int32)

    @cached_property
    def messages(self) -> pd.DataFrame:
        sent, number = self._sent

        def column(field: str) -> Array:
            return np.asarray(self._joined("messages", field)[sent])

        own, reshared = number[sent], column("kind") == RESHARE
        root = parent = np.where(reshared, number[column("source")], own)
        while (root != (further := root[root])).any():
            root = further
        texts = {
            number[each]: text
            for day in self._days
            for each, text in day.texts.items()
            if sent[each]
        }
        return pd.DataFrame(
            {
                "message": own,
                "day": self._day_of("messages")[sent],
                "sender": self._named(column("sender")),
                "kind": _categories(column("kind"), MESSAGE_KINDS).remove_unused_categories(),
                "asset": _categories(column("asset"), ASSET_NAMES),
                **{
                    name: column(name)
                    for name in ("sentiment", "intensity", "confidence", "harmful")
                },
                "parent": pd.arrays.IntegerArray(parent, ~reshared),
                "root": root,
                "text": pd.Series(texts, own, dtype="str"),
            }
        )

    @cached_property
    def deliveries(self) -> pd.DataFrame:
        parts = [_deliveries_of(day) for day in self._days]
        message, receiver, via = map(np.concatenate, zip(*parts, strict=True))
        return pd.DataFrame(
            {
                "message": self._sent[1][message],
                "day": np.arange(len(parts), dtype=np.int32).repeat(
                    [len(each[0]) for each in parts]
                ),
                "sender": self._named(self._joined("messages", "sender")[message]),
                "receiver": self._named(receiver),
                "via": self._named(via),
                "harmful": self._joined("messages", "harmful")[message],
            }
        )

    @cached_property
    def orders(self) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "day": self._day_of("orders"),
                "agent": self._named(self._joined("orders", "account")),
                "kind": _categories(self._joined("orders", "kind"), ORDER_KINDS),
                "asset": _categories(self._joined("orders", "asset"), ASSET_NAMES),
                "shares": self._joined("orders", "shares"),
                "price": np.concatenate([day.prices for day in self._days]),
            }
        )


def _categories(codes: Array, names: tuple[Any, ...]) -> Any:
    return pd.Categorical.from_codes(codes.astype(np.int8), names)


def _deliveries_of(day: _Day) -> tuple[Array, Array, Array]:
    """Message, receiver and relaying account: the first hops, then the relays."""
    message, receiver = day.hops["message"], day.hops["receiver"].astype(np.int32)
    via = np.full(receiver.size, -1, np.int32)
    if not day.network:
        return message, receiver, via
    relayed = day.hops["relay"] > 0
    arcs, counts = arcs_from(day.network.start, receiver[relayed])
    return (
        np.append(message, message[relayed].repeat(counts)),
        np.append(receiver, day.network.neighbour[arcs].astype(np.int32)),
        np.append(via, receiver[relayed].repeat(counts)),
    )
