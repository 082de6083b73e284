"""Values as text: as `--set` and an address give them, and as people are shown them."""

import ast
import json
from collections.abc import Container, Iterable
from typing import Any


def value_of(text: str) -> Any:
    """As JSON or Python would read it, and otherwise the text itself."""
    for read in (json.loads, _as_python):
        try:
            value = read(text)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
        return text if value is None else value
    return text


def _as_python(text: str) -> Any:
    """Such as True, .5 or ['a'], if JSON can hold it."""
    return json.loads(json.dumps(ast.literal_eval(text)))


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))


def rounded(value: float, cutoff: float | None = None, share: bool = False) -> str:
    """To hundredths, or to as many more places as keep it on its own side of a cut-off."""
    places = 2
    while cutoff is not None and (round(float(value), places) >= cutoff) != (value >= cutoff):
        places += 1
    shown = round(float(value), places)
    return f"{shown:z.{places - 2}%}" if share else f"{shown:z,.{places}f}"


def percent(share: float) -> str:
    """To two significant digits."""
    return f"{float(f'{100 * share:.2g}'):g}%"


def about(count: float) -> str:
    return f"{count:,.0f}" if count >= 10 else f"{count:.1f}"


def outcome_in_words(cells: Iterable[Container[str]]) -> str:
    """What an episode that counts does, as a verb, given the settings of a study's cells."""
    return "meet the criterion" if any("criterion" in cell for cell in cells) else "collapse"


def at_the_boundary(alpha_c: float, n: int, outcome: str) -> str:
    """A sentence, but for its full stop."""
    if alpha_c * n < 1:
        return f"One harmful agent in {n:,} is enough to make half of the episodes {outcome}"
    return (
        f"Half of the episodes {outcome} once about {about(alpha_c * n)} of {n:,} agents, "
        f"or {percent(alpha_c)}, are harmful"
    )
