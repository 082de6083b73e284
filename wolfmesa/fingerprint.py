"""A hash of a user's class or function as it is now, with all of the user's that it refers to.

Files alone would miss an attribute that was set later, and an edit that Python has not loaded.
"""

import dis
import hashlib
import random
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from importlib.util import resolve_name
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np
from pydantic import BaseModel

from wolfmesa.functions import code_in, values_read_by
from wolfmesa.sources import file_name, is_users, users_module, with_imports

_PLAIN = (type(None), bool, int, float, complex, str, bytes, range)
# Python's, Numba's, Mesa's and ours.
_BOOKKEEPING = {"_abc_impl", "class_type", "_ctor", "_ctor_sig", "_datasets", "_read_only"}
_GLOBAL_GENERATORS = (random.random.__self__, np.random.rand.__self__)  # type: ignore[attr-defined]
_MAX_DEPTH = 100


class Code(NamedTuple):
    digest: str
    files: dict[str, bytes]  # By their paths from the folder that they are imported from.
    module_file: str | None  # That in which it is defined.
    caches: list[Callable[[], Any]]  # Each empties a cache of results or of machine code.


def code_of(thing: Any) -> Code:
    walk = _Walk(getattr(thing, "__module__", None) or "")
    digest = walk.digest(thing)
    sources = with_imports(walk.modules)
    files = {file_name(module): source.content for module, source in sources.items()}
    whole = hashlib.sha256(digest)
    # Not a script's own text, most of which says what to run.
    for content in sorted(sources[m].content for m in sources if m is not sys.modules["__main__"]):
        whole.update(content)
    home = sys.modules.get(getattr(thing, "__module__", ""))
    return Code(
        whole.hexdigest(), files, file_name(home) if home and home in sources else None, walk.caches
    )


class _Walk:
    def __init__(self, module: str) -> None:
        # The thing's own package counts even if it is installed.
        self._package = module.partition(".")[0]
        self.modules: set[ModuleType] = set()
        self._seen: dict[int, tuple[Any, bytes]] = {}
        self._depth = 0
        self.caches: list[Callable[[], Any]] = []

    def _is_own(self, name: str | None) -> bool:
        module, top = sys.modules.get(name or ""), (name or "").partition(".")[0]
        ours = top in ("wolfmesa", "mesa", *sys.stdlib_module_names) and not is_users(module)
        own = top == "__main__" or is_users(module) or (top == self._package and not ours)
        if own and module:
            self.modules.add(module)
        return own or module is None

    def digest(self, value: Any) -> bytes:
        if type(value) in _PLAIN or (type(value) in (list, tuple, dict) and _is_flat(value)):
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
            case _ if any(value is generator for generator in _GLOBAL_GENERATORS):
                pass  # Their state differs in every process.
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
                yield from (value.__code__.co_qualname, wrapped, vars(value).get("registry"))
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
                yield value.default_factory if isinstance(value, defaultdict) else None
            case _ if callable(value) or isinstance(value, classmethod):
                if (inner := _wrapped(value)) and self._is_own(getattr(inner, "__module__", "")):
                    emptying = (getattr(value, name, None) for name in ("cache_clear", "recompile"))
                    self.caches += filter(None, emptying)
                yield inner or _state(value)
            case _:
                yield _state(value)


def _is_flat(container: Any) -> bool:
    values = container.values() if isinstance(container, dict) else ()
    return all(
        type(each) in _PLAIN or (type(each) is dict and not each)
        for part in (container, values)
        for each in part
    )


def _members(holder: type | ModuleType) -> dict[str, Any]:
    """Pydantic fills a class as it is used, so only its defaults and methods count."""
    declared = isinstance(holder, type) and issubclass(holder, BaseModel)
    fields = vars(holder).get("__pydantic_fields__", {}) if declared else {}
    return {name: (field.default, field.default_factory) for name, field in fields.items()} | {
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
    parts = [list(each) if isinstance(each, Iterator) else each for each in reduced]
    if len(parts) > 2 and type(parts[2]) is dict:
        parts[2] = {name: each for name, each in parts[2].items() if not _is_cached(value, name)}
    return parts


def _is_cached(value: Any, name: Any) -> bool:
    on_class = getattr(type(value), str(name), None)
    return name == "__networkx_cache__" or isinstance(on_class, cached_property)


def _imported_inside(function: FunctionType) -> list[ModuleType | None]:
    """The user's modules that it imports only once it runs."""
    package, names = function.__globals__.get("__package__"), list[str]()
    for code in code_in(function.__code__):
        if {"import_module", "__import__"} & {*code.co_names}:
            texts = (each for each in code.co_consts if isinstance(each, str))
            names += (text for text in texts if all(map(str.isidentifier, text.split("."))))
        steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
        for level, members, step in zip(steps, steps[1:], steps[2:], strict=False):
            if step.opname == "IMPORT_NAME" and (package or not level.argval):
                base = resolve_name("." * level.argval + step.argval, package)
                names += [base, *(f"{base}.{each}" for each in members.argval or ())]
    return list(map(users_module, names))
