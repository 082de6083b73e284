"""The user's own source files: which they are, and what they held when they were imported."""

import ast
import importlib
import os
import struct
import sys
import sysconfig
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.machinery import SourceFileLoader
from importlib.util import find_spec, resolve_name
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from wolfmesa.errors import BadInput


class Source(NamedTuple):
    path: Path
    content: bytes
    spec: Any  # Of the module as it was imported; a reload gives it a new one.


_SCRIPTS = ("__main__", "__mp_main__")
_imported: dict[ModuleType, Source] = {}


@cache
def _is_installed(file: str) -> bool:
    places = sysconfig.get_path("stdlib"), sysconfig.get_path("purelib"), Path(__file__).parent
    path = Path(file).resolve()
    in_a_library = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    return in_a_library or any(path.is_relative_to(Path(str(each)).resolve()) for each in places)


def is_users(module: ModuleType | None) -> bool:
    """Whether it has a file that belongs neither to Python nor to an installed library."""
    file = getattr(module, "__file__", None)
    if not file and (spec := getattr(module, "__spec__", None)):  # A folder with no __init__.py.
        file = next(iter(spec.submodule_search_locations or ()), None)
    return isinstance(file, str) and not _is_installed(file)


def _source_of(module: ModuleType) -> Source:
    known = _imported.get(module)
    if not known or known.spec is not module.__spec__:
        path = Path(str(module.__file__))
        known = _imported[module] = Source(path, path.read_bytes(), module.__spec__)
    return known


def _edited_before_we_looked(module: ModuleType) -> bool:
    """Python notes in a module's bytecode the time and size of the source that it imported."""
    cached = Path(getattr(module, "__cached__", None) or "")
    if sys.dont_write_bytecode or type(module.__loader__) is not SourceFileLoader:
        return False
    if not (
        cached.is_file()
        and os.access(cached.parent, os.W_OK)
        and Path(str(module.__file__)).is_file()
    ):
        return False
    header, status = cached.read_bytes()[4:16], Path(str(module.__file__)).stat()
    return header[:4] == bytes(4) and header != struct.pack(
        "<3I", 0, int(status.st_mtime) % 2**32, status.st_size
    )


@lru_cache(maxsize=1024)
def _imported_names(content: bytes, package: str | None) -> list[str]:
    """Every module that an import statement may mean, with the packages that hold it."""
    try:
        statements = list(ast.walk(ast.parse(content)))
    except (SyntaxError, ValueError):  # A compiled module.
        return []
    found: list[str] = []
    for node in statements:
        names = []
        if isinstance(node, ast.Import):
            names = [each.name for each in node.names]
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            base = resolve_name("." * node.level + (node.module or ""), package)
            names = [f"{base}.{each.name}" for each in node.names]
        for parts in (name.split(".") for name in names):
            found += (".".join(parts[: end + 1]) for end in range(len(parts)))
    return found


def users_module(name: str) -> ModuleType | None:
    """The module, imported now if need be, provided that it is the user's."""
    top = name.partition(".")[0]
    if name not in sys.modules and (spec := top != "__main__" and find_spec(top)):
        places = [spec.origin] if spec.has_location else spec.submodule_search_locations or ()
        if any(not _is_installed(place) for place in places):
            try:
                importlib.import_module(name)
            except ImportError:  # It is an attribute, or the code does without it.
                return None
    return sys.modules[name] if is_users(sys.modules.get(name)) else None


def _has_a_file(module: ModuleType) -> bool:
    return Path(getattr(module, "__file__", None) or "").is_file()


def with_imports(modules: Iterable[ModuleType]) -> dict[ModuleType, Source]:
    """These modules, and those of the user's that they have imported, directly or not."""
    found: dict[ModuleType, Source] = {}
    waiting = list(filter(_has_a_file, modules))
    while waiting:
        if (module := waiting.pop()) not in found:
            if module not in _imported and _edited_before_we_looked(module):
                _imported[module] = Source(Path(str(module.__file__)), b"", module.__spec__)
            found[module] = source = _source_of(module)
            names = [*_imported_names(source.content, module.__package__), module.__package__ or ""]
            loaded = (sys.modules[name] for name in names if is_users(sys.modules.get(name)))
            waiting += filter(_has_a_file, loaded)
    return found


def reload_edited() -> bool:
    """Reload each module whose file has changed, and those that import it. Says if any was."""
    current = [each for each in list(_imported) if sys.modules.get(each.__name__) is each]
    edited = {
        module
        for module in current
        if (source := _source_of(module)).path.is_file()
        and source.path.read_bytes() != source.content
    }
    needs = {module: with_imports([module]).keys() for module in current} if edited else {}
    for module in sorted(needs, key=lambda module: len(needs[module])):
        if needs[module] & edited and module.__name__ not in _SCRIPTS:
            # Bytecode is dated to the second, so it can outlive a quick edit.
            if cached := getattr(module, "__cached__", None):
                Path(cached).unlink(missing_ok=True)
            before = _imported[module]
            try:
                importlib.reload(module)
            except Exception as error:  # The user's module may raise anything as it loads.
                _imported[module] = before._replace(spec=module.__spec__)
                problem = f"{type(error).__name__}: {error}"
                raise BadInput(f"cannot load {before.path} again: {problem}") from error
    return any(module.__name__ not in _SCRIPTS for module in edited)


def file_name(module: ModuleType) -> str:
    """Its path from the folder that it is imported from."""
    path = Path(str(module.__file__))
    depth = len((module.__package__ or "").split(".")) if module.__package__ else 0
    return Path(*path.parts[-1 - depth :]).as_posix()
