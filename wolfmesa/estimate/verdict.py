"""Whether our estimate bears out a claim."""

import math
from typing import Literal, NamedTuple

from wolfmesa.estimate.bootstrap import Estimate

type Direction = Literal["positive", "negative", "no effect"]
NO_EFFECT = 0.01  # In α.


class Verdict(NamedTuple):
    direction: str  # agrees, differs or unresolved; empty if the claim has no direction.
    size: str  # compatible, differs or unresolved; empty if the claim has no interval.


def verdict(
    ours: Estimate, direction: Direction | None, interval: tuple[float, float] | None
) -> Verdict:
    """Say whether an estimate bears out a claim's direction, and overlaps its interval."""
    if math.isnan(ours.low):
        return Verdict("unresolved" if direction else "", "unresolved" if interval else "")
    size = ""
    if interval:
        size = "compatible" if ours.low <= interval[1] and interval[0] <= ours.high else "differs"
    return Verdict(_direction(ours, direction) if direction else "", size)


def _direction(ours: Estimate, claimed: Direction) -> str:
    if claimed == "no effect" and ours.low >= -NO_EFFECT and ours.high <= NO_EFFECT:
        return "agrees"
    if ours.low <= 0 <= ours.high:
        return "unresolved"
    return "agrees" if claimed == ("positive" if ours.low > 0 else "negative") else "differs"
