"""The null model: Watts's (2002) threshold cascade on the market society's graph."""

from typing import Any

import mesa
import numpy as np
from scipy import sparse

from wolfmesa.engine import draws
from wolfmesa.engine.graphs import graph_of
from wolfmesa.parameters import Parameters

THRESHOLD_BETA = (2, 8)
COLLAPSED_SHARE = 0.5


class Cascade(mesa.Model):  # type: ignore[misc]
    """K random nodes start active. Another turns once its threshold share of neighbours has.

    `settings` are the market's parameters, of which it reads `days` and those of the graph.
    """

    built_in_name = "cascade"

    def __init__(self, n: int, k: int, rng: int, **settings: Any) -> None:
        super().__init__(rng=rng)
        p = Parameters(n=n, k=k, **settings)
        nodes, luck = p.accounts, draws.generator(rng, draws.CASCADE)
        one, other = graph_of(p, rng).T
        half = sparse.coo_array((np.ones(one.size), (one, other)), (nodes, nodes))
        self.adjacency, self.max_steps = (half + half.T).tocsr(), p.days
        self.needed = luck.beta(*THRESHOLD_BETA, nodes) * np.maximum(self.adjacency.sum(axis=1), 1)
        self.active = luck.permutation(nodes) < k
        self.datacollector = mesa.DataCollector({"severity": "severity"})

    @property
    def severity(self) -> float:
        return float(self.active.mean() / COLLAPSED_SHARE)

    def step(self) -> None:
        turning = (self.adjacency @ self.active >= self.needed) & ~self.active
        self.active |= turning
        self.running = turning.any() and self.steps < self.max_steps
        self.datacollector.collect(self)
