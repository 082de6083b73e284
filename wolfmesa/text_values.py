"""A value as `--set` and the dashboard's address give it."""

import ast
import json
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
