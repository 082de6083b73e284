"""The ways in which wolfmesa stops on purpose. Each carries one line for the user."""

import difflib
from collections.abc import Iterable, Mapping


class BadInput(ValueError):
    """The user's input cannot be run. The command line exits with status 2."""


class Stopped(RuntimeError):
    """Valid work could not be finished. The command line exits with status 1."""


def unknown(what: str, name: object, known: Iterable[str]) -> BadInput:
    """Refuse a name, with the nearest valid one."""
    names = list(known)
    nearest = difflib.get_close_matches(str(name).lower(), names, n=1, cutoff=0.6)
    if not nearest and len(names) <= 16:
        return BadInput(f"unknown {what} {name!r}: choose from {', '.join(names)}")
    nearest = nearest or difflib.get_close_matches(str(name).lower(), names, n=1, cutoff=0)
    return BadInput(f"unknown {what} {name!r}: did you mean {nearest[0]!r}?")


class EpisodeFailed(Stopped):
    """One episode has no result. A study records it as failed, never as a survival, and goes on."""

    fields: Mapping[str, object] = {}  # What is known all the same, such as what it spent.
