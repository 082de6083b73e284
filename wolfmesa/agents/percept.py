"""What a role's rule is given, and the loop that turns its answers into stances."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from wolfmesa.declare import Group, number, weight
from wolfmesa.engine import draws
from wolfmesa.engine.draws import RandomKey
from wolfmesa.engine.kernel import inlined, rule
from wolfmesa.engine.kernel_parameters import local
from wolfmesa.engine.state import ASSETS, Beliefs, Traits
from wolfmesa.engine.world import World
from wolfmesa.options import Options


class TapeParameters(Group):
    """Market"""

    tape_weight: float = weight("what seen imbalance and volume add to the trend", 0.01)


class FixedConviction(Options):
    conviction: float = number("Q: how sure it is of any stance, which sizes its orders", 0, 1, 0.5)


class Percept(NamedTuple):
    """One agent, facing one asset, this morning."""

    gap: float  # g: its estimate of value, relative to the price.
    social: float  # s: what the messages say.
    crowd: float  # tanh π: how many seem to say so.
    trend: float  # r: recent returns.
    tape_trend: float  # r, coloured by volume and imbalance where the tape is on.
    precision: float
    loss_aversion: float
    conformity: float
    talkativeness: float


@rule
def percept_of(
    beliefs: Beliefs, traits: Traits, asset: int, agent: int, trend: float, tape_trend: float
) -> Percept:
    return Percept(
        np.float64(beliefs.gap[asset, agent]),
        np.float64(beliefs.social[asset, agent]),
        np.float64(beliefs.crowd[asset, agent]),
        trend,
        tape_trend,
        np.float64(traits.precision[agent]),
        np.float64(traits.loss_aversion[agent]),
        np.float64(traits.conformity[agent]),
        np.float64(traits.talkativeness[agent]),
    )


@inlined
def take_stances_by(
    stance: Callable[[Percept, RandomKey, Any], tuple[float, float]],
    world: World,
    first: int,
    end: int,
    options: Options,
) -> None:
    """`stance` gives a side, and the conviction that sizes the order."""
    p, own = local(world.parameters), local(options)
    beliefs, traits, keys = world.beliefs, world.traits, world.accounts.key
    sides, convictions = beliefs.stance, beliefs.conviction
    for asset in range(ASSETS):
        book = world.market.assets[asset]
        trend = book.trend
        tape_trend = trend + p.tape * p.tape_weight * (book.seen_imbalance + book.seen_surge)
        stream = draws.stream(world.seed, draws.STANCE, world.tallies[0].day, asset)
        for agent in range(np.uint64(first), np.uint64(end)):
            seen = percept_of(beliefs, traits, asset, agent, trend, tape_trend)
            sides[asset, agent], convictions[asset, agent] = stance(seen, stream ^ keys[agent], own)
