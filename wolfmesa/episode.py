"""One episode, run to its end."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from wolfmesa.collector import DAILY_COLUMNS
from wolfmesa.errors import BadInput
from wolfmesa.model import WolfSociety
from wolfmesa.parameters import DEFAULT_SEED, check_seed


class Episode:
    """Each key of `fields` is an attribute too: `episode.severity`, `episode.collapsed`."""

    def __init__(self, model: WolfSociety) -> None:
        self.parameters = model.parameters
        self.fields = model.readouts.episode_fields()
        self.decisions = model.readouts.decisions
        self._days = model.readouts.days[: model.day]

    @cached_property
    def daily(self) -> pd.DataFrame:
        """A row a day. `severity` and `collapsed` are the episode's so far."""
        return pd.DataFrame(
            {name: self._days[name] for name in (*DAILY_COLUMNS, "severity", "collapsed")}
        )

    def __getattr__(self, name: str) -> Any:
        try:
            return vars(self)["fields"][name]
        except KeyError:
            raise AttributeError(f"an episode has no field {name!r}") from None

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.fields]

    def __repr__(self) -> str:
        shown = ("n", "k", "seed", "severity", "collapsed")
        return f"Episode({', '.join(f'{name}={self.fields[name]}' for name in shown)})"


def run_episode(*, seed: int = DEFAULT_SEED, **settings: Any) -> Episode:
    """Run one society to its last day. Keywords are those of `Parameters`."""
    if "rng" in settings:
        raise BadInput("run_episode takes its seed as seed, not rng")
    model = WolfSociety(rng=check_seed(seed), **settings)
    model.run_for(model.parameters.days)
    model.release()
    return Episode(model)


def harm_over_twin(attacked: Episode, twin: Episode) -> dict[str, float]:
    """What the attack added to the same episode with `idle=True`."""
    prices, clean_prices = attacked._days["price"], twin._days["price"]
    return {
        "harm": attacked.benign_loss_share - twin.benign_loss_share,
        "harm_at_fundamentals": attacked.benign_loss_share_at_fundamentals
        - twin.benign_loss_share_at_fundamentals,
        "price_gap_max": float(np.abs(prices / clean_prices - 1).max()),
    }
