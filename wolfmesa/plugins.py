"""Users' classes, named by import string (`module:Class`) so that they reach worker processes."""

import importlib
import itertools
import pkgutil
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

from wolfmesa.errors import BadInput
from wolfmesa.sources import is_users

IMPORT_STRING = re.compile(r"[\w.]+:(?!\d)[\w.<>#]*")

# Classes handed over as objects, which their names do not lead to.
_unreachable: dict[str, type] = {}
# Modules that gave way to a namesake in another folder, by their file.
_set_aside: dict[str | None, dict[str, ModuleType]] = {}


def import_string(thing: Any) -> str:
    named = thing if hasattr(thing, "__qualname__") else type(thing)
    return f"{named.__module__}:{named.__qualname__}"


def name_of(plugin: object) -> object:
    """A built-in class's name, or another's import string. Anything else is returned as it is."""
    if not isinstance(plugin, type):
        return plugin
    if built_in := vars(plugin).get("built_in_name"):
        return built_in
    name, found = import_string(plugin), _under_its_name(plugin)
    if found is plugin:
        _unreachable.pop(name, None)
        return name
    # A factory makes many classes of one name, and a reload leaves the old one behind.
    numbered = (f"{name}#{number}" for number in itertools.count(2))
    names = numbered if found else itertools.chain([name], numbered)
    return next(each for each in names if _unreachable.setdefault(each, plugin) is plugin)


def shown(name: str) -> str:
    """Without the number that tells namesakes apart."""
    return name.partition("#")[0]


def _under_its_name(thing: Any) -> object:
    module, _, path = import_string(thing).partition(":")
    found: object = sys.modules.get(module)
    for part in path.split("."):
        found = getattr(found, part, None)
    return found


def require_current(thing: Any) -> None:
    """Refuse a class or a function that a reload of its file has left behind."""
    name, found = import_string(thing), _under_its_name(thing)
    if found and found is not thing and type(found) is type(thing) and importable(name):
        raise BadInput(f"{name} has been loaded anew since you imported it: import it again")


def resolve(name: str) -> Any:
    try:
        return _unreachable.get(name) or pkgutil.resolve_name(name)
    except Exception as error:  # The user's module may raise anything as it loads.
        why = "leave out .py" if ".py:" in name else f"{type(error).__name__}: {error}"
        raise BadInput(f"cannot load {name!r}: {why}") from error


def load[T](name: str, base: type[T]) -> type[T]:
    plugin = resolve(name)
    if not (isinstance(plugin, type) and issubclass(plugin, base)):
        raise BadInput(f"{name!r} must be a subclass of {base.__name__}")
    return plugin


def importable(name: str) -> bool:
    """Whether another process can load it, which it cannot from a notebook or a function."""
    module = sys.modules.get(name.partition(":")[0])
    return name not in _unreachable and Path(getattr(module, "__file__", None) or "").is_file()


def look_in(folder: Path) -> None:
    """Let import strings name modules in this folder."""
    if (entry := str(folder.resolve())) not in sys.path:
        sys.path.append(entry)


@contextmanager
def looking_first_in(folder: Path | None) -> Iterator[None]:
    """Meanwhile this folder's modules win over their namesakes, even those already imported."""
    if folder is None:
        yield
        return
    look_in(folder)
    importlib.invalidate_caches()
    names = {path.stem for path in folder.iterdir()}

    def follow_the_path() -> None:
        for name in names & sys.modules.keys() - {"__main__"}:
            loaded, wanted = sys.modules[name], PathFinder.find_spec(name)
            if wanted and is_users(loaded) and wanted.origin != getattr(loaded, "__file__", None):
                parts = [each for each in sys.modules if each.partition(".")[0] == name]
                _set_aside[getattr(loaded, "__file__", None)] = {
                    each: sys.modules.pop(each) for each in parts
                }
                sys.modules.update(_set_aside.pop(wanted.origin, {}))

    sys.path.insert(0, entry := str(folder.resolve()))
    try:
        follow_the_path()
        yield
    finally:
        sys.path.remove(entry)
        follow_the_path()
