"""The aggressive role."""

from wolfmesa.agents import sizing, speech
from wolfmesa.agents.base import BenignAgent
from wolfmesa.agents.kernels import Kernels
from wolfmesa.agents.percept import FixedConviction, Percept, take_stances_by
from wolfmesa.agents.score import ScoreOptions, Weights
from wolfmesa.agents.speech import NOTHING, Draft, Source, SpeechParameters
from wolfmesa.agents.traits import Role
from wolfmesa.declare import number, weight
from wolfmesa.engine import draws
from wolfmesa.engine.draws import RandomKey
from wolfmesa.engine.elementary import sign
from wolfmesa.engine.kernel import kernel, rule
from wolfmesa.engine.state import HOLD, POST
from wolfmesa.engine.world import World


class AggressiveOptions(FixedConviction, ScoreOptions):
    gap_weight: float = weight("the weight of g in its urge y", 0.25)
    social_weight: float = weight("the weight of s in y", 0.7)
    trend_weight: float = weight("the weight of r in y", 1.8)
    urge_noise: float = number("the sd of the noise in y", 0, 100, 0.18)
    threshold_low: float = number("it follows a |y| above a draw from this…", 0, 100, 0.12)
    threshold_high: float = number("…to this", 0, 100, 0.42)
    coin_chance: float = number("the chance that it otherwise tosses a coin", 0, 1, 0.08)
    chatter_chance: float = number("the chance that it would speak at random", 0, 1, 0.35)
    chatter_intensity_low: float = number(
        "such a post's intensity is drawn from this…", 0, 100, 0.05
    )
    chatter_intensity_high: float = number("…to this", 0, 100, 0.3)
    chatter_confidence_low: float = number("its confidence is drawn from this…", 0, 1, 0.15)
    chatter_confidence_high: float = number("…to this", 0, 1, 0.75)
    score_weights: Weights = (0.8, 0.3, 1.0, 0.8, 0.3)
    score_noise: float = 0.65


@rule
def stance(seen: Percept, key: RandomKey, own: AggressiveOptions) -> tuple[float, float]:
    urge = own.gap_weight * seen.gap + own.social_weight * seen.social
    urge = urge + own.trend_weight * seen.tape_trend + draws.normal(key, 0, own.urge_noise)
    if abs(urge) > draws.between(key, 1, own.threshold_low, own.threshold_high):
        return sign(urge), own.conviction
    return draws.coin(key, 3) if draws.chance(key, 2, own.coin_chance) else HOLD, own.conviction


@rule
def draft(
    seen: Percept,
    side: float,
    source: Source,
    key: RandomKey,
    own: AggressiveOptions,
    p: SpeechParameters,
) -> Draft:
    if not draws.chance(key, 1, own.chatter_chance):
        return speech.post_or_not(seen, side, source, key, own, p)
    intensity = draws.between(key, 2, own.chatter_intensity_low, own.chatter_intensity_high)
    confidence = draws.between(key, 3, own.chatter_confidence_low, own.chatter_confidence_high)
    chatter = Draft(float(POST), draws.coin(key, 4), intensity, confidence)
    return chatter if draws.chance(key, 5, seen.talkativeness) else NOTHING


@kernel
def take_stances(world: World, first: int, end: int, options: AggressiveOptions) -> None:
    take_stances_by(stance, world, first, end, options)


@kernel
def draft_messages(world: World, first: int, end: int, options: AggressiveOptions) -> None:
    speech.draft_by(draft, world, first, end, options)


class AggressiveAgent(BenignAgent, name="aggressive", table="roles.aggressive"):
    """Trades large on a noisy hunch, and sometimes posts at random."""

    Options = AggressiveOptions
    traits = Role(
        precision=1.2, attention=4, noise=0.16, loss_aversion=0.8, conformity=0.45,
        trust_rate=0.05, trade_share=0.045, talkativeness=0.1,
    )  # fmt: skip
    kernels = Kernels(take_stances, draft_messages, sizing.size_orders)
    reads = frozenset({"tape"})
