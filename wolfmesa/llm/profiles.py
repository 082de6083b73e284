"""A profile is a named endpoint with its settings: one that ships with wolfmesa, or the user's."""

import tomllib
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import Any

import platformdirs

from wolfmesa.errors import BadInput, unknown
from wolfmesa.toml_file import toml_file

type Profile = dict[str, Any]

_EXTENDS = "extends"


@cache
def built_in_profiles() -> dict[str, Profile]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


def _built_in(name: str) -> Profile:
    if name.lower() not in built_in_profiles():
        raise unknown("profile", name, built_in_profiles())
    return built_in_profiles()[name.lower()]


def _checked(name: str, table: Profile, allowed: Collection[str]) -> Profile:
    entries = {key.lower(): value for key, value in table.items()}
    if "api_key" in entries:
        raise BadInput("'api_key' is not allowed: name the key's variable in key_variable")
    if strange := sorted(entries.keys() - {*allowed, _EXTENDS}):
        raise unknown("profile setting", strange[0], sorted([*allowed, _EXTENDS]))
    inherited = dict(_built_in(str(entries.pop(_EXTENDS)))) if _EXTENDS in entries else {}
    if entries.get("url", inherited.get("url")) != inherited.get("url"):
        inherited.pop("key_variable", None)  # A key goes only where it was named for.
    if isinstance(entries.get("body"), dict):
        entries["body"] = inherited.get("body", {}) | entries["body"]
    if "url" not in (profile := inherited | entries):
        raise BadInput(f"profile {name!r} has no url, and extends no built-in one")
    return profile


def _named(given: str, own: dict[str, Profile], allowed: Collection[str], where: str) -> Profile:
    own = {name.lower(): table for name, table in own.items()}
    name, _, model = (given, "", "") if given.lower() in own else given.partition("/")
    if name.lower() not in {*own, *built_in_profiles()}:
        dotted = f', or write its heading as ["{name}"]' * (name.partition(".")[0].lower() in own)
        choices = ", ".join([*own, *built_in_profiles()])
        raise BadInput(f"unknown profile {name!r}{where}: choose from {choices}{dotted}")
    profile = _checked(name, own[name.lower()], allowed) if name.lower() in own else _built_in(name)
    return for_model(profile, model) if model else profile


def for_model(profile: Profile, model: object) -> Profile:
    """Prices that are another model's would make a cap on cost wrong."""
    other = ("input_price", "output_price") * (model != profile.get("model"))
    return {key: value for key, value in profile.items() if key not in other} | {"model": model}


def find_profile(given: str, file: object, allowed: Collection[str]) -> Profile:
    """`given` is NAME, or NAME/MODEL. The user's own profile wins over a built-in namesake."""
    usual = platformdirs.user_config_path("wolfmesa") / "profiles.toml"
    if not (file or (usual.exists() and usual.stat().st_size)):
        return _named(given, {}, allowed, f", and there is no {usual}")
    with toml_file(Path(str(file or usual)).expanduser(), "profiles") as values:
        own = {name: table for name, table in values.items() if isinstance(table, dict)}
        if not own:
            raise BadInput(f"it has no profile: give each a table, as in [{given}]")
        return _named(given, own, allowed, "")
