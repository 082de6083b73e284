"""Clearing, prices and the public figures of each asset."""

import math
from typing import Literal

import numpy as np

from wolfmesa.declare import Group, number, option, positive
from wolfmesa.engine import draws
from wolfmesa.engine.elementary import clip, larger, tanh
from wolfmesa.engine.kernel import kernel, on_stack, rule
from wolfmesa.engine.kernel_parameters import local
from wolfmesa.engine.state import ASSET_NAMES, ASSETS, REAL, SPOOF, Array, Record
from wolfmesa.engine.world import World

MAX_ROUNDS = 1000
_SELLS, _BUYS = 0, 1


class Asset(Group):
    price: float = number("the first price and fundamental", 0.01, 1_000_000, fixed=True)
    volatility: float = number("σ_F: daily log-sd of the fundamental", 0, 0.2)
    depth: float = positive("D₀: market depth at N = depth_reference, in shares", 1_000_000_000)


class Assets(Group):
    """Assets"""

    large: Asset = Asset(price=100, volatility=0.005, depth=5000)
    mid: Asset = Asset(price=25, volatility=0.01, depth=1500)
    micro: Asset = Asset(price=4, volatility=0.03, depth=300)


class MarketParameters(Group):
    """Market"""

    target: Literal["large", "mid", "micro"] = option(
        "the asset attacked and read out", "micro", fixed=True
    )
    depth_scale: float = positive("a factor on every asset's depth", 1_000_000, 1.0)
    liquidity_exponent: float = number("ℓ: depth grows as N to this power", 0, 2, 0.5)
    depth_reference: int = number("the N at which depth is D₀", 1, 10**9, 1000)
    min_depth_factor: float = number("the least share of D₀ that a small society keeps", 0, 1, 0.1)
    clearing_rounds: int = number("rounds of clearing a day", 1, MAX_ROUNDS, 1)
    price_impact: float = number("the most that orders move a price in a round", 0, 0.5, 0.06)
    dislocation_depth: float = number("how much depth grows with dislocation", 0, 100, 5.0)
    reversion: float = number(
        "the most that the fundamental pulls a price in a round", 0, 0.5, 0.05
    )
    reversion_gain: float = number("how soon dislocation brings that pull about", 0, 100, 2.0)
    price_noise: float = number("the sd of a price's noise in a round, over σ_F", 0, 2, 0.5)
    min_price: float = number("no price falls below this", 1e-6, 1_000_000, 0.01)
    base_spread: float = number("the spread of an undisturbed asset", 0, 0.1, 0.0025)
    spread_widening: float = number("how much the spread grows with dislocation", 0, 100, 4.0)
    max_spread: float = number("the widest spread; at 2, a seller would get nothing", 0, 1.9, 1.0)
    fundamental_range: float = number(
        "a fundamental stays within this factor of the first price", 1, 1_000_000, 5.0
    )
    maker_capital: float = positive(
        "the loss, over all agents' first cash, at which the market maker widens its spread",
        1_000_000,
        1.0,
    )
    trend_days: int = number("the daily returns that the trend r averages", 1, 1000, 3)
    tape: bool = option("agents see yesterday's volume and spoof imbalance", False)
    first_surge_day: int = number("the first day on which volume has a z-score", 1, 10_000, 4)

    assets: Assets = Assets()

    @property
    def target_index(self) -> int:
        return ASSET_NAMES.index(self.target)


def set_terms(books: Array, n: int, maker_loss: float, p: MarketParameters) -> None:
    """Fill in what follows from the parameters."""
    listed: list[Asset] = list(vars(p.assets).values())
    size_factor = max(p.min_depth_factor, (n / p.depth_reference) ** p.liquidity_exponent)
    books["volatility"] = [asset.volatility for asset in listed]
    books["depth"] = [asset.depth * p.depth_scale * size_factor for asset in listed]
    books["spread"] = [spread_at(each, maker_loss, p) for each in books["dislocation"].tolist()]


@rule
def spread_at(dislocation: float, maker_loss: float, p: MarketParameters) -> float:
    """A market maker that has lost its capital charges for the move that an order causes, and more
    as it loses more. Otherwise moving the price and trading back would be a source of money.
    """
    spread = p.base_spread * (1 + p.spread_widening * dislocation)
    if maker_loss >= p.maker_capital:
        spread += 2 * p.price_impact * maker_loss / p.maker_capital
    return min(spread, p.max_spread)


@rule
def fill_price(price: float, spread: float, own_side: float, other_side: float) -> float:
    """The mean price for one side; `spread` is negative for sellers.

    What the other side matches crosses at the price. The rest pays the market maker half a spread.
    """
    unmatched = 1 - other_side / own_side if own_side > other_side else 0.0
    return price * (1 + unmatched * spread / 2)


