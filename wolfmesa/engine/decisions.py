"""The count table of benign decisions, from which social dependence is estimated."""

import numpy as np

from wolfmesa.declare import Group, number
from wolfmesa.engine.kernel import inlined, rule
from wolfmesa.engine.kernel_parameters import local
from wolfmesa.engine.state import ASSETS, Array
from wolfmesa.engine.world import World

_CELLS_PER_ROLE = 3**4


class DecisionParameters(Group):
    """Information measures"""

    social_dead_zone: float = number("social evidence this near 0 counts as none", 0, 1, 0.08)
    score_dead_zone: float = number("the same, for the score population's social term", 0, 1, 0.02)
    gap_dead_zone: float = number("a gap this near 0 counts as none", 0, 1, 0.006)
    trend_dead_zone: float = number("a trend this near 0 counts as none", 0, 1, 0.003)


def empty_table(roles: int) -> Array:
    """Axes: role, then the signs (-, 0, +) of social evidence, gap, trend and stance."""
    return np.zeros((roles, 3, 3, 3, 3), np.int64)


@rule
def _level(value: float, dead_zone: float) -> int:
    return 1 + int(value > dead_zone) - int(value < -dead_zone)


@inlined
def count_decisions(world: World) -> None:
    p, decisions = local(world.parameters), world.history.decisions
    beliefs, benign, assets = world.beliefs, p.benign, world.market.assets
    social_dead_zone = p.score_dead_zone if p.by_score else p.social_dead_zone
    role, active = world.accounts.role, world.accounts.active
    counts, cells = decisions.reshape(decisions.size), world.scratch.integers
    for asset in range(ASSETS):
        social, gap, stance = beliefs.social[asset], beliefs.gap[asset], beliefs.stance[asset]
        trend = _level(assets[asset].trend, p.trend_dead_zone)
        for agent in range(benign):
            evidence = 3 * _level(social[agent], social_dead_zone) + _level(
                gap[agent], p.gap_dead_zone
            )
            situation = 3 * evidence + trend
            cells[agent] = (
                _CELLS_PER_ROLE * role[agent] + 3 * situation + _level(stance[agent], 0.0)
            )
        for agent in range(benign):
            counts[cells[agent]] += active[agent]
