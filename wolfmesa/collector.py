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
    """Takes the compiled readouts a row at a time. Reporters added to it work as in Mesa."""

    def __init__(self, parameters: Parameters, cast: Cast, world: World) -> None:
        super().__init__()
        self.days, self.decisions = world.journal
        self._cohorts = cast.cohorts[: len(cast.roles)]
        self._today: list[Any] = []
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
        self._columns: list[list[Any]] = []

    def read_day(self, world: World, day: int) -> None:
        readouts.read_out(world)
        self._today = today = list(self.days[day].item())
        today[_COLLAPSE_DAY] = None if today[_COLLAPSE_DAY] < 0 else today[_COLLAPSE_DAY]
        today[_BINDING] = None if today[_BINDING] < 0 else readouts.CONDITIONS[today[_BINDING]]
        if day == self.days.size - 1:
            self._sum_up(world)

    def _sum_up(self, world: World) -> None:
        self.extra |= information_measures(self.decisions)
        for cohort in self._cohorts:
            if cohort.size:
                kept = world.portfolios.equity[cohort.accounts].sum() / readouts.BENIGN_CASH
                self.extra[f"benign_loss_share_{cohort.role}"] = float(1 - kept / cohort.size)

    def collect(self, model: mesa.Model) -> None:
        if not self._today:
            return  # There is nothing to read before the first day ends.
        super().collect(model)
        if not self._columns:
            names = (*_READOUTS, *self.extra)
            self._columns = [self.model_vars.setdefault(name, []) for name in names]
        for column, value in zip(self._columns, (*self._today, *self.extra.values()), strict=True):
            column.append(value)

    def get_model_vars_dataframe(self) -> pd.DataFrame:
        return pd.DataFrame(self.model_vars)

    def episode_fields(self) -> dict[str, Any]:
        """The episode's fields so far."""
        readings = dict(zip(_READOUTS, self._today, strict=False))
        so_far = {name: value for name, value in readings.items() if name not in DAILY_COLUMNS}
        setting = {name: self.extra[name] for name in ("n", "k", "alpha", "realised_alpha", "seed")}
        return setting | so_far | self.extra


_COLLAPSE_DAY, _BINDING = _READOUTS.index("collapse_day"), _READOUTS.index("binding")
