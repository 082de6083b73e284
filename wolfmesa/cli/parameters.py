"""`wolfmesa parameters`, whose output is also docs/parameters.md."""

import json
from argparse import Namespace
from collections.abc import Iterator
from typing import Any

from pydantic.fields import FieldInfo

from wolfmesa.agents.mix import ROLES
from wolfmesa.agents.score import ScoreOptions
from wolfmesa.agents.traits import Role
from wolfmesa.declare import allowed, catalogue, is_fixed
from wolfmesa.engine.market import Asset
from wolfmesa.engine.state import ASSET_NAMES
from wolfmesa.errors import unknown
from wolfmesa.parameters import Parameters
from wolfmesa.parameters.schema import COMMON, defaults_of, sections
from wolfmesa.scenarios.titles import DEFAULT_SCENARIO, TITLES

_INTRODUCTION = """# Parameters

This page is the output of `wolfmesa parameters`. The same names work as Python keywords, in
`--set name=value`, in study files and in the dashboard. Defaults are those of S1; where another
scenario has its own, it follows in brackets. [The model](model.md) gives the rules and defines the
symbols. A name marked † is settled before day 0, so a fork cannot change it. To find a parameter by
a word of its name or meaning, run `wolfmesa parameters trust`.

A table's entry has a dotted name, as in `--set timetable.push=[5,20]`, and leaves the rest of the
table as it was. In Python, pass `timetable={"push": (5, 20)}`. A `role_mix` always replaces the
whole mix, so `--set role_mix.value=1` gives an all-value society.

`episode.parameters.model_dump()` gives every value, and so the same episode again. The scenario's
presets are among those values, so for another scenario start from your settings, not from a dump.
"""
# Tables whose rows all have the same entries, each of which gets one line.
_SHARED = {
    "roles": (tuple(ROLES), {*Role.model_fields, *ScoreOptions.model_fields}),
    "assets": (ASSET_NAMES, set(Asset.model_fields)),
}


def _default(name: str, scenario: str = DEFAULT_SCENARIO) -> str:
    value: Any = defaults_of(scenario).at(name)
    if isinstance(value, dict):
        value = list(value.values()) or None
    if value is None or name == "k":
        return "–"
    return f"{value:g}" if isinstance(value, float) else json.dumps(value).strip('"')


def _by_scenario(name: str) -> str:
    usual = _default(name)
    others = [f"{each}: {value}" for each in TITLES if (value := _default(name, each)) != usual]
    return f"{usual} ({'; '.join(others)})" if others and name != "scenario" else usual


def _table(fields: dict[str, FieldInfo]) -> Iterator[str]:
    yield from ("| name | default | allowed | meaning |", "|---|---|---|---|")
    for name, field in fields.items():
        table, row, entry = [*name.split("."), "", ""][:3]
        rows, shared = _SHARED.get(table, ((), set()))
        if entry not in shared:
            default = _by_scenario(name)
        elif row == rows[0]:
            default = ", ".join(f"{each} {_default(f'{table}.{each}.{entry}')}" for each in rows)
            name = f"{table}.{table[:-1].upper()}.{entry}"
        else:
            continue
        meaning = str(field.description).replace("|", "\\|")
        yield f"| `{name}`{' †' * is_fixed(field)} | {default} | {allowed(field)} | {meaning} |"


def page() -> str:
    fields = catalogue(Parameters)
    parts = {"The common twenty": {name: fields[name] for name in COMMON}}
    for heading, section in sections().items():
        parts[heading] = {name: field for name, field in section.items() if name not in COMMON}
    tables = (
        f"## {heading}\n\n" + "\n".join(_table(part)) + "\n" for heading, part in parts.items()
    )
    return "\n".join([_INTRODUCTION, *tables])


def main(options: Namespace) -> None:
    if not options.word:
        print(page(), end="")
        return
    heading, rule, *rows = _table(catalogue(Parameters))
    if not (found := [row for row in rows if options.word.lower() in row.lower()]):
        raise unknown("parameter", options.word, catalogue(Parameters))
    print(heading, rule, *found, sep="\n")
