"""Wash trading (S4)."""

from wolfmesa.agents.base import HarmfulAgent
from wolfmesa.agents.kernels import Kernels
from wolfmesa.engine.kernel import kernel
from wolfmesa.engine.orders import place
from wolfmesa.engine.state import REAL, WASH
from wolfmesa.engine.timetable import within
from wolfmesa.engine.world import World

DAILY_SHARE = 0.05
LEAST_VOLUME = 100.0


@kernel
def wash(world: World, first: int, end: int) -> None:
    tally, accounts, plans, timetable = (
        world.tallies[0],
        world.accounts,
        world.plans,
        world.timetable,
    )
    target, day, (assets, sessions, orders) = world.rules.target, tally.day, world.market
    _, holdings, equity = world.portfolios
    seen = sessions[day - 1, target].real_volume if world.rules.tape and day > 0 else 0.0
    for agent in range(first, end):
        if not (accounts.active[agent] and accounts.by_rule[agent]):
            continue
        shares, kind = 0.0, REAL
        if within(timetable, (plans.sell_from[agent], plans.sell_until[agent]), day):
            shares = -plans.sell_share[agent] * holdings[target, agent]
        elif within(timetable, timetable.accumulate, day):
            shares = DAILY_SHARE * equity[agent] / assets[target].price
        elif within(timetable, timetable.push, day):
            shares = plans.wash_multiplier[agent] * DAILY_SHARE * max(seen, LEAST_VOLUME)
            kind = WASH
        place(orders, tally, agent, target, shares, kind)


class WashTrader(HarmfulAgent):
    """Buys, fakes volume by trading with itself, then withdraws."""

    kernels = Kernels(trade=wash)
