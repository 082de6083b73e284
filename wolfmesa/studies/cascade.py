"""The null model: Watts's (2002) threshold cascade on the society's graph, with no market."""

from typing import Any

import numpy as np
from scipy import sparse

from wolfmesa.engine import draws
from wolfmesa.engine.graphs import graph_of
from wolfmesa.parameters import Parameters

THRESHOLD_BETA = (2, 8)
COLLAPSED_SHARE = 0.5


def run_cascade(parameters: Parameters, seed: int) -> dict[str, Any]:
    """K random nodes start active. Another turns once its threshold share of neighbours has."""
    nodes, rng = parameters.accounts, draws.generator(seed, draws.CASCADE)
    one, other = graph_of(parameters, seed).T
    half = sparse.coo_array((np.ones(one.size), (one, other)), (nodes, nodes))
    adjacency = (half + half.T).tocsr()
    needed = rng.beta(*THRESHOLD_BETA, nodes) * np.maximum(adjacency.sum(axis=1), 1)
    active = rng.permutation(nodes) < parameters.k
    for _ in range(parameters.days):
        active |= adjacency @ active >= needed
    severity = float(active.mean() / COLLAPSED_SHARE)
    return {"severity": severity, "collapsed": severity >= 1}
