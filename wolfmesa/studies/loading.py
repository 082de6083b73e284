"""Reads a study: a built-in one by its name, or the user's own in a TOML file."""

from pathlib import Path
from typing import Any

from wolfmesa import plugins
from wolfmesa.declare import validate
from wolfmesa.errors import BadInput
from wolfmesa.parameters.classes import OPTION_TABLES
from wolfmesa.studies.built_in import BUILT_IN, study_file
from wolfmesa.studies.definition import Study
from wolfmesa.toml_file import toml_file


def load_study(name_or_file: str | Path) -> Study:
    """A built-in study by its name, or the user's own from a TOML file."""
    path = study_file(name_or_file)
    if path.parent != BUILT_IN:
        plugins.look_in(path.parent)
    with toml_file(path, "study") as values:
        study = validate(Study, {"title": path.stem} | _lower_keys(values, path.parent), "key")
        study.cells  # noqa: B018  Checked here, so that an error names the file.
    return study


def _lower_keys(table: dict[str, Any], folder: Path, keep_case: bool = False) -> dict[str, Any]:
    """Keys in any letter case are read alike, but for names that the user has chosen."""
    lowered: dict[str, Any] = {}
    for key, value in table.items():
        name = key if keep_case or ":" in key else key.lower()
        if name in lowered:
            raise BadInput(f"{key!r} is given twice")
        if name.partition(".")[0] in OPTION_TABLES.values():
            name = name.partition(".")[0] + "".join(key.partition(".")[1:])
        elif isinstance(value, dict):
            value = _lower_keys(value, folder, name == "variants")
        elif name.removeprefix("llm.") in ("network", "cache", "profiles"):
            beside = [  # Beside the study file, wherever the command is run.
                str(folder / Path(each).expanduser()) if isinstance(each, str) else each
                for each in (value if isinstance(value, list) else [value])
            ]
            value = beside if isinstance(value, list) else beside[0]
        lowered[name] = value
    return lowered
