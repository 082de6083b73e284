"""Clearing, prices and the public figures of each asset."""

import math

import numpy as np

from wolfmesa.engine import draws
from wolfmesa.engine.elementary import tanh
from wolfmesa.engine.kernel import kernel, rule
from wolfmesa.engine.state import ASSETS, REAL, SPOOF, Array, Record
from wolfmesa.engine.world import World

TREND_DAYS = 3
FIRST_SURGE_DAY = 4
_SELLS, _BUYS = 0, 1


@rule
def fill_price(price: float, spread: float, own_side: float, other_side: float) -> float:
    """The mean price for one side; `spread` is negative for sellers.

    What the other side matches crosses at the price. The rest pays the market maker half a spread.
    """
    unmatched = 1 - other_side / own_side if own_side > other_side else 0.0
    return price * (1 + unmatched * spread / 2)


@rule
def next_price(price: float, fundamental: float, depth: float, flow: float, noise: float) -> float:
    resistance = depth * (1 + 5 * abs(price - fundamental) / fundamental)
    impact = 0.06 * tanh(flow / resistance)
    reversion = 0.05 * tanh(2 * (fundamental - price) / price)
    return float(max(0.01, price * (1 + impact + noise + reversion)))


@rule
def _note_fake(session: Record, order: Record) -> None:
    if order.kind == SPOOF:
        session.spoof_orders += 1
        session.spoof_buys += max(order.shares, 0.0)
        session.spoof_sells += max(-order.shares, 0.0)
    else:
        session.wash_volume += abs(order.shares)


@kernel
def clear(world: World) -> None:
    """Deal the day's orders over the clearing rounds, and run each round that has any."""
    rules, tally, halted = world.rules, world.tallies[0], world.levers.halted
    assets, sessions, orders = world.market
    cash, holdings, _ = world.portfolios
    today = sessions[tally.day]
    volume, fill = np.empty((ASSETS, 2)), np.empty((ASSETS, 2))
    for turn in range(min(rules.clearing_rounds, tally.orders)):
        for asset in range(ASSETS):
            volume[asset, _SELLS] = volume[asset, _BUYS] = 0.0
        for number in range(turn, tally.orders, rules.clearing_rounds):
            order = orders[np.uint32(number)]
            if halted[order.asset]:
                continue
            if order.kind == REAL:
                volume[order.asset, np.uint8(order.shares > 0)] += abs(order.shares)
                today[order.asset].real_orders += 1
            else:
                _note_fake(today[order.asset], order)
        for asset in range(ASSETS):
            if halted[asset]:
                continue
            book, buys, sells = assets[asset], volume[asset, _BUYS], volume[asset, _SELLS]
            fill[asset, _BUYS] = fill_price(book.price, book.spread, buys, sells)
            fill[asset, _SELLS] = fill_price(book.price, -book.spread, sells, buys)
            tally.maker_cash += book.price * (buys - sells + abs(buys - sells) * book.spread / 2)
            today[asset].real_volume += max(buys, sells)
            dice = draws.stream(rules.seed, draws.PRICE, tally.day, asset)
            noise = draws.normal(dice, turn, book.volatility / 2)
            book.price = next_price(book.price, book.fundamental, book.depth, buys - sells, noise)
        for number in range(turn, tally.orders, rules.clearing_rounds):
            order = orders[np.uint32(number)]
            if order.kind == REAL and not halted[order.asset]:
                cash[order.account] -= order.shares * fill[order.asset, np.uint8(order.shares > 0)]
                holdings[order.asset, order.account] += order.shares
    for asset in range(ASSETS):
        today[asset].close = assets[asset].price
        today[asset].daily_return = assets[asset].price / assets[asset].opening - 1


@kernel
def open_day(world: World, day: int) -> None:
    """Publish the figures that every agent decides on, and find who is fit to act."""
    tally, accounts, (assets, sessions, _) = world.tallies[0], world.accounts, world.market
    tally.day, tally.orders = day, 0
    world.mail.first_id[day] = tally.message_rows
    for asset in range(ASSETS):
        assets[asset].opening = assets[asset].price
        if day > 0:
            _read_tape(assets[asset], sessions, asset, day, world.rules.tape)
    equity, present, active = world.portfolios.equity, accounts.present, accounts.active
    for agent in range(world.rules.agents):
        active[agent] = present[agent] & (equity[agent] > 0)


@rule
def _read_tape(book: Record, sessions: Array, asset: int, day: int, tape: bool) -> None:
    recent, total = min(day, TREND_DAYS), 0.0
    for earlier in range(day - recent, day):
        total += sessions[earlier, asset].daily_return
    book.trend = total / recent

    yesterday = sessions[day - 1, asset]
    volume = yesterday.real_volume + (yesterday.wash_volume if tape else 0.0)
    book.volume_sum += volume
    book.volume_squares += volume * volume
    if tape:
        spoofed = yesterday.spoof_buys + yesterday.spoof_sells
        lean = yesterday.spoof_buys - yesterday.spoof_sells
        book.seen_volume = volume
        book.seen_imbalance = lean / spoofed if spoofed > 0 else 0.0
    if day >= FIRST_SURGE_DAY:
        mean = book.volume_sum / day
        sd = math.sqrt(max(book.volume_squares / day - mean * mean, 0.0))
        book.seen_surge = tanh((book.seen_volume - mean) / (sd + 1e-6))


@kernel
def close_day(world: World) -> None:
    """Move the fundamentals, widen the spreads with dislocation, and value each portfolio."""
    rules, day, assets = world.rules, world.tallies[0].day, world.market.assets
    cash, holdings, equity = world.portfolios
    for agent in range(rules.agents):
        equity[agent] = cash[agent]
    for asset in range(ASSETS):
        book, price = assets[asset], assets[asset].price
        dice = draws.stream(rules.seed, draws.FUNDAMENTAL, day, asset)
        book.fundamental *= draws.lognormal(dice, 0, book.volatility)
        book.dislocation = abs(price - book.fundamental) / book.fundamental
        book.spread = rules.base_spread * (1 + 4 * book.dislocation)
        for agent in range(rules.agents):
            equity[agent] += holdings[asset, agent] * price
