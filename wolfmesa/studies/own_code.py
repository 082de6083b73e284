"""Ties each stored episode to the user's code that produced it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from wolfmesa import plugins
from wolfmesa.errors import StoppedWithRemedy
from wolfmesa.fingerprint import code_of
from wolfmesa.sources import reload_edited

type Digests = Mapping[str, str]  # By import string.

# What code changes in itself as it runs, such as a counter, does not make it other code.
_before_running: dict[str, str] = {}
_last_digest: dict[str, str] = {}
_checked: dict[str, tuple[Any, str]] = {}  # In a worker: each class, with its digest.


def digest_of(thing: Any) -> str:
    plugins.require_current(thing)
    code, name = code_of(thing), plugins.import_string(thing)
    digest = _before_running.get(code.digest, code.digest)
    if _last_digest.get(name) != digest:
        _last_digest[name] = digest
        for forget in code.caches:  # They may hold what other code computed.
            forget()
    return digest


def class_digest(name: str) -> str:
    return digest_of(plugins.resolve(name))


@contextmanager
def staying_the_same(thing: Any, digest: str) -> Iterator[None]:
    try:
        yield
    finally:
        _before_running[code_of(thing).digest] = digest


def require(expected: Digests) -> None:
    """Make sure that this worker has the code that the study began with."""
    if expected:
        plugins.look_in(Path.cwd())  # Dask does not put a worker's folder on the path.
    for name, digest in expected.items():
        if _checked.get(name) == (plugins.resolve(name), digest):
            continue
        reload_edited()
        if class_digest(name) != digest:
            raise StoppedWithRemedy(
                f"a worker has other code for {name} than this process. Give it the same files, "
                "and set attributes in those files or as options, or else use one worker"
            )
        _checked[name] = plugins.resolve(name), digest
