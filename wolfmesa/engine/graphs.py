"""Graph generators. Each gives an array of edges, a row of two node numbers each."""

import numpy as np

from wolfmesa.engine import draws
from wolfmesa.engine.kernel import kernel
from wolfmesa.engine.state import Array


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
