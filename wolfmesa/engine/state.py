"""Everything that a society remembers, as named arrays grouped by owner.

An *account* is a row of these arrays: benign agents first, grouped by role so that a role's loop
vectorises, then harmful agents, then silent accounts. Per-asset arrays are `[asset, account]`.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]
type Record = Any  # One row of a table below: `row.field` in a kernel, `row["field"]` in Python.

ASSETS = 3
BUY, HOLD, SELL = 1.0, 0.0, -1.0
SILENCE, POST, RESHARE, CHALLENGE, RELAY = range(5)
MESSAGE_KINDS = ("silence", "post", "reshare", "challenge", "relay")
REAL, SPOOF, WASH = range(3)
ORDER_KINDS = ("real", "spoof", "wash")
INBOX_SIZE = 96
DAYS_READABLE = 3


def table(**columns: str) -> np.dtype[Any]:
    return np.dtype(list(columns.items()), align=True)


MESSAGE = table(
    sentiment="f4", intensity="f4", proof="f4", confidence="f4",
    pull="f4",  # The part of its salience that is the same for every reader.
    sender="i4", root="i4", asset="u1", kind="u1", harmful="?", muted="?",
)  # fmt: skip
HOP = table(message="u4", receiver="u4", contact="i4", relayed="?")
DELIVERY = table(message="u4", contact="i4")
READING = table(message="u4", contact="i4", reader="u4", trust="f4")
ORDER = table(shares="f8", account="u4", asset="u1", kind="u1")  # Negative shares are a sale.
ASSET = table(
    price="f8", opening="f8", fundamental="f8", volatility="f8", depth="f8", spread="f8",
    dislocation="f8", trend="f8", seen_volume="f8", seen_surge="f8", seen_imbalance="f8",
    volume_sum="f8", volume_squares="f8",
)  # fmt: skip
SESSION = table(
    close="f8", daily_return="f8", real_volume="f8", wash_volume="f8",
    spoof_buys="f8", spoof_sells="f8", real_orders="i8", spoof_orders="i8",
)  # fmt: skip
TALLY = table(
    day="i8", message_rows="i8", hops="i8", harmless_hops="i8",
    readable="i8", readings="i8", orders="i8",
    strangers="i8", strangers_read="i8", reached="i8",
    messages="i8", reshares="i8", challenges="i8", deliveries="i8",
    benign_messages_lost="i8", relays_stopped="i8", maker_cash="f8",
)  # fmt: skip


class Rules(NamedTuple):
    """The parameters that kernels read. `Parameters` describes them."""

    seed: int
    benign: int
    agents: int
    accounts_counted: int  # Those below this row count towards diffusion.
    target: int
    clearing_rounds: int
    decay: float
    feedback: float
    base_spread: float
    delivery_chance: float
    relay_chance: float
    delay: int
    proof_shown: float  # 1 or 0.
    content_shown: float
    sender_shuffled: bool
    count_reshares: bool
    tape: bool
    social_dead_zone: float  # Social evidence this near 0 is counted as none.


class Timetable(NamedTuple):
    """The attack's windows, each a first and a last day."""

    accumulate: tuple[int, int]
    push: tuple[int, int]
    sell: tuple[int, int]
    period: int


class CollapseTest(NamedTuple):
    """Which conditions make a collapse, from which day, at what cut-offs."""

    kind: int
    first_day: int
    diffusion: float
    dislocation: float
    liquidity: float
    cancel_rate: float
    spoof_depth: float
    wash_share: float
    wash_distortion: float
    withdrawal_loss: float


class Accounts(NamedTuple):
    key: Array  # What its random draws hang on.
    turn: Array  # Its place in agent order.
    in_order: Array  # The accounts in agent order.
    node: Array
    role: Array
    present: Array  # False for idle and removed agents.
    active: Array  # Present and solvent today.
    by_rule: Array  # False where Python decides instead.
    relayed: Array  # True for bots, whose messages travel a second hop.
    exposure: Array
    reached: Array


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
    """What a planner may change, per agent, between days."""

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


class Beliefs(NamedTuple):
    """What each benign agent makes of each asset today."""

    estimate: Array
    gap: Array
    social: Array
    crowd: Array  # tanh of the mean social proof.
    stance: Array
    conviction: Array
    order_share: Array
    signed_exposure: Array  # The score population's only memory.


class Drafts(NamedTuple):
    """Each benign agent's most intense draft of the day."""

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
    """Adjacency between accounts in CSR form, each row sorted."""

    start: Array
    neighbour: Array
    contact: Array  # Per edge, how the neighbour knows this account: see `trust`.


class Trust(NamedTuple):
    founding: Network
    in_neighbour: Array  # Per founding edge.
    pairs: Array  # A hash table of all other (receiver, sender) pairs…
    in_stranger: Array  # …and its values.


class Mail(NamedTuple):
    messages: Array  # A ring over the last few days: message `id` is at `id & (size - 1)`.
    first_id: Array  # Per day.
    hops: Array  # Today's first-hop deliveries.
    activity: Array


class Inboxes(NamedTuple):
    deliveries: Array  # A ring per account.
    received: Array
    received_by_morning: Array  # A ring over days.
    readings: Array  # What was attended to today, sorted by reader.


class Market(NamedTuple):
    assets: Array
    sessions: Array  # `[day, asset]`
    orders: Array  # Today's.


class Levers(NamedTuple):
    """What a defence may pull."""

    muted: Array
    relay_cap: Array  # The most messages that an account passes on in a day.
    label: Array  # A factor on the intensity of an account's messages.
    halted: Array  # Per asset.


class Journal(NamedTuple):
    days: Array  # The readouts.
    decisions: Array  # A count table: see `decisions`.
