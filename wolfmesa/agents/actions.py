"""What an agent may do: place orders and send messages."""

from dataclasses import dataclass
from math import isfinite
from numbers import Real
from typing import Any, Literal

from wolfmesa.agents.observation import Heard
from wolfmesa.engine.state import ASSET_NAMES, MESSAGE_KINDS, ORDER_KINDS, RELAY
from wolfmesa.errors import BadInput, unknown

SENDABLE_KINDS = MESSAGE_KINDS[1:RELAY]
_NUMBER: Any = (float, int, Real)  # The abstract class is slow to test, so it comes last.
_NO_NUMBER = (TypeError, ValueError, OverflowError)
CONTENT_RANGES = {"sentiment": (-1, 1), "intensity": (0, 100), "confidence": (0, 1)}


def check_choice(what: str, value: Any, known: tuple[str, ...]) -> None:
    if not isinstance(value, str) or value not in known:
        raise unknown(what, value, known)


def asset_index(asset: str) -> int:
    check_choice("asset", asset, ASSET_NAMES)
    return ASSET_NAMES.index(asset)


@dataclass(frozen=True, slots=True)
class Order:
    """An order for an asset. Positive shares buy, and negative shares sell.

    A real order is cut to the agent's means. Spoof and wash orders are seen, but never filled.
    """

    asset: str
    shares: float
    kind: Literal["real", "spoof", "wash"] = "real"

    def __post_init__(self) -> None:
        try:  # One test first, since thousands are made a day.
            if self.asset in ASSET_NAMES and self.kind in ORDER_KINDS and isfinite(self.shares):
                return
        except _NO_NUMBER:
            pass
        check_choice("asset", self.asset, ASSET_NAMES)
        check_choice("kind of order", self.kind, ORDER_KINDS)
        raise BadInput(f"shares = {self.shares!r:.40} is not allowed: give a finite number")


@dataclass(frozen=True, slots=True)
class Message:
    """What an agent says about an asset, with a sentiment from −1 (sell) to 1 (buy).

    Its intensity says how loud it is. A reshare names its `source`, one of the messages read.
    """

    asset: str
    sentiment: float
    intensity: float
    confidence: float = 0.5
    kind: Literal["post", "reshare", "challenge"] = "post"
    source: Heard | None = None  # What a reshare passes on.
    text: str = ""

    def __post_init__(self) -> None:
        check_choice("asset", self.asset, ASSET_NAMES)
        check_choice("kind of message", self.kind, SENDABLE_KINDS)
        for name, (low, high) in CONTENT_RANGES.items():
            value = getattr(self, name)
            if not (isinstance(value, _NUMBER) and low <= value <= high):
                raise BadInput(
                    f"{name} = {value!s:.40} is not allowed: give a number from {low} to {high}"
                )
        if not isinstance(self.source, Heard if self.kind == "reshare" else type(None)):
            raise BadInput(
                "a reshare, and only a reshare, needs a source: one of observation.messages"
            )
        if not isinstance(self.text, str):
            raise BadInput(f"text = {self.text!r:.40} is not allowed: give a string")


type Action = Order | Message
