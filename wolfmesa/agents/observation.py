"""What one agent sees, as plain Python values."""

from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from wolfmesa.agents.perception import Perception, messages_read
from wolfmesa.engine.columns import Columns
from wolfmesa.engine.state import ASSET_NAMES, MESSAGE_KINDS, Array
from wolfmesa.engine.world import World


class Quote(NamedTuple):
    """One asset, as one agent sees it this morning."""

    price: float
    trend: float  # The mean of the last few daily returns.
    spread: float
    volume: float  # Yesterday's, as reported; 0 unless the tape is on.
    imbalance: float  # Likewise.
    halted: bool
    holding: float
    estimate: float  # The agent's private estimate; a harmful agent knows the fundamental.
    gap: float  # (estimate - price) / price
    social: float  # What the attended messages say, from -1 to 1.
    crowd: float  # How many seem to say so, from 0 to 1.


class Heard(NamedTuple):
    """A message that an agent attended to."""

    id: int
    sender: int  # The node, as shown to the reader.
    asset: str
    kind: str
    sentiment: float
    intensity: float
    proof: float
    confidence: float
    trust: float
    text: str


class _Observation(NamedTuple):
    day: int
    cash: float
    equity: float
    assets: dict[str, Quote]
    messages: Any
    target: str | None  # The asset to attack; benign agents are not told.
    # What a harmful agent's own account shows it.
    followers: int | None = None
    reach: int | None = None  # Deliveries of its messages of yesterday, relays included.
    muted: bool | None = None


class Observation(_Observation):
    """What one agent sees this morning: its wealth, each asset's figures, and its messages."""

    @cached_property  # They cost more than all the rest.
    def messages(self) -> tuple[Heard, ...]:
        """The messages that it attended to."""
        given = super().messages
        return tuple(given() if callable(given) else given)

    def __repr__(self) -> str:
        return repr(_Observation(*self)._replace(messages=self.messages)).lstrip("_")


def _records[R: tuple[Any, ...]](record: type[R], *columns: Iterable[Any]) -> Iterator[R]:
    """Without a call of Python code per record, which would cost more than most rules do."""
    return map(partial(tuple.__new__, record), zip(*columns, strict=False))


def _quotes(seen: Perception, asset: int) -> Iterator[Quote]:
    figures = (getattr(seen, name)[..., asset] for name in Quote._fields)
    return _records(
        Quote, *(each.tolist() if each.ndim else repeat(each.item()) for each in figures)
    )


def _heard_columns(read: Columns, texts: dict[int, str]) -> list[list[Any]]:
    ids = read.id.tolist()
    return [
        ids,
        read.sender.tolist(),
        # Looked up, since NumPy would make a new string for each.
        list(map(ASSET_NAMES.__getitem__, read.asset_number.tolist())),
        list(map(MESSAGE_KINDS.__getitem__, read.kind_number.tolist())),
        *(read[name].tolist() for name in Heard._fields[4:-1]),
        list(map(texts.get, ids, repeat(""))),
    ]


def _shown(world: World, texts: dict[int, str]) -> dict[int, str]:
    return texts if world.parameters["content_shown"][0] else {}


def heard_at(world: World, places: Array, texts: dict[int, str]) -> Iterator[Heard]:
    """The messages at these places among today's readings."""
    return _records(Heard, *_heard_columns(messages_read(world, places), _shown(world, texts)))


class _Inboxes:
    """What some agents attended to today. It is a copy, so it still holds on a later day."""

    def __init__(self, world: World, seen: Perception, texts: dict[int, str]) -> None:
        self._read, self._texts = seen.messages, _shown(world, texts)
        self._starts = np.searchsorted(self._read.reader, np.arange(len(seen) + 1)).tolist()

    @cached_property
    def _columns(self) -> list[list[Any]]:
        return _heard_columns(self._read, self._texts)

    def of(self, reader: int) -> Iterable[Heard]:
        first, end = self._starts[reader : reader + 2]
        return _records(Heard, *[each[first:end] for each in self._columns]) if first < end else ()


def observe(world: World, rows: Array, texts: dict[int, str]) -> Iterator[Observation]:
    """One at a time, since thousands alive at once would keep the garbage collector busy."""
    seen = Perception(world, rows)
    quotes = zip(*(_quotes(seen, asset) for asset in range(len(ASSET_NAMES))), strict=True)
    own = (
        getattr(seen, name)[:, 0].tolist() if seen.target else repeat(None)
        for name in ("followers", "reach", "muted")
    )
    return _records(
        Observation,
        repeat(seen.day),
        seen.cash[:, 0].tolist(),
        seen.equity[:, 0].tolist(),
        map(dict, map(zip, repeat(ASSET_NAMES), quotes)),
        map(partial, repeat(_Inboxes(world, seen, texts).of), range(len(seen))),
        repeat(seen.target),
        *own,
    )


def attended_by(world: World, row: int, texts: dict[int, str]) -> tuple[Heard, ...]:
    return tuple(_Inboxes(world, Perception(world, np.array([row])), texts).of(0))
