"""Graph generators. Each gives an array of edges, a row of two node numbers each."""

from collections.abc import Callable

import numpy as np

from wolfmesa.engine import draws
from wolfmesa.engine.kernel import kernel
from wolfmesa.engine.state import Array
from wolfmesa.networks.simple import distinct, edge_codes, edges_of
from wolfmesa.parameters import Parameters

type Pairs = tuple[Array, Array]


def graph_of(p: Parameters, seed: int) -> Array:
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
        dice, older_edges, attempt = draws.bits(stream, node), count, 0
        while count < older_edges + links:
            end = draws.pick(dice, attempt, 2 * older_edges)
            chosen = edges[end // 2, end % 2]
            attempt += 1
            if last_suitor[chosen] != node:
                last_suitor[chosen] = node
                edges[count, 0] = chosen
                edges[count, 1] = node
                count += 1
    return edges
