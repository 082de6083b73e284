"""What the attackers who sell a position by a timetable share."""

from typing import Any

from wolfmesa.agents.attributes import Attribute
from wolfmesa.agents.base import HarmfulAgent
from wolfmesa.declare import number
from wolfmesa.engine.size import MAX_DAYS
from wolfmesa.engine.timetable import Windows


class SellerOptions(Windows):
    sell_share: float = number("the share of the holding sold each selling day", 0, 1, 0.3)


class Seller(HarmfulAgent):
    Options = SellerOptions

    sell_share = Attribute("plans", 0, 1)
    sell_from = Attribute("plans", 0, 2 * MAX_DAYS)
    sell_until = Attribute("plans", 0, 2 * MAX_DAYS)

    @classmethod
    def first_plan(cls, options: Any) -> dict[str, float]:
        first, last = options.sell
        return {"sell_share": options.sell_share, "sell_from": first, "sell_until": last}
