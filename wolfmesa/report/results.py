"""A study's stored episodes, as the sections of a report need them."""

import tomllib
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from wolfmesa import estimate
from wolfmesa.declare import validate
from wolfmesa.errors import Stopped
from wolfmesa.estimate.bootstrap import Estimate, cell_means, within_range
from wolfmesa.parameters.inert import OF_THE_DEFENCE
from wolfmesa.studies.any_model import AXES
from wolfmesa.studies.built_in import BUILT_IN, built_in_names
from wolfmesa.studies.definition import Study
from wolfmesa.studies.episodes import load_results, pending_in, unfinished
from wolfmesa.studies.store import Folder
from wolfmesa.text_values import outcome_in_words


class AllFailed(Stopped):
    def __init__(self, title: str, failed: pd.DataFrame) -> None:
        super().__init__(f"every episode failed: {failed['error'].iloc[0]}")
        self.title, self.failed = title, failed


class Results:
    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        self.manifest = Folder(folder).manifest()
        self.study = validate(Study, self.manifest["study"])
        self.everything = everything = load_results(folder, quietly=True)
        self.failed = everything[everything["error"].notna()]
        self.episodes = everything[everything["error"].isna()].astype({"collapsed": bool})
        if self.episodes.empty:
            raise AllFailed(self.study.title, self.failed)
        self.unfinished = unfinished(self.manifest, everything)
        if not self.unfinished and (
            self.open_sizes or (self.study.sensitivity and len(self.failed))
        ):
            self.unfinished = "some of its cells have only failed episodes."
        self.series: dict[str, pd.DataFrame] = dict(
            list(self.episodes.groupby("series", sort=False))
        )
        self.baseline: dict[str, str] = {
            cell["series"]: cell["baseline"]
            for cell in self.manifest["cells"]
            if cell["series"] != cell["baseline"]
            and {cell["series"], cell["baseline"]} <= self.series.keys()
        }

    @cached_property
    def open_sizes(self) -> list[tuple[str, int]]:
        """The series and N of each boundary that missing episodes could overturn."""
        manifest = self.manifest
        stored, succeeded = (
            rows.groupby(["series", "cell"]).size().to_dict()
            for rows in (self.everything, self.episodes)
        )
        sizes = pending_in(manifest)
        for cell in manifest["cells"]:
            key = cell["series"], cell["id"]
            if key not in succeeded or stored[key] < len(cell.get("seeds", manifest["seeds"])):
                sizes.append((key[0], cell.get("n") or manifest["parameters"][key[1]]["n"]))
        return list(dict.fromkeys(sizes))

    @cached_property
    def settled(self) -> pd.DataFrame:
        """The episodes of every other boundary."""
        keys = pd.MultiIndex.from_frame(self.episodes[["series", "n"]])
        return self.episodes[~keys.isin(self.open_sizes)] if self.open_sizes else self.episodes

    @property
    def by_severity(self) -> bool:
        """Whether a collapse is a severity of 1 or more, in every episode."""
        return self.has("severity") and "criterion" not in self.episodes

    @property
    def outcome(self) -> str:
        return outcome_in_words(self.manifest["cells"])

    def has(self, field: str) -> bool:
        return field in self.episodes and bool(self.episodes[field].notna().all())

    @cached_property
    def built_in_name(self) -> str | None:
        """The built-in study that this is, unchanged but for its seeds and its endpoint."""
        for name in built_in_names():
            built_in = Study(**tomllib.loads((BUILT_IN / f"{name}.toml").read_text("utf-8")))
            if built_in.design == self.study.design:
                return name
        return None

    @cached_property
    def analyses(self) -> list[str]:
        """Of an unfinished study, only its boundaries, each of which rests on its own cells."""
        possible = {"thresholds": self.by_severity, "response": self.has("severity")}
        chosen = self._usual_analyses() if self.study.analyses is None else self.study.analyses
        if self.unfinished:
            return [name for name in chosen if name in ("boundary", "search")]
        return [name for name in chosen if possible.get(name, True)]

    def _usual_analyses(self) -> list[str]:
        if self.study.sensitivity:
            return ["sensitivity"]
        if self.study.search:
            return ["search"]
        if self.study.arena:
            return ["arena", "boundary"]
        shares = self.episodes.groupby(["series", "n"])["alpha"].nunique().max()
        sizes_per_count = (
            self.episodes[self.episodes["k"] > 0].groupby(["series", "k"])["n"].nunique()
        )
        market = self.has("participation")
        allowed = {
            "boundary": shares > 1,
            "thresholds": shares > 1 and self.episodes["n"].nunique() > 2,
            "shifts": shares > 1 and bool(self.baseline),
            "response": market and "k" in self.study.sweep and (sizes_per_count > 1).sum() > 1,
            "information": market,
            "harm": self.has("twin_d_peak"),
            "defences": self.has("twin_d_peak") and bool(self.undefended),
        }
        return [name for name, possible in allowed.items() if possible]

    @cached_property
    def undefended(self) -> dict[str, str]:
        """For each series with a defence, the one that has none and is otherwise the same."""
        alike, defended = dict[str, Any](), dict[str, bool]()
        for cell in self.manifest["cells"]:
            parameters = self.manifest["parameters"].get(cell["id"], {})
            free = (*AXES, *OF_THE_DEFENCE)
            others = {name: value for name, value in parameters.items() if name not in free}
            alike.setdefault(cell["series"], (others, cell.get("model"), cell.get("criterion")))
            defended[cell["series"]] = parameters.get("defence", "none") != "none"
        pairs: dict[str, str] = {}
        for series in (name for name in self.series if defended[name]):
            for other in (self.baseline.get(series, series), *self.series):
                if not defended[other] and alike[other] == alike[series]:
                    pairs.setdefault(series, other)
        return pairs

    @cached_property
    def cells(self) -> pd.DataFrame:
        """A row a cell: collapse probability, mean severity and the make-up of the attack."""
        return self.per_series(_cells)

    @cached_property
    def boundaries(self) -> pd.DataFrame:
        return self.per_boundary(estimate.boundaries)

    def per_series(self, table_of: Any) -> pd.DataFrame:
        tables = {name: pd.DataFrame(table_of(rows)) for name, rows in self.series.items()}
        return pd.concat(tables, names=["series", None]).reset_index(0).reset_index(drop=True)

    def per_boundary(self, table_of: Any) -> pd.DataFrame:
        """From a table with a row a size. An unfinished one says only that."""
        rows = [
            {"series": series} | row
            for series, episodes in self.settled.groupby("series", sort=False)
            for row in pd.DataFrame(table_of(episodes)).to_dict("records")
        ]
        blank = {"alpha_c": np.nan, "status": "unfinished"}
        table = pd.DataFrame(rows + [{"series": s, "n": n} | blank for s, n in self.open_sizes])
        counts = {"k_below", "k_above", "draws", "episodes"} & set(table)
        return table.astype(dict.fromkeys(counts, "Int64"))


def _cells(episodes: pd.DataFrame) -> pd.DataFrame:
    parts = [estimate.collapse_curves(episodes)]
    if "severity" in episodes and episodes["severity"].notna().all():
        severity = within_range(cell_means(episodes, "severity", 2000), episodes, "severity")
        parts.append(pd.DataFrame(Estimate.of(cell).columns("severity") for cell in severity.T))
    counts = [name for name in ("n_leaders", "n_bots", "n_traders") if name in episodes]
    parts.append(episodes.groupby(["n", "alpha", "k"])[counts].first().reset_index(drop=True))
    return pd.concat(parts, axis=1)
