"""Graph generators. Each gives an array of edges, a row of two node numbers each."""

from collections.abc import Callable
from typing import Any, Literal, Self

import numpy as np
from pydantic import model_validator

from wolfmesa.declare import number, option
from wolfmesa.engine import draws
from wolfmesa.engine.kernel import kernel
from wolfmesa.engine.size import SizeParameters
from wolfmesa.engine.state import Array
from wolfmesa.errors import BadInput
from wolfmesa.networks.simple import MAX_AGENTS, MAX_EDGES, distinct, edge_codes, edges_of

type Pairs = tuple[Array, Array]


class GraphParameters(SizeParameters):
    """Network"""

    graph: Literal["barabasi_albert", "small_world", "erdos_renyi", "communities"] = option(
        "the kind of network; on any but the first, placement is random by default",
        "barabasi_albert",
        fixed=True,
    )
    network: Any = option(
        "your own network: N is its node count, with no silent accounts and random placement",
        None,
        "an edge list, GraphML, GML or Matrix Market file, or a networkx graph",
        fixed=True,
    )
    mean_degree: int = number("reach: links per account", 2, 10_000, 8, fixed=True, multiple_of=2)
    silent_accounts: int = number(
        "market makers' accounts, which only relay", 0, 1000, 3, fixed=True
    )
    placement: Literal["newest", "random", "hubs"] = option(
        "the nodes that harmful agents sit on", "newest", fixed=True
    )
    mixing: float = number(
        "small_world, communities: the share of links drawn anywhere", 0, 1, 0.1, fixed=True
    )
    communities: int = number("how many communities of equal size", 1, MAX_AGENTS, 5, fixed=True)

    @property
    def accounts(self) -> int:
        return self.n + self.silent_accounts

    @model_validator(mode="after")
    def _check_graph(self) -> Self:
        if self.network:
            return self
        if self.graph == "communities" and self.n // self.communities <= self.mean_degree:
            raise BadInput(
                f"communities = {self.communities} makes each too small for mean_degree = "
                f"{self.mean_degree}: with n = {self.n:,}, "
                f"give at most {self.n // (self.mean_degree + 1):,}"
            )
        if self.n <= self.mean_degree:
            raise BadInput(
                f"n = {self.n} is too small for mean_degree = {self.mean_degree}: "
                f"give n from {self.mean_degree + 1:,} to {MAX_AGENTS:,}"
            )
        if (edges := self.n * self.mean_degree // 2) > MAX_EDGES:
            raise BadInput(
                f"n = {self.n:,} with mean_degree = {self.mean_degree} makes {edges:,} edges: "
                f"the limit is {MAX_EDGES:,}"
            )
        return self


def graph_of(p: GraphParameters, seed: int) -> Array:
    if p.network:
        return np.asarray(p.network.edges)
    if p.graph == "barabasi_albert":
        return barabasi_albert(p.accounts, p.mean_degree, seed)
    nodes, count, rng = (
        p.accounts,
        p.accounts * p.mean_degree // 2,
        draws.generator(seed, draws.GRAPH),
    )

    def anywhere(size: int) -> Pairs:
        return rng.randint(nodes, size=size, dtype=np.int32), rng.randint(
            nodes, size=size, dtype=np.int32
        )

    def mostly_within_communities(size: int) -> Pairs:
        one, other = anywhere(size)
        community = one.astype(np.int64) * p.communities // nodes
        first, end = (-(-nodes * (community + step) // p.communities) for step in (0, 1))
        return one, np.where(rng.rand(size) < p.mixing, other, rng.randint(first, end))

    if p.graph == "small_world":
        one = np.arange(count, dtype=np.int32) % nodes
        along_the_ring = (one + 1 + np.arange(count, dtype=np.int32) // nodes) % nodes
        other = np.where(rng.rand(count) < p.mixing, anywhere(count)[1], along_the_ring)
        return _topped_up((one, other), count, anywhere)
    draw = anywhere if p.graph == "erdos_renyi" else mostly_within_communities
    return _topped_up(draw(count), count, draw)


def _topped_up(pairs: Pairs, count: int, draw: Callable[[int], Pairs]) -> Array:
    """Exactly `count` edges: loops and repeats are drawn again."""
    codes = np.empty(0, np.int64)
    while True:
        one, other = pairs
        codes = distinct(np.append(codes, edge_codes(one, other)[one != other]))
        if codes.size == count:
            return edges_of(codes)
        pairs = draw(count - codes.size)


@kernel
def barabasi_albert(nodes: int, mean_degree: int, seed: int) -> Array:
    """A star, then each new node links to distinct older ones in proportion to their degree."""
    links = mean_degree // 2
    edges = np.empty((links * (nodes - links), 2), np.int32)
    for leaf in range(links):
        edges[leaf, 0] = 0
        edges[leaf, 1] = leaf + 1
    last_suitor = np.zeros(nodes, np.int32)
    stream = draws.stream(seed, draws.GRAPH, 0, 0)
    count = links
    for node in range(links + 1, nodes):
        key, older_edges, attempt = draws.bits(stream, node), count, 0
        while count < older_edges + links:
            end = draws.pick(key, attempt, 2 * older_edges)
            chosen = edges[end // 2, end % 2]
            attempt += 1
            if last_suitor[chosen] != node:
                last_suitor[chosen] = node
                edges[count, 0] = chosen
                edges[count, 1] = node
                count += 1
    return edges
