"""Plain elements, styled by `assets/*.css`. Text goes in as text, never as markup."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from html import escape
from typing import Any, cast

import ipyvuetify
import solara
from reacton.ipyvue import use_event

type Element = Any

# Solara's own decorator, with the types that it keeps.
component = cast("Callable[[Callable[..., Element]], Callable[..., Element]]", solara.component)


@cache
def _widget(name: str) -> Any:
    """A class for each tag, since the browser keeps the tag of a widget that is used again."""
    return type(name, (ipyvuetify.Html,), {})


def tag(selector: str, *children: Element, **attributes: Any) -> Element:
    """`tag("p.note", "text", aria_live="polite")`. A child that is false is left out."""
    name, *classes = selector.split(".")
    named = {name.replace("_", "-"): value for name, value in attributes.items()}
    return _widget(name or "div").element(
        tag=name or "div",
        class_=" ".join(filter(None, classes)),
        style_=named.pop("style", None),
        children=list(filter(None, children)),
        attributes={
            name: str(value).lower() if name.startswith("aria-") and type(value) is bool else value
            for name, value in named.items()
        },
        layout=None,
    )


@component
def Button(classes: str, label: Any, on_click: Callable[[], Any], **attributes: Any) -> Element:
    """One that is `aria_disabled` does nothing, yet keeps the keyboard's focus."""
    children = label if isinstance(label, list) else [label]
    button = tag(f"button{classes}", *children, type="button", **attributes)
    use_event(button, "click", lambda *_: attributes.get("aria_disabled") or on_click())
    return button


@component
def Switch(
    label: str, options: Iterable[str], value: str, on_value: Callable[[str], Any]
) -> Element:
    buttons = (
        Button("", each, lambda each=each: on_value(each), aria_pressed=each == value)
        for each in options
    )
    return tag(".switch", *buttons, role="group", aria_label=label)


@component
def Fold(label: str, changed: bool, problem: bool, children: list[Element]) -> Element:
    """Its contents are on the page only while it is open. A problem inside opens it."""
    is_open, set_open = solara.use_state(False)
    solara.use_effect(lambda: set_open(True) if problem else None, [problem])
    classes = ".heading" + ".changed" * changed
    heading = Button(classes, label, lambda: set_open(not is_open), aria_expanded=is_open)
    return tag(".fold", heading, *(children if is_open else []))


def Table(sections: Mapping[str, Sequence[Sequence[str]]], columns: Sequence[str]) -> Element:
    """Rows under headings. It is one widget, since a widget a cell would be slow to update."""

    def row(cells: Iterable[str], kind: str) -> str:
        return f"<tr>{''.join(f'<{kind}>{escape(cell)}</{kind}>' for cell in cells)}</tr>"

    markup = "".join(
        row([heading, *columns], "th") + "".join(row(cells, "td") for cells in rows)
        for heading, rows in sections.items()
    )
    return solara.HTML(tag="table", unsafe_innerHTML=markup)
