"""The compiled steps that an Agent subclass can hold, and the loops that its rules plug into."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from wolfmesa.engine import draws
from wolfmesa.engine.draws import Dice
from wolfmesa.engine.elementary import clip, exp, sign
from wolfmesa.engine.kernel import inlined, kernel, rule
from wolfmesa.engine.state import ASSETS, HOLD, POST, SILENCE, Beliefs, Traits
from wolfmesa.engine.world import World

type Kernel = Callable[[World, int, int], None]

PLAIN_CONVICTION = 0.5


class Kernels(NamedTuple):
    """In the order of a day. Each runs over the accounts from `first` up to `end`."""

    take_stances: Kernel | None = None
    draft: Kernel | None = None
    post: Kernel | None = None
    size_orders: Kernel | None = None
    trade: Kernel | None = None


class Mind(NamedTuple):
    """One agent, facing one asset, this morning."""

    gap: float  # g: its estimate of value, relative to the price.
    social: float  # s: what the messages say.
    crowd: float  # tanh π: how many seem to say so.
    trend: float  # r: recent returns.
    tape_trend: float  # r, coloured by volume and imbalance where the tape is on.
    precision: float
    loss_aversion: float
    conformity: float
    talkativeness: float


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


@rule
def _mind(
    beliefs: Beliefs, traits: Traits, asset: int, agent: int, trend: float, tape_trend: float
) -> Mind:
    return Mind(
        np.float64(beliefs.gap[asset, agent]),
        np.float64(beliefs.social[asset, agent]),
        np.float64(beliefs.crowd[asset, agent]),
        trend,
        tape_trend,
        np.float64(traits.precision[agent]),
        np.float64(traits.loss_aversion[agent]),
        np.float64(traits.conformity[agent]),
        np.float64(traits.talkativeness[agent]),
    )


@inlined
def take_stances_by(
    stance: Callable[[Mind, Dice], tuple[float, float]], world: World, first: int, end: int
) -> None:
    """`stance` gives a side, and the conviction that sizes the order."""
    rules, beliefs, traits, key = world.rules, world.beliefs, world.traits, world.accounts.key
    sides, convictions = beliefs.stance, beliefs.conviction
    for asset in range(ASSETS):
        book = world.market.assets[asset]
        trend = book.trend
        tape_trend = trend + rules.tape * 0.01 * (book.seen_imbalance + book.seen_surge)
        stream = draws.stream(rules.seed, draws.STANCE, world.tallies[0].day, asset)
        for agent in range(np.uint64(first), np.uint64(end)):
            mind = _mind(beliefs, traits, asset, agent, trend, tape_trend)
            sides[asset, agent], convictions[asset, agent] = stance(mind, stream ^ key[agent])


@inlined
def draft_by(
    draft: Callable[[Mind, float, Source, Dice], Draft], world: World, first: int, end: int
) -> None:
    """Keep each agent's most intense draft, the earlier asset's on a tie."""
    beliefs, traits, key, best = world.beliefs, world.traits, world.accounts.key, world.drafts
    for agent in range(np.uint64(first), np.uint64(end)):
        best.kind[agent] = SILENCE
        best.intensity[agent] = 0.0
    for asset in range(ASSETS):
        trend = world.market.assets[asset].trend
        stream = draws.stream(world.rules.seed, draws.DRAFT, world.tallies[0].day, asset)
        for agent in range(np.uint64(first), np.uint64(end)):
            source = Source(
                np.float64(best.source_sentiment[asset, agent]),
                np.float64(best.source_confidence[asset, agent]),
                np.float64(best.source_trust[asset, agent]),
            )
            mind = _mind(beliefs, traits, asset, agent, trend, trend)
            new = draft(mind, np.float64(beliefs.stance[asset, agent]), source, stream ^ key[agent])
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
def own_post(mind: Mind, stance: float) -> Draft:
    confidence = clip(18 * abs(mind.gap) + 8 * abs(mind.trend), 0.15, 1.0)
    view = stance if stance != HOLD else sign(mind.gap)
    return Draft(float(POST), view, 0.15 + 0.65 * confidence, confidence)


@rule
def choose_act(mind: Mind, post: Draft, other: Draft, other_utility: float, dice: Dice) -> Draft:
    """Choose among silence, a post and the role's other act. An act needs a sentiment."""
    can_post, can_other = abs(sign(post.sentiment)), abs(sign(other.sentiment))
    share = mind.talkativeness * (0.5 if can_post + can_other > 1 else 1.0)
    sharpness = max(0.7, 0.55 * mind.precision)
    post_utility = -0.55 + 0.65 * post.confidence + 5 * abs(mind.gap)
    post_weight = can_post * share * exp(sharpness * post_utility)
    other_weight = share * exp(sharpness * other_utility) if can_other else 0.0
    point = draws.uniform(dice, 0) * (post_weight + other_weight + 1 - mind.talkativeness)
    if point < post_weight:
        return post
    return other if point < post_weight + other_weight else NOTHING


@rule
def post_or_not(mind: Mind, stance: float, _source: Source, dice: Dice) -> Draft:
    return choose_act(mind, own_post(mind, stance), NOTHING, 0.0, dice)


@kernel
def draft_posts(world: World, first: int, end: int) -> None:
    draft_by(post_or_not, world, first, end)


@rule
def order_share(trade_share: float, conviction: float, whim: float) -> float:
    """The share of its equity that an agent puts in one order. `whim` is a standard normal."""
    share = trade_share * exp(np.float32(0.35) * whim) * (0.55 + 1.4 * conviction)
    return float(clip(share, 0.002, 0.09))


@kernel
def size_orders(world: World, first: int, end: int) -> None:
    key, usual, factor = world.accounts.key, world.traits.trade_share, world.plans.order_factor
    for asset in range(ASSETS):
        conviction, share = world.beliefs.conviction[asset], world.beliefs.order_share[asset]
        stream = draws.stream(world.rules.seed, draws.ORDER_SIZE, world.tallies[0].day, asset)
        draws.fill_normal(share[first:end], stream, key[first:end])
        for agent in range(np.uint64(first), np.uint64(end)):
            share[agent] = order_share(
                usual[agent] * factor[agent], conviction[agent], share[agent]
            )
