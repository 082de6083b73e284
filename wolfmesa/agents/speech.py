"""How a benign agent drafts a message: what all roles share."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from wolfmesa.agents.percept import Percept, percept_of
from wolfmesa.declare import Group, number, weight
from wolfmesa.engine import draws
from wolfmesa.engine.draws import RandomKey
from wolfmesa.engine.elementary import clip, exp, sign
from wolfmesa.engine.kernel import inlined, kernel, rule
from wolfmesa.engine.kernel_parameters import local
from wolfmesa.engine.state import ASSETS, HOLD, POST, SILENCE
from wolfmesa.engine.world import World


class SpeechParameters(Group):
    """Speech"""

    confidence_gap: float = number("the weight of |g| in an agent's confidence κ", 0, 1000, 18.0)
    confidence_trend: float = number("the weight of |r| in κ", 0, 1000, 8.0)
    min_confidence: float = number("the least κ; the most is 1", 0, 1, 0.15)
    intensity_base: float = number("the intensity of a post, before κ adds to it", 0, 50, 0.15)
    intensity_confidence: float = number("the weight of κ in that intensity", 0, 50, 0.65)
    post_utility: float = weight("the utility of posting, before κ and |g| add to it", -0.55)
    post_confidence: float = weight("the weight of κ in that utility", 0.65)
    post_gap: float = weight("the weight of |g| in that utility", 5.0)
    speech_sharpness: float = number(
        "the share of β that sharpens the choice to speak", 0, 100, 0.55
    )
    min_speech_sharpness: float = number("the least sharpness of that choice", 0, 100, 0.7)


class Draft(NamedTuple):
    kind: float
    sentiment: float
    intensity: float
    confidence: float


class Source(NamedTuple):
    """The attended message that an agent would reshare."""

    sentiment: float
    confidence: float
    trust: float


NOTHING = Draft(float(SILENCE), 0.0, 0.0, 0.0)


@inlined
def draft_by(
    draft: Callable[[Percept, float, Source, RandomKey, Any, SpeechParameters], Draft],
    world: World,
    first: int,
    end: int,
    options: Any,
) -> None:
    """Keep each agent's most intense draft, the earlier asset's on a tie."""
    p, own = local(world.parameters), local(options)
    beliefs, traits, keys, best = world.beliefs, world.traits, world.accounts.key, world.drafts
    for agent in range(np.uint64(first), np.uint64(end)):
        best.kind[agent] = SILENCE
        best.intensity[agent] = 0.0
    for asset in range(ASSETS):
        trend = world.market.assets[asset].trend
        stream = draws.stream(world.seed, draws.DRAFT, world.tallies[0].day, asset)
        for agent in range(np.uint64(first), np.uint64(end)):
            source = Source(
                np.float64(best.source_sentiment[asset, agent]),
                np.float64(best.source_confidence[asset, agent]),
                np.float64(best.source_trust[asset, agent]),
            )
            seen = percept_of(beliefs, traits, asset, agent, trend, trend)
            side = np.float64(beliefs.stance[asset, agent])
            new = draft(seen, side, source, stream ^ keys[agent], own, p)
            # Arithmetic, since a conditional store is slow in a vectorised loop.
            wins = np.float32(np.float32(new.intensity) > best.intensity[agent])
            best.kind[agent] = _either(wins, new.kind, best.kind[agent])
            best.asset[agent] = _either(wins, asset, best.asset[agent])
            best.sentiment[agent] = _either(wins, new.sentiment, best.sentiment[agent])
            best.intensity[agent] = _either(wins, new.intensity, best.intensity[agent])
            best.confidence[agent] = _either(wins, new.confidence, best.confidence[agent])


@rule
def _either(first_wins: np.float32, first: float, second: float) -> np.float32:
    return first_wins * np.float32(first) + (np.float32(1) - first_wins) * np.float32(second)


@rule
def own_post(seen: Percept, stance: float, p: SpeechParameters) -> Draft:
    evidence = p.confidence_gap * abs(seen.gap) + p.confidence_trend * abs(seen.trend)
    confidence = clip(evidence, p.min_confidence, 1.0)
    view = stance if stance != HOLD else sign(seen.gap)
    intensity = p.intensity_base + p.intensity_confidence * confidence
    return Draft(float(POST), view, intensity, confidence)


@rule
def choose_act(
    seen: Percept,
    post: Draft,
    other: Draft,
    other_utility: float,
    key: RandomKey,
    p: SpeechParameters,
) -> Draft:
    """Choose among silence, a post and the role's other act. An act needs a sentiment."""
    can_post, can_other = abs(sign(post.sentiment)), abs(sign(other.sentiment))
    share = seen.talkativeness * (0.5 if can_post + can_other > 1 else 1.0)
    sharpness = max(p.min_speech_sharpness, p.speech_sharpness * seen.precision)
    post_utility = p.post_utility + p.post_confidence * post.confidence + p.post_gap * abs(seen.gap)
    post_weight = can_post * share * exp(sharpness * post_utility)
    other_weight = share * exp(sharpness * other_utility) if can_other else 0.0
    point = draws.uniform(key, 0) * (post_weight + other_weight + 1 - seen.talkativeness)
    if point < post_weight:
        return post
    return other if point < post_weight + other_weight else NOTHING


@rule
def post_or_not(
    seen: Percept, stance: float, _source: Source, key: RandomKey, _own: Any, p: SpeechParameters
) -> Draft:
    return choose_act(seen, own_post(seen, stance, p), NOTHING, 0.0, key, p)


@kernel
def draft_posts(world: World, first: int, end: int) -> None:
    draft_by(post_or_not, world, first, end, world.parameters)
