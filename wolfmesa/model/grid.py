"""Mesa's NetworkGrid over the society's accounts."""

from typing import TYPE_CHECKING, Any, NoReturn

import mesa
import networkx as nx
import numpy as np
from mesa.space import NetworkGrid

from wolfmesa.agents.attributes import checked
from wolfmesa.agents.base import STAYS_ON_ITS_NODE, SocietyAgent
from wolfmesa.engine.network import Arcs, all_arcs, arc_codes
from wolfmesa.engine.state import Array
from wolfmesa.errors import BadInput
from wolfmesa.networks.simple import UserNetwork, edge_codes, edges_of
from wolfmesa.parameters import Parameters

if TYPE_CHECKING:
    from wolfmesa.model.agents import LazyAgentsModel

_UNEDITED = "wolfmesa"  # A key of networkx's cache, which every edit of a graph clears.


def arcs_given(edges: Any, p: Parameters) -> Arcs:
    """From a graph or any pairs of nodes. In a society with a direction, a pair is one-way."""
    one_way, weighted = p.directed, bool(p.network and p.weighted)
    tries = np.empty(0)
    if isinstance(edges, nx.Graph):
        if edges.is_directed() and not one_way:
            raise BadInput("the society's links are mutual: give an undirected graph")
        if weighted:
            weights = [weight for *_, weight in edges.edges(data="weight", default=1)]
            tries = checked("a link's weight", weights, 0, 1e15).astype(float)
        one_way, edges = edges.is_directed(), edges.edges()
    elif weighted:
        raise BadInput("pairs would drop the weights: give a graph whose edges have a weight")
    pairs = _pairs_of(edges, p.accounts)
    arcs = Arcs(pairs[:, 0], pairs[:, 1], tries) if one_way else Arcs.both_ways(pairs, tries)
    return Arcs(*(column[arcs.tries > 0] for column in arcs)) if tries.size else arcs


def _pairs_of(edges: Any, accounts: int) -> Array:
    try:
        pairs = np.asarray(edges if isinstance(edges, np.ndarray) else list(edges))
    except (TypeError, ValueError):
        pairs = np.array([None])
    if not pairs.size:
        return np.empty((0, 2), np.int32)
    whole = pairs.dtype.kind in "iu" and pairs.shape[1:] == (2,)
    if not (whole and 0 <= pairs.min() <= pairs.max() < accounts):
        raise BadInput(f"an edge is a pair of nodes from 0 to {accounts - 1:,}")
    return pairs.astype(np.int32)


def check_numbered_by_node(edges: Any, network: UserNetwork | None) -> None:
    """A graph in the user's own ids would be misread where those are numbers too."""
    if not (network and isinstance(edges, nx.Graph)) or isinstance(edges, _Fixed):
        return
    node_of = {label: node for node, label in enumerate(network.labels)}
    labelled = all(str(each) in node_of for each in edges)
    if labelled and any(node_of[str(each)] != each for each in edges):
        raise BadInput(
            "this graph may go by your labels, and rewire takes nodes: give pairs of agent.pos, "
            "or a copy of model.grid.G"
        )


class _Node(dict[str, Any]):
    """A node's attributes. Mesa's list of agents is there when asked for, but is never listed,
    so that networkx can write the graph to a file.
    """

    def __missing__(self, name: str) -> list[mesa.Agent]:
        if name != "agent":
            raise KeyError(name)
        agents: list[mesa.Agent] = vars(self).setdefault("agents", [])
        return agents

    def __contains__(self, name: object) -> bool:
        return name == "agent" or super().__contains__(name)

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name == "agent" else super().get(name, default)


class _Nodes(dict[int, Any]):
    """A graph's table of nodes. Once it has the graph's cache, no node may come or go."""

    cache: dict[str, Any] | None = None

    def _refuse(self) -> None:
        if self.cache is not None:
            self.cache.clear()  # The same call may have edited edges already.
            raise BadInput(
                "the society's nodes are fixed: call agent.remove(), or remove the node's edges"
            )

    def __setitem__(self, node: int, value: Any) -> None:
        if node not in self:
            self._refuse()
        super().__setitem__(node, value)

    def __delitem__(self, node: int) -> None:
        self._refuse()
        super().__delitem__(node)

    def clear(self) -> None:
        self._refuse()
        super().clear()

    def __reduce__(self) -> tuple[Any, ...]:
        return _Nodes, (dict(self),), vars(self)


