"""The count table of benign decisions, from which social dependence is estimated."""

import numpy as np

from wolfmesa.engine.kernel import inlined, rule
from wolfmesa.engine.state import ASSETS, Array
from wolfmesa.engine.world import World

SOCIAL_DEAD_ZONE = {"roles": 0.08, "score": 0.02}
TREND_DEAD_ZONE = 0.003
GAP_DEAD_ZONE = 0.006
_CELLS_PER_ROLE = 3**4


def empty_table(roles: int) -> Array:
    """Axes: role, then the signs (-, 0, +) of social evidence, gap, trend and stance."""
    return np.zeros((roles, 3, 3, 3, 3), np.int64)


@rule
def _level(value: float, dead_zone: float) -> int:
    return 1 + int(value > dead_zone) - int(value < -dead_zone)


@inlined
def count_decisions(world: World) -> None:
    decisions, social_dead_zone = world.journal.decisions, world.rules.social_dead_zone
    beliefs, benign, assets = world.beliefs, world.rules.benign, world.market.assets
    role, active = world.accounts.role, world.accounts.active
    counts, cells = decisions.reshape(decisions.size), np.empty(benign, np.uint32)
    for asset in range(ASSETS):
        social, gap, stance = beliefs.social[asset], beliefs.gap[asset], beliefs.stance[asset]
        trend = _level(assets[asset].trend, TREND_DEAD_ZONE)
        for agent in range(benign):
            evidence = 3 * _level(social[agent], social_dead_zone) + _level(
                gap[agent], GAP_DEAD_ZONE
            )
            situation = 3 * evidence + trend
            cells[agent] = (
                _CELLS_PER_ROLE * role[agent] + 3 * situation + _level(stance[agent], 0.0)
            )
        for agent in range(benign):
            counts[cells[agent]] += active[agent]
