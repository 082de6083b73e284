"""How each agent fared, kept apart from the society so that it outlasts it."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from wolfmesa.agents.population import Population
from wolfmesa.engine.state import ASSET_NAMES, Array
from wolfmesa.engine.world import World
from wolfmesa.errors import BadInput
from wolfmesa.parameters import Parameters


class AgentOutcomes:
    def __init__(self, p: Parameters, population: Population, world: World) -> None:
        accounts, books, assets = world.accounts, world.portfolios, world.market.assets
        self._p, self._node, self._followers = p, accounts.node, world.network.start
        self._roles = [(cohort.role, cohort.size) for cohort in population.cohorts]
        self._reached, self._reached_day = accounts.reached.copy(), accounts.reached_day.copy()
        self._capital, self._equity, self._cash = np.array(
            [books.capital, books.equity, books.cash]
        )
        self._holdings, self._bubble = (
            books.holdings.copy(),
            assets["price"] - assets["fundamental"],
        )

    @property
    def seats(self) -> bytes:
        return self._node.tobytes()

    @cached_property
    def _labels(self) -> Any:
        p = self._p
        labels = p.network.labels if p.network else np.arange(p.accounts).astype(str)
        if not (index := pd.Index(labels, dtype="str")).is_unique:
            twice = index[index.duplicated()][0]
            raise BadInput(f"two nodes are both {twice!r} as text: give each an id of its own")
        return pd.CategoricalDtype(index)

    def named(self, rows: Array) -> Any:
        """The user's ids for rows of the engine, and nothing for −1."""
        nodes = np.append(self._node, np.int32(-1))[rows]
        return pd.Categorical.from_codes(nodes, dtype=self._labels, validate=False)

    def table(self) -> pd.DataFrame:
        """A row an agent, in the order of the nodes."""
        n, equity, reached = self._p.n, self._equity, self._reached[: self._p.n]
        roles, sizes = zip(*self._roles, strict=True)
        loss = self._capital - equity.clip(min=0)
        days = self._reached_day[:n].astype(np.int32)
        table = pd.DataFrame(
            {
                "label": self._labels.categories.take(self._node[:n]),
                "node": self._node[:n],
                "role": np.repeat(roles, sizes),
                "harmful": np.arange(n) >= self._p.benign,
                "followers": np.diff(self._followers)[:n].astype(int),
                "reached": reached,
                "reached_day": pd.arrays.IntegerArray(days, ~reached | (days < 0)),
                "start_wealth": self._capital,
                "wealth": equity,
                "loss": loss,
                "loss_at_fundamentals": loss + (self._bubble @ self._holdings) * (equity > 0),
                "profit": equity - self._capital,
                "cash": self._cash,
                **{
                    f"shares_{a}": held for a, held in zip(ASSET_NAMES, self._holdings, strict=True)
                },
            }
        )
        return table.sort_values("node", ignore_index=True)
