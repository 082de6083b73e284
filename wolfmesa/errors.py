"""The ways in which wolfmesa stops on purpose. Each carries one line for the user."""

import difflib
import traceback
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

_MAX_CHOICES_LISTED = 16


class BadInput(ValueError):
    """The user's input cannot be run. The command line exits with status 2."""

    def __init__(self, message: str, parameter: str | None = None) -> None:
        super().__init__(message)
        self.parameter = parameter  # The one at fault, where a form can mark it.


class Stopped(RuntimeError):
    """Valid work could not be finished. The command line exits with status 1."""


class StoppedWithRemedy(Stopped):
    """Its message already says how to go on."""


class EpisodeFailed(Stopped):
    """One episode has no result. A study records it as failed, never as a survival, and goes on."""

    fields: Mapping[str, object] = {}  # What is known all the same, such as what it spent.


@contextmanager
def raised_by_user(what: str) -> Iterator[None]:
    """Puts an exception in the user's code into one line, with the place."""
    try:
        yield
    except (BadInput, Stopped, MemoryError):
        raise
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)[2:]
        own = [frame for frame in frames if "site-packages" not in frame.filename] or frames
        place = f" in {Path(own[-1].filename).name}, line {own[-1].lineno}" if own else ""
        raise BadInput(f"{what} raised {type(error).__name__}{place}: {error}") from error


def unknown(what: str, name: object, known: Iterable[str]) -> BadInput:
    """Refuse a name, with a valid one if any is near. A table's entry is known by its end too."""
    names = list(known)
    few = len(names) <= _MAX_CHOICES_LISTED
    spellings = {each.rpartition(".")[2]: each for each in reversed(names)}
    spellings |= {each.lower(): each for each in names}
    if near := difflib.get_close_matches(str(name).lower(), spellings, 1, 0.6 if few else 0.8):
        return BadInput(f"unknown {what} {name!r}: did you mean {spellings[near[0]]!r}?")
    choices = f": choose from {', '.join(names)}" if few and names else ""
    return BadInput(f"unknown {what} {name!r}{choices}")
