"""The one way to add to a society from outside: defences, LLM agents and recorders all use it."""

import difflib
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from wolfmesa.errors import BadInput

if TYPE_CHECKING:
    from wolfmesa.model import WolfSociety


class Extension:
    """Define the moments that you need, and give an instance to `model.add_extension`.

    Act on the model that a moment is given, and keep no other: a fork copies its extensions.
    """

    def __init_subclass__(cls) -> None:
        moments = [name for name in vars(Extension) if name.startswith(("start", "after", "end"))]
        for name in vars(cls).keys() - moments:
            if near := difflib.get_close_matches(name, moments, 1, 0.9):
                raise BadInput(
                    f"{cls.__name__}.{name} would never be called: did you mean {near[0]}?"
                )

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
