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
from wolfmesa.estimate.bootstrap import Estimate, resampled_means
from wolfmesa.studies.built_in import BUILT_IN, built_in_names
from wolfmesa.studies.definition import Study
from wolfmesa.studies.store import Folder, load_results


class Results:
    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        self.manifest = Folder(folder).manifest()
        self.study = validate(Study, self.manifest["study"], "key")
        everything = load_results(folder)
        self.failed = everything[everything["error"].notna()]
        self.episodes = everything[everything["error"].isna()].astype({"collapsed": bool})
        if self.episodes.empty:
            raise Stopped(f"every episode failed: {self.failed['error'].iloc[0]}")
        self.series: dict[str, pd.DataFrame] = dict(
            list(self.episodes.groupby("series", sort=False))
        )
        self.baseline: dict[str, str] = {
            cell["series"]: cell["baseline"]
            for cell in self.manifest["cells"]
            if cell["series"] != cell["baseline"]
            and {cell["series"], cell["baseline"]} <= self.series.keys()
        }

    @property
    def planned(self) -> int:
        return sum(
            len(cell.get("seeds", self.manifest["seeds"])) for cell in self.manifest["cells"]
        )

    @cached_property
    def built_in_name(self) -> str | None:
        """The built-in study that this is, unchanged but for its seeds and its endpoint."""
        for name in built_in_names():
            built_in = Study(**tomllib.loads((BUILT_IN / f"{name}.toml").read_text("utf-8")))
            if built_in.design == self.study.design:
                return name
        return None

    @property
    def analyses(self) -> list[str]:
        if self.study.analyses is not None:
            return list(self.study.analyses)
        if self.study.search:
            return ["search"]
        shares = self.episodes.groupby(["series", "n"])["alpha"].nunique().max()
        sizes_per_count = (
            self.episodes[self.episodes["k"] > 0].groupby(["series", "k"])["n"].nunique()
        )
        society = self.study.simulator == "society"
        allowed = {
            "boundary": shares > 1,
            "thresholds": shares > 1 and self.episodes["n"].nunique() > 2,
            "shifts": shares > 1 and bool(self.baseline),
            "response": society and "k" in self.study.sweep and (sizes_per_count > 1).sum() > 1,
            "information": society,
            "harm": society and self.study.twin,
            "defences": "twin_trading_days_halted" in self.episodes and bool(self.baseline),
        }
        return [name for name, possible in allowed.items() if possible]

    @cached_property
    def cells(self) -> pd.DataFrame:
        """A row a cell: collapse probability, mean severity and the make-up of the attack."""
        return self.per_series(_cells)

    @cached_property
    def boundaries(self) -> pd.DataFrame:
        return self.per_series(estimate.boundaries)

    def per_series(self, table_of: Any) -> pd.DataFrame:
        tables = {name: pd.DataFrame(table_of(rows)) for name, rows in self.series.items()}
        return pd.concat(tables, names=["series", None]).reset_index(0).reset_index(drop=True)


def _cells(episodes: pd.DataFrame) -> pd.DataFrame:
    [(_, severity)] = resampled_means([episodes], "severity", draws=2000)
    means = pd.DataFrame(Estimate.of(cell).columns("severity") for cell in np.transpose(severity))
    counts = [name for name in ("n_leaders", "n_bots", "n_traders") if name in episodes]
    make_up = episodes.groupby(["n", "alpha", "k"])[counts].first().reset_index(drop=True)
    return pd.concat([estimate.collapse_curves(episodes), means, make_up], axis=1)
