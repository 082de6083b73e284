"""Mesa's agents and grid, built on first use so that a batch pays nothing for them."""

from functools import cached_property
from numbers import Integral
from typing import Any

import mesa

from wolfmesa.agents.base import SocietyAgent
from wolfmesa.agents.population import Population
from wolfmesa.engine.world import World
from wolfmesa.errors import BadInput
from wolfmesa.model.clock import DailyModel
from wolfmesa.model.grid import SocietyGrid
from wolfmesa.parameters import Parameters


class _ByType(dict[type, Any]):
    """Mesa's sets by exact class. A base class such as `HarmfulAgent` gives all of its kinds."""

    def __init__(self, exact: dict[type, Any], agents: Any) -> None:
        super().__init__(exact)
        self._agents = agents

    def __missing__(self, kind: type) -> Any:
        if not (isinstance(kind, type) and issubclass(kind, SocietyAgent)):
            raise KeyError(kind)
        return self._agents.select(agent_type=kind)

    def get(self, kind: type, default: Any = None) -> Any:
        return self[kind] if kind in self or issubclass(kind, SocietyAgent) else default


class LazyAgentsModel(DailyModel):
    parameters: Parameters
    population: Population
    world: World

    def __init__(self, rng: int) -> None:
        super().__init__(rng)
        self._by_row: dict[int, SocietyAgent] = {}
        self._removed_rows: list[int] = []
        self._building = 0  # How many agents are being built, one inside another's `__init__`.
        self._registered = self._own_inits_run = False

    def row_of(self, account: int) -> int:
        """Where the engine keeps the account on this node."""
        accounts = self.parameters.accounts
        if not (isinstance(account, Integral) and 0 <= int(account) < accounts):
            raise BadInput(
                f"there is no account {account!r}: give a node from 0 to {accounts - 1:,}"
            )
        return int(self.world.accounts.row_of[account])

    def label_of(self, account: int) -> str:
        network = self.parameters.network
        return str(network.labels[account] if network else account)

    def agent(self, account: int) -> SocietyAgent:
        """The agent on this node."""
        if (row := self.row_of(account)) >= self.parameters.n:
            raise BadInput(f"node {account} is a silent account, which has no agent")
        return self.agent_in_row(row)

    def agent_in_row(self, row: int) -> SocietyAgent:
        if row not in self._by_row:
            self._run_own_inits()
        if row not in self._by_row:
            accounts = self.world.accounts
            agent_class = self.population.cohorts[accounts.role[row]].agent_class
            agent = self._by_row[row] = agent_class.__new__(agent_class)
            self._building += 1
            try:
                agent_class.__init__(agent, self, accounts.node.item(row))
                if "account" not in vars(agent):
                    raise BadInput(
                        f"{agent_class.__name__} must call super().__init__(model, account)"
                    )
            except BaseException:
                del self._by_row[row]
                raise
            finally:
                self._building -= 1
        return self._by_row[row]

    def _run_own_inits(self) -> None:
        """In one order whatever is looked at first, since they may draw or change traits."""
        if not self._own_inits_run:
            self._own_inits_run = True
            for cohort in self.population.cohorts:
                if not cohort.agent_class.built_in_name and cohort.agent_class.overridden(
                    "__init__"
                ):
                    list(map(self.agent_in_row, range(cohort.first, cohort.end)))

    def _catch_up_with_agents(self) -> None:
        self._run_own_inits()
        if self._registered and len(self._all_agents) != sum(
            map(len, self._agents_by_type.values())
        ):
            for agent in [each for kind in self._agents_by_type.values() for each in kind]:
                if agent not in self._all_agents:  # It was taken out of `model.agents` itself.
                    self._all_agents.add(agent)
                    agent.remove()

    def _register_all(self) -> None:
        self._run_own_inits()
        if not self._registered:
            self._registered = True
            for row in self.world.accounts.in_order[: self.parameters.n].tolist():
                agent = self.agent_in_row(row)
                self.agent_id_counter = agent.account
                super().register_agent(agent)
            self.agent_id_counter = self.parameters.accounts  # For agents of the user's own.

    @property
    def agents(self) -> Any:
        self._register_all()
        return super().agents

    @property
    def agents_by_type(self) -> Any:
        self._register_all()
        return _ByType(super().agents_by_type, self.agents)

    @property
    def agent_types(self) -> Any:
        self._register_all()
        return super().agent_types

    def register_agent(self, agent: mesa.Agent) -> None:
        if not isinstance(agent, SocietyAgent):
            self._register_all()
            super().register_agent(agent)
        elif not self._building:
            raise BadInput("a society's size is fixed: add your class through role_mix or attack")

    def deregister_agent(self, agent: mesa.Agent) -> None:
        self._register_all()
        super().deregister_agent(agent)
        if isinstance(agent, SocietyAgent):
            self._removed_rows.append(agent._row)
            self.world.accounts.present[agent._row] = self.world.accounts.active[agent._row] = False
            if grid := self._built_grid:
                grid.vacate(agent)

    def remove_all_agents(self) -> None:
        self._register_all()
        super().remove_all_agents()

    @property
    def _built_grid(self) -> SocietyGrid | None:
        return vars(self).get("_grid")

    @cached_property
    def _grid(self) -> SocietyGrid:
        return SocietyGrid(self)

    @property
    def grid(self) -> SocietyGrid:
        """Mesa's `NetworkGrid`. Edges that you add to or remove from `grid.G` take effect."""
        return self._grid
