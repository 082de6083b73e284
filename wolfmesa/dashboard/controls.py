"""A control for each parameter that a visitor may set, made from its declaration."""

from collections.abc import Collection, Iterator
from functools import cache
from typing import Any, NamedTuple

from pydantic.fields import FieldInfo

from wolfmesa.agents.mix import ROLES
from wolfmesa.dashboard.limits import MAX
from wolfmesa.dashboard.startup import is_llm_setting
from wolfmesa.declare import allowed, bounds, choices
from wolfmesa.defences.builtin import DEFENCES, NEEDS_A_LIST
from wolfmesa.parameters import Parameters, inert_settings
from wolfmesa.parameters.classes import NO_DEFENCE
from wolfmesa.parameters.inert import why_inert
from wolfmesa.parameters.schema import sections
from wolfmesa.scenarios.catalogue import SCENARIOS
from wolfmesa.text_values import as_text

MAIN = {
    "scenario": "Scenario",
    "n": "Agents N",
    "alpha": "Harmful share α",
    "mean_degree": "Reach (links each)",
    "placement": "Placement",
    "graph": "Network",
    "defence": "Defence",
}
_LABELS = MAIN | {"idle": "Clean twin (wolves idle)", "k": "Harmful count K"}
_CHOICE_LABELS = {
    **{name: scenario.heading for name, scenario in SCENARIOS.items()},
    "barabasi_albert": "Barabási–Albert",
    "erdos_renyi": "Erdős–Rényi",
    "oracle": "oracle (all-knowing upper bound)",
}
DEFENCE_NAMES = (NO_DEFENCE, *(name for name in DEFENCES if name not in NEEDS_A_LIST))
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

    def showing(self, value: Any, **more: Any) -> dict[str, Any]:
        return self._asdict() | {"value": "" if value is None else as_text(value)} | more

    def in_words(self, value: Any) -> str:
        return f"{self.label}: {dict(self.choices).get(as_text(value), as_text(value))}"


def words(name: str) -> str:
    return _CHOICE_LABELS.get(name, name.replace("risk_", "risk-").replace("_", " "))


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
                help = "this role's weight in the mix"
                yield Control(f"role_mix.{role}", words(role).capitalize(), help, "Role mix")
        elif _is_open(name, field):
            options = DEFENCE_NAMES if name == "defence" else choices(field)
            yield Control(
                name,
                _LABELS.get(name, words(entry or name).replace(".", ": ").capitalize()),
                f"{name}: {field.description}" + f" ({allowed(field)})" * (not options),
                "" if name in MAIN or table == "defences" else fold,
                field.annotation is bool,
                tuple((option, words(option)) for option in options),
                _stops(name, field) if name in _SLIDERS else (),
            )


@cache
def open_controls() -> dict[str, Control]:
    declared = {control.name: control for control in _declared()}
    return {name: declared[name] for name in MAIN} | declared


def value_in(parameters: Parameters, name: str) -> Any:
    table, _, role = name.partition(".")
    value = parameters.role_mix.get(role, 0) if table == "role_mix" else parameters.at(name)
    return int(value) if isinstance(value, float) and value.is_integer() else value


def describe(
    societies: list[Parameters], changed: Collection[str], hidden: Collection[str] = ()
) -> list[dict[str, Any]]:
    """With the first society's values. A control is inert if it is so in every society."""
    inert = [inert_settings(parameters) for parameters in societies]
    described = []
    for name, control in open_controls().items():
        reasons = [why_inert(name, each) for each in inert]
        why = reasons[0] if all(reasons) else None
        described.append(
            control.showing(
                value_in(societies[0], name),
                inert=why,
                changed=name in changed,
                hidden=name in hidden or bool(why and name.startswith("defences.")),
            )
        )
    return described
