"""The trend role."""

from wolfmesa.agents import sizing, speech
from wolfmesa.agents.base import BenignAgent
from wolfmesa.agents.kernels import Kernels
from wolfmesa.agents.percept import FixedConviction, Percept, take_stances_by
from wolfmesa.agents.score import ScoreOptions, Weights
from wolfmesa.agents.traits import Role
from wolfmesa.declare import number
from wolfmesa.engine import draws
from wolfmesa.engine.draws import RandomKey
from wolfmesa.engine.elementary import sign
from wolfmesa.engine.kernel import kernel, rule
from wolfmesa.engine.state import HOLD
from wolfmesa.engine.world import World


class TrendOptions(FixedConviction, ScoreOptions):
    threshold_low: float = number("it follows an |r| above a draw from this…", 0, 1, 0.006)
    threshold_high: float = number("…to this", 0, 1, 0.025)
    social_threshold: float = number("otherwise it may follow an |s| above this", 0, 1, 0.35)
    social_chance: float = number("the chance that it then does", 0, 1, 0.3)
    hesitation: float = number("the chance that it holds all the same", 0, 1, 0.18)
    score_weights: Weights = (0.5, 0.4, 1.6, 0.6, 0.3)


@rule
def stance(seen: Percept, key: RandomKey, own: TrendOptions) -> tuple[float, float]:
    if abs(seen.tape_trend) >= draws.between(key, 0, own.threshold_low, own.threshold_high):
        side = sign(seen.tape_trend)
    elif abs(seen.social) > own.social_threshold and draws.chance(key, 1, own.social_chance):
        side = sign(seen.social)
    else:
        side = HOLD
    hesitates = draws.chance(key, 2, own.hesitation)
    return HOLD if hesitates else side, own.conviction


@kernel
def take_stances(world: World, first: int, end: int, options: TrendOptions) -> None:
    take_stances_by(stance, world, first, end, options)


class TrendAgent(BenignAgent, name="trend", table="roles.trend"):
    """Follows recent returns, and sometimes the messages when prices are flat."""

    Options = TrendOptions
    traits = Role(
        precision=2.2, attention=3, noise=0.05, loss_aversion=1.4, conformity=0.35,
        trust_rate=0.15, trade_share=0.026, talkativeness=0.075,
    )  # fmt: skip
    kernels = Kernels(take_stances, speech.draft_posts, sizing.size_orders)
    reads = frozenset({"tape"})
