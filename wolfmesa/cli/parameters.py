"""`wolfmesa parameters`, whose output is also docs/parameters.md."""

import json
from argparse import Namespace
from typing import Any

from wolfmesa.parameters import Parameters, resolve
from wolfmesa.parameters.declare import allowed, catalogue
from wolfmesa.parameters.scenarios import PRESETS
from wolfmesa.parameters.tables import ASSET_NAMES, ROLE_NAMES

_INTRODUCTION = """# Parameters

This page is the output of `wolfmesa parameters`. The same names work as Python keywords, in
`--set name=value`, in study files and in the dashboard. Defaults are those of S1; where another
scenario has its own, it follows in brackets.

A table's entry has a dotted name, as in `--set timetable.push=[5,20]`, and leaves the rest of the
table as it was. In Python, pass `timetable={"push": (5, 20)}`. A `role_mix` always replaces the
whole mix, so `--set role_mix.value=1` gives an all-value society.
"""
_ROWS = {"roles": ROLE_NAMES, "assets": ASSET_NAMES}


def _value(parameters: Parameters, name: str) -> str:
    value: Any = parameters.at(name)
    if isinstance(value, dict):
        value = list(value.values())
    return (
        "–"
        if value is None
        else f"{value:g}"
        if isinstance(value, float)
        else json.dumps(value).strip('"')
    )


def page() -> str:
    scenarios = {scenario: resolve({"scenario": scenario}) for scenario in PRESETS}
    lines = [_INTRODUCTION, "| name | default | allowed | meaning |", "|---|---|---|---|"]
    for name, field in catalogue(Parameters).items():
        default = "–" if name == "k" else _value(scenarios["s1"], name)
        table, *rest = name.split(".")
        if table in _ROWS:
            if rest[0] != _ROWS[table][0]:
                continue
            values = (
                f"{row} {_value(scenarios['s1'], f'{table}.{row}.{rest[1]}')}"
                for row in _ROWS[table]
            )
            name, default = f"{table}.{table[:-1].upper()}.{rest[1]}", ", ".join(values)
        elif name != "scenario" and name != "k":
            others = {
                s: _value(p, name) for s, p in scenarios.items() if _value(p, name) != default
            }
            default += f" ({'; '.join(f'{s}: {value}' for s, value in others.items())})" * bool(
                others
            )
        lines.append(f"| `{name}` | {default} | {allowed(field)} | {field.description} |")
    return "\n".join(lines) + "\n"


def main(_: Namespace) -> None:
    print(page(), end="")
