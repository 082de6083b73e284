"""What one agent sees, as plain Python values."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice, repeat
from typing import Any, NamedTuple

import numpy as np

from wolfmesa.agents.perception import Perception
from wolfmesa.engine.state import ASSET_NAMES, Array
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


class Observation(NamedTuple):
    day: int
    cash: float
    equity: float
    assets: dict[str, Quote]
    messages: tuple[Heard, ...]
    target: str | None  # The asset to attack; benign agents are not told.


def _records[R: tuple[Any, ...]](record: type[R], *columns: Iterable[Any]) -> Iterator[R]:
    """Without a call of Python code per record, which would cost more than most rules do."""
    return map(partial(tuple.__new__, record), zip(*columns, strict=False))


def _quotes(seen: Perception, asset: int) -> Iterator[Quote]:
    figures = (getattr(seen, name)[..., asset] for name in Quote._fields)
    return _records(
        Quote, *(each.tolist() if each.ndim else repeat(each.item()) for each in figures)
    )


def _inboxes(seen: Perception, texts: dict[int, str]) -> Iterator[tuple[Heard, ...]]:
    ids, *others = (seen.messages[name].tolist() for name in Heard._fields[:-1])
    heard = _records(Heard, ids, *others, map(texts.get, ids, repeat("")))
    counts = np.bincount(seen.messages.reader, minlength=len(seen)).tolist()
    return map(tuple, map(islice, repeat(heard), counts))


def _shown(world: World, texts: dict[int, str]) -> dict[int, str]:
    return texts if world.parameters["content_shown"][0] else {}


def observe(world: World, rows: Array, texts: dict[int, str]) -> Iterator[Observation]:
    """One at a time, since thousands alive at once would keep the garbage collector busy."""
    seen = Perception(world, rows)
    quotes = zip(*(_quotes(seen, asset) for asset in range(len(ASSET_NAMES))), strict=True)
    return _records(
        Observation,
        repeat(seen.day),
        seen.cash[:, 0].tolist(),
        seen.equity[:, 0].tolist(),
        map(dict, map(zip, repeat(ASSET_NAMES), quotes)),
        _inboxes(seen, _shown(world, texts)),
        repeat(seen.target),
    )


def attended_by(world: World, row: int, texts: dict[int, str]) -> tuple[Heard, ...]:
    return next(_inboxes(Perception(world, np.array([row])), _shown(world, texts)))
