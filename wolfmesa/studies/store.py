"""The results folder: a manifest, and the episodes in Parquet parts named by their own hash."""

import hashlib
import io
import json
import platform
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import filelock
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from wolfmesa import MODEL_VERSION, __version__
from wolfmesa.errors import BadInput, StoppedWithRemedy
from wolfmesa.files import UNFINISHED, to_json, write_whole

type Finished = dict[str, dict[int, dict[str, Any]]]  # Some fields, by cell and seed.

FORMAT_VERSION = 1
_LOCK = ".wolfmesa-lock"
_CLAIMED = ".wolfmesa-folder"  # On Windows, the lock's file does not outlast the lock.
_LEFT_BY_SYSTEMS = {".DS_Store", "Thumbs.db", "desktop.ini", "lost+found"}
_LIBRARIES = (
    "mesa", "numba", "numpy", "scipy", "pandas", "pyarrow", "statsmodels", "networkx", "optuna",
)  # fmt: skip
_NO_FIELDS: dict[str, Any] = {}


class Folder:
    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self._manifest = self.path / "manifest.json"

    def manifest(self) -> dict[str, Any]:
        if manifest := self._readable_manifest():
            return manifest
        inner = next((each.parent for each in self.path.glob("*/manifest.json")), None)
        if inner and not (self._manifest.exists() or self._holds_episodes("cells")):
            raise BadInput(
                f"{self.path} has no manifest.json: name a study in it, such as {inner}, "
                f"or if reproduce wrote it, run that again with --out {self.path}"
            )
        if self._holds_episodes():
            raise BadInput(
                f"{self._manifest} is lost or damaged, but the episodes are intact: "
                f"run the same study with --out {self.path}, and they will be used"
            )
        if self._manifest.exists():
            raise BadInput(f"{self._manifest} is damaged, or is not wolfmesa's")
        raise BadInput(f"{self.path} is no results folder: it has no manifest.json")

    def _readable_manifest(self) -> dict[str, Any] | None:
        try:
            manifest: dict[str, Any] = json.loads(self._manifest.read_bytes())
            ours, written_in = manifest["tool"] == "wolfmesa", int(manifest["format_version"])
        except (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError):
            return None
        if ours and written_in > FORMAT_VERSION:
            raise BadInput(f"{self.path} has format {written_in}: upgrade wolfmesa to open it")
        whole = "studies" in manifest or manifest.keys() >= {"study", "cells", "parameters"}
        return manifest if ours and whole else None

    def _holds_episodes(self, holding: str | None = None) -> bool:
        """Parts are named by their own hash, so one that is intact is surely ours."""
        places = {"cells": "", "studies": "*/"}
        return any(
            part.name == _part_name(part.read_bytes())
            for kind, place in places.items()
            if holding in (None, kind)
            for part in self.path.glob(f"{place}episodes/part-*.parquet")
        )

    @contextmanager
    def claimed(
        self, holding: str | None = None, tell: Callable[[str], None] = print
    ) -> Iterator[dict[str, Any]]:
        """Lock the folder for writing, and give its manifest so far.

        `holding` is the key that its manifest must have: "cells" or "studies".
        """
        if self.path.is_file():
            raise BadInput(f"{self.path} is a file: name a folder")
        ignored = {_LOCK, _CLAIMED, *_LEFT_BY_SYSTEMS}
        others = [
            entry.name
            for entry in self.path.glob("*")
            if entry.name not in ignored and not entry.name.endswith(UNFINISHED)
        ]
        # Inputs are stored before the first manifest.
        begun = others == ["inputs"] and (self.path / _CLAIMED).exists()
        manifest = self._readable_manifest()
        if others and not (manifest or begun or self._holds_episodes(holding)):
            raise BadInput(
                f"{self.path} holds other files ({others[0]}): name a new or empty folder"
            )
        if manifest and holding and holding not in manifest:
            raise BadInput(f"{self.path} holds results of another kind: name a new folder")
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            with filelock.FileLock(self.path / _LOCK, blocking=False):
                (self.path / _CLAIMED).touch()
                for leftover in self.path.glob(f"**/.*{UNFINISHED}"):
                    if self.path in leftover.parents[:2]:
                        leftover.unlink()
                if not (manifest := self._readable_manifest()) and self._manifest.exists():
                    self._manifest.replace(self._manifest.with_suffix(".damaged"))
                    tell(f"{self._manifest} is damaged: it will be written anew")
                yield manifest or {}
        except filelock.Timeout:
            raise StoppedWithRemedy(
                f"another run is writing to {self.path}: wait for it to end"
            ) from None

    def remove_outputs(self, manifest: dict[str, Any], keep: Iterable[str] = ()) -> None:
        """Those of the last report, which was of this manifest. A user's own files stay."""
        summary, outputs = self.path / "summary.json", set()
        if writes_csv(manifest.get("study", {})):
            outputs.add("episodes.csv")
        with suppress(OSError, ValueError, KeyError, TypeError):
            outputs |= {summary.name, *json.loads(summary.read_bytes())["files"]}
        places = "tables/*", "figures/*", "report.html", "episodes.csv", summary.name
        for path in (path for place in places for path in self.path.glob(place)):
            if path.relative_to(self.path).as_posix() in outputs.difference(keep):
                path.unlink()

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
        pq.write_table(pa.table({name: _column(name, rows) for name in names}), part)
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

    def rows_of(self, cells: set[str]) -> list[dict[str, Any]]:
        parts = self.parts(on_damage=lambda _: None)
        wanted = (part.filter(pc.field("cell").isin(cells)) for part in parts)
        return [row for part in wanted for row in part.to_pylist()]

    def finished(
        self, tell: Callable[[str], None] | None = None, fields: Iterable[str] = ()
    ) -> Finished:
        """The stored episodes that did not fail, with those of these fields that they have.

        Damaged parts do not count. Given a way to `tell` of them, they are set aside too.
        """

        def set_aside(part: Path) -> None:
            if tell:
                part.replace(part.with_suffix(".damaged"))
                tell(f"{part} is damaged: its episodes will be computed again")

        stored: Finished = defaultdict(dict)
        wanted = set(fields)
        for part in self.parts(set_aside, list({"cell", "seed", "collapsed", *wanted})):
            for row in part.to_pylist():
                if row["collapsed"] is not None:
                    stored[row["cell"]][row["seed"]] = row if wanted else _NO_FIELDS
        return stored


def writes_csv(study: dict[str, Any]) -> bool:
    """In format 1 as first released, only a grid's title tells."""
    return bool(study.get("episodes_csv", study.get("title") == "Grid"))


def _column(name: str, rows: list[dict[str, Any]]) -> Any:
    try:
        return pa.array([row.get(name) for row in rows])
    except (pa.ArrowException, OverflowError):
        raise BadInput(
            f"the field {name!r} cannot be stored: let it always be a number, a switch or text"
        ) from None


def _part_name(content: bytes) -> str:
    return f"part-{hashlib.sha256(content).hexdigest()[:24]}.parquet"
