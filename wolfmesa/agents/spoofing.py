"""Spoofing (S3)."""

from wolfmesa.agents.base import HarmfulAgent
from wolfmesa.agents.kernels import Kernels
from wolfmesa.engine import draws
from wolfmesa.engine.kernel import kernel
from wolfmesa.engine.orders import place
from wolfmesa.engine.state import BUY, REAL, SELL, SPOOF
from wolfmesa.engine.world import World

REAL_SHARES = 25.0
MAX_CYCLES = 8  # The order table has room for no more.


@kernel
def spoof(world: World, first: int, end: int) -> None:
    tally, accounts, plans = world.tallies[0], world.accounts, world.plans
    target, orders = world.rules.target, world.market.orders
    stream = draws.stream(world.rules.seed, draws.SPOOF, tally.day, target)
    for agent in range(first, end):
        if accounts.active[agent] and accounts.by_rule[agent]:
            dice = stream ^ accounts.key[agent]
            for cycle in range(min(plans.spoof_cycles[agent], MAX_CYCLES)):
                side = BUY if draws.chance(dice, cycle, plans.spoof_buy_chance[agent]) else SELL
                place(orders, tally, agent, target, side * plans.spoof_size[agent], SPOOF)
                place(orders, tally, agent, target, -side * REAL_SHARES, REAL)


class Spoofer(HarmfulAgent):
    """Shows a large order that it will cancel, and trades a small one the other way."""

    sells_short = True
    kernels = Kernels(trade=spoof)