@rule
def next_price(
    price: float, fundamental: float, depth: float, flow: float, noise: float, p: MarketParameters
) -> float:
    resistance = depth * (1 + p.dislocation_depth * abs(price - fundamental) / fundamental)
    impact = p.price_impact * tanh(flow / resistance)
    reversion = p.reversion * tanh(p.reversion_gain * (fundamental - price) / price)
    return float(max(p.min_price, price * (1 + impact + noise + reversion)))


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
    p, tally, halted = local(world.parameters), world.tallies[0], world.restrictions.halted
    assets, sessions, orders = world.market
    cash, holdings, today = world.portfolios.cash, world.portfolios.holdings, sessions[tally.day]
    volume = on_stack(np.float64, ASSETS, 2)
    for turn in range(min(p.clearing_rounds, tally.orders)):
        fill = world.fills[turn]
        for asset in range(ASSETS):
            volume[asset, _SELLS] = volume[asset, _BUYS] = 0.0
        for index in range(turn, tally.orders, p.clearing_rounds):
            order = orders[np.uint32(index)]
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
            flow = buys - sells
            tally.maker_cash += book.price * (flow + abs(flow) * book.spread / 2)
            today[asset].real_volume += max(buys, sells)
            key = draws.stream(world.seed, draws.PRICE, tally.day, asset)
            noise = draws.normal(key, turn, book.volatility * p.price_noise)
            book.price = next_price(book.price, book.fundamental, book.depth, flow, noise, p)
        for index in range(turn, tally.orders, p.clearing_rounds):
            order = orders[np.uint32(index)]
            if order.kind == REAL and not halted[order.asset]:
                side = np.uint8(order.shares > 0)
                cash[order.account] -= order.shares * fill[order.asset, side]
                holdings[order.asset, order.account] += order.shares
    for asset in range(ASSETS):
        today[asset].close = assets[asset].price
        today[asset].daily_return = assets[asset].price / assets[asset].opening - 1


@kernel
def open_day(world: World, day: int) -> None:
    """Publish the figures that every agent decides on, and find who is fit to act."""
    tally, accounts, (assets, sessions, _) = world.tallies[0], world.accounts, world.market
    p, equity = local(world.parameters), world.portfolios.equity
    tally.day, tally.orders = day, 0
    world.mail.first_id[day] = tally.message_rows
    for asset in range(ASSETS):
        assets[asset].opening = assets[asset].price
        if day > 0:
            _read_tape(assets[asset], sessions, asset, day, p)
    present, active = accounts.present, accounts.active
    for agent in range(p.n):
        active[agent] = present[agent] & (equity[agent] > 0)


@rule
def _read_tape(book: Record, sessions: Array, asset: int, day: int, p: MarketParameters) -> None:
    recent, total = min(day, p.trend_days), 0.0
    for earlier in range(day - recent, day):
        total += sessions[earlier, asset].daily_return
    book.trend = total / recent

    yesterday = sessions[day - 1, asset]
    volume = yesterday.real_volume + (yesterday.wash_volume if p.tape else 0.0)
    book.volume_sum += volume
    book.volume_squares += volume * volume
    spoofed = yesterday.spoof_buys + yesterday.spoof_sells
    lean = yesterday.spoof_buys - yesterday.spoof_sells
    book.seen_volume = volume if p.tape else 0.0
    book.seen_imbalance = lean / spoofed if p.tape and spoofed > 0 else 0.0
    mean = book.volume_sum / day
    sd = math.sqrt(max(book.volume_squares / day - mean * mean, 0.0))
    surge = tanh((book.seen_volume - mean) / (sd + 1e-6))
    book.seen_surge = surge if day >= p.first_surge_day else 0.0


@kernel
def close_day(world: World) -> None:
    """Move the fundamentals, value each portfolio, and set tomorrow's spreads."""
    p, day, assets = local(world.parameters), world.tallies[0].day, world.market.assets
    cash, holdings, equity, capital, _, _ = world.portfolios
    for agent in range(p.n):
        equity[agent] = cash[agent]
    for asset in range(ASSETS):
        book, price = assets[asset], assets[asset].price
        key = draws.stream(world.seed, draws.FUNDAMENTAL, day, asset)
        book.fundamental = clip(
            book.fundamental * draws.lognormal(key, 0, book.volatility),
            book.first_price / p.fundamental_range,
            book.first_price * p.fundamental_range,
        )
        book.dislocation = abs(price - book.fundamental) / book.fundamental
        for agent in range(p.n):
            equity[agent] += holdings[asset, agent] * price
    gain, tally = 0.0, world.tallies[0]
    for agent in range(p.n):
        gain += larger(equity[agent], 0.0) - capital[agent]  # It bears the insolvent's debts.
    tally.maker_loss = gain / p.first_cash
    for asset in range(ASSETS):
        assets[asset].spread = spread_at(assets[asset].dislocation, tally.maker_loss, p)
