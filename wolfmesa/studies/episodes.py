"""A results folder's episodes as one table."""

import json
import re
import warnings
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from wolfmesa.declare import value_at
from wolfmesa.errors import BadInput, StoppedWithRemedy
from wolfmesa.estimate.bootstrap import outcomes_disagree
from wolfmesa.estimate.criterion import comparison, with_criterion
from wolfmesa.shell import command_line
from wolfmesa.studies.question import stored_as
from wolfmesa.studies.store import Folder

_AS_KEYS = {"--refine": ", with refine=True", "--max-alpha": ", with search_up_to=1"}


class NothingYet(BadInput):
    """The folder's study has begun, but has stored no episode."""


def resuming(folder: str | Path, *options: str) -> str:
    """The command that goes on with the study in a folder."""
    path, code = Path(folder), Folder(folder).manifest().get("code", ())
    if any(re.search("^__main__:|[<#]", name) for name in code):  # No command can import those.
        return "run your own Python code again" + "".join(
            _AS_KEYS.get(each, "") for each in options
        )
    named = path.as_posix() if len(path.parts) > 1 else f"./{path}"  # Or it may be a study's name.
    return command_line("study", named, *options)


def load_results(
    folder: str | Path, *, superseded: bool = False, quietly: bool = False
) -> pd.DataFrame:
    """Return a table with a row for each episode of the study that last ran in this folder.

    With `superseded`, it has every stored episode, those of earlier settings and seeds too.
    Their `cell` is a key of the manifest's `parameters`. Unless `quietly`, an unfinished folder
    gets a warning.
    """
    store = Folder(folder)
    manifest = store.manifest()
    if "studies" in manifest:
        begun = [name for name in manifest["studies"] if (store.path / name / "episodes").exists()]
        if not begun:
            raise BadInput(f"{folder} is unfinished, and holds no episodes yet: run it again")
        if waiting := [name for name in manifest["studies"] if name not in begun and not quietly]:
            warnings.warn(f"{folder} is unfinished: {waiting[0]} has not run yet", stacklevel=2)
        tables = {
            name: load_results(store.path / name, superseded=superseded, quietly=quietly)
            for name in begun
        }
        return pd.concat(tables, names=["study", None]).reset_index(0).reset_index(drop=True)
    episodes = _stored_episodes(store)
    if superseded:
        return episodes
    cells = pd.DataFrame(_cell_columns(entry, manifest, episodes) for entry in manifest["cells"])
    if manifest.get("ranges"):
        cells = cells.reset_index(names="point")
    if cells.empty or (table := _in_study(cells, episodes)).empty:
        raise _nothing_yet(store)
    if not quietly and (why := unfinished(manifest, table)):
        warnings.warn(f"{folder} is unfinished: {why} To go on: {resuming(folder)}", stacklevel=2)
    return _judged(table)


def _nothing_yet(store: Folder) -> NothingYet:
    return NothingYet(
        f"{store.path} is unfinished, and holds no episodes of its study yet. "
        f"To go on: {resuming(store.path)}"
    )


def _in_study(cells: pd.DataFrame, episodes: pd.DataFrame) -> pd.DataFrame:
    wanted = cells.explode("seed").astype({"seed": "int64"})
    own = episodes.drop(
        columns=[name for name in ("model", "point") if name in cells], errors="ignore"
    )
    table = wanted.merge(own, on=["cell", "seed"])
    # Fields that only an earlier study in this folder had.
    empty = [name for name in own if table[name].isna().all() and own[name].notna().any()]
    criteria = cells["criterion"].dropna().unique() if "criterion" in cells else ()
    needed = {"error", "collapsed", *(f for c in criteria for f in comparison(stored_as(c)).fields)}
    return table.drop(columns=[name for name in empty if name not in needed])


def _judged(table: pd.DataFrame) -> pd.DataFrame:
    """`collapsed` follows each cell's criterion."""
    if "criterion" not in table:
        return table.assign(criterion="collapsed") if outcomes_disagree(table) else table
    criteria = table["criterion"].fillna("collapsed")
    verdicts = [
        with_criterion(rows, stored_as(text))["collapsed"] for text, rows in table.groupby(criteria)
    ]
    return table.assign(collapsed=pd.concat(verdicts), criterion=criteria)


def planned_episodes(manifest: dict[str, Any]) -> int:
    return sum(len(cell.get("seeds", manifest["seeds"])) for cell in manifest["cells"])


def pending_in(manifest: dict[str, Any]) -> list[tuple[str, int]]:
    """The series and N of each boundary that may yet get more cells."""
    study = manifest["study"]
    if "pending" in manifest or not study["search"]:
        return [(series, n) for series, n in manifest.get("pending", ())]
    # The first manifests list only the searches that have begun.
    begun = {
        (cell["variant"], manifest["parameters"][cell["id"]]["n"]) for cell in manifest["cells"]
    }
    return [
        (name, n)
        for name, own in (study["variants"] or {"base": {}}).items()
        for n in (
            [own["n"]] if "n" in own else (study["sweep"] | own.get("sweep", {})).get("n", ())
        )
        if (name, n) not in begun
    ]


def unfinished(manifest: dict[str, Any], table: pd.DataFrame) -> str:
    """What the study still lacks, in a sentence; nothing if it is whole."""
    planned, pending = planned_episodes(manifest), len(pending_in(manifest))
    if pending and manifest["study"]["search"]:
        return f"the search has not ended for {pending:,} of its boundaries."
    if len(table) < planned:
        return f"{planned - len(table):,} of {planned:,} episodes are missing."
    return "its grid was still being refined." if pending else ""


def _stored_episodes(store: Folder) -> pd.DataFrame:
    def refuse(part: Path) -> None:
        raise StoppedWithRemedy(f"{part} is damaged: run the study again to recompute it")

    parts = list(store.parts(refuse))
    if not parts:
        raise _nothing_yet(store)
    parts.sort(key=lambda part: -part.num_columns)  # The fullest part sets the order of columns.
    try:
        episodes = pa.concat_tables(parts, promote_options="permissive").to_pandas()
    except pa.ArrowException:  # Two models may have one name for a number and for text.
        episodes = pd.concat([part.to_pandas() for part in parts])
    # A later success replaces a failure.
    episodes = episodes.sort_values(["cell", "seed", "error"], na_position="first")
    episodes = episodes.drop_duplicates(["cell", "seed"]).reset_index(drop=True)
    undefined = [name for name in episodes if episodes[name].isna().all() and name != "error"]
    episodes = episodes.astype(dict.fromkeys(undefined, float) | {"error": "str"})
    outcome = "boolean" if episodes["collapsed"].isna().any() else bool
    return episodes.astype({"collapsed": outcome})


def _cell_columns(
    entry: dict[str, Any], manifest: dict[str, Any], episodes: pd.DataFrame
) -> dict[str, Any]:
    """A cell's labels, and each parameter that the study sets anywhere."""
    columns = {"variant": entry["variant"], "series": entry["series"], "cell": entry["id"]}
    columns |= {name: entry[name] for name in ("model", "criterion") if name in entry}
    parameters = manifest["parameters"].get(entry["id"], entry["settings"])
    values = {name: value_at(parameters, name) for name in manifest["varied"]}
    values.update(zip(manifest.get("ranges", ()), entry.get("point", ()), strict=True))
    for name, value in values.items():
        if name not in episodes.columns:
            columns[name] = json.dumps(value) if isinstance(value, dict | list) else value
    return columns | {"seed": entry.get("seeds", manifest["seeds"])}
