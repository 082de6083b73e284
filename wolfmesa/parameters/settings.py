"""Settings are what a user gives: any of the parameters, nested or by dotted name."""

import inspect
import numbers
import os
from collections import Counter
from collections.abc import Iterable, Iterator, KeysView, Mapping
from typing import Any

from wolfmesa import plugins
from wolfmesa.agents.traits import Role
from wolfmesa.declare import Group
from wolfmesa.errors import BadInput
from wolfmesa.llm.parameters import displaced_by, with_endpoint
from wolfmesa.networks.reading import read_network
from wolfmesa.parameters.accounts import ATTACKERS, LISTS_OF_ACCOUNTS, accounts_given
from wolfmesa.parameters.classes import OPTION_TABLES
from wolfmesa.scenarios.catalogue import SCENARIOS
from wolfmesa.spelling import own_classes

type Settings = Mapping[str, Any]

DEFAULT_SEED = 1
MAX_SEED = 2**63 - 1
_MIXES = ("role_mix", "attack")
_GIVEN_WHOLE = (*_MIXES, "network", ATTACKERS, "llm.body")


def flatten(settings: Settings, prefix: str = "") -> dict[str, Any]:
    """Plain Python values under dotted names. A mix stays one value, and `None` is not given."""
    flat: dict[str, Any] = {}
    for key, value in settings.items():
        name = f"{prefix}{plugins.name_of(key)}"
        head, _, entry = name.partition(".")
        if isinstance(value, Group):
            # These say only what differs from a class's own values.
            partial = type(value) is Role or head in OPTION_TABLES.values()
            value = value.model_dump(include=_named_by(value) if partial else None)
        if head in (*_MIXES, ATTACKERS) and entry:
            flat[head] = flat.get(head, {}) | {entry: _plain(value)}
        elif isinstance(value, Mapping) and name not in _GIVEN_WHOLE:
            flat |= flatten(value, f"{name}.")
        elif value is not None or (entry and head in OPTION_TABLES.values()):
            flat[name] = value if name == "network" and hasattr(value, "edges") else _plain(value)
    return flat


def _named_by(group: Group) -> set[str]:
    """The entries that it was given, or that the user's classes declare for it."""
    declared = map(inspect.get_annotations, own_classes(type(group)))
    return group.model_fields_set.union(*declared)


def _plain(value: Any) -> Any:
    """NumPy's numbers become Python's, paths text, and classes their names."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(zip(_names(value), map(_plain, value.values()), strict=True))
    if type(value) in (list, tuple):
        return type(value)(map(_plain, value))
    if isinstance(value, Iterator):  # Settings are read more than once.
        raise BadInput("a setting cannot be an iterator: wrap it in list(…)")
    if hasattr(value, "itertuples"):
        return [list(map(_plain, row)) for row in value.itertuples(index=False)]
    if isinstance(value, set | frozenset | range | KeysView):
        return list(map(_plain, value))
    array = type(value).__module__.partition(".")[0] in ("numpy", "pandas") and hasattr(
        value, "tolist"
    )
    return value.tolist() if array else plugins.name_of(value)


def _names(classes: Iterable[Any]) -> list[Any]:
    names = [plugins.name_of(each) for each in classes]
    shown = Counter(plugins.shown(n) if ":" in str(n) else n for n in map(str, names))
    if twice := [name for name, count in shown.items() if count > 1]:
        raise BadInput(f"{twice[0]!r} is given twice: give each class a name of its own")
    return names


def override(settings: Settings, changes: Settings) -> dict[str, Any]:
    """Settings with changes applied. A new α replaces a K, and the other way round."""
    kept, new = flatten(settings), flatten(changes)
    displaced = displaced_by(new) | ({"alpha", "k"} if new.keys() & {"alpha", "k"} else set())
    displaced |= {name for name in kept if name.startswith("llm.body.") and "llm.body" in new}
    return {name: value for name, value in kept.items() if name not in displaced} | new


def completed(settings: Settings) -> dict[str, Any]:
    """Flat, and with all that they imply: the scenario's presets, a profile, a network's size."""
    flat = with_endpoint(flatten(settings))
    if isinstance(flat.get("scenario"), str):
        flat = flat | {"scenario": flat["scenario"].lower()}
    scenario = SCENARIOS.get(str(flat.get("scenario")))
    implied = dict(scenario.presets if scenario else {})
    if flat.get("graph", "barabasi_albert") != "barabasi_albert":
        implied.setdefault("placement", "random")  # No node of these graphs is the newest.
    if "network" in flat:
        implied["placement"] = "random"
        flat = _on_own_network(flat)
    for name in flat.keys() & LISTS_OF_ACCOUNTS:
        accounts = accounts_given(name, flat[name], flat.get("network"))
        flat[name] = accounts if name == ATTACKERS else list(accounts)
    if ATTACKERS in flat and "alpha" not in flat:
        implied["k"] = len(flat[ATTACKERS])
    if "k" in flat or "k" in implied:
        implied.pop("alpha", None)
    if isinstance(flat.get("defence"), list | tuple):
        _names(flat["defence"])
    if isinstance(attacks := flat.get("attack"), list | tuple):
        flat["attack"] = dict.fromkeys(map(str, _names(attacks)), 1.0)
    return implied | flat


def _on_own_network(flat: dict[str, Any]) -> dict[str, Any]:
    network = read_network(flat["network"], flat.get("columns"))
    implied = {"n": network.n, "silent_accounts": 0}
    for name, value in implied.items():
        if flat.get(name, value) != value:
            raise BadInput(
                f"{name} = {flat[name]!r} is not allowed: on this network it is {value:,}"
            )
    return flat | implied | {"network": network}


def nested(flat: Settings, group: type[Group]) -> dict[str, Any]:
    """As a group takes them. A table keeps its defaults for the entries that are not given."""
    values: dict[str, Any] = {}
    fields = group.model_fields
    for name, value in flat.items():
        head, *rest = name.split(".")
        if rest and head in fields:
            path = [".".join(rest)] if head in OPTION_TABLES.values() else rest
            table, free = values.get(head, fields[head].default), name.startswith("llm.body.")
            values[head] = _with_entry(table, path, value, free)
        else:
            values[name] = value
    return values


def _with_entry(table: Any, path: list[str], value: Any, free: bool) -> dict[str, Any]:
    """A `free` table may hold any other."""
    entries = dict(table) if isinstance(table, Group | dict) else {}
    head, *rest = path
    if rest and (head in entries or free):
        return entries | {head: _with_entry(entries.get(head), rest, value, free)}
    return entries | {".".join(path): value}


def check_seed(seed: object) -> int:
    if (
        isinstance(seed, numbers.Integral)
        and not isinstance(seed, bool)
        and 0 <= int(seed) <= MAX_SEED
    ):
        return int(seed)
    raise BadInput(f"seed = {seed!r} is not allowed: give a whole number from 0 to {MAX_SEED:,}")