class _Fixed:
    node_dict_factory = adjlist_outer_dict_factory = _Nodes
    node_attr_dict_factory = _Node


class _Graph(_Fixed, nx.Graph):  # type: ignore[misc]
    pass


class _DiGraph(_Fixed, nx.DiGraph):  # type: ignore[misc]
    pass


class SocietyGrid(NetworkGrid):  # type: ignore[misc]
    """Each node has a `label`, a `role` and `harmful`. Its edges are the model's network.

    In a society with a direction, an edge leads from a sender to a receiver.
    """

    def __init__(self, model: "LazyAgentsModel") -> None:
        p = model.parameters
        self._model, self._graph = model, _DiGraph() if p.directed else _Graph()
        self._weighted = bool(p.network and p.weighted)
        graph, nodes = self._graph, range(model.parameters.accounts)
        graph.add_nodes_from(nodes)
        silent = {"role": "silent", "harmful": False}
        for node, row in enumerate(model.world.accounts.row_of.tolist()):
            attributes = graph.nodes[node]
            attributes.update(silent, label=model.label_of(node))
            if row < model.parameters.n:
                agent = model.agent_in_row(row)
                attributes.update(role=agent.role, harmful=agent.harmful)
                attributes["agent"].extend([agent] * (agent.pos is not None))
        graph._node.cache = graph._adj.cache = graph.__networkx_cache__
        self._shown = np.empty(0, np.int64)
        graph.__networkx_cache__[_UNEDITED] = True
        self.show_network()

    @property
    def G(self) -> Any:
        return self._graph

    @G.setter
    def G(self, _: Any) -> NoReturn:
        raise BadInput("the grid keeps its graph: edit its edges, or call model.rewire(graph)")

    @property
    def edited(self) -> bool:
        """networkx does not notice a changed weight, so a weighted graph is always read again."""
        return self._weighted or _UNEDITED not in self._graph.__networkx_cache__

    def _codes(self, arcs: Arcs) -> tuple[Array, Array]:
        """Of the graph's edges, in order, with their weights."""
        sender, receiver, tries = arcs.by_sender()
        once = (sender < receiver) | self._graph.is_directed()
        return arc_codes(sender, receiver)[once], tries[once] if tries.size else tries

    def show_network(self) -> None:
        """Make the graph's edges those of the engine, in place."""
        world, graph = self._model.world, self._graph
        if self.edited:
            coded = arc_codes if graph.is_directed() else edge_codes
            self._shown = coded(*_pairs_of(graph.edges(), len(graph)).T)
        codes, tries = self._codes(all_arcs(world.network).renumbered(world.accounts.node))
        graph.remove_edges_from(edges_of(np.setdiff1d(self._shown, codes, True)).tolist())
        graph.add_edges_from(edges_of(np.setdiff1d(codes, self._shown, True)).tolist())
        if self._weighted:
            weights = tries.tolist() or [1.0] * codes.size
            graph.add_weighted_edges_from(zip(*edges_of(codes).T.tolist(), weights, strict=True))
        self._shown, graph.__networkx_cache__[_UNEDITED] = codes, True

    def vacate(self, agent: SocietyAgent) -> None:
        self._graph.nodes[agent.account]["agent"].remove(agent)

    def place_agent(self, agent: mesa.Agent, node_id: int) -> None:
        if isinstance(agent, SocietyAgent):
            raise BadInput(STAYS_ON_ITS_NODE)
        super().place_agent(agent, node_id)

    def move_agent(self, agent: mesa.Agent, node_id: int) -> None:
        if isinstance(agent, SocietyAgent):
            raise BadInput(STAYS_ON_ITS_NODE)
        super().move_agent(agent, node_id)

    def remove_agent(self, agent: mesa.Agent) -> None:
        """An agent of the society leaves the model with its node."""
        if isinstance(agent, SocietyAgent):
            agent.remove()
        else:
            super().remove_agent(agent)
