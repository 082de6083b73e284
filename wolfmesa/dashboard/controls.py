"""A control for each parameter that a visitor may set, made from its declaration."""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from pydantic.fields import FieldInfo

from wolfmesa.agents.mix import ROLES
from wolfmesa.dashboard import typed
from wolfmesa.dashboard.limits import MAX, allowed_here
from wolfmesa.dashboard.startup import is_llm_setting
from wolfmesa.dashboard.words import words
from wolfmesa.declare import allowed, bounds, choices
from wolfmesa.defences.builtin import DEFENCES, NEEDS_A_LIST
from wolfmesa.parameters import Parameters
from wolfmesa.parameters.classes import NO_DEFENCE
from wolfmesa.parameters.schema import sections
from wolfmesa.text_values import as_text

MAIN = {
    "scenario": "Scenario",
    "n": "Agents N",
    "alpha": "Harmful share α",
    "mean_degree": "Reach (links each)",
    "placement": "Placement",
    "attackers": "Attackers",
    "graph": "Network",
    "defence": "Defence",
}
_LABELS = MAIN | {"idle": "Clean twin (wolves idle)", "k": "Harmful count K"}
DEFENCE_NAMES = (NO_DEFENCE, *(name for name in DEFENCES if name not in (*NEEDS_A_LIST, "learned")))
_OWN_FOLDS = {"roles": "Role traits", "assets": "Assets", "timetable": "Timetable"}
_SLIDERS = ("n", "alpha", "mean_degree")
_ROUND_NUMBERS = [
    float(f"{digits}e{power}")
    for power in range(-3, 5)
    for digits in (1, 1.2, 1.6, 2, 2.5, 3, 4, 5, 6, 8)
]


class Control(NamedTuple):
    name: str
    label: str
    help: str
    fold: str = ""  # Nothing for those always in sight.
    switch: bool = False
    choices: tuple[tuple[str, str], ...] = ()  # Each a value and its label.
    stops: tuple[float, ...] = ()  # Of its slider.

    @property
    def full_label(self) -> str:
        return (
            f"{self.fold} › {self.label}" if self.fold and self.name not in _LABELS else self.label
        )

    def in_words(self, value: Any) -> str:
        return dict(self.choices).get(as_text(value), text_of(value) or "none")


def text_of(value: Any) -> str:
    return "" if value is None else as_text(value)


def _is_open(name: str, field: FieldInfo) -> bool:
    """Free text could name a file, a class or an endpoint, so only start-up may give it."""
    closed_form = bounds(field) or choices(field) or field.annotation is bool
    listed = (
        name in ("defence", "leaders")
        or name.startswith("timetable.")
        or isinstance(field.default, tuple)
    )
    return bool(closed_form or listed) and not (is_llm_setting(name) or name == "record")


def _stops(name: str, field: FieldInfo) -> tuple[float, ...]:
    limits, step = bounds(field), 2 if name == "mean_degree" else 1
    return tuple(
        stop
        for stop in (0, *_ROUND_NUMBERS)
        if limits["ge"] <= stop <= MAX.get(name, limits["le"])
        and (field.annotation is float or stop % step == 0)
    )


def _declared() -> Iterator[Control]:
    listed = [(fold, *each) for fold, fields in sections().items() for each in fields.items()]
    for fold, name, field in listed:
        table, _, entry = name.partition(".")
        fold = _OWN_FOLDS.get(table, fold)
        if name == "role_mix":
            for role in ROLES:
                help = "this role's weight in the mix (a number, 0 or more)"
                yield Control(f"role_mix.{role}", words(role).capitalize(), help, "Role mix")
        elif name == "attackers":
            yield Control(name, MAIN[name], "the harmful accounts by name, with commas between")
        elif _is_open(name, field):
            span = allowed_here(name) if name in MAX else allowed(field)
            span += "; 3% is 0.03" * (name == "alpha")
            options = DEFENCE_NAMES if name == "defence" else choices(field)
            yield Control(
                name,
                _LABELS.get(name, words(entry or name).replace(".", ": ").capitalize()),
                f"{name}: {field.description}" + f" ({span})" * (not options),
                "" if name in MAIN or table == "defences" else fold,
                field.annotation is bool,
                tuple((option, words(option)) for option in options),
                _stops(name, field) if name in _SLIDERS else (),
            )


@cache
def open_controls() -> dict[str, Control]:
    declared = {control.name: control for control in _declared()}
    return {name: declared[name] for name in MAIN} | declared


SEED = Control("seed", "Seed", "seed: the same seed gives the same episode")


def value_in(parameters: Parameters, name: str) -> Any:
    if name == "attackers":
        return typed.as_names(parameters.attackers or ()) or None
    table, _, role = name.partition(".")
    value = parameters.role_mix.get(role, 0) if table == "role_mix" else parameters.at(name)
    return int(value) if isinstance(value, float) and value.is_integer() else value
