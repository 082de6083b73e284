"""Ties each stored episode to the user's code that produced it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from wolfmesa import plugins
from wolfmesa.errors import BadInput, StoppedWithRemedy
from wolfmesa.fingerprint import code_of
from wolfmesa.sources import reload_edited

type Digests = Mapping[str, str]  # By import string.

# What code changes in itself as it runs, such as a counter, does not make it other code.
_before_running: dict[str, str] = {}


def digest_of(thing: Any) -> str:
    digest = code_of(thing).digest
    return _before_running.get(digest, digest)


def class_digest(name: str) -> str:
    original = name.removesuffix(plugins.REPLACED)
    if original != name and plugins.importable(original):
        raise BadInput(f"{original} has been loaded anew since you imported it: import it again")
    return digest_of(plugins.resolve(name))


@contextmanager
def staying_the_same(thing: Any, digest: str) -> Iterator[None]:
    try:
        yield
    finally:
        _before_running[code_of(thing).digest] = digest


def require(expected: Digests) -> None:
    """Make sure that this process has the code that the study began with."""
    if expected:
        plugins.look_in(Path.cwd())  # Dask does not put a worker's folder on the path.
    for name, digest in expected.items():
        if class_digest(name) != digest:
            reload_edited()
        if class_digest(name) != digest:
            raise StoppedWithRemedy(
                f"a worker has other code for {name} than this process. Give it the same files, "
                "and set attributes in those files or as options, or else use one worker"
            )
