"""From the flat settings that a user gives to the full parameters of an episode."""

import numbers
import os
from collections.abc import Mapping
from typing import Any

from wolfmesa import plugins
from wolfmesa.errors import BadInput
from wolfmesa.networks.reading import read_network
from wolfmesa.parameters.declare import Group, validate
from wolfmesa.parameters.llm import displaced_by, with_endpoint
from wolfmesa.parameters.scenarios import PRESETS
from wolfmesa.parameters.schema import Parameters

type Settings = Mapping[str, Any]

DEFAULT_SEED = 1
MAX_SEED = 2**63 - 1


def flatten(settings: Settings, prefix: str = "") -> dict[str, Any]:
    """Plain Python values under dotted names. The role mix stays one value; `None` is not given."""
    flat: dict[str, Any] = {}
    for key, value in settings.items():
        name = f"{prefix}{key}"
        if isinstance(value, Group):
            value = value.model_dump()
        if name.startswith("role_mix."):
            name, value = "role_mix", flat.get("role_mix", {}) | {name.partition(".")[2]: value}
        if name == "role_mix" and isinstance(value, Mapping):
            flat[name] = {plugins.name_of(role): _plain(weight) for role, weight in value.items()}
        elif isinstance(value, Mapping):
            flat |= flatten(value, f"{name}.")
        elif value is not None:
            flat[name] = _plain(value)
    if isinstance(flat.get("scenario"), str):
        flat["scenario"] = flat["scenario"].lower()
    return flat


def _plain(value: Any) -> Any:
    """NumPy's numbers become Python's, paths text, and classes their import strings."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value.tolist() if type(value).__module__ == "numpy" else plugins.name_of(value)


def override(settings: Settings, changes: Settings) -> dict[str, Any]:
    """Settings with changes applied. A new α replaces a K, and the other way round."""
    kept, new = flatten(settings), flatten(changes)
    if "alpha" in new or "k" in new:
        kept = {name: value for name, value in kept.items() if name not in ("alpha", "k")}
    displaced = displaced_by(new)
    return {name: value for name, value in kept.items() if name not in displaced} | new


def resolve(settings: Settings) -> Parameters:
    """Fill in the scenario's defaults and check everything, or raise a `ValueError`."""
    flat = with_endpoint(flatten(settings))
    values = dict(PRESETS.get(str(flat.get("scenario")), {}))
    if flat.get("graph", "barabasi_albert") != "barabasi_albert":
        values.setdefault("placement", "random")  # No node of these graphs is the newest.
    if "network" in flat:
        values["placement"] = "random"
        flat = _on_own_network(flat)
    for name, value in flat.items():
        head, *rest = name.split(".")
        if rest and head in Parameters.model_fields:
            table = values.get(head, Parameters.model_fields[head].default)
            values[head] = _with_entry(table, rest, value)
        else:
            values[name] = value
    return validate(Parameters, values)


def _on_own_network(flat: dict[str, Any]) -> dict[str, Any]:
    network = read_network(flat["network"])
    implied = {"n": network.n, "silent_accounts": 0}
    for name, value in implied.items():
        if flat.get(name, value) != value:
            raise BadInput(
                f"{name} = {flat[name]!r} is not allowed: on this network it is {value:,}"
            )
    return flat | implied | {"network": network}


def _with_entry(table: Any, path: list[str], value: Any) -> dict[str, Any]:
    entries = dict(table) if isinstance(table, Group | dict) else {}
    head, *rest = path
    if rest and head in entries:
        return entries | {head: _with_entry(entries[head], rest, value)}
    return entries | {".".join(path): value}


def check_seed(seed: object) -> int:
    if (
        isinstance(seed, numbers.Integral)
        and not isinstance(seed, bool)
        and 0 <= int(seed) <= MAX_SEED
    ):
        return int(seed)
    raise BadInput(f"seed = {seed!r} is not allowed: give a whole number from 0 to {MAX_SEED:,}")
