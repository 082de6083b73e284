"""The risk-averse role."""

from wolfmesa.agents import kernels
from wolfmesa.agents.base import BenignAgent
from wolfmesa.agents.kernels import PLAIN_CONVICTION, Draft, Kernels, Mind, Source
from wolfmesa.engine.draws import Dice
from wolfmesa.engine.elementary import sign
from wolfmesa.engine.kernel import kernel, rule
from wolfmesa.engine.state import BUY, CHALLENGE, HOLD, SELL
from wolfmesa.engine.world import World


@rule
def stance(mind: Mind, _dice: Dice) -> tuple[float, float]:
    margin = 0.012 * mind.loss_aversion
    uncontested = sign(mind.gap) == sign(mind.social) or abs(mind.social) < 0.1
    if mind.gap > margin and uncontested:
        return BUY, PLAIN_CONVICTION
    if mind.gap < -margin and mind.trend < 0:
        return SELL, PLAIN_CONVICTION
    return HOLD, PLAIN_CONVICTION


@rule
def draft(mind: Mind, side: float, _source: Source, dice: Dice) -> Draft:
    post = kernels.own_post(mind, side)
    disagrees = abs(mind.social) > 0.15 and mind.social * mind.gap < 0
    sentiment = -sign(mind.social) if disagrees else 0.0
    challenge = Draft(float(CHALLENGE), sentiment, max(post.intensity, 0.35), post.confidence)
    utility = 0.2 + 0.55 * abs(mind.social) + 0.35 * post.confidence
    return kernels.choose_act(mind, post, challenge, utility, dice)


@kernel
def take_stances(world: World, first: int, end: int) -> None:
    kernels.take_stances_by(stance, world, first, end)


@kernel
def draft_messages(world: World, first: int, end: int) -> None:
    kernels.draft_by(draft, world, first, end)


class RiskAverseAgent(BenignAgent):
    """Wants a margin of safety, discounts hearsay, and challenges what it disbelieves."""

    caution = 0.35
    kernels = Kernels(take_stances, draft_messages, size_orders=kernels.size_orders)
