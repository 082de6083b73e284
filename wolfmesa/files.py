"""Writing files so that a crash leaves no half of one, and a spreadsheet runs none of it."""

import json
import math
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wolfmesa import plugins

if TYPE_CHECKING:
    import pandas as pd

UNFINISHED = ".wolfmesa-unfinished"


def write_whole(path: Path, content: bytes | str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".{path.name}.{os.getpid()}{UNFINISHED}")
    try:
        with unfinished.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def to_json(value: Any) -> str:
    """Strict JSON, in which an undefined number is null."""
    return json.dumps(_defined(value), indent=1, ensure_ascii=False, default=_named) + "\n"


def _named(value: Any) -> str:
    """A class, a function, a path or a network."""
    named = plugins.name_of(value)
    return plugins.import_string(named) if callable(named) else str(named)


def _defined(value: Any) -> Any:
    if type(value).__module__ == "numpy":
        value = value.tolist()
    if isinstance(value, dict):
        return {plugins.name_of(key): _defined(each) for key, each in value.items()}
    if isinstance(value, list | tuple | range):
        return [_defined(each) for each in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def to_csv(table: "pd.DataFrame") -> str:
    """Text that a spreadsheet would take for a formula gets a leading apostrophe."""
    safe = table.rename(columns=_inert_text)
    for name in safe.select_dtypes(exclude=["number", "bool"]):
        safe[name] = safe[name].map(_inert_text)
    return str(safe.to_csv(index=False, lineterminator="\n"))


def _inert_text(cell: Any) -> Any:
    risky = isinstance(cell, str) and cell.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{cell}" if risky else cell
