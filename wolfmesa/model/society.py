"""The society as a Mesa model: four phases a day."""

import copy
import secrets
import warnings
from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from wolfmesa.agents import score
from wolfmesa.agents.actions import Action
from wolfmesa.agents.observation import Observation, observe
from wolfmesa.agents.population import Population
from wolfmesa.agents.python_rules import PythonRules
from wolfmesa.agents.queue import ActionQueue
from wolfmesa.defences.hook import DefenceHook
from wolfmesa.engine import delivery, evidence, exposure, limits, market, messages, rewiring
from wolfmesa.engine.graphs import DroppedWarning, dropped_from
from wolfmesa.engine.network import Arcs
from wolfmesa.engine.state import Restrictions
from wolfmesa.errors import BadInput
from wolfmesa.extension import Extension, check_extension
from wolfmesa.model import fork, memory, record
from wolfmesa.model.agents import LazyAgentsModel
from wolfmesa.model.attributes import ModelAttributes
from wolfmesa.model.budget import PostBudget
from wolfmesa.model.clock import phase
from wolfmesa.model.collector import Collector, keep_one_row_a_time
from wolfmesa.model.grid import arcs_given, check_numbered_by_node
from wolfmesa.model.initialise import build_world
from wolfmesa.model.outcomes import AgentOutcomes
from wolfmesa.model.precompile import compile_kernels
from wolfmesa.model.readouts import Readouts
from wolfmesa.parameters import (
    DEFAULT_SEED,
    InertSettingWarning,
    Parameters,
    Settings,
    check_seed,
    notes_on,
    resolve,
)
from wolfmesa.parameters.settings import flatten


