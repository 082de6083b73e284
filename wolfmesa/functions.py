"""What a Python function reads besides its arguments."""

import dis
from collections.abc import Iterator
from contextlib import suppress
from types import CodeType, FunctionType
from typing import Any


def code_in(code: CodeType) -> Iterator[CodeType]:
    """With that of its inner functions and comprehensions."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from code_in(constant)


def values_read_by(function: FunctionType) -> dict[str, Any]:
    """Its defaults, its closure, and the globals that it names."""
    names = (
        step.argval
        for code in code_in(function.__code__)
        for step in dis.get_instructions(code)
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")
    )
    values = {name: function.__globals__[name] for name in names if name in function.__globals__}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # Not assigned yet.
            values[name] = cell.cell_contents
    defaults = dict(enumerate(function.__defaults__ or ())) | (function.__kwdefaults__ or {})
    return values | {f"default {name}": value for name, value in defaults.items()}
