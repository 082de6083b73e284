"""Repeats a results folder from what it holds, and compares the two."""

import hashlib
import json
import re
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from wolfmesa.errors import BadInput
from wolfmesa.files import write_whole
from wolfmesa.plugins import IMPORT_STRING
from wolfmesa.studies.definition import Study
from wolfmesa.studies.episodes import load_results
from wolfmesa.studies.inputs import code_file
from wolfmesa.studies.loading import stored_study
from wolfmesa.studies.store import Folder

_LABELS = {"cell", "series", "variant", "criterion", "model", "error"}
_TOLERANCE = 1e-9  # Relative.


class Stored:
    """A folder's study and code. Nothing is imported until `study` is called."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.manifest = folder, Folder(folder).manifest()
        self._code: dict[str, Any] = self.manifest.get("code", {})
        self.files = {
            name: code_file(folder, name, sha256)
            for each in self._code.values()
            for name, sha256 in each["files"].items()
        }

    @property
    def imports(self) -> list[str]:
        """Whatever may be an import string, whether or not the manifest lists it as code."""
        study = {
            name: each
            for name, each in self.manifest["study"].items()
            if name not in ("title", "about")
        }
        return list(dict.fromkeys(_import_strings(study)))

    def study(self, scratch: Path) -> Study:
        """Its code is copied to `scratch`, so that nothing unlisted beside it can be imported."""
        renamed = {}
        for name, code in self._code.items():
            for file, sha256 in code["files"].items():
                write_whole(scratch / _inside(file), self._content(file, sha256))
            if re.search("[<#]", name) or not code["module"]:
                raise BadInput(
                    f"{self.folder} cannot be rerun: {name} is not defined by name at the top "
                    "level of a .py file"
                )
            if name.startswith("__main__:"):
                if b"__main__" not in (scratch / _inside(code["module"])).read_bytes():
                    raise BadInput(
                        f"{name} is defined in a script with no __main__ guard, which cannot be "
                        f"imported: run {self.files[code['module']]} itself"
                    )
                renamed[name] = name.replace("__main__", Path(code["module"]).stem, 1)
        study = stored_study(self.folder, _renamed(self.manifest["study"], renamed))
        return _replayed(study.in_folder(scratch))

    def _content(self, file: str, sha256: str) -> bytes:
        path = code_file(self.folder, file, sha256)
        if not path.is_file() or hashlib.sha256(content := path.read_bytes()).hexdigest() != sha256:
            raise BadInput(f"{path} is missing, or is not the file that the study ran")
        return content


def _inside(file: str) -> Path:
    path = PurePosixPath(file)
    if path.is_absolute() or ".." in path.parts or re.search(r"[\\:]", file):
        raise BadInput(f"the manifest names a file outside its folder: {file}")
    return Path(path)


def _import_strings(value: Any) -> list[str]:
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list):
        return [name for each in value for name in _import_strings(each)]
    return [value] if isinstance(value, str) and IMPORT_STRING.fullmatch(value.strip()) else []


def _renamed(values: dict[str, Any], names: dict[str, str]) -> dict[str, Any]:
    text = json.dumps(values)
    for old, new in names.items():
        text = text.replace(json.dumps(old)[:-1], json.dumps(new)[:-1])
    return dict(json.loads(text))


def _replayed(study: Study) -> Study:
    """LLM replies come from the cache alone, so that no key goes where a stranger's folder says."""
    paying = {cell.variant for cell in study.cells if cell.parameters.llm.pays}
    if paying and study.variants:
        replay = {name: study.variants[name] | {"llm.replay": True} for name in paying}
        study = study.changed(variants=study.variants | replay)
    elif paying:
        study = study.changed({"llm.replay": True})
    if any(cell.parameters.llm.pays for cell in study.cells):
        raise BadInput("a rerun only replays LLM replies, and this study turns llm.replay off")
    return study


class Comparison(NamedTuple):
    episodes: int  # Of the original.
    differing: int
    absent: int  # From the rerun, as when a search takes another path.
    fields: list[str]  # Those that differ.
    compared: int

    @property
    def matches(self) -> bool:
        return not (self.differing or self.absent)


def _keyed(folder: Path) -> pd.DataFrame:
    """Series go by their order, and not by their cells' ids, which follow the code."""
    table = load_results(folder, quietly=True)
    order = list(dict.fromkeys(cell["series"] for cell in Folder(folder).manifest()["cells"]))
    table = table[table["error"].isna()].assign(series=lambda rows: rows["series"].map(order.index))
    return table.set_index(
        [name for name in ("series", "point", "n", "alpha", "seed") if name in table]
    )


def compare(original: Path, repeated: Path) -> Comparison:
    old, new = _keyed(original), _keyed(repeated)
    varied = set(Folder(original).manifest()["varied"]) - {"k"}
    shared = old.index.intersection(new.index)
    fields = [name for name in old if name not in _LABELS | varied]
    before, after = old.loc[shared, fields], new.reindex(columns=fields).loc[shared]
    same = pd.DataFrame({name: _same(before[name], after[name]) for name in fields})
    same |= before.isna().to_numpy()  # Episodes of an earlier version lack the later fields.
    differing = [name for name in fields if not same[name].all()]
    return Comparison(
        len(old), int((~same.all(axis=1)).sum()), len(old) - len(shared), differing, len(fields)
    )


def _same(one: pd.Series, other: pd.Series) -> Any:
    if all(map(pd.api.types.is_numeric_dtype, (one, other))):
        old, new = (each.to_numpy(float, na_value=np.nan) for each in (one, other))
        return np.isclose(old, new, rtol=_TOLERANCE, atol=0, equal_nan=True)
    return ((one.astype(object) == other.astype(object)) | (one.isna() & other.isna())).to_numpy()
