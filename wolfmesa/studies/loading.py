"""Finds a study: a built-in one by its name, or the user's own in a TOML file."""

from pathlib import Path
from typing import Any

from wolfmesa import plugins
from wolfmesa.errors import BadInput, unknown
from wolfmesa.parameters.declare import validate
from wolfmesa.parameters.toml_file import toml_file
from wolfmesa.studies.definition import Study

BUILT_IN = Path(__file__).parent / "builtin"
PAPER_STUDIES = (
    "scaling", "fixed-count", "liquidity", "interventions", "roles", "scenarios", "channels",
    "null",
)  # fmt: skip


def built_in_names() -> list[str]:
    others = {file.stem for file in BUILT_IN.glob("*.toml")} - set(PAPER_STUDIES)
    return [*PAPER_STUDIES, *sorted(others)]


def load_study(name_or_file: str | Path) -> Study:
    """A built-in study by its name, or the user's own from a TOML file."""
    path = Path(name_or_file)
    if str(name_or_file).lower() in built_in_names():
        path = BUILT_IN / f"{str(name_or_file).lower()}.toml"
    elif path.suffix or path.is_file():
        plugins.look_in(path.parent)
    else:
        raise unknown("study", str(name_or_file), built_in_names())
    with toml_file(path, "study") as values:
        study = validate(Study, {"title": path.stem} | _lower_keys(values, path.parent), "key")
        study.cells  # noqa: B018  Checked here, so that an error names the file.
    return study


def _lower_keys(table: dict[str, Any], folder: Path, keep_case: bool = False) -> dict[str, Any]:
    """Keys in any letter case are read alike, but for variants' names and import strings."""
    lowered: dict[str, Any] = {}
    for key, value in table.items():
        name = key if keep_case or ":" in key else key.lower()
        if name in lowered:
            raise BadInput(f"{key!r} is given twice")
        if isinstance(value, dict):
            value = _lower_keys(value, folder, name == "variants")
        elif name.removeprefix("llm.") in ("network", "cache", "profiles"):
            beside = [  # Beside the study file, wherever the command is run.
                str(folder / Path(each).expanduser()) if isinstance(each, str) else each
                for each in (value if isinstance(value, list) else [value])
            ]
            value = beside if isinstance(value, list) else beside[0]
        lowered[name] = value
    return lowered
