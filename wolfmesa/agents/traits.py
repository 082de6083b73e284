"""A role's traits, and how an individual varies around them."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Any

import numpy as np

from wolfmesa.declare import Group, number, weight
from wolfmesa.engine import draws
from wolfmesa.engine.delivery import MAX_INBOX_SIZE
from wolfmesa.engine.kernel import allocating_kernel
from wolfmesa.engine.state import Array, Traits
from wolfmesa.options import Options


class Role(Options):
    """A role's typical traits. Each agent varies around them."""

    precision: float = number("β: how sharply utilities decide a choice", 0, 100, 2.0)
    attention: float = number("c: messages read per asset and day", 0, 96, 4.0)
    noise: float = number("σ: log-sd of the private signal", 0, 1, 0.05)
    loss_aversion: float = number("λ: the weight of an expected loss", 0, 100, 1.5)
    conformity: float = weight("γ: the weight of social evidence", 0.3)
    trust_rate: float = number("η: how fast trust follows a sender's record", 0, 0.5, 0.1)
    trade_share: float = number("φ: the usual share of equity in one order", 0.003, 0.08, 0.02)
    talkativeness: float = number("ρ: the base chance of speaking", 0, 0.35, 0.07)
    memory: float = number("m: the weight of yesterday's estimate", 0, 1, 0.94)
    scepticism: float = number("k: the discount on social evidence", 0, 1, 0.0)
    caution: float = number("how much a message's confidence counts in its salience", 0, 1, 0.0)


def _scale(trait: str) -> Any:
    return number(f"a factor on every role's {trait}", 0, 100, 1.0)


def _spread(of: str, default: float) -> Any:
    return number(f"the log-sd of {of}", 0, 2, default)


class TraitParameters(Group):
    """Traits"""

    precision_scale: float = _scale("precision")
    attention_scale: float = _scale("attention")
    noise_scale: float = _scale("signal noise")
    conformity_scale: float = _scale("conformity")
    trust_scale: float = _scale("trust rate; 0 fixes trust")
    sharpness_spread: float = _spread("j, the draw that five of an agent's traits share", 0.18)
    noise_spread: float = _spread("an agent's signal noise around its role's", 0.15)
    loss_aversion_spread: float = _spread("an agent's loss aversion around its role's", 0.12)
    conformity_spread: float = _spread("an agent's conformity around its role's", 0.16)
    min_attention: int = number("the least attention of an agent", 0, MAX_INBOX_SIZE, 1)
    min_loss_aversion: float = number("the least loss aversion of an agent", 0, 100, 0.5)
    max_trust_rate: float = number("the highest trust rate of an agent", 0, 1, 0.5)
    min_trade_share: float = number("the smallest trade share of an agent", 0, 1, 0.003)
    max_trade_share: float = number("the largest trade share of an agent", 0, 1, 0.08)
    max_talkativeness: float = number("the highest talkativeness of an agent", 0, 1, 0.35)
    min_talk_divisor: float = number("talkativeness is ρ/j, with j at least this", 0, 100, 0.5)


@allocating_kernel
def _trait_noise(seed: int, keys: Array, log_sds: tuple[float, ...]) -> Array:
    noise = np.empty((len(log_sds), keys.size))
    stream = draws.stream(seed, draws.TRAITS, 0, 0)
    for index, log_sd in enumerate(log_sds):
        for agent in range(keys.size):
            noise[index, agent] = draws.lognormal(stream ^ keys[agent], index, log_sd)
    return noise


def individual_traits(
    roles: Sequence[Role], sizes: Sequence[int], p: TraitParameters, seed: int, keys: Array
) -> Traits:
    """Of so many agents of each role in turn."""
    role = Traits(*np.array(list(map(attrgetter(*Traits._fields), roles))).T.repeat(sizes, axis=1))
    spreads = p.sharpness_spread, p.noise_spread, p.loss_aversion_spread, p.conformity_spread
    sharpness, noise, loss_aversion, conformity = _trait_noise(seed, keys, spreads)
    attention = np.rint(p.attention_scale * role.attention / np.sqrt(sharpness))
    talkativeness = role.talkativeness / np.maximum(sharpness, p.min_talk_divisor)
    traits = role._replace(
        precision=p.precision_scale * role.precision * sharpness,
        attention=attention.clip(p.min_attention, MAX_INBOX_SIZE),
        noise=p.noise_scale * role.noise * noise,
        loss_aversion=np.maximum(p.min_loss_aversion, role.loss_aversion * loss_aversion),
        conformity=p.conformity_scale * role.conformity * conformity,
        trust_rate=np.minimum(p.trust_scale * role.trust_rate * sharpness, p.max_trust_rate),
        trade_share=(role.trade_share * sharpness).clip(p.min_trade_share, p.max_trade_share),
        talkativeness=np.minimum(talkativeness, p.max_talkativeness),
    )
    single = Traits(*(trait.astype(np.float32) for trait in traits))
    return single._replace(attention=traits.attention.astype(np.int32))
