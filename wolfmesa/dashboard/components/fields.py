"""A control on the page."""

from collections.abc import Callable
from typing import Any, NamedTuple

import solara
from reacton.ipyvue import use_event

from wolfmesa.dashboard import typed
from wolfmesa.dashboard.components.html import Element, component, tag
from wolfmesa.dashboard.controls import Control

type OnText = Callable[[str], Any]

_PLAIN = {"solo": True, "flat": True, "dense": True, "hide_details": True}
_MAX_CHOICES_UNSEARCHED = 20


class Shown(NamedTuple):
    """A control with its value."""

    control: Control
    value: str
    changed: bool = False
    note: str | None = None
    problem: str | None = None
    fixed: bool = False  # Whether it cannot be changed here.


def _described(control: Control) -> dict[str, str]:
    return {"name": control.name, "aria-label": control.label, "aria-description": control.help}


@component
def TextBox(control: Control, value: str, on_text: OnText, **look: Any) -> Element:
    """What is typed counts at Enter or on leaving the box, and then gives way to what holds."""
    text, set_text = solara.use_state(None)
    solara.use_effect(lambda: set_text(None), [value])

    def commit(_widget: Any, _event: str, given: Any) -> None:
        if (given := str(given or "")) != value:
            on_text(given)
        set_text(None)

    box = solara.v.TextField(
        v_model=value if text is None else text,
        on_v_model=set_text,
        attributes=_described(control) | {"autocomplete": "off"},
        **_PLAIN | look,
    )
    use_event(box, "change", commit)
    return box


def _choice(shown: Shown, on_text: OnText) -> Element:
    labels = dict(shown.control.choices)
    labels.setdefault(shown.value, shown.value)
    select = solara.v.Autocomplete if len(labels) > _MAX_CHOICES_UNSEARCHED else solara.v.Select
    return select(
        items=[{"value": value, "text": label} for value, label in labels.items()],
        v_model=shown.value,
        on_v_model=lambda value: value and on_text(value),
        attributes=_described(shown.control),
        disabled=shown.fixed,
        **_PLAIN,
    )


def Slider(label: str, value: int, low: int, high: int, on_value: Callable[[int], Any]) -> Element:
    return solara.v.Slider(
        v_model=value,
        on_v_model=on_value,
        min=low,
        max=high,
        dense=True,
        hide_details=True,
        attributes={"aria-label": label},
    )


@component
def Field(shown: Shown, on_change: Callable[[str, str], Any]) -> Element:
    """`on_change` is given the control's name and its new text."""
    control, value = shown.control, shown.value

    def on_text(text: str) -> None:
        on_change(control.name, text)

    if control.switch:
        entry = solara.v.Checkbox(
            v_model=value == "true",
            on_v_model=lambda on: on_text("true" if on else "false"),
            attributes=_described(control),
            dense=True,
            hide_details=True,
        )
    elif control.choices:
        entry = _choice(shown, on_text)
    else:
        entry = TextBox(control, value, on_text, disabled=shown.fixed)
    slider = None
    if (stops := control.stops) and not shown.fixed:
        rank = sum(stop <= typed.value(value) for stop in stops[1:])
        label = f"{control.label} slider"
        slider = Slider(label, rank, 0, len(stops) - 1, lambda rank: on_text(f"{stops[rank]:g}"))
    return tag(
        ".field" + ".changed" * shown.changed + ".inert" * bool(shown.note),
        tag("span.name", control.label),
        entry,
        slider,
        shown.note and tag("p.note", shown.note),
        shown.problem and tag("p.problem", shown.problem, role="alert"),
        data_name=control.name,
        data_help=control.help,
        title=control.help,
    )


def no_effect(why: str | None) -> str | None:
    return why and f"No effect here: {why}."
