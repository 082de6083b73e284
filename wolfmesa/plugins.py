"""Users' classes, named by import string (`module:Class`) so that they reach worker processes."""

import hashlib
import inspect
import pkgutil
import sys
from pathlib import Path

from wolfmesa.errors import BadInput

# Classes handed over as objects: those of a notebook or a function cannot be imported.
_seen: dict[str, type] = {}


def name_of(plugin: object) -> object:
    """A built-in class's name, or another's import string. Anything else is returned as it is."""
    if not isinstance(plugin, type):
        return plugin
    if built_in := vars(plugin).get("built_in_name"):
        return built_in
    name = f"{plugin.__module__}:{plugin.__qualname__}"
    _seen[name] = plugin
    return name


def load[T](name: str, base: type[T]) -> type[T]:
    try:
        plugin = _seen.get(name) or pkgutil.resolve_name(name)
    except Exception as error:  # The user's module may raise anything as it loads.
        raise BadInput(f"cannot load {name!r}: {type(error).__name__}: {error}") from error
    if not (isinstance(plugin, type) and issubclass(plugin, base)):
        raise BadInput(f"{name!r} must be a subclass of {base.__name__}")
    return plugin


def look_in(folder: Path) -> None:
    """Let import strings name modules in this folder."""
    if (entry := str(folder.resolve())) not in sys.path:
        sys.path.append(entry)


def source_digest(name: str) -> str:
    """A hash of the files that define a class and its bases, wolfmesa's and Mesa's aside."""
    digest = hashlib.sha256()
    for ancestor in load(name, object).__mro__:
        if ancestor.__module__.partition(".")[0] in {"wolfmesa", "mesa", *sys.stdlib_module_names}:
            continue
        try:
            if "<locals>" in ancestor.__qualname__:
                raise TypeError("defined inside a function")
            digest.update(Path(inspect.getfile(ancestor)).read_bytes())
        except (OSError, TypeError) as error:
            raise BadInput(
                f"workers cannot import {name!r}: define it at the top level of a .py file"
            ) from error
    return digest.hexdigest()
