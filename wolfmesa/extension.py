"""The one way to add to a society from outside: defences, LLM agents and recorders all use it."""

import inspect
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from wolfmesa.errors import BadInput
from wolfmesa.spelling import check_spelling, own_members

if TYPE_CHECKING:
    from wolfmesa.model import WolfSociety


class Extension:
    """Define the moments that you need, and give an instance to `model.add_extension`.

    Act on the model that a moment is given, and keep no other: a fork copies its extensions.
    """

    def __init_subclass__(cls) -> None:
        check_spelling(cls, ("fields", *_MOMENTS))

    def fields(self) -> Mapping[str, Any]:
        """Figures so far, to be reported with the episode's own."""
        return {}

    def start_of_day(self, model: "WolfSociety") -> None:
        """Before any agent has read or decided anything."""

    def after_signals(self, model: "WolfSociety") -> None:
        """Agents have read their evidence, and no message has gone out yet."""

    def after_communication(self, model: "WolfSociety") -> None:
        """The messages are delivered, and no order is placed yet."""

    def after_trading(self, model: "WolfSociety") -> None:
        """The market has cleared."""

    def end_of_day(self, model: "WolfSociety") -> None:
        """The day has been read out, and is about to be collected."""

    def after_fork(self, model: "WolfSociety") -> None:
        """This is now the branch's own copy, and the parameters may have changed."""


_MOMENTS = [name for name in vars(Extension) if name.startswith(("start", "after", "end"))]


def check_extension(extension: object) -> None:
    if not isinstance(extension, Extension):
        raise BadInput(f"{extension!r:.60} is not allowed: give an instance of an Extension")
    kind = type(extension)
    moments = {name: getattr(kind, name) for name in own_members(kind).keys() & _MOMENTS}
    if not moments and callable(getattr(kind, "step", None)):
        raise BadInput(f"{kind.__name__}.step would never be called: use {', '.join(_MOMENTS)}")
    for name, method in moments.items():
        if inspect.isgeneratorfunction(method) or inspect.iscoroutinefunction(method):
            raise BadInput(
                f"{kind.__name__}.{name} would never run, since it yields or is async: "
                "give actions to model.submit"
            )
