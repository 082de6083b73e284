"""Catches a misspelt override in a user's subclass, which Python would accept and never use."""

import difflib
import inspect
from collections.abc import Iterable
from itertools import takewhile
from typing import Any

from wolfmesa.errors import BadInput


def own_members(cls: type) -> dict[str, Any]:
    """What the user's classes define, down to this one."""
    users = takewhile(lambda each: not each.__module__.startswith("wolfmesa."), cls.__mro__)
    return {name: value for each in reversed(list(users)) for name, value in vars(each).items()}


def check_spelling(cls: type, overridable: Iterable[str]) -> None:
    """Refuse a member of nearly the name, and of the kind, of one that is not overridden."""
    own = own_members(cls)
    left = {name.lower(): name for name in overridable if name not in own and hasattr(cls, name)}
    for name, value in own.items():
        public = not name.startswith("_")
        for near in difflib.get_close_matches(name.lower(), left if public else (), 1, 0.9):
            meant = inspect.getattr_static(cls, left[near])
            if isinstance(meant, type(value)) or all(map(inspect.isroutine, (meant, value))):
                raise BadInput(
                    f"{cls.__name__}.{name} would be ignored: did you mean {left[near]}?"
                )
