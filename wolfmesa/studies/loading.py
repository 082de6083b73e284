"""Reads a study: a built-in one by its name, the user's own file, or that of a results folder."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from wolfmesa.declare import validate
from wolfmesa.errors import BadInput
from wolfmesa.parameters.accounts import ATTACKERS, LISTS_OF_ACCOUNTS
from wolfmesa.parameters.classes import OPTION_TABLES
from wolfmesa.shell import command_line
from wolfmesa.studies.built_in import study_file
from wolfmesa.studies.definition import Study
from wolfmesa.studies.inputs import with_kept_networks
from wolfmesa.studies.store import Folder, writes_csv
from wolfmesa.toml_file import toml_file

_LISTS = {name.rpartition(".")[2] for name in LISTS_OF_ACCOUNTS}
_OF_ANY_MODEL = ("n", "alpha", "k", "model", "criterion", "sweep", "baseline")


def load_study(name_or_file: str | Path) -> Study:
    """A built-in study by its name, the user's own from a TOML file, or a results folder's."""
    path = study_file(name_or_file)
    if path.is_dir():
        return _study_in(path)
    with toml_file(path, "study") as values:
        own = any(":" in name for name in _models_in(values))
        keys = _lower_own_keys(values, path.parent) if own else lower_keys(values, path.parent)
        study = validate(Study, {"title": path.stem} | keys)
        study.in_folder(path.parent).cells  # noqa: B018  Checked here, so that an error names the file.
    return study


def stored_study(folder: Path, dump: dict[str, Any]) -> Study:
    """From its dump in the manifest, on the folder's own copy of any network."""
    values = with_kept_networks(folder, dump)
    return validate(Study, values | {"episodes_csv": writes_csv(dump)})


def _study_in(folder: Path) -> Study:
    """With the user's code as it is now, and never the folder's copy of it."""
    manifest = Folder(folder).manifest()
    if "studies" in manifest:
        again = command_line("reproduce", "--out", folder.as_posix())
        raise BadInput(f"{folder} holds several studies: run {again}")
    beside = Path(manifest.get("modules_in") or "")
    known = beside.is_absolute() and beside.is_dir()
    study = stored_study(folder, manifest["study"]).in_folder(beside if known else None)
    try:
        study.cells  # noqa: B018
    except BadInput as error:
        if not (manifest.get("code") and isinstance(error.__cause__, ImportError)):
            raise
        hint = f"run this beside your own files, of which {folder / 'inputs'} has copies"
        raise BadInput(f"{error}: {hint}") from error
    return study


def _models_in(table: dict[str, Any]) -> Iterator[str]:
    for key, value in table.items():
        if isinstance(value, dict) and key.lower() != "llm":
            yield from _models_in(value)
        elif key.lower() == "model":
            yield str(value)


def _lower_own_keys(
    table: dict[str, Any], folder: Path, ours: Collection[str] = Study.model_fields
) -> dict[str, Any]:
    """The keywords of the user's model, and their values, reach it as they are written."""
    lowered = {key.lower() if key.lower() in ours else key: value for key, value in table.items()}
    for name in lowered.keys() & {"base", "sweep", "sensitivity", "variants"}:
        if not isinstance(inner := lowered[name], dict):
            continue
        if name == "variants":
            lowered[name] = {
                variant: _lower_own_keys(each, folder, _OF_ANY_MODEL)
                if isinstance(each, dict)
                else each
                for variant, each in inner.items()
            }
        else:
            lowered[name] = _lower_own_keys(inner, folder, _OF_ANY_MODEL)
    if isinstance(file := lowered.get("network"), str) and (folder / file).is_file():
        lowered["network"] = str(folder / file)
    return lowered


def lower_keys(table: dict[str, Any], folder: Path, keep_case: bool = False) -> dict[str, Any]:
    """Keys in any letter case are read alike, but for names that the user has chosen.

    A file that a setting names is looked for in `folder`.
    """
    lowered: dict[str, Any] = {}
    for key, value in table.items():
        name = key if keep_case or ":" in key else key.lower()
        if name in lowered:
            raise BadInput(f"{key!r} is given twice")
        if body := not keep_case and re.match(r"(llm\.)?body\b", name):
            name = body[0] + key[body.end() :]
        elif name.partition(".")[0] in OPTION_TABLES.values():
            name = name.partition(".")[0] + "".join(key.partition(".")[1:])
        elif isinstance(value, dict) and name != ATTACKERS:
            value = lower_keys(value, folder, name in ("variants", "presets"))
        elif name.rpartition(".")[2] in _LISTS and isinstance(value, str):
            value = str(folder / Path(value).expanduser())
        elif name.removeprefix("llm.") in ("network", "cache", "profiles"):
            beside = [  # Beside the study file, wherever the command is run.
                str(folder / Path(each).expanduser()) if isinstance(each, str) else each
                for each in (value if isinstance(value, list) else [value])
            ]
            value = beside if isinstance(value, list) else beside[0]
        lowered[name] = value
    return lowered
