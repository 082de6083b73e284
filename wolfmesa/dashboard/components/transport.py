"""Moving through the days, and saying where a society stands."""

from wolfmesa.dashboard.comparison import Side
from wolfmesa.dashboard.components.fields import Field, Shown, Slider
from wolfmesa.dashboard.components.html import Button, Element, component, tag
from wolfmesa.dashboard.controls import Control
from wolfmesa.dashboard.run import MORNING
from wolfmesa.dashboard.session import SPEEDS, Session, State
from wolfmesa.report.summary import standing

_SPEED = Control(
    "speed", "Speed", "how fast Play goes", choices=tuple((str(x), f"{x}×") for x in SPEEDS)
)


def Status(side: Side) -> Element:
    state, text = standing(side.model)
    return tag("p.status", text, data_state=state, aria_live="polite")


@component
def Transport(session: Session, state: State) -> Element:
    day = "Before day 0" if state.day == MORNING else f"Day {state.day} of {state.last_day}"
    if state.purchase:
        day = f"Waiting for day {state.purchase.day}…"
    cannot_step = bool(state.purchase) or state.day >= state.last_day
    return tag(
        ".transport",
        Button(".main.play", "Pause" if state.playing else "Play", session.play_or_pause),
        Button(".step", "Step", session.step_once, aria_disabled=cannot_step),
        Button(".reset", "Reset", lambda: session.show_day(MORNING)),
        Field(Shown(_SPEED, f"{state.speed:g}"), lambda _, text: session.set_speed(float(text))),
        Slider("Day", state.day, MORNING, state.last_day, session.show_day),
        tag("output.day", day),
    )
