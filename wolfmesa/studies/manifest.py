"""What a results folder says of the study that it holds."""

import json
from typing import Any

from wolfmesa.files import to_json
from wolfmesa.studies.cells import MARKET, Cell
from wolfmesa.studies.definition import Study
from wolfmesa.studies.inputs import keep_code, keep_inputs
from wolfmesa.studies.question import Criterion
from wolfmesa.studies.store import Folder, writes_csv


class Manifest:
    def __init__(self, store: Folder, study: Study, before: dict[str, Any]) -> None:
        self._store, self._study, self._before = store, study, before
        self._parameters: dict[str, Any] = before.get("parameters", {})
        dump = keep_inputs(store.path, study.model_dump(), cells := study.cells)
        seeds = [] if study.search else list(study.seed_list)
        self._fixed: dict[str, Any] = {"study": dump, "seeds": seeds}
        if code := keep_code(store.path, cells):
            self._fixed |= {"code": code, "modules_in": study.modules_in}
        if study.sensitivity:
            self._fixed["ranges"] = study.sensitivity.ranges(study.centre)
        self._fixed["varied"] = sorted({name for cell in cells for name in self._settings(cell)})

    def add(self, **facts: Any) -> None:
        """To whatever is written from now on."""
        self._fixed |= facts

    def _settings(self, cell: Cell) -> dict[str, Any]:
        ranges = self._fixed.get("ranges", ())
        return {name: value for name, value in cell.settings.items() if name not in ranges}

    def write(self, cells: list[Cell], pending: list[Cell]) -> None:
        """`pending` has a cell of each boundary that may yet get more cells."""
        for cell in cells:
            # A point of a sensitivity analysis has its values in its entry, which is far smaller.
            if not (cell.point or cell.id in self._parameters):
                self._parameters[cell.id] = cell.simulator.values(cell)
        contents = self._fixed | {
            "cells": list(map(self._entry, cells)),
            "pending": list(dict.fromkeys((cell.series, cell.parameters.n) for cell in pending)),
            "parameters": self._parameters,
        }
        if not self._is_as_before(contents):
            self._store.remove_outputs(self._before)
        self._store.describe(**contents)

    def _is_as_before(self, contents: dict[str, Any]) -> bool:
        """Then an earlier report is still true, provided that its episodes were all there."""
        before, now = self._before, json.loads(to_json(self._fixed))
        study = before.get("study", {})
        study = Study().model_dump() | study | {"episodes_csv": writes_csv(study)}
        same_study = now["study"] == study and now.get("code") == before.get("code")
        ids = {entry["id"] for entry in before.get("cells", ())}
        return same_study and all(entry["id"] in ids for entry in contents["cells"])

    def _entry(self, cell: Cell) -> dict[str, Any]:
        entry = {name: getattr(cell, name) for name in ("id", "variant", "series", "baseline")}
        entry |= {"n": cell.parameters.n, "settings": self._settings(cell)}
        if self._study.search or cell.point:
            entry["seeds"] = list(cell.seeds)
        if cell.point:
            entry["point"] = list(cell.point)
        if cell.method.model != MARKET:
            entry["model"] = cell.method.model
        if cell.method.criterion != Criterion():
            entry["criterion"] = cell.method.criterion.text
        return entry
