"""The results folder: a manifest, and the episodes in Parquet parts named by their own hash."""

import hashlib
import io
import json
import platform
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

import filelock
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from wolfmesa import MODEL_VERSION, __version__
from wolfmesa.declare import value_at
from wolfmesa.errors import BadInput, StoppedWithRemedy
from wolfmesa.files import UNFINISHED, to_json, write_whole

if TYPE_CHECKING:
    from wolfmesa.studies.cells import Cell

FORMAT_VERSION = 1
_LOCK = ".wolfmesa-lock"
_LEFT_BY_SYSTEMS = {".DS_Store", "Thumbs.db", "desktop.ini", "lost+found"}
_LIBRARIES = ("mesa", "numba", "numpy", "scipy", "pandas", "pyarrow", "statsmodels", "networkx")


class Folder:
    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self._manifest = self.path / "manifest.json"

    def manifest(self) -> dict[str, Any]:
        try:
            manifest: dict[str, Any] = json.loads(self._manifest.read_bytes())
            ours, written_in = manifest["tool"] == "wolfmesa", int(manifest["format_version"])
        except (FileNotFoundError, NotADirectoryError):
            raise BadInput(f"{self.path} is no results folder: it has no manifest.json") from None
        except (ValueError, KeyError, TypeError):
            ours = False
        if not ours:
            raise BadInput(f"{self._manifest} is damaged, or is not wolfmesa's")
        if written_in > FORMAT_VERSION:
            raise BadInput(f"{self.path} has format {written_in}: upgrade wolfmesa to open it")
        return manifest

    @contextmanager
    def claimed(self, holding: str | None = None) -> Iterator[dict[str, Any]]:
        """Lock the folder for writing, and give its manifest so far.

        `holding` is the key that its manifest must have: "cells" or "studies".
        """
        if self.path.is_file():
            raise BadInput(f"{self.path} is a file: name a folder")
        ignored = {_LOCK, *_LEFT_BY_SYSTEMS}
        others = [
            entry.name
            for entry in self.path.glob("*")
            if entry.name not in ignored and not entry.name.endswith(UNFINISHED)
        ]
        if others and not self._manifest.exists():
            raise BadInput(
                f"{self.path} holds other files ({others[0]}): name a new or empty folder"
            )
        if others and holding and holding not in self.manifest():
            raise BadInput(f"{self.path} holds results of another kind: name a new folder")
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            with filelock.FileLock(self.path / _LOCK, blocking=False):
                for leftover in self.path.glob(f"**/.*{UNFINISHED}"):
                    if self.path in leftover.parents[:2]:
                        leftover.unlink()
                yield self.manifest() if self._manifest.exists() else {}
        except filelock.Timeout:
            raise StoppedWithRemedy(
                f"another run is writing to {self.path}: wait for it to end"
            ) from None

    def describe(self, **contents: Any) -> None:
        libraries = {"wolfmesa": __version__, "python": platform.python_version()}
        heading = {
            "tool": "wolfmesa",
            "format_version": FORMAT_VERSION,
            "model_version": MODEL_VERSION,
            "libraries": libraries | {name: version(name) for name in _LIBRARIES},
        }
        write_whole(self._manifest, to_json(heading | contents))

    def add(self, rows: list[dict[str, Any]]) -> None:
        names = dict.fromkeys(name for row in rows for name in row)
        part = io.BytesIO()
        pq.write_table(pa.table({name: [row.get(name) for row in rows] for name in names}), part)
        content = part.getvalue()
        write_whole(self.path / "episodes" / _part_name(content), content)

    def parts(
        self, on_damage: Callable[[Path], None], columns: list[str] | None = None
    ) -> Iterator[Any]:
        for path in sorted(self.path.glob("episodes/part-*.parquet")):
            content = path.read_bytes()
            if path.name == _part_name(content):
                yield pq.ParquetFile(pa.BufferReader(content)).read(columns, use_threads=False)
            else:
                on_damage(path)

    def finished(self, tell: Callable[[str], None] | None = None) -> dict[str, dict[int, bool]]:
        """By cell and seed, whether each stored episode collapsed.

        Damaged parts do not count. Given a way to `tell` of them, they are set aside too.
        """

        def set_aside(part: Path) -> None:
            if tell:
                part.replace(part.with_suffix(".damaged"))
                tell(f"{part} is damaged: its episodes will be computed again")

        outcomes: dict[str, dict[int, bool]] = defaultdict(dict)
        for part in self.parts(set_aside, ["cell", "seed", "collapsed"]):
            for cell, seed, collapsed in zip(*part.to_pydict().values(), strict=True):
                if collapsed is not None:
                    outcomes[cell][seed] = collapsed
        return outcomes


def _part_name(content: bytes) -> str:
    return f"part-{hashlib.sha256(content).hexdigest()[:24]}.parquet"


def cell_entry(cell: "Cell") -> dict[str, Any]:
    names = ("id", "variant", "series", "baseline")
    entry = {name: getattr(cell, name) for name in names}
    return entry | {"settings": dict(cell.settings)}


def load_results(folder: str | Path, *, superseded: bool = False) -> pd.DataFrame:
    """The episodes of the study last run in this folder, a row each.

    With `superseded`, every stored episode instead, those of earlier settings and seeds too.
    Their `cell` is a key of the manifest's `parameters`.
    """
    store = Folder(folder)
    manifest = store.manifest()
    if "studies" in manifest:
        begun = [name for name in manifest["studies"] if (store.path / name / "episodes").exists()]
        tables = {name: load_results(store.path / name, superseded=superseded) for name in begun}
        if not tables:
            raise BadInput(f"{folder} holds no episodes yet: run the study again")
        return pd.concat(tables, names=["study", None]).reset_index(0).reset_index(drop=True)
    episodes = _stored_episodes(store)
    if not (superseded or manifest["cells"]):
        raise BadInput(f"the search in {folder} has not ended: run the study again")
    if superseded:
        return episodes
    cells = pd.DataFrame(_cell_columns(entry, manifest, episodes) for entry in manifest["cells"])
    wanted = cells.explode("seed").astype({"seed": "int64"})
    table = wanted.merge(episodes, on=["cell", "seed"])
    if table.empty:
        raise BadInput(f"{folder} holds no episodes of this study yet: run it again")
    if len(table) < len(wanted):
        warnings.warn(
            f"{folder} holds {len(table):,} of {len(wanted):,} episodes: run the study again",
            stacklevel=2,
        )
    return table


def _stored_episodes(store: Folder) -> pd.DataFrame:
    def refuse(part: Path) -> None:
        raise StoppedWithRemedy(f"{part} is damaged: run the study again to recompute it")

    parts = list(store.parts(refuse))
    if not parts:
        raise BadInput(f"{store.path} holds no episodes yet: run the study again")
    parts.sort(key=lambda part: -part.num_columns)  # The fullest part sets the order of columns.
    episodes = pa.concat_tables(parts, promote_options="permissive").to_pandas()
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
    for name in manifest["varied"]:
        value = value_at(manifest["parameters"][entry["id"]], name)
        if name not in episodes:
            columns[name] = json.dumps(value) if isinstance(value, dict | list) else value
    return columns | {"seed": entry.get("seeds", manifest["seeds"])}
