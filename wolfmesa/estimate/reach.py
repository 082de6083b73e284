"""Each node's chance of being reached by a promotion, with no simulation."""

import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from wolfmesa.declare import number, validate
from wolfmesa.engine import reach
from wolfmesa.engine.delivery import DeliveryParameters
from wolfmesa.engine.graphs import DroppedWarning, LinkParameters, arcs_in, dropped_from
from wolfmesa.engine.size import MAX_DAYS
from wolfmesa.engine.timetable import Windows
from wolfmesa.errors import BadInput
from wolfmesa.networks.reading import read_network

_FIRST_DAY, _LAST_DAY = Windows.model_fields["push"].default


def _as_declared(name: str) -> Any:
    return DeliveryParameters.model_fields[name]


class _Terms(LinkParameters):
    _noun = "term of the closed form"
    delivery_chance: float = _as_declared("delivery_chance")
    relay_chance: float = _as_declared("relay_chance")
    promotion_days: int = number(
        "the days on which each posts", 0, MAX_DAYS, _LAST_DAY - _FIRST_DAY + 1
    )


def expected_reach(
    graph: Any, leaders: Iterable[Any] = (), bots: Iterable[Any] = (), **terms: Any
) -> pd.Series:
    """Return each account's chance of being reached by these leaders and bots, with no simulation.

    `terms` are `direction`, `weighted`, `delivery_chance`, `relay_chance` and `promotion_days`.
    """
    if others := sorted(terms.keys() & {"defence", "rewire_below", "count_reshares"}):
        raise BadInput(f"the closed form does not hold with {others[0]}: simulate that instead")
    given, network = validate(_Terms, terms), read_network(graph)
    if isinstance(leaders, str) or isinstance(bots, str):
        raise BadInput("leaders and bots are lists of ids, as in bots=['ann']")
    posters = [np.unique(network.nodes_of(list(ids))).astype(int) for ids in (leaders, bots)]
    if (both := np.intersect1d(posters[0], posters[1])).size:
        raise BadInput(f"{network.labels[both[0]]!r} is both a leader and a bot")
    for note in dropped_from(network, terms):
        warnings.warn(note, DroppedWarning, stacklevel=2)
    arcs, days = arcs_in(network, given), given.promotion_days
    routes = reach.routes_of(arcs, network.n, given.delivery_chance, given.relay_chance, days)
    chances = reach.chances(routes, *posters)
    if not hasattr(graph, "nodes"):
        return pd.Series(chances, pd.Index(network.labels, name="label"), name="reach")
    index = pd.Index(list(graph), tupleize_cols=False)
    return pd.Series(chances[network.nodes_of(list(graph))], index, name="reach")
