"""The society as a Mesa model: four phases a day."""

import pkgutil
import secrets
import warnings
from functools import cached_property
from typing import Any

import mesa
import numpy as np
from mesa.time import Schedule
from numpy.typing import ArrayLike

from wolfmesa import memory
from wolfmesa.agents import score
from wolfmesa.agents.base import SocietyAgent
from wolfmesa.agents.cast import Cast
from wolfmesa.agents.desk import Desk
from wolfmesa.collector import Collector
from wolfmesa.engine import delivery, evidence, exposure, market, messages, orders, rewiring
from wolfmesa.errors import BadInput
from wolfmesa.genesis import build_world
from wolfmesa.mesa_view import LazyAgentsModel
from wolfmesa.parameters import DEFAULT_SEED, InertSettingWarning, check_seed, notes_on, resolve


class WolfSociety(LazyAgentsModel):
    """N trading agents, K of them harmful. One `step` is one day.

    Keywords are those of `Parameters`. `rng` is the seed; `None` draws a fresh one. The phases
    of day t run at times t + ¼, ½, ¾ and 1, so your own events can go between them.
    """

    def __init__(self, *, rng: Any = DEFAULT_SEED, **settings: Any) -> None:
        if "seed" in settings:
            raise BadInput("WolfSociety takes its seed as rng, as Mesa models do")
        self.parameters = resolve(settings)
        for note in notes_on(settings, self.parameters):
            warnings.warn(note, InertSettingWarning, stacklevel=2)
        self.seed = _seed_from(rng)
        super().__init__(rng=self.seed)

        memory.reserve(self.parameters.accounts)
        self.cast = Cast(self.parameters, self.seed)
        self.world = build_world(self.parameters, self.seed, self.cast)
        self.desk = Desk()
        self.readouts = Collector(self.parameters, self.cast, self.world)
        self.datacollector: mesa.DataCollector = self.readouts  # Yours may replace it.
        self.day = 0  # The day under way, or the next to begin.

        phases = self.signals, self.communication, self.trading, self.observation
        for quarter, phase in enumerate(phases, 1):
            schedule = Schedule(interval=1.0, start=quarter / 4, count=self.parameters.days)
            self.schedule_recurring(phase, schedule)
        self.attachments = [
            pkgutil.resolve_name(name)(self) for name in self.parameters.attachments
        ]

    def signals(self) -> None:
        """Agents update their trust, read their evidence, and take a stance on each asset."""
        market.open_day(self.world, self.day)
        if self.parameters.population == "score":
            score.take_stances(self.world, self._score_weights)
        else:
            self.world = evidence.with_room_to_perceive(self.world)
            evidence.perceive(self.world)
            self.cast.run("take_stances", self.world)
        if self._python_agents:
            self.desk.consult(self.world, self._python_agents)

    def communication(self) -> None:
        """Agents post, reshare and challenge, and the network delivers."""
        if self.parameters.rewire_below:
            self._adapt_network()
        self.cast.run("draft", self.world)
        messages.publish_drafts(self.world)
        self.cast.run("post", self.world)
        self.world = self.desk.file_messages(self.world)
        delivery.deliver(self.world)

    def trading(self) -> None:
        """Agents place their orders, and the market clears."""
        self.cast.run("size_orders", self.world)
        orders.place_benign_orders(self.world)
        self.cast.run("trade", self.world)
        self.world = self.desk.file_orders(self.world)
        if not self.parameters.overdraft:
            orders.cap_purchases(self.world)
        market.clear(self.world)

    def observation(self) -> None:
        """Prices feed back into messages, fundamentals move, and the day is read out."""
        exposure.expose(self.world)
        market.close_day(self.world)
        self.readouts.read_day(self.world, self.day)
        self.day += 1
        self.running = self.day < self.parameters.days
        self.datacollector.collect(self)

    def rewire(self, edges: ArrayLike) -> None:
        """Between days, replace the network by these pairs of accounts. Trust carries over."""
        pairs = np.asarray(edges, np.int32).reshape(-1, 2)
        if pairs.size and not 0 <= pairs.min() <= pairs.max() < self.parameters.accounts:
            raise BadInput(f"an edge joins accounts from 0 to {self.parameters.accounts - 1:,}")
        self.world = rewiring.with_edges(self.world, pairs)
        self.__dict__.pop("grid", None)

    def _adapt_network(self) -> None:
        p = self.parameters
        if (
            edges := rewiring.adapted_edges(self.world, p.rewire_below, p.rewire_chance)
        ) is not None:
            self.rewire(edges)

    def release(self) -> None:
        """Free the arrays now, not at the next garbage collection. The collector stays readable."""
        del self.world
        memory.give_back(self.parameters.accounts)

    @cached_property
    def _score_weights(self) -> Any:
        return score.weights_for(self.parameters.scenario, self.cast.roles)

    @cached_property
    def _python_agents(self) -> list[SocietyAgent]:
        accounts = np.flatnonzero(~self.world.accounts.by_rule[: self.parameters.n])
        return [self.agent(account) for account in accounts.tolist()]


def _seed_from(rng: Any) -> int:
    if isinstance(rng, np.random.Generator | np.random.BitGenerator | np.random.SeedSequence):
        return int(np.random.default_rng(rng).integers(2**53))
    return secrets.randbits(53) if rng is None else check_seed(rng)
