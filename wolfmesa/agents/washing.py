"""Wash trading."""

from typing import Any

from wolfmesa.agents.attributes import Attribute
from wolfmesa.agents.kernels import Kernels
from wolfmesa.agents.seller import Seller, SellerOptions
from wolfmesa.declare import number
from wolfmesa.engine.kernel import kernel
from wolfmesa.engine.kernel_parameters import local
from wolfmesa.engine.orders import place
from wolfmesa.engine.state import REAL, WASH
from wolfmesa.engine.timetable import campaign_day, within
from wolfmesa.engine.world import World


class WashOptions(SellerOptions):
    wash_purchase: float = number(
        "the share of equity that a wash trader buys with daily", 0, 1, 0.05
    )
    wash_multiplier: float = number("wash volume, in units", 0, 100, 4.0)
    wash_unit: float = number("that unit, as a share of the seen volume", 0, 1, 0.05)
    wash_min_volume: float = number(
        "the least volume that a wash trader reckons with", 0, 1e9, 100.0
    )


@kernel
def wash(world: World, first: int, end: int, options: WashOptions) -> None:
    p, own, tally, plans = local(world.parameters), local(options), world.tallies[0], world.plans
    target, (assets, sessions, orders) = p.target_index, world.market
    holdings, equity = world.portfolios.holdings, world.portfolios.equity
    seen = sessions[tally.day - 1, target].real_volume if p.tape and tally.day > 0 else 0.0
    day = campaign_day(own.period, tally.day)
    for agent in range(first, end):
        shares, kind = 0.0, REAL
        if within((plans.sell_from[agent], plans.sell_until[agent]), day):
            shares = -plans.sell_share[agent] * holdings[target, agent]
        elif within(own.accumulate, day):
            shares = own.wash_purchase * equity[agent] / assets[target].price
        elif within(own.push, day):
            shares = plans.wash_multiplier[agent] * own.wash_unit * max(seen, own.wash_min_volume)
            kind = WASH
        place(orders, tally, agent, target, world.accounts.active[agent] * shares, kind)


class WashTrader(Seller, name="wash_trader", table="timetable"):
    """Buys, fakes volume by trading with itself, then withdraws."""

    Options = WashOptions
    kernels = Kernels(trade=wash)
    reads = frozenset({"tape"})
    wash_multiplier = Attribute("plans", 0, 100)

    @classmethod
    def first_plan(cls, options: Any) -> dict[str, float]:
        return super().first_plan(options) | {"wash_multiplier": options.wash_multiplier}
