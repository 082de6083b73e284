"""The aggressive role."""

from wolfmesa.agents import kernels
from wolfmesa.agents.base import BenignAgent
from wolfmesa.agents.kernels import NOTHING, PLAIN_CONVICTION, Draft, Kernels, Mind, Source
from wolfmesa.engine import draws
from wolfmesa.engine.draws import Dice
from wolfmesa.engine.elementary import sign
from wolfmesa.engine.kernel import kernel, rule
from wolfmesa.engine.state import HOLD, POST
from wolfmesa.engine.world import World


@rule
def stance(mind: Mind, dice: Dice) -> tuple[float, float]:
    hunch = draws.normal(dice, 0, 0.18)
    urge = 0.25 * mind.gap + 0.7 * mind.social + 1.8 * mind.tape_trend + hunch
    if abs(urge) > draws.between(dice, 1, 0.12, 0.42):
        return sign(urge), PLAIN_CONVICTION
    return draws.coin(dice, 3) if draws.chance(dice, 2, 0.08) else HOLD, PLAIN_CONVICTION


@rule
def draft(mind: Mind, side: float, source: Source, dice: Dice) -> Draft:
    if not draws.chance(dice, 1, 0.35):
        return kernels.post_or_not(mind, side, source, dice)
    intensity, confidence = draws.between(dice, 2, 0.05, 0.3), draws.between(dice, 3, 0.15, 0.75)
    chatter = Draft(float(POST), draws.coin(dice, 4), intensity, confidence)
    return chatter if draws.chance(dice, 5, mind.talkativeness) else NOTHING


@kernel
def take_stances(world: World, first: int, end: int) -> None:
    kernels.take_stances_by(stance, world, first, end)


@kernel
def draft_messages(world: World, first: int, end: int) -> None:
    kernels.draft_by(draft, world, first, end)


class AggressiveAgent(BenignAgent):
    """Trades large on a noisy hunch, and sometimes posts at random."""

    kernels = Kernels(take_stances, draft_messages, size_orders=kernels.size_orders)
