"""Everything that a society remembers, as named arrays grouped by owner.

Each account has a *row* of these arrays: benign agents first, grouped by role so that a role's loop
vectorises, then harmful agents, then silent accounts. Per-asset arrays are `[asset, row]`. Inside
the engine an account goes by its row. Users see only its node.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]
type Record = Any  # One row of a table below: `row.field` in a kernel, `row["field"]` in Python.

ASSET_NAMES = ("large", "mid", "micro")
ASSETS = len(ASSET_NAMES)
BUY, HOLD, SELL = 1.0, 0.0, -1.0
SILENCE, POST, RESHARE, CHALLENGE, RELAY = range(5)
MESSAGE_KINDS: tuple[Any, ...] = ("silence", "post", "reshare", "challenge", "relay")
REAL, SPOOF, WASH = range(3)
ORDER_KINDS: tuple[Any, ...] = ("real", "spoof", "wash")


def table(**columns: str | tuple[str, int]) -> np.dtype[Any]:
    return np.dtype(list(columns.items()), align=True)


MESSAGE = table(
    sentiment="f4", intensity="f4", proof="f4", confidence="f4",
    pull="f4",  # The part of its salience that is the same for every reader.
    asset="u1", kind="u1", harmful="?", muted="?", sender="i4", root="i4",
    source="u4",  # The id of the message that a reshare passes on.
)  # fmt: skip
# `relay` numbers those that the receiver passes on today, from 1. It is 0 for the others.
HOP = table(message="u4", receiver="u4", contact="i4", relay="u4")
DELIVERY = table(message="u4", contact="i4")
READING = table(message="u4", contact="i4", reader="u4", trust="f4")
ORDER = table(shares="f8", account="u4", asset="u1", kind="u1")  # Negative shares are a sale.
ASSET = table(
    price="f8", opening="f8", fundamental="f8", volatility="f8", depth="f8", spread="f8",
    dislocation="f8", trend="f8", seen_volume="f8", seen_surge="f8", seen_imbalance="f8",
    volume_sum="f8", volume_squares="f8", first_price="f8",
)  # fmt: skip
SESSION = table(
    close="f8", daily_return="f8", real_volume="f8", wash_volume="f8",
    spoof_buys="f8", spoof_sells="f8", real_orders="i8", spoof_orders="i8",
)  # fmt: skip
TALLY = table(
    day="i8", message_rows="i8", hops="i8", harmless_hops="i8",
    readable="i8", readings="i8", orders="i8", orders_checked="i8",
    strangers="i8", strangers_read="i8", reached="i8",
    messages="i8", reshares="i8", challenges="i8", deliveries="i8",
    benign_messages_lost="i8", relays_stopped="i8", orders_limited="i8",
    maker_cash="f8", maker_loss="f8",
)  # fmt: skip


class Accounts(NamedTuple):
    key: Array  # What its random draws hang on.
    turn: Array  # Its place in agent order.
    in_order: Array  # The accounts in agent order.
    node: Array
    row_of: Array  # By node.
    role: Array
    present: Array  # False for idle and removed agents.
    active: Array  # Present and solvent today.
    by_rule: Array  # False where Python decides instead.
    relayed: Array  # True for bots, whose messages travel a second hop.
    sells_short: Array
    exposure: Array
    reached: Array
    reached_day: Array


class Traits(NamedTuple):
    precision: Array
    attention: Array
    noise: Array
    loss_aversion: Array
    conformity: Array
    trust_rate: Array
    trade_share: Array
    talkativeness: Array
    memory: Array
    caution: Array  # How much a message's confidence counts in its salience.


class Plans(NamedTuple):
    """The numbers of its rule that an agent may change for itself."""

    scepticism: Array
    order_factor: Array
    post_intensity: Array
    target_share: Array
    top_up_share: Array
    sell_share: Array
    sell_from: Array
    sell_until: Array
    spoof_size: Array
    spoof_cycles: Array
    spoof_buy_chance: Array
    wash_multiplier: Array


class Portfolios(NamedTuple):
    cash: Array
    holdings: Array
    equity: Array
    capital: Array  # What was paid in: the first cash, and any that a user has added since.
    # What today's orders have left: see `limits`.
    closable: Array
    credit: Array


class Beliefs(NamedTuple):
    """What each benign agent makes of each asset today."""

    estimate: Array
    gap: Array
    social: Array
    crowd: Array  # tanh of the mean social proof.
    stance: Array
    conviction: Array
    wanted: Array  # Shares, before any limit.
    signed_exposure: Array  # The score population's only memory.


class Drafts(NamedTuple):
    """Each agent's most intense draft of the day."""

    kind: Array
    asset: Array
    sentiment: Array
    intensity: Array
    confidence: Array
    # Per asset, the attended message that it would reshare.
    loudest: Array  # Its place among the readings.
    source_sentiment: Array
    source_confidence: Array
    source_trust: Array


class Network(NamedTuple):
    """Each account's neighbours in CSR form, each row sorted: those to whom its messages go."""

    start: Array
    neighbour: Array
    contact: Array  # Per edge, how the neighbour knows this account: see `trust`.
    tries: Array  # Per edge, at delivery. Empty if every edge has one.


class Trust(NamedTuple):
    initial: Network
    in_neighbour: Array  # Per initial edge.
    pairs: Array  # A hash table of all other (receiver, sender) pairs…
    in_stranger: Array  # …and its values.


class Mail(NamedTuple):
    messages: Array  # A ring over the last few days: message `id` is at `id & (size - 1)`.
    first_id: Array  # Per day.
    hops: Array  # Today's first-hop deliveries.
    activity: Array


class Inboxes(NamedTuple):
    deliveries: Array  # A ring per account.
    next_slot: Array
    received: Array
    received_by_morning: Array  # A ring over days.
    readings: Array  # What was attended to today, sorted by reader.


class Market(NamedTuple):
    assets: Array
    sessions: Array  # `[day, asset]`
    orders: Array  # Today's.


class Restrictions(NamedTuple):
    """What defences impose."""

    muted: Array
    relay_cap: Array  # The most messages that an account passes on in a day.
    label: Array  # A factor on the intensity of an account's messages.
    halted: Array  # Per asset.


def no_restrictions(accounts: int) -> Restrictions:
    return Restrictions(
        muted=np.zeros(accounts, bool),
        relay_cap=np.full(accounts, np.iinfo(np.int32).max, np.int32),
        label=np.ones(accounts, np.float32),
        halted=np.zeros(ASSETS, bool),
    )


class Scratch(NamedTuple):
    """Working space, with a place an account. It lasts for one step, such as delivery."""

    float32: Array
    float64: Array
    integers: Array
    verdicts: Array  # Two numbers for each place in the ring of messages.


class History(NamedTuple):
    days: Array  # The readouts.
    decisions: Array  # A count table: see `decisions`.
