"""Finds a study's file. This module is light, so that the command line can refuse at once."""

from pathlib import Path

from wolfmesa.errors import unknown

BUILT_IN = Path(__file__).parent / "builtin"
PAPER_STUDIES = (
    "scaling", "fixed-count", "liquidity", "interventions", "roles", "scenarios", "channels",
    "null",
)  # fmt: skip


def built_in_names() -> list[str]:
    others = {file.stem for file in BUILT_IN.glob("*.toml")} - set(PAPER_STUDIES)
    return [*PAPER_STUDIES, *sorted(others)]


def study_file(name_or_file: str | Path) -> Path:
    path = Path(name_or_file)
    if str(name_or_file).lower() in built_in_names():
        return BUILT_IN / f"{str(name_or_file).lower()}.toml"
    if not (path.suffix or path.exists()):
        raise unknown("study", str(name_or_file), built_in_names())
    return path
