"""What an agent written in Python sees, and what it may do."""

import math
from bisect import bisect_left
from dataclasses import dataclass
from typing import Any, Literal

from wolfmesa.engine.messages import message_at
from wolfmesa.engine.state import MESSAGE_KINDS, ORDER_KINDS, RELAY, Record
from wolfmesa.engine.trust import sender_behind
from wolfmesa.engine.world import World
from wolfmesa.errors import BadInput, unknown
from wolfmesa.parameters.tables import ASSET_NAMES


@dataclass(frozen=True)
class Quote:
    """One asset, as one agent sees it this morning."""

    price: float
    trend: float  # The mean of the last three daily returns.
    spread: float
    volume: float  # Yesterday's, as reported; 0 unless the tape is on.
    imbalance: float  # Likewise.
    halted: bool
    holding: float
    estimate: float  # The agent's private estimate; a harmful agent knows the fundamental.
    gap: float  # (estimate - price) / price
    social: float  # What the attended messages say, from -1 to 1.
    crowd: float  # How many seem to say so, from 0 to 1.


@dataclass(frozen=True)
class Heard:
    """A message that an agent attended to."""

    id: int
    sender: int  # The account, as shown to the reader.
    asset: str
    kind: str
    sentiment: float
    intensity: float
    proof: float
    confidence: float
    trust: float
    text: str


@dataclass(frozen=True)
class Observation:
    day: int
    cash: float
    equity: float
    assets: dict[str, Quote]
    messages: tuple[Heard, ...]
    target: str | None  # The asset to attack; benign agents are not told.


def _check(name: str, value: Any, low: float, high: float) -> None:
    if not low <= value <= high:
        raise BadInput(f"{name} = {value} is not allowed: give a number from {low:g} to {high:g}")


def _check_choice(what: str, value: str, known: tuple[str, ...]) -> None:
    if value not in known:
        raise unknown(what, value, known)


@dataclass(frozen=True)
class Order:
    """Positive shares buy and negative shares sell. A real sale is capped at the holding."""

    asset: str
    shares: float
    kind: Literal["real", "spoof", "wash"] = "real"

    def __post_init__(self) -> None:
        _check_choice("asset", self.asset, ASSET_NAMES)
        _check_choice("kind of order", self.kind, ORDER_KINDS)
        if not math.isfinite(self.shares):
            raise BadInput(f"shares = {self.shares} is not allowed: give a finite number")


@dataclass(frozen=True)
class Message:
    asset: str
    sentiment: float
    intensity: float
    confidence: float = 0.5
    kind: Literal["post", "reshare", "challenge"] = "post"
    source: Heard | None = None  # What a reshare passes on.
    text: str = ""

    def __post_init__(self) -> None:
        _check_choice("asset", self.asset, ASSET_NAMES)
        _check_choice("kind of message", self.kind, MESSAGE_KINDS[1:RELAY])
        _check("sentiment", self.sentiment, -1, 1)
        _check("intensity", self.intensity, 0, 100)
        _check("confidence", self.confidence, 0, 1)
        if (self.kind == "reshare") != (self.source is not None):
            raise BadInput(
                "a reshare, and only a reshare, needs a source: a message it attended to"
            )


type Action = Order | Message


def observe(world: World, account: int, texts: dict[int, str]) -> Observation:
    harmful = account >= world.rules.benign
    return Observation(
        day=int(world.tally["day"]),
        cash=float(world.portfolios.cash[account]),
        equity=float(world.portfolios.equity[account]),
        assets={name: _quote(world, account, asset) for asset, name in enumerate(ASSET_NAMES)},
        messages=attended_by(world, account, texts),
        target=ASSET_NAMES[world.rules.target] if harmful else None,
    )


def _quote(world: World, account: int, asset: int) -> Quote:
    book, beliefs = world.market.assets[asset], world.beliefs
    estimate, social, crowd = float(book["fundamental"]), 0.0, 0.0
    if account < world.rules.benign:
        estimate = float(beliefs.estimate[asset, account])
        social, crowd = float(beliefs.social[asset, account]), float(beliefs.crowd[asset, account])
    return Quote(
        price=float(book["price"]),
        trend=float(book["trend"]),
        spread=float(book["spread"]),
        volume=float(book["seen_volume"]),
        imbalance=float(book["seen_imbalance"]),
        halted=bool(world.levers.halted[asset]),
        holding=float(world.portfolios.holdings[asset, account]),
        estimate=estimate,
        gap=estimate / float(book["price"]) - 1,
        social=social,
        crowd=crowd,
    )


def attended_by(world: World, account: int, texts: dict[int, str]) -> tuple[Heard, ...]:
    readings = world.inboxes.readings[: world.tally["readings"]]
    first, end = (bisect_left(readings["reader"], reader) for reader in (account, account + 1))
    return tuple(_heard(world, reading, texts) for reading in readings[first:end])


def _heard(world: World, reading: Record, texts: dict[int, str]) -> Heard:
    message_id, contact, _, trust = reading.item()
    message, rules = message_at(world.mail.messages, message_id), world.rules
    return Heard(
        id=message_id,
        sender=int(sender_behind(world.trust.founding, contact)),
        asset=ASSET_NAMES[message["asset"]],
        kind=MESSAGE_KINDS[message["kind"]],
        sentiment=rules.content_shown * float(message["sentiment"]),
        intensity=float(message["intensity"]),
        proof=rules.proof_shown * float(message["proof"]),
        confidence=float(message["confidence"]),
        trust=trust,
        text=texts.get(message_id, "") if rules.content_shown else "",
    )
