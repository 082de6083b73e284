"""The social role."""

import numpy as np

from wolfmesa.agents import sizing, speech
from wolfmesa.agents.base import BenignAgent
from wolfmesa.agents.kernels import Kernels
from wolfmesa.agents.percept import FixedConviction, Percept, take_stances_by
from wolfmesa.agents.score import ScoreOptions, Weights
from wolfmesa.agents.speech import Draft, Source, SpeechParameters
from wolfmesa.agents.traits import Role
from wolfmesa.declare import number, weight
from wolfmesa.engine import draws
from wolfmesa.engine.draws import RandomKey
from wolfmesa.engine.evidence import NO_READING
from wolfmesa.engine.kernel import kernel, rule
from wolfmesa.engine.messages import message_at
from wolfmesa.engine.state import ASSETS, BUY, HOLD, RESHARE, SELL
from wolfmesa.engine.world import World


class SocialOptions(FixedConviction, ScoreOptions):
    social_weight: float = weight("the weight of s in its excitement", 0.65)
    crowd_weight: float = weight("the weight of the crowd in its excitement", 0.55)
    trend_weight: float = weight("the weight of a rising r in its excitement", 2.5)
    threshold_low: float = weight("it buys at an excitement above a draw from this…", 0.55)
    threshold_high: float = weight("…to this", 1.35)
    sell_social: float = number("otherwise it sells at an s below this", -1, 1, -0.3)
    sell_trend: float = number("or at an r below this", -1, 1, -0.025)
    reshare_utility: float = weight(
        "the utility of a reshare, before the next three add to it", -0.35
    )
    reshare_social: float = weight("the weight of |s| in that utility", 0.45)
    reshare_crowd: float = weight("the weight of the crowd in that utility", 0.5)
    reshare_trust: float = weight("the weight of its trust in the sender in that utility", 0.35)
    score_weights: Weights = (1.5, 0.2, 1.0, 1.2, 0.2)


@rule
def stance(seen: Percept, key: RandomKey, own: SocialOptions) -> tuple[float, float]:
    excitement = own.social_weight * seen.social + own.crowd_weight * seen.crowd
    excitement += own.trend_weight * max(seen.tape_trend, 0.0)
    if excitement > draws.between(key, 0, own.threshold_low, own.threshold_high):
        return BUY, own.conviction
    if seen.social < own.sell_social or seen.tape_trend < own.sell_trend:
        return SELL, own.conviction
    return HOLD, own.conviction


@rule
def draft(
    seen: Percept,
    side: float,
    source: Source,
    key: RandomKey,
    own: SocialOptions,
    p: SpeechParameters,
) -> Draft:
    post = speech.own_post(seen, side, p)
    reshare = Draft(float(RESHARE), source.sentiment, post.intensity, source.confidence)
    utility = (
        own.reshare_utility
        + own.reshare_social * abs(seen.social)
        + own.reshare_crowd * seen.crowd
        + own.reshare_trust * source.trust
    )
    return speech.choose_act(seen, post, reshare, utility, key, p)


@kernel
def take_stances(world: World, first: int, end: int, options: SocialOptions) -> None:
    take_stances_by(stance, world, first, end, options)


@kernel
def draft_messages(world: World, first: int, end: int, options: SocialOptions) -> None:
    drafts, messages, readings = world.drafts, world.mail.messages, world.inboxes.readings
    shown = world.parameters[0].content_shown
    for asset in range(ASSETS):
        for agent in range(np.uint64(first), np.uint64(end)):
            loudest = drafts.loudest[asset, agent]
            reading = readings[np.uint32(max(loudest, 0))]
            source = message_at(messages, reading.message)
            drafts.source_sentiment[asset, agent] = (
                (loudest != NO_READING) * shown * source.sentiment
            )
            drafts.source_confidence[asset, agent] = source.confidence
            drafts.source_trust[asset, agent] = reading.trust
    speech.draft_by(draft, world, first, end, options)


class SocialAgent(BenignAgent, name="social", table="roles.social"):
    """Goes with the crowd, and reshares the loudest thing that it read."""

    Options = SocialOptions
    traits = Role(
        precision=1.6, attention=6, noise=0.08, loss_aversion=1.1, conformity=1.35,
        trust_rate=0.22, trade_share=0.034, talkativeness=0.14,
    )  # fmt: skip
    kernels = Kernels(take_stances, draft_messages, sizing.size_orders)
    reads = frozenset({"tape", "count_reshares"})
