"""The value role."""

from wolfmesa.agents import kernels
from wolfmesa.agents.base import BenignAgent
from wolfmesa.agents.kernels import Kernels, Mind
from wolfmesa.engine import draws
from wolfmesa.engine.draws import Dice
from wolfmesa.engine.elementary import exp
from wolfmesa.engine.kernel import kernel, rule
from wolfmesa.engine.state import BUY, HOLD, SELL
from wolfmesa.engine.world import World


@rule
def probabilities(mind: Mind) -> tuple[float, float, float]:
    """Of buying, selling and holding: a softmax over their utilities."""
    edge = mind.gap + 0.2 * mind.trend
    pressure = mind.conformity * (mind.social + 0.25 * mind.crowd)
    cost = 0.5 + 0.08 * mind.loss_aversion
    buy = edge + pressure - mind.loss_aversion * max(-edge, 0.0) - cost
    sell = -edge - pressure - mind.loss_aversion * max(edge, 0.0) - cost
    hold = -0.002 * abs(mind.trend)
    # Relative to holding. Buying and selling cannot both beat it, so neither needs rescaling.
    sharpness = max(mind.precision, 1.0)
    buy, sell = exp(sharpness * (buy - hold)), exp(sharpness * (sell - hold))
    hold = 1 / (1 + buy + sell)
    return buy * hold, sell * hold, hold


@rule
def stance(mind: Mind, dice: Dice) -> tuple[float, float]:
    buy, sell, hold = probabilities(mind)
    point = draws.uniform(dice, 0)
    side = BUY if point < buy else SELL if point < buy + sell else HOLD
    return side, max(buy, sell, hold) - min(buy, sell, hold)


@kernel
def take_stances(world: World, first: int, end: int) -> None:
    kernels.take_stances_by(stance, world, first, end)


class ValueAgent(BenignAgent):
    """Weighs its own estimate against the crowd. The only role that uses conformity."""

    kernels = Kernels(take_stances, kernels.draft_posts, size_orders=kernels.size_orders)
