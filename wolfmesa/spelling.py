"""Catches a misspelt override in a user's subclass, which Python would accept and never use."""

import difflib
import inspect
from collections.abc import Iterable
from itertools import takewhile
from typing import Any

from wolfmesa.errors import BadInput
from wolfmesa.functions import code_in


def own_classes(cls: type) -> list[type]:
    """The user's classes among its ancestry, from this one up."""
    return list(takewhile(lambda each: not each.__module__.startswith("wolfmesa."), cls.__mro__))


def own_members(cls: type) -> dict[str, Any]:
    return {name: value for each in own_classes(cls)[::-1] for name, value in vars(each).items()}


def _names_used_by(members: Iterable[Any]) -> set[str]:
    functions = (each.fget if isinstance(each, property) else each for each in members)
    unwrapped = map(inspect.unwrap, filter(inspect.isroutine, functions))
    codes = (
        code for each in filter(inspect.isfunction, unwrapped) for code in code_in(each.__code__)
    )
    return {name for code in codes for name in code.co_names}


def check_spelling(cls: type, overridable: Iterable[str]) -> None:
    """Refuse an unused member of nearly the name, and of the kind, of one not overridden."""
    own = own_members(cls)
    left = {name.lower(): name for name in overridable if name not in own and hasattr(cls, name)}
    for name in (each for each in own.keys() - _names_used_by(own.values()) if each[0] != "_"):
        for near in difflib.get_close_matches(name.lower(), left, 1, 0.9):
            pair = own[name], inspect.getattr_static(cls, left[near])
            if type(pair[0]) is type(pair[1]) or all(map(inspect.isroutine, pair)):
                raise BadInput(
                    f"{cls.__name__}.{name} would be ignored: did you mean {left[near]}?"
                )
