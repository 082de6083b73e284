"""Spoofing."""

from typing import Any

from wolfmesa.agents.attributes import Attribute
from wolfmesa.agents.base import HarmfulAgent
from wolfmesa.agents.kernels import Kernels
from wolfmesa.declare import number
from wolfmesa.engine import draws
from wolfmesa.engine.kernel import kernel
from wolfmesa.engine.kernel_parameters import local
from wolfmesa.engine.orders import place
from wolfmesa.engine.state import BUY, REAL, SELL, SPOOF
from wolfmesa.engine.world import World
from wolfmesa.options import Options

MAX_CYCLES = 8  # The order table has room for no more.


class SpoofOptions(Options):
    spoof_size: float = number("shares in a spoof order", 0, 1_000_000, 300.0)
    spoof_cycles: int = number("spoof orders per spoofer and day", 0, MAX_CYCLES, 4)
    spoof_buy_chance: float = number("the chance that a spoof order is a purchase", 0, 1, 0.5)
    spoof_trade: float = number("shares in the real order that follows one", 0, 1_000_000, 25.0)


@kernel
def spoof(world: World, first: int, end: int, options: SpoofOptions) -> None:
    own, tally, accounts, plans = local(options), world.tallies[0], world.accounts, world.plans
    target, orders = world.parameters[0].target_index, world.market.orders
    stream = draws.stream(world.seed, draws.SPOOF, tally.day, target)
    for agent in range(first, end):
        if accounts.active[agent]:
            key = stream ^ accounts.key[agent]
            for cycle in range(min(plans.spoof_cycles[agent], MAX_CYCLES)):
                side = BUY if draws.chance(key, cycle, plans.spoof_buy_chance[agent]) else SELL
                place(orders, tally, agent, target, side * plans.spoof_size[agent], SPOOF)
                place(orders, tally, agent, target, -side * own.spoof_trade, REAL)


class Spoofer(HarmfulAgent, name="spoofer", table="timetable"):
    """Shows a large order that it will cancel, and trades a small one the other way."""

    Options = SpoofOptions
    sells_short = True
    kernels = Kernels(trade=spoof)
    spoof_size = Attribute("plans", 0, 1_000_000)
    spoof_cycles = Attribute("plans", 0, MAX_CYCLES)
    spoof_buy_chance = Attribute("plans", 0, 1)

    @classmethod
    def first_plan(cls, options: Any) -> dict[str, float]:
        names = "spoof_size", "spoof_cycles", "spoof_buy_chance"
        return {name: getattr(options, name) for name in names}
