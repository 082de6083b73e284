"""A role's traits, and how an individual varies around them."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from wolfmesa.declare import Group, number, weight
from wolfmesa.engine import draws
from wolfmesa.engine.delivery import MAX_INBOX_SIZE
from wolfmesa.engine.elementary import clip
from wolfmesa.engine.kernel import kernel
from wolfmesa.engine.kernel_parameters import local, pack
from wolfmesa.engine.state import Array, Traits
from wolfmesa.options import Options

_TYPES = [np.int32 if name == "attention" else np.float32 for name in Traits._fields]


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


@kernel
def _vary(
    traits: Traits, first: int, end: int, seed: int, keys: Array, typical: Array, limits: Array
) -> None:
    role, p = local(typical), local(limits)
    stream = draws.stream(seed, draws.TRAITS, 0, 0)
    for agent in range(np.uint64(first), np.uint64(end)):
        key = stream ^ keys[agent]
        sharpness = np.float64(draws.lognormal(key, 0, p.sharpness_spread))
        noise = draws.lognormal(key, 1, p.noise_spread)
        loss_aversion = role.loss_aversion * draws.lognormal(key, 2, p.loss_aversion_spread)
        conformity = draws.lognormal(key, 3, p.conformity_spread)
        attention = np.rint(p.attention_scale * role.attention / np.sqrt(sharpness))
        trust_rate = p.trust_scale * role.trust_rate * sharpness
        trade_share = role.trade_share * sharpness
        talkativeness = role.talkativeness / max(sharpness, p.min_talk_divisor)

        traits.precision[agent] = p.precision_scale * role.precision * sharpness
        traits.attention[agent] = clip(attention, p.min_attention, MAX_INBOX_SIZE)
        traits.noise[agent] = p.noise_scale * role.noise * noise
        traits.loss_aversion[agent] = max(loss_aversion, p.min_loss_aversion)
        traits.conformity[agent] = p.conformity_scale * role.conformity * conformity
        traits.trust_rate[agent] = min(trust_rate, p.max_trust_rate)
        traits.trade_share[agent] = clip(trade_share, p.min_trade_share, p.max_trade_share)
        traits.talkativeness[agent] = min(talkativeness, p.max_talkativeness)
        traits.memory[agent], traits.caution[agent] = role.memory, role.caution


def individual_traits(
    roles: Iterable[tuple[Role, int, int]], p: TraitParameters, seed: int, keys: Array
) -> Traits:
    """`roles` gives each one with the first and the end of its rows."""
    traits = Traits._make(np.empty(keys.size, kind) for kind in _TYPES)
    limits = pack(TraitParameters, p)
    for role, first, end in roles:
        _vary(traits, first, end, seed, keys, pack(Role, role), limits)
    return traits
