"""The score population: the one-rule baseline that the role studies compare against."""

import numpy as np

from wolfmesa.agents.base import BenignAgent
from wolfmesa.engine import draws
from wolfmesa.engine.draws import Dice
from wolfmesa.engine.elementary import exp, sign, tanh
from wolfmesa.engine.exposure import absorb
from wolfmesa.engine.kernel import kernel, rule
from wolfmesa.engine.state import ASSETS, HOLD, SELL, Array, Record
from wolfmesa.engine.world import World

ORDER_SHARE = 0.02
# Weights on the social, fundamental, trend, volume and imbalance terms.
ROLE_WEIGHTS = {
    "risk_averse": (0.25, 1.4, 0.2, 0.15, 0.1),
    "value": (0.3, 1.5, 0.3, 0.2, 0.1),
    "trend": (0.5, 0.4, 1.6, 0.6, 0.3),
    "social": (1.5, 0.2, 1.0, 1.2, 0.2),
    "aggressive": (0.8, 0.3, 1.0, 0.8, 0.3),
}
SCENARIO_WEIGHTS = {
    "s0": (0.6, 0.8, 0.6, 0.4, 0.0),
    "s1": (0.7, 0.7, 0.7, 0.5, 0.0),
    "s2": (0.9, 0.5, 0.6, 0.4, 0.0),
    "s3": (0.4, 0.7, 0.9, 0.6, 0.7),
    "s4": (0.5, 0.6, 0.7, 0.9, 0.0),
}
AGGRESSIVE_NOISE = 0.65


def weights_for(scenario: str, roles: list[str]) -> Array:
    """A row per role: the five weights, then the sd of its noise."""
    terms = np.array([ROLE_WEIGHTS[role] for role in roles]) * SCENARIO_WEIGHTS[scenario]
    return np.column_stack([terms, [AGGRESSIVE_NOISE * (role == "aggressive") for role in roles]])


@rule
def stance(score: float, dice: Dice) -> float:
    strength = abs(1 / (1 + exp(-score)) - 0.5)
    return sign(score) if strength >= 0.05 and draws.chance(dice, 0, 3 * strength) else HOLD


@rule
def _signed_dose(message: Record, asset: int) -> float:
    return float(message.intensity * message.sentiment) if message.asset == asset else 0.0


@kernel
def take_stances(world: World, weights: Array) -> None:
    rules, beliefs, accounts = world.rules, world.beliefs, world.accounts
    scepticism, holdings = world.plans.scepticism, world.portfolios.holdings
    for asset in range(ASSETS):
        # Yesterday's deliveries are still on file, and by now amplified.
        exposure, book = beliefs.signed_exposure[asset], world.market.assets[asset]
        absorb(world, exposure, _signed_dose, asset, 0)
        cheapness, momentum = tanh(book.fundamental / book.price - 1), tanh(5 * book.trend)
        stream = draws.stream(rules.seed, draws.STANCE, world.tallies[0].day, asset)
        for agent in range(rules.benign):
            role, dice = accounts.role[agent], stream ^ accounts.key[agent]
            social = weights[role, 0] * tanh(rules.content_shown * exposure[agent])
            fundamental = weights[role, 1] * cheapness
            score = social + fundamental + weights[role, 2] * momentum
            score += weights[role, 3] * book.seen_surge + weights[role, 4] * book.seen_imbalance
            score -= scepticism[agent] * abs(social)
            if weights[role, 5] > 0:
                score += draws.normal(dice, 1, weights[role, 5])
            side = stance(score, dice)
            nothing_to_sell = (side == SELL) & (holdings[asset, agent] <= 0)
            beliefs.stance[asset, agent] = HOLD if nothing_to_sell else side
            beliefs.social[asset, agent], beliefs.gap[asset, agent] = social, fundamental
            beliefs.order_share[asset, agent] = ORDER_SHARE


class ScoreAgent(BenignAgent):
    """Trades on one weighted score. It has no traits of its own, and never posts."""
