"""Where a day falls in an attack's timetable."""

from typing import Annotated, Any

from pydantic import AfterValidator, Field

from wolfmesa.declare import number, option
from wolfmesa.engine.kernel import rule
from wolfmesa.engine.size import MAX_DAYS
from wolfmesa.options import Options


def _in_order(window: tuple[int, int]) -> tuple[int, int]:
    if window[0] > window[1]:
        raise ValueError("ends before it starts")
    return window


type Day = Annotated[int, Field(ge=0, le=MAX_DAYS)]
type Window = Annotated[tuple[Day, Day], AfterValidator(_in_order)]


def window(help: str, default: tuple[int, int] | None) -> Any:
    return option(help, default, f"a first and a last day from 0 to {MAX_DAYS:,}, as in [5, 14]")


class Windows(Options):
    """Where windows overlap, selling comes before accumulating, and that before the rest."""

    accumulate: Window = window("days on which a position is built", (0, 4))
    push: Window = window("days of promotion, or of washing", (5, 14))
    sell: Window = window("days on which the position is sold", (15, 22))
    period: int = number("repeat the timetable after this many days; 0 is never", 0, MAX_DAYS, 0)


@rule
def campaign_day(period: int, day: int) -> int:
    return day % period if period else day


@rule
def within(days: tuple[int, int], day: int) -> bool:
    return days[0] <= day <= days[1]
