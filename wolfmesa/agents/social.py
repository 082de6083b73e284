"""The social role."""

import numpy as np

from wolfmesa.agents import kernels
from wolfmesa.agents.base import BenignAgent
from wolfmesa.agents.kernels import PLAIN_CONVICTION, Draft, Kernels, Mind, Source
from wolfmesa.engine import draws
from wolfmesa.engine.draws import Dice
from wolfmesa.engine.evidence import NO_READING
from wolfmesa.engine.kernel import kernel, rule
from wolfmesa.engine.messages import message_at
from wolfmesa.engine.state import ASSETS, BUY, HOLD, RESHARE, SELL
from wolfmesa.engine.world import World


@rule
def stance(mind: Mind, dice: Dice) -> tuple[float, float]:
    excitement = 0.65 * mind.social + 0.55 * mind.crowd + 2.5 * max(mind.tape_trend, 0.0)
    if excitement > draws.between(dice, 0, 0.55, 1.35):
        return BUY, PLAIN_CONVICTION
    if mind.social < -0.3 or mind.tape_trend < -0.025:
        return SELL, PLAIN_CONVICTION
    return HOLD, PLAIN_CONVICTION


@rule
def draft(mind: Mind, side: float, source: Source, dice: Dice) -> Draft:
    post = kernels.own_post(mind, side)
    reshare = Draft(float(RESHARE), source.sentiment, post.intensity, source.confidence)
    utility = -0.35 + 0.45 * abs(mind.social) + 0.5 * mind.crowd + 0.35 * source.trust
    return kernels.choose_act(mind, post, reshare, utility, dice)


@kernel
def take_stances(world: World, first: int, end: int) -> None:
    kernels.take_stances_by(stance, world, first, end)


@kernel
def draft_messages(world: World, first: int, end: int) -> None:
    drafts, messages, readings = world.drafts, world.mail.messages, world.inboxes.readings
    shown = world.rules.content_shown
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
    kernels.draft_by(draft, world, first, end)


class SocialAgent(BenignAgent):
    """Goes with the crowd, and reshares the loudest thing that it read."""

    kernels = Kernels(take_stances, draft_messages, size_orders=kernels.size_orders)
