"""A value as `--set` and the dashboard's address give it."""

import json
from typing import Any


def value_of(text: str) -> Any:
    """JSON where it parses, and otherwise the text itself."""
    try:
        value = json.loads(text)
    except ValueError:
        return text
    return text if value is None else value


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))
