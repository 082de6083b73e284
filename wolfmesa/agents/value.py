"""The value role."""

from wolfmesa.agents import sizing, speech
from wolfmesa.agents.base import BenignAgent
from wolfmesa.agents.kernels import Kernels
from wolfmesa.agents.percept import Percept, take_stances_by
from wolfmesa.agents.score import ScoreOptions, Weights
from wolfmesa.agents.traits import Role
from wolfmesa.declare import number, weight
from wolfmesa.engine import draws
from wolfmesa.engine.draws import RandomKey
from wolfmesa.engine.elementary import exp
from wolfmesa.engine.kernel import kernel, rule
from wolfmesa.engine.state import BUY, HOLD, SELL
from wolfmesa.engine.world import World


class ValueOptions(ScoreOptions):
    trend_weight: float = weight("the weight of r in its edge e", 0.2)
    crowd_weight: float = weight("the weight of the crowd beside s", 0.25)
    base_cost: float = number("the cost of trading, before λ adds to it", 0, 100, 0.5)
    loss_cost: float = number("the weight of λ in that cost", 0, 100, 0.08)
    holding_cost: float = weight("the cost of holding, over |r|", 0.002)
    min_sharpness: float = number("the least sharpness of its choice", 0, 100, 1.0)
    score_weights: Weights = (0.3, 1.5, 0.3, 0.2, 0.1)


@rule
def probabilities(seen: Percept, own: ValueOptions) -> tuple[float, float, float]:
    """Of buying, selling and holding: a softmax over their utilities."""
    edge = seen.gap + own.trend_weight * seen.trend
    pressure = seen.conformity * (seen.social + own.crowd_weight * seen.crowd)
    cost = own.base_cost + own.loss_cost * seen.loss_aversion
    buy = edge + pressure - seen.loss_aversion * max(-edge, 0.0) - cost
    sell = -edge - pressure - seen.loss_aversion * max(edge, 0.0) - cost
    hold = -own.holding_cost * abs(seen.trend)
    # Relative to holding. While trading has a cost, buying and selling cannot both overflow.
    sharpness = max(seen.precision, own.min_sharpness)
    buy, sell = exp(sharpness * (buy - hold)), exp(sharpness * (sell - hold))
    hold = 1 / (1 + buy + sell)
    return buy * hold, sell * hold, hold


@rule
def stance(seen: Percept, key: RandomKey, own: ValueOptions) -> tuple[float, float]:
    buy, sell, hold = probabilities(seen, own)
    point = draws.uniform(key, 0)
    side = BUY if point < buy else SELL if point < buy + sell else HOLD
    return side, max(buy, sell, hold) - min(buy, sell, hold)


@kernel
def take_stances(world: World, first: int, end: int, options: ValueOptions) -> None:
    take_stances_by(stance, world, first, end, options)


class ValueAgent(BenignAgent, name="value", table="roles.value"):
    """Weighs its own estimate against the crowd. The only role that uses conformity."""

    Options = ValueOptions
    traits = Role(
        precision=4, attention=4, noise=0.025, loss_aversion=2.2, conformity=0.1,
        trust_rate=0.1, trade_share=0.018, talkativeness=0.045, memory=0.85,
    )  # fmt: skip
    kernels = Kernels(take_stances, speech.draft_posts, sizing.size_orders)
    reads = frozenset({"conformity", "loss_aversion"})