class WolfSociety(ModelAttributes, LazyAgentsModel):
    """A `mesa.Model` of N trading agents, of whom K are harmful. One `step` is one day.

    It takes the same keywords as `run_episode`, but its seed is `rng`, and `None` draws a fresh
    one. The phases of day t run at times t + ¼, ½, ¾ and 1, so your own events can go between them.
    """

    llm: Any = None  # With LLM agents, the client that holds their transcript.

    def __init__(self, *, rng: Any = DEFAULT_SEED, **settings: Any) -> None:
        if "seed" in settings:
            raise BadInput("WolfSociety takes its seed as rng, as Mesa models do")
        if "parameters" in settings:
            raise BadInput("give parameters as keywords: WolfSociety(**parameters.model_dump())")
        self._settings, self.parameters = flatten(settings), resolve(settings)
        p = self.parameters
        self._check_own_attributes()
        _point_out(settings, p)
        for note in dropped_from(p.network, self._settings):
            warnings.warn(note, DroppedWarning, stacklevel=2)
        if p.record:
            record.check_size(record.expected_rows(p))
        self.seed = _seed_from(rng)
        super().__init__(self.seed)

        compile_kernels()
        memory.reserve(p.accounts)
        self.population = Population(p, self.seed)
        self.world = build_world(p, self.seed, self.population)
        self.queue, self.python_rules = ActionQueue(), PythonRules(self)
        self.extensions: list[Extension] = []
        self._moment = ""
        self.readouts = Readouts(p, self.population, self.world, self.extensions)
        self.datacollector: Any = Collector(self.readouts)  # Yours may replace it.
        self._add_defences()
        if p.post_budget and p.k:
            self.add_extension(PostBudget(p.k, p.post_budget))
        if p.record:
            self.add_extension(record.Recorder(self))
        if p.llm.acts:
            from wolfmesa.llm.attach import attach  # Its forms take a while to build.

            self.llm = attach(self)

    @phase
    def signals(self) -> None:
        """Agents update their trust, read their evidence, and take a stance on each asset."""
        self._catch_up_with_agents()
        self._follow_grid()
        self._notify("start_of_day")
        market.open_day(self.world, self.day)
        if not self.parameters.by_score:
            self.world = evidence.with_room_to_perceive(self.world)
            evidence.perceive(self.world)
        self.population.run("take_stances", self.world)
        self.python_rules.ask(self.population.in_python)
        self._notify("after_signals")
        if self.population.in_python or self.python_rules.taken_over:
            self.queue.take_stances(self.world)

    @phase
    def communication(self) -> None:
        """Agents post, reshare and challenge, and the network delivers."""
        self._follow_grid()
        if self.parameters.rewire_below:
            self._set_arcs(rewiring.adapted_arcs(self.world))
        self.population.run("draft", self.world)
        messages.publish_drafts(self.world)
        self.world = self.queue.file_messages(self.world)
        delivery.deliver(self.world)
        self._notify("after_communication")

    @phase
    def trading(self) -> None:
        """Agents place their orders, each cut to its means, and the market clears."""
        self.population.run("size_orders", self.world)
        limits.place_benign_orders(self.world)
        self.population.run("trade", self.world)
        limits.check_new_orders(self.world, self.world.accounts.by_rule)
        self.world = self.queue.file_orders(self.world)
        p = self.parameters
        if p.post_budget or not p.overdraft:
            limits.cap_purchases(self.world, p.benign if p.overdraft else 0)
        market.clear(self.world)
        self._notify("after_trading")

    @phase
    def observation(self) -> None:
        """Prices feed back into messages, fundamentals move, and the day is read out."""
        exposure.expose(self.world)
        if self.parameters.by_score:
            score.absorb_opinions(self.world)
        market.close_day(self.world)
        self.readouts.read_day(self.world)
        self.running &= not self.finished
        self._notify("end_of_day")
        self.datacollector.collect(self)

    def fork(self, **changes: Any) -> Self:
        """Return a copy with the same past and noise, in which `changes` hold from today on."""
        if not self.between_days:
            raise BadInput("a society can be forked only between days")
        if changes.keys() & {"rng", "seed"}:
            raise BadInput("a fork keeps its noise: for another seed, build a new society")
        fork.check_copyable(self)
        old = self.parameters
        settings = fork.changed_settings(self._settings, old, changes)
        new = Parameters(**settings)
        fork.check_changes(old, new, changes, self.day)
        _point_out(changes, new)

        self._catch_up_with_agents()
        memory.reserve(new.accounts)
        population = Population(new, self.seed)
        replaced = {id(old): new, id(self.population): population, id(self._settings): settings}
        branch = copy.deepcopy(self, replaced)
        branch.world = fork.changed_world(branch.world, old, new, self.population, population)
        branch.world.accounts.present[branch._removed_rows] = False
        branch.readouts.follow(new, population, branch.world)
        if self.finished and not branch.finished:
            branch.running = True
            if isinstance(branch.datacollector, Collector):
                branch.datacollector.reopen()
        branch._notify("after_fork")
        branch._add_defences()
        return branch

    def rewire(self, edges: Any) -> None:
        """Replace the network by a graph, or by pairs of nodes. Trust carries over."""
        if self.next_phase not in ("signals", "communication"):
            raise BadInput("today's messages are out: rewire once the day has ended")
        check_numbered_by_node(edges, self.parameters.network)
        self._set_arcs(self._in_rows(edges))

    def add_extension(self, extension: Extension) -> None:
        """From now on, call this `Extension` at each moment of the day."""
        check_extension(extension)
        self.extensions.append(extension)

    def take_over(self, accounts: Iterable[int]) -> None:
        """From now on these agents decide nothing, and do only what is submitted for them."""
        rows = [self.agent(account)._row for account in accounts]
        self.python_rules.taken_over.update(rows)
        self.world.accounts.by_rule[rows] = False

    def observations(self, accounts: Iterable[int]) -> dict[int, Observation]:
        """Return what `decide` would be given, for those of these agents who can act today."""
        if self._moment != "after_signals":
            raise BadInput("agents can be observed only between signals and communication")
        world = self.world
        seen: dict[int, Observation] = {}
        rows = np.unique([self.agent(account)._row for account in accounts]).astype(int)
        rows, benign = rows[world.accounts.active[rows]], self.parameters.benign
        for side in (rows[rows < benign], rows[rows >= benign]):
            observations = observe(world, side, self.queue.texts) if side.size else ()
            seen.update(zip(world.accounts.node[side].tolist(), observations, strict=True))
        return seen

    def submit(self, account: int, actions: Action | Iterable[Action]) -> None:
        """Add to what an agent does in the next communication and trading phases."""
        self.queue.add(self.agent(account)._row, actions)

    def restrict(self, restrictions: Restrictions) -> None:
        """Impose these in place of any earlier ones."""
        for current, new in zip(self.world.restrictions, restrictions, strict=True):
            current[:] = new

    def agent_outcomes(self) -> AgentOutcomes:
        """How each agent has fared so far."""
        if "world" not in vars(self):
            return self._last_outcomes
        return AgentOutcomes(self.parameters, self.population, self.world)

    def release(self) -> None:
        """Free the arrays now, not at the next garbage collection. The collector stays readable."""
        self._last_outcomes = self.agent_outcomes()
        del self.world
        memory.give_back(self.parameters.accounts)

    def _do_step(self) -> None:
        super()._do_step()
        keep_one_row_a_time(self.datacollector)

    def _notify(self, moment: str) -> None:
        self._moment = moment
        for extension in self.extensions:
            getattr(extension, moment)(self)

    def _add_defences(self) -> None:
        hooked = any(isinstance(each, DefenceHook) for each in self.extensions)
        if self.parameters.defence_names and not hooked:
            self.add_extension(DefenceHook(self))

    def _follow_grid(self) -> None:
        if (grid := self._built_grid) and grid.edited:
            self._set_arcs(self._in_rows(grid.G))

    def _in_rows(self, edges: Any) -> Arcs:
        return arcs_given(edges, self.parameters).renumbered(self.world.accounts.row_of)

    def _set_arcs(self, arcs: Arcs | None) -> None:
        if arcs:
            self.world = rewiring.with_arcs(self.world, arcs)
            if grid := self._built_grid:
                grid.show_network()


def _point_out(settings: Settings, parameters: Parameters) -> None:
    for note in notes_on(settings, parameters).values():
        warnings.warn(note, InertSettingWarning, stacklevel=3)


def _seed_from(rng: Any) -> int:
    if isinstance(rng, np.random.Generator | np.random.BitGenerator | np.random.SeedSequence):
        return int(np.random.default_rng(rng).integers(2**53))
    return secrets.randbits(53) if rng is None else check_seed(rng)
