"""The table of the day's orders, to which any rule appends."""

import numpy as np

from wolfmesa.engine.elementary import larger
from wolfmesa.engine.kernel import kernel, rule
from wolfmesa.engine.state import ASSETS, REAL, Array, Record
from wolfmesa.engine.world import World


@rule
def place(orders: Array, tally: Record, account: int, asset: int, shares: float, kind: int) -> None:
    """Append an order; negative shares are a sale, and none are no order."""
    order = orders[np.uint32(tally["orders"])]
    order["account"], order["asset"], order["shares"], order["kind"] = account, asset, shares, kind
    tally["orders"] += shares != 0


@kernel
def place_benign_orders(world: World) -> None:
    """Turn each stance into shares. A sale is capped at the holding."""
    accounts, tally, benign = world.accounts, world.tallies[0], world.rules.benign
    assets, orders, equity = world.market.assets, world.market.orders, world.portfolios.equity
    active, by_rule, in_order = accounts.active, accounts.by_rule, accounts.in_order
    shares = np.empty((ASSETS, benign))
    for asset in range(ASSETS):
        stance, share = world.beliefs.stance[asset], world.beliefs.order_share[asset]
        holding, price = world.portfolios.holdings[asset], assets[asset].price
        for agent in range(benign):
            wanted = stance[agent] * share[agent] * equity[agent] * (1 / price)
            acts = active[agent] & by_rule[agent]
            shares[asset, agent] = acts * larger(wanted, -holding[agent])
    for turn in range(benign):
        agent = in_order[turn]
        for asset in range(ASSETS):
            place(orders, tally, agent, asset, shares[asset, agent], REAL)


def with_room_for(world: World, more: int) -> World:
    orders, needed = world.market.orders, int(world.tally["orders"]) + more + 1
    if needed <= orders.size:
        return world
    return world.replace(market=world.market._replace(orders=np.resize(orders, 2 * needed)))


@kernel
def cap_purchases(world: World) -> None:
    """Scale an agent's purchases down, pro rata, to its cash."""
    assets, orders, cash = world.market.assets, world.market.orders, world.portfolios.cash
    cost = np.zeros(cash.size)
    for order in orders[: world.tallies[0].orders]:
        if order.kind == REAL and order.shares > 0:
            cost[order.account] += order.shares * assets[order.asset].price
    tally = world.tallies[0]
    placed, tally.orders = tally.orders, 0
    for order in orders[:placed]:
        shares = order.shares
        if order.kind == REAL and shares > 0:
            shares *= min(1.0, max(cash[order.account], 0.0) / cost[order.account])
        place(orders, tally, order.account, order.asset, shares, order.kind)
