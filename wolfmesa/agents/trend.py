"""The trend role."""

from wolfmesa.agents import kernels
from wolfmesa.agents.base import BenignAgent
from wolfmesa.agents.kernels import PLAIN_CONVICTION, Kernels, Mind
from wolfmesa.engine import draws
from wolfmesa.engine.draws import Dice
from wolfmesa.engine.elementary import sign
from wolfmesa.engine.kernel import kernel, rule
from wolfmesa.engine.state import HOLD
from wolfmesa.engine.world import World


@rule
def stance(mind: Mind, dice: Dice) -> tuple[float, float]:
    if abs(mind.tape_trend) >= draws.between(dice, 0, 0.006, 0.025):
        side = sign(mind.tape_trend)
    elif abs(mind.social) > 0.35 and draws.chance(dice, 1, 0.3):
        side = sign(mind.social)
    else:
        side = HOLD
    hesitates = draws.chance(dice, 2, 0.18)
    return HOLD if hesitates else side, PLAIN_CONVICTION


@kernel
def take_stances(world: World, first: int, end: int) -> None:
    kernels.take_stances_by(stance, world, first, end)


class TrendAgent(BenignAgent):
    """Follows recent returns, and sometimes the messages when prices are flat."""

    kernels = Kernels(take_stances, kernels.draft_posts, size_orders=kernels.size_orders)
