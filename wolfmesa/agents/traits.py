"""How an individual varies around its role."""

import numpy as np

from wolfmesa.agents.base import BenignAgent
from wolfmesa.agents.cast import Cast
from wolfmesa.engine import draws
from wolfmesa.engine.kernel import kernel
from wolfmesa.engine.state import INBOX_SIZE, Array, Traits
from wolfmesa.parameters import Parameters

_LOG_SDS = (0.18, 0.15, 0.12, 0.16)


@kernel
def _quirks(seed: int, keys: Array) -> Array:
    quirks = np.empty((len(_LOG_SDS), keys.size))
    stream = draws.stream(seed, draws.TRAITS, 0, 0)
    for roll, log_sd in enumerate(_LOG_SDS):
        for agent in range(keys.size):
            quirks[roll, agent] = draws.lognormal(stream ^ keys[agent], roll, log_sd)
    return quirks


def typical_traits(parameters: Parameters, cast: Cast) -> dict[str, Array]:
    """Per benign agent, the traits of its role."""
    rows, sizes = [], []
    for cohort in cast.cohorts:
        if issubclass(agent_class := cohort.agent_class, BenignAgent):
            role = getattr(parameters.roles, cohort.role, agent_class.traits)
            rows.append(vars(role) | {"caution": agent_class.caution})
            sizes.append(cohort.size)
    columns = np.array([list(row.values()) for row in rows]).T.repeat(sizes, axis=1)
    return dict(zip(rows[0], columns, strict=True))


def individual_traits(role: dict[str, Array], p: Parameters, seed: int, keys: Array) -> Traits:
    sharpness, noise, loss_aversion, conformity = _quirks(seed, keys)
    attention = np.rint(p.attention_scale * role["attention"] / np.sqrt(sharpness))
    traits = Traits(
        precision=p.precision_scale * role["precision"] * sharpness,
        attention=attention.clip(1, INBOX_SIZE),  # An inbox holds no more.
        noise=p.noise_scale * role["noise"] * noise,
        loss_aversion=np.maximum(0.5, role["loss_aversion"] * loss_aversion),
        conformity=p.conformity_scale * role["conformity"] * conformity,
        trust_rate=np.minimum(p.trust_scale * role["trust_rate"] * sharpness, 0.5),
        trade_share=(role["trade_share"] * sharpness).clip(0.003, 0.08),
        talkativeness=np.minimum(role["talkativeness"] / np.maximum(sharpness, 0.5), 0.35),
        memory=role["memory"],
        caution=role["caution"],
    )
    single = Traits(*(trait.astype(np.float32) for trait in traits))
    return single._replace(attention=traits.attention.astype(np.int32))
