"""What the public record says about each account, as numbers for a model to learn from."""

import numpy as np

from wolfmesa.defences.base import Surveillance
from wolfmesa.engine.kernel import allocating_kernel, kernel
from wolfmesa.engine.state import ASSETS, Array, table

FEATURES = {
    "messages": "ln(1 + its messages so far)",
    "recent_messages": "its messages, each counting half as much for every day of its age",
    "sentiment": "the mean sentiment of its messages",
    "strength": "the mean absolute sentiment of its messages",
    "intensity": "the mean intensity of its messages",
    "own_posts": "the share of its messages that are posts, and not reshares or challenges",
    "focus": "the share of its messages that are on its most frequent asset",
    "trading_days": "the share of days on which it placed an order",
    "backed": "the share of its messages with an order on the same day, asset and side",
}


_TOTALS = table(
    by_asset=("f8", ASSETS), net_order=("f8", ASSETS), last_order="i8", trading_days="f8",
    last_message="i8", recent="f8", sentiment="f8", strength="f8", intensity="f8", own_posts="f8",
    backed="f8",
)  # fmt: skip
_COLUMNS = len(FEATURES)


class AccountFeatures:
    """The features that the learned defence uses. Give it each morning's record in turn."""

    def __init__(self, accounts: int) -> None:
        self._totals, self._days = np.zeros(accounts, _TOTALS), 0

    def read(self, seen: Surveillance) -> tuple[Array, Array]:
        """Return the accounts that sent a message yesterday, and a row of features for each."""
        said, orders = seen.messages, seen.orders
        self._days += seen.day > 0
        _add_orders(self._totals, self._days, orders.account, orders.asset_number, orders.shares)
        content = said.asset_number, said.sentiment, said.intensity, said.kind == "post"
        return _add_messages(self._totals, self._days, said.sender, *content)


@kernel
def _add_orders(totals: Array, day: int, account: Array, asset: Array, shares: Array) -> None:
    for order in range(account.size):
        own = totals[account[order]]
        if own.last_order != day:
            own.last_order, own.trading_days = day, own.trading_days + 1
            for each in range(ASSETS):
                own.net_order[each] = 0.0
        own.net_order[asset[order]] += shares[order]


@allocating_kernel
def _add_messages(
    totals: Array,
    day: int,
    sender: Array,
    asset: Array,
    sentiment: Array,
    intensity: Array,
    posted: Array,
) -> tuple[Array, Array]:
    senders, count = np.empty(sender.size, np.int64), 0
    for each in range(sender.size):
        own = totals[sender[each]]
        if own.last_message != day:
            senders[count], count = sender[each], count + 1
        own.recent, own.last_message = own.recent * 0.5 ** (day - own.last_message) + 1, day
        own.by_asset[asset[each]] += 1
        own.sentiment += sentiment[each]
        own.strength += abs(sentiment[each])
        own.intensity += intensity[each]
        own.own_posts += posted[each]
        own.backed += own.last_order == day and own.net_order[asset[each]] * sentiment[each] > 0
    rows = np.empty((count, _COLUMNS))
    for place in range(count):
        own, sent, most = totals[senders[place]], 0.0, 0.0
        for on_asset in own.by_asset:
            sent, most = sent + on_asset, max(most, on_asset)
        features = (
            np.log1p(sent), own.recent, own.sentiment / sent, own.strength / sent,
            own.intensity / sent, own.own_posts / sent, most / sent, own.trading_days / day,
            own.backed / sent,
        )  # fmt: skip
        for column in range(_COLUMNS):
            rows[place, column] = features[column]
    return senders[:count], rows
