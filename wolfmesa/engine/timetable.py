"""Where a day falls in the attack's timetable."""

from wolfmesa.engine.kernel import rule
from wolfmesa.engine.state import Timetable


@rule
def campaign_day(timetable: Timetable, day: int) -> int:
    return day % timetable.period if timetable.period else day


@rule
def within(timetable: Timetable, window: tuple[int, int], day: int) -> bool:
    return window[0] <= campaign_day(timetable, day) <= window[1]
