"""The table of the day's orders, to which any rule appends."""

import numpy as np

from wolfmesa.engine.kernel import rule
from wolfmesa.engine.state import Array, Record
from wolfmesa.engine.world import World


@rule
def place(orders: Array, tally: Record, account: int, asset: int, shares: float, kind: int) -> None:
    """Append an order; negative shares are a sale, and none are no order."""
    order = orders[np.uint32(tally["orders"])]
    order["account"], order["asset"], order["shares"], order["kind"] = account, asset, shares, kind
    tally["orders"] += shares != 0


def with_room_for(world: World, more: int) -> World:
    orders, needed = world.market.orders, int(world.tally["orders"]) + more + 1
    if needed <= orders.size:
        return world
    return world.replace(market=world.market._replace(orders=np.resize(orders, 2 * needed)))
