"""The model's DataCollector: a row a day, the last of which holds every field of the episode."""

from typing import Any

import mesa
import pandas as pd

from wolfmesa.agents.cast import Cast
from wolfmesa.engine import readouts
from wolfmesa.engine.world import World
from wolfmesa.estimate.information import MEASURES, information_measures
from wolfmesa.parameters import Parameters

_READOUTS: tuple[str, ...] = readouts.DAY.names or ()
DAILY_COLUMNS = _READOUTS[: _READOUTS.index("severity")]


class Collector(mesa.DataCollector):  # type: ignore[misc]
    """Its columns are filled from the compiled readouts when they are asked for."""

    def __init__(self, parameters: Parameters, cast: Cast, world: World) -> None:
        self._uncopied: list[tuple[int, dict[str, Any]]] = []
        super().__init__()
        self.days, self.decisions = world.journal
        self._cohorts = cast.cohorts[: len(cast.roles)]
        self._day: int | None = None
        self.extra: dict[str, Any] = {
            "n": parameters.n,
            "k": parameters.k,
            "alpha": parameters.alpha,
            "realised_alpha": parameters.k / parameters.n,
            "seed": world.rules.seed,
            "n_edges": world.network.neighbour.size // 2,
            "n_leaders": cast.count("leader"),
            "n_bots": cast.count("bot"),
            "n_traders": cast.count("trader"),
            # These need the whole episode, so they are filled in on its last day.
            **dict.fromkeys(MEASURES),
            **dict.fromkeys(f"benign_loss_share_{role}" for role in cast.roles),
        }
        """Fields besides the readouts. A plug-in adds its own before the first day."""

    @property
    def model_vars(self) -> dict[str, list[Any]]:
        for day, extra in self._uncopied:
            for name, value in (self._readouts(day) | extra).items():
                self._model_vars.setdefault(name, []).append(value)
        self._uncopied.clear()
        return self._model_vars

    @model_vars.setter
    def model_vars(self, columns: dict[str, list[Any]]) -> None:
        self._model_vars = columns

    def _readouts(self, day: int) -> dict[str, Any]:
        row = dict(zip(_READOUTS, self.days[day].item(), strict=True))
        row["collapse_day"] = row["collapse_day"] if row["collapsed"] else None
        row["binding"] = None if row["binding"] < 0 else readouts.CONDITIONS[row["binding"]]
        return row

    def read_day(self, world: World, day: int) -> None:
        readouts.read_out(world)
        self._day = day
        if day == self.days.size - 1:
            self._sum_up(world)

    def _sum_up(self, world: World) -> None:
        self.extra |= information_measures(self.decisions)
        for cohort in self._cohorts:
            if cohort.size:
                kept = world.portfolios.equity[cohort.accounts].sum() / readouts.BENIGN_CASH
                self.extra[f"benign_loss_share_{cohort.role}"] = float(1 - kept / cohort.size)

    def collect(self, model: mesa.Model) -> None:
        if self._day is not None:  # There is nothing to read before the first day ends.
            super().collect(model)
            self._uncopied.append((self._day, self.extra.copy()))

    def get_model_vars_dataframe(self) -> pd.DataFrame:
        return pd.DataFrame(self.model_vars)

    def episode_fields(self) -> dict[str, Any]:
        """The episode's fields so far."""
        readings = {} if self._day is None else self._readouts(self._day)
        so_far = {name: value for name, value in readings.items() if name not in DAILY_COLUMNS}
        setting = {name: self.extra[name] for name in ("n", "k", "alpha", "realised_alpha", "seed")}
        return setting | so_far | self.extra
