"""The score population: the one-rule baseline that the role studies compare against."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field

from wolfmesa.agents.base import BenignAgent
from wolfmesa.agents.kernels import Kernels
from wolfmesa.agents.sizing import shares_for
from wolfmesa.declare import Group, number, option
from wolfmesa.engine import draws
from wolfmesa.engine.draws import RandomKey
from wolfmesa.engine.elementary import exp, sign, tanh
from wolfmesa.engine.exposure import absorb
from wolfmesa.engine.kernel import kernel, on_stack, rule
from wolfmesa.engine.kernel_parameters import local
from wolfmesa.engine.state import ASSETS, HOLD, SELL, Record
from wolfmesa.engine.world import World
from wolfmesa.options import Options

type _Weight = Annotated[float, Field(ge=-100, le=100)]
type Weights = tuple[_Weight, _Weight, _Weight, _Weight, _Weight]
_SOCIAL, _FUNDAMENTAL, _TREND, _VOLUME, _IMBALANCE = range(_TERMS := 5)


def _weights(help: str, default: tuple[float, ...]) -> Any:
    terms = "on the social, fundamental, trend, volume and imbalance terms"
    return option(f"{help} {terms}", default, "five numbers from -100 to 100")


class ScoreOptions(Options):
    """What a role is in the score population."""

    score_weights: Weights = _weights("in the score population, its weights", (1.0,) * 5)
    score_noise: float = number("in the score population, the sd of its noise", 0, 100, 0.0)


class ScoreParameters(Group):
    """Score population"""

    score_scales: Weights = _weights("factors on every role's weights", (0.7, 0.7, 0.7, 0.5, 0.0))
    score_trend_gain: float = number("the trend term is tanh of this times r", 0, 1000, 5.0)
    score_threshold: float = number(
        "an agent holds while its strength y is below this", 0, 0.5, 0.05
    )
    score_eagerness: float = number("the chance of trading, over y", 0, 100, 3.0)
    score_order: float = number("the share of equity in an order", 0, 1, 0.02)


@rule
def stance(score: float, key: RandomKey, p: ScoreParameters) -> float:
    strength = abs(1 / (1 + exp(-score)) - 0.5)
    trades = strength >= p.score_threshold and draws.chance(key, 0, p.score_eagerness * strength)
    return sign(score) if trades else HOLD


@rule
def _signed_dose(message: Record, asset: int) -> float:
    return float(message.intensity * message.sentiment) if message.asset == asset else 0.0


@kernel
def absorb_opinions(world: World) -> None:
    """Once the market has amplified the day's messages."""
    for asset in range(ASSETS):
        absorb(world, world.beliefs.signed_exposure[asset], _signed_dose, asset, 0)


@kernel
def take_stances(world: World, first: int, end: int, options: ScoreOptions) -> None:
    p, own, beliefs = local(world.parameters), local(options), world.beliefs
    scepticism, holdings = world.plans.scepticism, world.portfolios.holdings
    weights, keys = on_stack(np.float64, _TERMS), world.accounts.key
    for term in range(weights.size):
        weights[term] = own.score_weights[term] * p.score_scales[term]
    for asset in range(ASSETS):
        exposure, book = beliefs.signed_exposure[asset], world.market.assets[asset]
        fundamental = weights[_FUNDAMENTAL] * tanh(book.fundamental / book.price - 1)
        trend = weights[_TREND] * tanh(p.score_trend_gain * book.trend)
        tape = weights[_VOLUME] * book.seen_surge + weights[_IMBALANCE] * book.seen_imbalance
        stream = draws.stream(world.seed, draws.STANCE, world.tallies[0].day, asset)
        for agent in range(first, end):
            key = stream ^ keys[agent]
            social = weights[_SOCIAL] * tanh(p.content_shown * exposure[agent])
            score = social + fundamental + trend + tape - scepticism[agent] * abs(social)
            if own.score_noise > 0:
                score += draws.normal(key, 1, own.score_noise)
            side = stance(score, key, p)
            nothing_to_sell = (side == SELL) & (holdings[asset, agent] <= 0)
            beliefs.stance[asset, agent] = HOLD if nothing_to_sell else side
            beliefs.social[asset, agent], beliefs.gap[asset, agent] = social, fundamental


@kernel
def size_orders(world: World, first: int, end: int) -> None:
    share, beliefs, equity = world.parameters[0].score_order, world.beliefs, world.portfolios.equity
    for asset in range(ASSETS):
        side, price = beliefs.stance[asset], world.market.assets[asset].price
        for agent in range(first, end):
            beliefs.wanted[asset, agent] = shares_for(side[agent], share, equity[agent], price)


class ScoreAgent(BenignAgent):
    """Trades on one weighted score. It reads no message one by one, and never posts."""

    kernels = Kernels(take_stances, size_orders=size_orders)
