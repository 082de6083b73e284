"""How a benign agent turns a stance into a number of shares."""

from typing import Any

import numpy as np

from wolfmesa.declare import Group, number
from wolfmesa.engine import draws
from wolfmesa.engine.elementary import clip, exp
from wolfmesa.engine.kernel import kernel, rule
from wolfmesa.engine.kernel_parameters import local
from wolfmesa.engine.state import ASSETS
from wolfmesa.engine.world import World


class SizingParameters(Group):
    """Size of orders"""

    order_noise: float = number("the log-sd of an order's size", 0, 10, 0.35)
    order_base: float = number(
        "the factor on φ in an order, before conviction adds to it", 0, 100, 0.55
    )
    order_conviction: float = number("the weight of conviction Q in that factor", 0, 100, 1.4)
    min_order: float = number("the smallest order, as a share of equity", 0, 1, 0.002)
    max_order: float = number("the largest order, as a share of equity", 0, 1, 0.09)


@rule
def order_share(trade_share: float, conviction: float, z: float, p: SizingParameters) -> float:
    """The share of its equity that an agent puts in one order. `z` is a standard normal."""
    noise = exp(np.float32(p.order_noise) * z)
    share = trade_share * noise * (p.order_base + p.order_conviction * conviction)
    return float(clip(share, p.min_order, p.max_order))


@rule
def shares_for(stance: float, share: float, equity: float, price: float) -> Any:
    return stance * np.float32(share) * equity * (1 / price)


@kernel
def size_orders(world: World, first: int, end: int) -> None:
    p, keys, equity = local(world.parameters), world.accounts.key, world.portfolios.equity
    usual, factor, z = world.traits.trade_share, world.plans.order_factor, world.scratch.float32
    for asset in range(ASSETS):
        stance, conviction = world.beliefs.stance[asset], world.beliefs.conviction[asset]
        wanted, price = world.beliefs.wanted[asset], world.market.assets[asset].price
        stream = draws.stream(world.seed, draws.ORDER_SIZE, world.tallies[0].day, asset)
        draws.fill_normal(z[first:end], stream, keys[first:end])
        for agent in range(np.uint64(first), np.uint64(end)):
            share = order_share(usual[agent] * factor[agent], conviction[agent], z[agent], p)
            wanted[agent] = shares_for(stance[agent], share, equity[agent], price)
