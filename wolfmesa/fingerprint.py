"""A hash of a user's class or function as it is now, with all of the user's that it refers to.

Files alone would miss an attribute that was set later, and an edit that Python has not loaded.
"""

import dis
import hashlib
import sys
from collections.abc import Iterator, Mapping
from functools import cached_property
from importlib.util import resolve_name
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from wolfmesa.declare import Group
from wolfmesa.functions import code_in, values_read_by
from wolfmesa.sources import file_name, is_users, users_module, with_imports

_PLAIN = (type(None), bool, int, float, complex, str, bytes, range)
_BOOKKEEPING = {"_abc_impl", "_datasets", "_read_only"}  # Python's, Mesa's and ours.
_MAX_DEPTH = 100


class Code(NamedTuple):
    digest: str
    files: dict[str, bytes]  # By their paths from the folder that they are imported from.
    module_file: str | None  # That in which it is defined.


def code_of(thing: Any) -> Code:
    walk = _Walk(getattr(thing, "__module__", None) or "")
    digest = walk.digest(thing)
    sources = with_imports(walk.modules)
    files = {file_name(module): source.content for module, source in sources.items()}
    whole = hashlib.sha256(digest)
    for content in sorted(files.values()):
        whole.update(content)
    home = sys.modules.get(getattr(thing, "__module__", ""))
    return Code(whole.hexdigest(), files, file_name(home) if home and home in sources else None)


class _Walk:
    def __init__(self, module: str) -> None:
        # The thing's own package counts even if it is installed.
        self._package = module.partition(".")[0]
        self.modules: set[ModuleType] = set()
        self._seen: dict[int, tuple[Any, bytes]] = {}
        self._depth = 0

    def _is_own(self, name: str | None) -> bool:
        module, top = sys.modules.get(name or ""), (name or "").partition(".")[0]
        ours = top in ("wolfmesa", "mesa", *sys.stdlib_module_names) and not is_users(module)
        own = top == "__main__" or is_users(module) or (top == self._package and not ours)
        if own and module:
            self.modules.add(module)
        return own or module is None

    def digest(self, value: Any) -> bytes:
        if type(value) in _PLAIN:
            return repr(value).encode()
        if id(value) not in self._seen and self._depth < _MAX_DEPTH:
            self._seen[id(value)] = value, b"itself"
            self._depth += 1
            parts = b",".join(map(self.digest, self._parts(value)))
            self._depth -= 1
            self._seen[id(value)] = value, hashlib.sha256(parts).digest()
        return self._seen.get(id(value), (None, b"too deep"))[1]

    def _parts(self, value: Any) -> Iterator[Any]:
        yield type(value).__qualname__
        match value:
            case CodeType():
                yield from (value.co_code, value.co_consts, value.co_names, value.co_varnames)
            case ModuleType():
                yield _members(value) if self._is_own(value.__name__) else value.__name__
            case type() if self._is_own(value.__module__):
                yield from (value.__qualname__, value.__bases__, _members(value))
            case type():
                yield from (value.__module__, value.__qualname__)
            case FunctionType() if self._is_own(value.__globals__.get("__name__")):
                yield from (value.__code__, values_read_by(value), _imported_inside(value))
                yield vars(value)
            case FunctionType():  # A library's, which may wrap the user's.
                wrapped = getattr(value, "__wrapped__", None)
                yield from (value.__code__.co_qualname, wrapped)
            case property():
                yield from (value.fget, value.fset)
            case cached_property():
                yield value.func
            case set() | frozenset():
                yield from sorted(map(self.digest, value))
            case np.ndarray() if not value.dtype.hasobject:
                yield from (value.shape, str(value.dtype), hashlib.sha256(value.tobytes()).digest())
            case _ if type(value) in (list, tuple):
                yield from value
            case Mapping() if not self._is_own(type(value).__module__):
                yield from (each for item in value.items() for each in item)
            case _ if callable(value) or isinstance(value, classmethod):
                yield _wrapped(value) or _state(value)
            case _:
                yield _state(value)


def _members(holder: type | ModuleType) -> dict[str, Any]:
    """Pydantic fills a group's class as it is used, and its values are among the parameters."""
    declared = isinstance(holder, type) and issubclass(holder, Group)
    return {
        name: value
        for name, value in sorted(vars(holder).items())
        if isinstance(value, FunctionType | classmethod | staticmethod | property)
        or not (declared or name.startswith("__") or name in _BOOKKEEPING)
    }


def _wrapped(value: Any) -> Any:
    """The function inside a `classmethod`, a cache or Numba's dispatcher."""
    return getattr(value, "__wrapped__", None)


def _state(value: Any) -> Any:
    """What pickle would store, which leaves out caches and addresses."""
    try:
        reduced = value.__reduce_ex__(4)
    except Exception:  # A lock or an open file, whose type is all that can be told.
        return None
    if isinstance(reduced, str):
        return reduced
    return [list(each) if isinstance(each, Iterator) else each for each in reduced]


def _imported_inside(function: FunctionType) -> list[ModuleType | None]:
    """The user's modules that it imports only once it runs."""
    package, names = function.__globals__.get("__package__"), []
    for code in code_in(function.__code__):
        steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
        for level, members, step in zip(steps, steps[1:], steps[2:], strict=False):
            if step.opname == "IMPORT_NAME" and (package or not level.argval):
                base = resolve_name("." * level.argval + step.argval, package)
                names += [base, *(f"{base}.{each}" for each in members.argval or ())]
    return list(map(users_module, names))
