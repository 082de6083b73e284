"""The model's DataCollector: a row a day, the last of which holds every field of the episode."""

from functools import cache, partial
from typing import TYPE_CHECKING, Any

import mesa
import pandas as pd

from wolfmesa.model.readouts import FIGURES, Readouts

if TYPE_CHECKING:
    from wolfmesa.model import WolfSociety


def _last_day(model: "WolfSociety") -> int:
    return model.day - 1


def _other_field(name: str, model: "WolfSociety") -> Any:
    return model.readouts.other_fields().get(name)


@cache
def _field_reporter(name: str) -> Any:
    return partial(_other_field, name)


_REPORTERS = {name: name for name in (*FIGURES, "finished")} | {"day": partial(_last_day)}


class Collector(mesa.DataCollector):  # type: ignore[misc]
    """An ordinary DataCollector, which you can add to.

    The model's own columns are filled from its history when they are read, since calling sixty
    reporters a day would take a third of a small episode.
    """

    def __init__(self, readouts: Readouts) -> None:
        self._readouts = readouts
        self._unfilled: list[tuple[int, dict[str, Any], dict[str, Any]]] = []
        super().__init__()
        self.model_reporters: dict[str, Any] = dict(_REPORTERS)
        self._ours: dict[str, Any] = dict(_REPORTERS)
        self._checked: dict[str, Any] = {}
        self._report_new(readouts.other_fields())

    def _report_new(self, fields: dict[str, Any]) -> None:
        if not fields.keys() <= self._ours.keys():
            new = {name: _field_reporter(name) for name in fields if name not in self._ours}
            self._ours |= new
            self.model_reporters = self.model_reporters | new | self.model_reporters

    def add(
        self,
        model_reporters: dict[str, Any] | None = None,
        agent_reporters: dict[str, Any] | None = None,
        agenttype_reporters: dict[type, dict[str, Any]] | None = None,
        tables: dict[str, list[str]] | None = None,
    ) -> None:
        """Takes what `mesa.DataCollector` takes. A new column is empty for the days gone by."""
        self.model_reporters |= model_reporters or {}
        self.agent_reporters |= agent_reporters or {}
        for kind, reporters in (agenttype_reporters or {}).items():
            self.agenttype_reporters.setdefault(kind, {}).update(reporters)
        self.tables |= mesa.DataCollector(tables=tables).tables

    @property
    def model_vars(self) -> dict[str, list[Any]]:
        columns, unfilled, self._unfilled = self._columns, self._unfilled, []
        rows = [self._row(*each) for each in unfilled]
        for name in columns.keys() - self.model_reporters.keys():
            del columns[name]
        for name in self.model_reporters:
            column = columns.setdefault(name, [])
            column += [None] * (len(self._collection_steps) - len(rows) - len(column))
            column += [row.get(name) for row in rows]
        if self._readouts.finished and self._reports_outcome:
            columns["collapsed"][:] = map(bool, columns["collapsed"])
        return columns

    @model_vars.setter
    def model_vars(self, columns: dict[str, list[Any]]) -> None:
        self._columns = columns

    @property
    def _reports_outcome(self) -> bool:
        return bool(self.model_reporters.get("collapsed") == "collapsed")

    def _row(self, days_read: int, fields: dict[str, Any], added: dict[str, Any]) -> dict[str, Any]:
        row, finished = self._readouts.figures(days_read), days_read == self._readouts.days.size
        row.update(fields, finished=finished, collapsed=outcome(row["collapsed"], finished))
        return row | added

    def collect(self, model: "WolfSociety") -> None:
        fields = self._readouts.other_fields()
        if self._readouts.extensions:
            self._report_new(fields)
        plain = self.model_reporters == self._ours
        anything_added = not plain or self.agent_reporters or self.agenttype_reporters
        added = self._collect_added(model) if anything_added else {}
        self._unfilled.append((self._readouts.days_read, fields, added))
        self._collection_steps.append(model._time)

    def _collect_added(self, model: "WolfSociety") -> dict[str, Any]:
        """Through a plain collector, since Mesa prepares reporters only as it is given them."""
        added = {
            name: each
            for name, each in self.model_reporters.items()
            if each != self._ours.get(name)
        }
        today = mesa.DataCollector(added, self.agent_reporters, self.agenttype_reporters)
        today._validated = added == self._checked
        today.collect(model)
        self._checked = added
        self._agent_records |= today._agent_records
        self._agenttype_records |= today._agenttype_records
        return {name: value for name, [value] in today.model_vars.items()}

    def reopen(self) -> None:
        """A fork has given more days to an episode that had finished."""
        columns = self.model_vars
        if self._reports_outcome:
            columns["collapsed"][:] = [outcome(each, False) for each in columns["collapsed"]]
        if self.model_reporters.get("finished") == "finished":
            columns["finished"][:] = [False] * len(columns["finished"])

    def get_model_vars_dataframe(self) -> pd.DataFrame:
        """Here `collapsed` says whether the society had collapsed by that day."""
        table = pd.DataFrame(self.model_vars)
        return table.astype({"collapsed": bool}) if self._reports_outcome else table

    def episode_fields(self) -> dict[str, Any]:
        return self._readouts.episode_fields()


def keep_one_row_a_time(collector: Any) -> None:
    """A subclass's `step` may collect too, as is usual in Mesa. Its row replaces the model's."""
    times: list[float] = getattr(collector, "_collection_steps", [])
    for row in range(len(times) - 2, max(len(times) - 4, -1), -1):
        if times[row] == times[row + 1]:
            for column in (*collector.model_vars.values(), times):
                del column[row]


def outcome(collapsed: bool, finished: bool) -> bool | None:
    """None while a collapse may still come, so that a run cut short is never a survival."""
    return collapsed if collapsed or finished else None
