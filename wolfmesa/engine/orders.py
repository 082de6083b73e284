"""The table of the day's orders, to which any rule appends."""

import numpy as np

from wolfmesa.engine.kernel import rule
from wolfmesa.engine.state import Array, Record
from wolfmesa.engine.world import World


@rule
def append(orders: Array, count: int, account: int, asset: int, shares: float, kind: int) -> int:
    """Gives the new count. Negative shares are a sale, and none are no order."""
    order = orders[np.uint32(count)]
    order["account"], order["asset"], order["shares"], order["kind"] = account, asset, shares, kind
    return count + (shares != 0)


@rule
def place(orders: Array, tally: Record, account: int, asset: int, shares: float, kind: int) -> None:
    tally.orders = append(orders, tally.orders, account, asset, shares, kind)


def with_room_for(world: World, more: int) -> World:
    orders, needed = world.market.orders, world.tally.orders + more + 1
    if needed <= orders.size:
        return world
    return world.replace(market=world.market._replace(orders=np.resize(orders, 2 * needed)))
