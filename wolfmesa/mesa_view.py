"""Mesa's agents and grid, built on first use so that a batch pays nothing for them."""

from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

import mesa
import networkx as nx
from mesa.space import NetworkGrid

from wolfmesa.agents.base import SocietyAgent
from wolfmesa.agents.cast import Cast
from wolfmesa.engine.network import edge_list
from wolfmesa.engine.world import World
from wolfmesa.errors import BadInput

if TYPE_CHECKING:
    from wolfmesa.model import WolfSociety


class LazyAgentsModel(mesa.Model):  # type: ignore[misc]
    world: World
    cast: Cast
    _by_account: list[SocietyAgent] | None = None

    def _populate(self) -> list[SocietyAgent]:
        if self._by_account is None:
            self._by_account, nodes = [], self.world.accounts.node.tolist()
            for cohort in self.cast.cohorts:
                for account in range(cohort.first, cohort.end):
                    agent_class = self.cast.recast.get(account, cohort.agent_class)
                    agent = agent_class(cast("WolfSociety", self), account)
                    agent.pos = nodes[account]
                    self._by_account.append(agent)
        return self._by_account

    def agent(self, account: int) -> SocietyAgent:
        """The agent with this account number, which is its `unique_id` less one."""
        return self._populate()[account]

    @property
    def agents(self) -> Any:
        self._populate()
        return super().agents

    @property
    def agents_by_type(self) -> Any:
        self._populate()
        return super().agents_by_type

    @property
    def agent_types(self) -> Any:
        self._populate()
        return super().agent_types

    def register_agent(self, agent: mesa.Agent) -> None:
        built = self._populate()
        if isinstance(agent, SocietyAgent) and len(built) == self.world.rules.agents:
            raise BadInput("a society's size is fixed: add your class through role_mix or attack")
        super().register_agent(agent)

    @cached_property
    def grid(self) -> NetworkGrid:
        """A node per account, empty for a silent one. Editing it does not change who hears whom."""
        graph = nx.empty_graph(self.world.accounts.node.size)
        graph.add_edges_from(self.world.accounts.node[edge_list(self.world.network)].tolist())
        grid = NetworkGrid(graph)
        for agent in self.agents.select(agent_type=SocietyAgent):
            node, agent.pos = agent.pos, None
            grid.place_agent(agent, node)
        return grid
