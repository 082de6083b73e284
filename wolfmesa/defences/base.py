"""What a defence sees, and what it may do.

Accounts go by shuffled numbers, and tables are sorted by them, so that nothing but behaviour
tells a harmful account from a benign one.
"""

import inspect
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from wolfmesa.engine.columns import ASSET_LABELS, KIND_LABELS, Columns
from wolfmesa.engine.state import (
    ASSET_NAMES,
    RELAY,
    SPOOF,
    WASH,
    Array,
    Restrictions,
    no_restrictions,
)
from wolfmesa.engine.world import World
from wolfmesa.errors import BadInput, unknown
from wolfmesa.options import Configurable


class Surveillance:
    """What a defence sees on the morning of `day`. Messages and orders are yesterday's."""

    def __init__(
        self, world: World, number_of: Array, day: int, nodes_of: Callable[[tuple[Any, ...]], Array]
    ) -> None:
        self._world, self._number_of, self._nodes_of = world, number_of, nodes_of
        self.day = day
        self.accounts = number_of.size  # They are numbered from 0.

    def numbers_of(self, ids: Iterable[Any]) -> Array:
        """The numbers of accounts that you know by name: by their ids in your network."""
        if isinstance(ids, str):
            raise BadInput(f"numbers_of takes a list of ids, as in [{ids!r}]")
        return np.asarray(self._number_of[self._world.accounts.row_of[self._nodes_of(tuple(ids))]])

    def _by_number(self, owners: Array, rows: Array) -> tuple[Array, Array]:
        numbers = self._number_of[owners[rows]]
        order = numbers.argsort(kind="stable")
        return numbers[order], rows[order]

    @cached_property
    def messages(self) -> Columns:
        """Columns: sender, asset, asset_number, kind, sentiment, intensity. None is muted."""
        ring, first_id, tally = (
            self._world.mail.messages,
            self._world.mail.first_id,
            self._world.tally,
        )
        rows, kind = (
            np.arange(first_id[tally.day], tally.message_rows) % ring.size,
            ring["kind"],
        )
        sender, rows = self._by_number(
            ring["sender"], rows[(kind[rows] != RELAY) & ~ring["muted"][rows]]
        )
        asset = ring["asset"][rows].astype(int)
        return Columns(
            sender=sender,
            asset=ASSET_LABELS.take(asset),
            asset_number=asset,
            kind=KIND_LABELS.take(kind[rows]),
            sentiment=ring["sentiment"][rows],
            intensity=ring["intensity"][rows],
        )

    @cached_property
    def orders(self) -> Columns:
        """Columns: account, asset, asset_number, shares (< 0 sells), cancelled, self_traded."""
        orders = self._world.market.orders
        account, rows = self._by_number(orders["account"], np.arange(self._world.tally.orders))
        kind, asset = orders["kind"][rows], orders["asset"][rows].astype(int)
        return Columns(
            account=account,
            asset=ASSET_LABELS.take(asset),
            asset_number=asset,
            shares=orders["shares"][rows],
            cancelled=kind == SPOOF,
            self_traded=kind == WASH,
        )

    @cached_property
    def prices(self) -> Columns:
        """Per asset, the first price and then each day's close: the last is this morning's."""
        assets, sessions, _ = self._world.market
        prices = np.vstack([assets["first_price"], sessions["close"][: self.day]])
        return Columns(zip(ASSET_NAMES, prices.T, strict=True))


class Controls:
    """What a defence may do. Mutes and halts lapse, and limits and labels stay until set again."""

    def __init__(self, row_of: Array, day: int) -> None:
        self._row_of, self._day = row_of, day
        self._imposed = no_restrictions(row_of.size)
        self._muted_until = np.zeros(row_of.size, int)
        self._halted_until = np.zeros(len(ASSET_NAMES), int)

    def _rows(self, accounts: ArrayLike) -> Array:
        chosen, count = np.asarray(accounts), self._row_of.size
        if not chosen.size:
            return self._row_of[:0]
        mask = chosen.dtype == bool and chosen.shape == (count,)
        if not (mask or (chosen.dtype.kind in "iu" and 0 <= chosen.min() <= chosen.max() < count)):
            raise BadInput(
                f"accounts must be a list or array of numbers from 0 to {count - 1:,}, as in "
                "seen.messages.sender[loud], or a mask with a value for every account"
            )
        return np.asarray(self._row_of[chosen])

    def mute(self, accounts: ArrayLike, days: int = 1) -> None:
        """From today, they neither send nor relay. `accounts` are numbers, or a mask."""
        np.maximum.at(self._muted_until, self._rows(accounts), self._day + days)

    def limit_relays(self, cap: int, accounts: ArrayLike | None = None) -> None:
        """Each account, or each of these, passes on at most `cap` messages a day."""
        self._imposed.relay_cap[slice(None) if accounts is None else self._rows(accounts)] = cap

    def label(self, accounts: ArrayLike, factor: float) -> None:
        """Their messages carry a warning, which multiplies their intensity by `factor`."""
        if not 0 <= factor <= 1:
            raise BadInput(f"a label's factor = {factor} is not allowed: give a number from 0 to 1")
        self._imposed.label[self._rows(accounts)] = factor

    def halt(self, asset: str, days: int = 1) -> None:
        """From today, no round of clearing runs for the asset, and its orders lapse."""
        if asset not in ASSET_NAMES:
            raise unknown("asset", asset, ASSET_NAMES)
        np.maximum.at(self._halted_until, ASSET_NAMES.index(asset), self._day + days)

    def _end_morning(self) -> Restrictions:
        """What this defence imposes today."""
        np.greater(self._muted_until, self._day, out=self._imposed.muted)
        np.greater(self._halted_until, self._day, out=self._imposed.halted)
        self._day += 1
        return self._imposed


class Defence(Configurable):
    """Subclass this, define `act`, and name your class in `defence`. Each episode makes its own."""

    _overridable = ("Options", "act")

    @cached_property
    def options(self) -> Any:
        """The values of its `Options`. Outside a society, their defaults."""
        return self.Options()

    def act(self, seen: Surveillance, controls: Controls) -> None:
        """Called each morning, before any agent decides."""
        raise NotImplementedError


def check_acts(name: str, defence: type[Defence]) -> None:
    if defence.act is Defence.act or inspect.isgeneratorfunction(defence.act):
        raise BadInput(
            f"{name!r} would do nothing: give it an act(self, seen, controls) that does not yield"
        )
