"""One society on show: it is stepped on demand, and remembers how each day looked."""

import copy
from typing import NamedTuple

import numpy as np
import pandas as pd

from wolfmesa.dashboard import layout
from wolfmesa.dashboard.startup import uses_llm
from wolfmesa.dashboard.view import MORNING
from wolfmesa.engine.network import edge_list
from wolfmesa.engine.state import Array, Network
from wolfmesa.engine.world import World
from wolfmesa.episode import Episode
from wolfmesa.errors import Stopped
from wolfmesa.llm.budget import budget_name, charged_to
from wolfmesa.model import WolfSociety
from wolfmesa.studies.cells import Cell

MAX_LINKS_DRAWN, MAX_MESSAGES_DRAWN = 4000, 400
_BUDGET = budget_name()  # One LLM allowance for all tabs, which no visitor can renew.


class Frame(NamedTuple):
    """The end of one day. Links and messages are pairs of nodes, thinned if many."""

    reached: Array  # By row.
    stance: Array  # By row, on the target asset.
    links: Array
    sent: Array
    relayed: Array
    thinned: bool


class Snapshot(NamedTuple):
    """The whole state after one day."""

    world: World
    texts: dict[int, str]


class Run:
    def __init__(self, cell: Cell, seed: int) -> None:
        self.cell, self.seed, self.parameters = cell, seed, cell.parameters
        self.model = self._fresh_model()
        self.paid = uses_llm(cell.settings) or self.model.llm is not None
        """Whether a day costs money. Then none is simulated twice, or unasked."""
        world = self.model.world
        self.positions = self.by_node(layout.positions(world.network, world.accounts.node))
        self.degrees = self.by_node(np.diff(world.network.start))
        self._drawn_network: Network | None = None
        self._frames: dict[int, Frame] = {}
        self._snapshots: dict[int, Snapshot] = {}
        self._replay: WolfSociety | None = None
        self._failure: str | None = None
        self._remember()

    def by_node(self, by_row: Array) -> Array:
        return by_row[self.model.world.accounts.row_of]

    def _fresh_model(self) -> WolfSociety:
        return WolfSociety(rng=self.seed, **self.cell.settings)

    @property
    def last_day(self) -> int:
        """The latest that has been simulated."""
        return max(self._frames)

    def advance_to(self, day: int) -> None:
        while self.last_day < min(day, self.parameters.days - 1):
            if self._failure:
                raise Stopped(self._failure)
            try:
                with charged_to(_BUDGET):
                    self.model.step()
            except Exception as error:  # The user's own classes may raise anything.
                self._failure = f"day {self.last_day + 1} failed ({error}): press Reset"
            else:
                self._remember()

    def frame(self, day: int) -> Frame:
        return self._frames[day]

    def readouts(self, day: int) -> Array:
        """The readouts up to this day."""
        return self.model.readouts.days[: day + 1]

    def so_far(self, name: str, day: int) -> float:
        """A field of the episode as it stood that day; 0 if this episode has no such field."""
        column = self.model.datacollector.model_vars.get(name)
        return column[day] if column and day > MORNING else 0

    def daily(self, day: int) -> pd.DataFrame:
        return Episode(self.model).daily.iloc[: day + 1]

    def snapshot(self, day: int) -> Snapshot:
        """A past day is replayed, which costs less than keeping every inbox of every day."""
        if self.paid:
            return self._snapshots[day]
        model = self.model
        if model.day != day + 1 or self._failure:
            if self._replay is None or self._replay.day > day + 1:
                self._replay = self._fresh_model()
            model = self._replay
            while model.day <= day:
                model.step()
        return Snapshot(model.world, model.queue.texts)

    def _remember(self) -> None:
        world, day = self.model.world, self.model.day - 1
        if world.network is not self._drawn_network:  # It changes only when agents rewire.
            self._drawn_network = world.network
            self._links = world.accounts.node[_thinned(edge_list(world.network), MAX_LINKS_DRAWN)]
        sent, relayed, thinned = _harmful_messages(world)
        self._frames[day] = Frame(
            world.accounts.reached.copy(),
            world.beliefs.stance[self.parameters.target_index].astype(np.int8),
            self._links,
            sent,
            relayed,
            thinned or world.network.neighbour.size > 2 * MAX_LINKS_DRAWN,
        )
        if self.paid:
            read = world.inboxes._replace(
                deliveries=world.inboxes.deliveries[:0],
                readings=world.inboxes.readings[: world.tally["readings"]],
            )
            kept = copy.deepcopy(world.replace(inboxes=read))
            self._snapshots[day] = Snapshot(kept, dict(self.model.queue.texts))


def _thinned(rows: Array, most: int) -> Array:
    return rows.take(np.linspace(0, len(rows) - 1, min(most, len(rows))).astype(int), axis=0)


def _harmful_messages(world: World) -> tuple[Array, Array, bool]:
    """Today's first hops, the relays that follow them, and whether some were left out."""
    hops, (start, neighbour, *_) = world.mail.hops[: world.tally["hops"]], world.network
    messages = world.mail.messages.take(hops["message"], mode="wrap")
    hops, senders = hops[messages["harmful"]], messages["sender"][messages["harmful"]]
    sent = np.column_stack([senders, hops["receiver"]])
    relays = np.zeros(start.size - 1, bool)
    relays[hops["receiver"][hops["relayed"]]] = True
    owner = np.repeat(np.arange(relays.size), np.diff(start))
    relayed = np.column_stack([owner[relays[owner]], neighbour[relays[owner]]])
    return (
        world.accounts.node[_thinned(sent, MAX_MESSAGES_DRAWN)],
        world.accounts.node[_thinned(relayed, MAX_MESSAGES_DRAWN)],
        max(len(sent), len(relayed)) > MAX_MESSAGES_DRAWN,
    )
