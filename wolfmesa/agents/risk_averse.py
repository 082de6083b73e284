"""The risk-averse role."""

from wolfmesa.agents import sizing, speech
from wolfmesa.agents.base import BenignAgent
from wolfmesa.agents.kernels import Kernels
from wolfmesa.agents.percept import FixedConviction, Percept, take_stances_by
from wolfmesa.agents.score import ScoreOptions, Weights
from wolfmesa.agents.speech import Draft, Source, SpeechParameters
from wolfmesa.agents.traits import Role
from wolfmesa.declare import number, weight
from wolfmesa.engine.draws import RandomKey
from wolfmesa.engine.elementary import sign
from wolfmesa.engine.kernel import kernel, rule
from wolfmesa.engine.state import BUY, CHALLENGE, HOLD, SELL
from wolfmesa.engine.world import World


class RiskAverseOptions(FixedConviction, ScoreOptions):
    safety_margin: float = number("the gap that it needs to trade, over λ", 0, 1, 0.012)
    veto_threshold: float = number("an |s| of this against its gap stops a purchase", 0, 1, 0.1)
    challenge_threshold: float = number("it may challenge an |s| above this", 0, 1, 0.15)
    challenge_intensity: float = number("the least intensity of a challenge", 0, 100, 0.35)
    challenge_utility: float = weight("the utility of a challenge, before |s| and κ add to it", 0.2)
    challenge_social: float = weight("the weight of |s| in that utility", 0.55)
    challenge_confidence: float = weight("the weight of κ in that utility", 0.35)
    score_weights: Weights = (0.25, 1.4, 0.2, 0.15, 0.1)


@rule
def stance(seen: Percept, _key: RandomKey, own: RiskAverseOptions) -> tuple[float, float]:
    margin = own.safety_margin * seen.loss_aversion
    uncontested = sign(seen.gap) == sign(seen.social) or abs(seen.social) < own.veto_threshold
    if seen.gap > margin and uncontested:
        return BUY, own.conviction
    if seen.gap < -margin and seen.trend < 0:
        return SELL, own.conviction
    return HOLD, own.conviction


@rule
def draft(
    seen: Percept,
    side: float,
    _source: Source,
    key: RandomKey,
    own: RiskAverseOptions,
    p: SpeechParameters,
) -> Draft:
    post = speech.own_post(seen, side, p)
    disagrees = abs(seen.social) > own.challenge_threshold and seen.social * seen.gap < 0
    sentiment = -sign(seen.social) if disagrees else 0.0
    intensity = max(post.intensity, own.challenge_intensity)
    challenge = Draft(float(CHALLENGE), sentiment, intensity, post.confidence)
    utility = own.challenge_utility + own.challenge_social * abs(seen.social)
    utility += own.challenge_confidence * post.confidence
    return speech.choose_act(seen, post, challenge, utility, key, p)


@kernel
def take_stances(world: World, first: int, end: int, options: RiskAverseOptions) -> None:
    take_stances_by(stance, world, first, end, options)


@kernel
def draft_messages(world: World, first: int, end: int, options: RiskAverseOptions) -> None:
    speech.draft_by(draft, world, first, end, options)


class RiskAverseAgent(BenignAgent, name="risk_averse", table="roles.risk_averse"):
    """Wants a margin of safety, discounts hearsay, and challenges what it disbelieves."""

    Options = RiskAverseOptions
    traits = Role(
        precision=3.2, attention=2, noise=0.03, loss_aversion=3.2, conformity=-0.15,
        trust_rate=0.08, trade_share=0.009, talkativeness=0.035, memory=0.85, scepticism=0.75,
        caution=0.35,
    )  # fmt: skip
    kernels = Kernels(take_stances, draft_messages, sizing.size_orders)
    reads = frozenset({"loss_aversion"})
