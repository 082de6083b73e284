"""A Mesa model whose step is a day of phases, with the user's own events between them."""

import math
from collections.abc import Callable
from functools import wraps
from typing import Any

import mesa

from wolfmesa.errors import BadInput, Stopped

PHASES = ("signals", "communication", "trading", "observation")
_ENDS = (0.25, 0.5, 0.75, 1.0)  # Of each phase, within its day.


def phase[M: "DailyModel"](run: Callable[[M], None]) -> Callable[[M], None]:
    """Moves the clock on to this phase, whoever calls it, and keeps the phases in order."""
    place = PHASES.index(run.__name__)

    @wraps(run)
    def on_time(model: M) -> None:
        if model._reach(place):
            model._in_phase = True
            try:
                run(model)
            except BaseException as error:
                model._failure = str(error) or type(error).__name__
                model.running = False
                raise
            model._in_phase = False

    return on_time


class DailyModel(mesa.Model):  # type: ignore[misc]
    """Mesa calls `step` once its events up to t + 1 have run. Here it is called at t instead, and
    each phase runs the events before its own time, so an overridden `step` surrounds the day.

    This is the one place that relies on how Mesa 3 advances time.
    """

    time: float
    _time: float  # Behind `time`, which Mesa makes observable, and so slow to read and to set.

    def __init__(self, rng: int) -> None:
        super().__init__(rng=rng)
        self._default_schedule.cancel()
        self._phases_begun = 0
        self._in_phase = False
        self._failure: str | None = None

    @property
    def finished(self) -> bool:
        raise NotImplementedError

    @property
    def next_phase(self) -> str:
        return PHASES[self._phases_begun]

    @property
    def between_days(self) -> bool:
        return not (self._phases_begun or self._in_phase)

    def step(self) -> None:
        """Run one day, or what is left of it."""
        for name in PHASES[self._phases_begun :]:
            getattr(self, name)()

    def _advance_time(self, until: float) -> None:
        now = self._time
        while (tomorrow := math.floor(now) + 1) <= until:
            self._do_step()
            if (now := self._time) < tomorrow - 1 + _ENDS[0] and self.running:
                raise BadInput("no day ran: an overridden step must call super().step()")
            if self._event_list._events or now < tomorrow:
                super()._advance_time(max(now, tomorrow))
                now = self._time
        if now >= until and not self._event_list._events:
            return
        for place in range(self._phases_begun, len(PHASES)):
            if self._time_of(place) <= until:
                getattr(self, PHASES[place])()
        if until > self.time or self._event_list:
            super()._advance_time(max(self.time, until))

    def _time_of(self, place: int) -> float:
        return self._time // 1 + _ENDS[place]

    def _reach(self, place: int) -> bool:
        """Whether there is a day left to run."""
        if self._failure:
            raise Stopped(f"this society stopped mid-day, so build it anew: {self._failure}")
        if self.finished:
            return False
        if place != self._phases_begun:
            raise BadInput(
                f"{self.next_phase} must run before {PHASES[place]}: "
                "call each phase once a day, and in an override call super()"
            )
        time = self._time_of(place)
        if self._event_list._events:  # Its `len` would cost a call in every phase.
            super()._advance_time(math.nextafter(time, 0))
        self._phases_begun = (place + 1) % len(PHASES)
        setattr(self, "time" if self.subscribers else "_time", time)
        return True

    def pending_calls(self) -> list[Any]:
        """The functions that the user has scheduled, and that are still to run."""
        events = self._event_list.peek_ahead(len(self._event_list)) if self._event_list else []
        calls = [event.fn() for event in events]
        repeats = [generator.function() for generator in self._event_generators]
        once = (
            call for call in calls if getattr(call, "__self__", 0) not in self._event_generators
        )
        return [call for call in (*once, *repeats) if call]
