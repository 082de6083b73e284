"""Graph generators. Each gives an array of edges, a row of two node numbers each."""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import lru_cache
from typing import Any, Literal, Self

import numpy as np
from pydantic import model_validator

from wolfmesa.declare import Group, number, option
from wolfmesa.engine import draws
from wolfmesa.engine.kernel import allocating_kernel
from wolfmesa.engine.network import Arcs
from wolfmesa.engine.size import SizeParameters
from wolfmesa.engine.state import Array
from wolfmesa.errors import BadInput
from wolfmesa.networks.simple import (
    MAX_AGENTS,
    MAX_EDGES,
    UserNetwork,
    distinct,
    edge_codes,
    edges_of,
)

type Pairs = tuple[Array, Array]


class DroppedWarning(UserWarning):
    """The user's network has directions or weights, which the settings leave unused."""


class LinkParameters(Group):
    """Network"""

    direction: Literal["both", "forward", "reverse"] = option(
        "on your network: messages go both ways, from source to target, or the source follows",
        "both",
        fixed=True,
    )
    weighted: bool = option(
        "on your network: a link of weight w is w tries at delivery", False, fixed=True
    )


class GraphParameters(LinkParameters, SizeParameters):
    """Network"""

    graph: Literal["barabasi_albert", "small_world", "erdos_renyi", "communities"] = option(
        "the kind of network; on any but the first, placement is random by default",
        "barabasi_albert",
        fixed=True,
    )
    network: Any = option(
        "your own network: N is its node count, with no silent accounts and random placement",
        None,
        "a network file, or a networkx graph",
        fixed=True,
    )
    columns: tuple[int | str, ...] | None = option(
        "the columns of your network's table that hold source, target and any weight",
        None,
        "two or three numbers from 1, or headings",
        fixed=True,
    )
    mean_degree: int = number("reach: links per account", 2, 10_000, 8, fixed=True, multiple_of=2)
    silent_accounts: int = number(
        "market makers' accounts, which only relay", 0, 1000, 3, fixed=True
    )
    placement: Literal["newest", "random", "hubs", "worst"] = option(
        "the nodes that harmful agents sit on; worst reaches most accounts", "newest", fixed=True
    )
    mixing: float = number(
        "small_world, communities: the share of links drawn anywhere", 0, 1, 0.1, fixed=True
    )
    communities: int = number("how many communities of equal size", 1, MAX_AGENTS, 5, fixed=True)

    @property
    def accounts(self) -> int:
        return self.n + self.silent_accounts

    @property
    def directed(self) -> bool:
        return bool(self.network) and self.direction != "both"

    @property
    def mutual_and_unweighted(self) -> bool:
        return not self.network or (self.direction == "both" and not self.weighted)

    @model_validator(mode="after")
    def _check_graph(self) -> Self:
        if self.network:
            if not self.mutual_and_unweighted:
                arcs_in(self.network, self)  # Bad weights are refused now.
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
                f"give n above {self.mean_degree:,}"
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


def arcs_of(p: GraphParameters, edges: Array) -> Arcs:
    """Between nodes, given the edges of `graph_of`."""
    return Arcs.both_ways(edges) if p.mutual_and_unweighted else arcs_in(p.network, p)


def arcs_in(network: UserNetwork, links: LinkParameters) -> Arcs:
    return _arcs_in(network, links.direction, links.weighted)


@lru_cache(maxsize=2)
def _arcs_in(network: UserNetwork, direction: Any, weighted: bool) -> Arcs:
    sender, receiver, _ = Arcs.both_ways(network.edges)
    tries = network.tries(direction, weighted).ravel().astype(float)
    used = tries > 0
    return Arcs(sender[used], receiver[used], tries[used] if weighted else tries[:0])


def dropped_from(network: UserNetwork | None, given: Collection[str]) -> Iterator[str]:
    """A line on whatever the user has neither used nor waived."""
    if network and "direction" not in given and network.has_direction:
        yield (
            f"the direction of {network.source} is dropped, so messages go both ways: "
            "to use it, set direction to forward or reverse"
        )
    if network and "weighted" not in given and network.weightless_rows:
        yield f"{network.weightless_rows:,} rows of {network.source} weigh 0, and so are no links"
    if network and "weighted" not in given and network.has_weights:
        yield f"the weights of {network.source} are dropped: to use them, set weighted to true"


def nodes_named(p: GraphParameters, ids: Iterable[Any]) -> Array:
    """On a generated graph, an account's id is its node."""
    if p.network:
        return np.asarray(p.network.nodes_of(list(ids)), int)
    texts = list(map(str, ids))
    for text in texts:
        if not (text.isdecimal() and str(int(text)) == text and int(text) < p.accounts):
            raise BadInput(
                f"there is no account {text!r}: give your network too, "
                f"or a node from 0 to {p.accounts - 1:,}"
            )
    return np.array(texts, int)


def _topped_up(pairs: Pairs, count: int, draw: Callable[[int], Pairs]) -> Array:
    """Exactly `count` edges: loops and repeats are drawn again."""
    codes = np.empty(0, np.int64)
    while True:
        one, other = pairs
        codes = distinct(np.append(codes, edge_codes(one, other)[one != other]))
        if codes.size == count:
            return edges_of(codes)
        pairs = draw(count - codes.size)


@allocating_kernel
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
