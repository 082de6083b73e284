"""Which node each account sits on."""

import numpy as np

from wolfmesa.engine import draws
from wolfmesa.engine.graphs import GraphParameters
from wolfmesa.engine.state import Array


def nodes_in_agent_order(p: GraphParameters, seed: int, edges: Array) -> Array:
    if p.placement == "newest":
        return np.arange(p.accounts, dtype=np.int32)
    if p.placement == "hubs":
        rank = -np.bincount(edges.ravel(), minlength=p.accounts)
    else:
        rank = draws.distinct_bits(seed, draws.PLACEMENT, p.accounts).astype(np.int64)
    node = np.arange(p.accounts, dtype=np.int32)
    occupant = node.copy()
    for agent, seat in enumerate(np.argsort(rank, kind="stable")[: p.k].tolist(), p.benign):
        displaced, vacated = occupant[seat], node[agent]
        node[agent], node[displaced] = seat, vacated
        occupant[vacated], occupant[seat] = displaced, agent
    return node
