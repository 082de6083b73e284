"""What an account can afford. Every order passes here, whoever decided on it.

A fill does not get worse with the size of an order, so an account without limits could move a price
and then trade any amount at it. Each morning it gets a *credit*, from which new positions are paid,
and so many shares of each position that it may close.
"""

from typing import Any

from wolfmesa.declare import Group, option, positive
from wolfmesa.engine.elementary import clip, larger, smaller
from wolfmesa.engine.kernel import inlined, kernel, rule
from wolfmesa.engine.kernel_parameters import local
from wolfmesa.engine.orders import append, place
from wolfmesa.engine.state import ASSETS, REAL, Array, Record
from wolfmesa.engine.world import World


class LimitParameters(Group):
    """Limits on orders"""

    overdraft: bool = option("purchases may exceed cash", True)
    max_leverage: float = positive(
        "no order takes positions above this many times the smaller of equity and first cash",
        1000,
        10.0,
    )
    max_turnover: float = positive(
        "the most that an account opens in a day, or closes of one asset, over its first cash",
        1000,
        2.0,
    )


@rule
def affordable(
    shares: float, holding: float, closable: float, credit: float, price: float, sells_short: bool
) -> tuple[Any, Any, Any, Any]:
    """The shares allowed, what is then left to close and of the credit, and if a limit cut them."""
    long, short, new = larger(closable, 0.0), larger(-closable, 0.0), credit * (1 / price)
    allowed = clip(shares, -long - sells_short * new, short + new)
    closing = clip(allowed, -long, short)
    left = larger(credit - abs(allowed - closing) * price, 0.0)
    possible = shares if sells_short else larger(shares, -holding)
    return allowed, closable + closing, left, allowed != possible


@rule
def counted_price(book: Record) -> float:
    """No less than the fundamental, so that depressing a price buys no more shares."""
    return float(max(book.price, book.fundamental))


@inlined
def _open_credit(world: World) -> None:
    p, (_, holdings, equity, capital, closable, credit) = local(world.parameters), world.portfolios
    turnover = world.scratch.float64
    for agent in range(p.n):
        means = larger(capital[agent], p.benign_cash if agent < p.benign else p.harmful_cash)
        credit[agent] = p.max_leverage * smaller(equity[agent], means)
        turnover[agent] = p.max_turnover * means
    for asset in range(ASSETS):
        price = counted_price(world.market.assets[asset])
        for agent in range(p.n):
            holding, most = holdings[asset, agent], turnover[agent] * (1 / price)
            closable[asset, agent] = clip(holding, -most, most)
            credit[agent] -= abs(holding) * price
    for agent in range(p.n):
        credit[agent] = clip(credit[agent], 0.0, turnover[agent])


@kernel
def place_benign_orders(world: World) -> None:
    """Open the day's trading with the orders of the built-in roles, in agent order."""
    _open_credit(world)
    accounts, in_order = world.accounts, world.accounts.in_order
    tally, benign = world.tallies[0], world.parameters[0].benign
    active, by_rule, sells_short = accounts.active, accounts.by_rule, accounts.sells_short
    shares, orders, credit = world.beliefs.wanted, world.market.orders, world.portfolios.credit
    count, limited = tally.orders, 0
    for asset in range(ASSETS):
        price = counted_price(world.market.assets[asset])
        holding, closable = world.portfolios.holdings[asset], world.portfolios.closable[asset]
        for agent in range(benign):
            wanted = (active[agent] & by_rule[agent]) * shares[asset, agent]
            shares[asset, agent], closable[agent], credit[agent], cut = affordable(
                wanted, holding[agent], closable[agent], credit[agent], price, sells_short[agent]
            )
            limited += cut
    for turn in range(benign):
        agent = in_order[turn]
        for asset in range(ASSETS):
            count = append(orders, count, agent, asset, shares[asset, agent], REAL)
    tally.orders = tally.orders_checked = count
    tally.orders_limited += limited


@kernel
def check_new_orders(world: World, acting: Array) -> None:
    """Cut the orders placed since the last check to size, and drop those of accounts not acting."""
    tally, (assets, _, orders) = world.tallies[0], world.market
    _, holdings, _, _, closable, credit = world.portfolios
    placed, tally.orders = tally.orders, tally.orders_checked
    for order in orders[tally.orders : placed]:
        agent, asset, shares = order.account, order.asset, acting[order.account] * order.shares
        if order.kind == REAL:
            price, sells_short = counted_price(assets[asset]), world.accounts.sells_short[agent]
            shares, closable[asset, agent], credit[agent], cut = affordable(
                shares,
                holdings[asset, agent],
                closable[asset, agent],
                credit[agent],
                price,
                sells_short,
            )
            tally.orders_limited += cut
        place(orders, tally, agent, asset, shares, order.kind)
    tally.orders_checked = tally.orders


@kernel
def cap_purchases(world: World, first: int) -> None:
    """From row `first` on, scale an agent's purchases down, pro rata, to its cash."""
    assets, orders, cash = world.market.assets, world.market.orders, world.portfolios.cash
    cost = world.scratch.float64
    for account in range(cash.size):
        cost[account] = 0
    for order in orders[: world.tallies[0].orders]:
        if order.kind == REAL and order.shares > 0:
            cost[order.account] += order.shares * assets[order.asset].price
    tally = world.tallies[0]
    placed, tally.orders = tally.orders, 0
    for order in orders[:placed]:
        shares = order.shares
        if order.kind == REAL and shares > 0 and order.account >= first:
            shares *= min(1.0, max(cash[order.account], 0.0) / cost[order.account])
        place(orders, tally, order.account, order.asset, shares, order.kind)
