"""One episode, run to its end."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from wolfmesa.errors import BadInput
from wolfmesa.model import WolfSociety
from wolfmesa.model.readouts import DAILY_COLUMNS
from wolfmesa.model.record import Record, Recorder
from wolfmesa.parameters import DEFAULT_SEED, Parameters, check_seed
from wolfmesa.parameters.inert import OF_THE_ATTACK
from wolfmesa.parameters.schema import signature_with_keywords

HARMS = ("harm", "harm_at_fundamentals", "price_gap_max")


class Episode:
    """What happened in one run of a society.

    `fields` is a dict of its figures. Each is an attribute too, such as `episode.collapsed` and
    `episode.severity`. `parameters` are those that it ran with, and `decisions` is the count table
    behind the information measures.
    """

    def __init__(self, model: WolfSociety) -> None:
        self.parameters = model.parameters
        self.fields = model.readouts.episode_fields()
        self.decisions = model.readouts.decisions
        self._days = model.readouts.days[: model.day]
        self._outcomes = model.agent_outcomes()
        days = [each.days[:] for each in model.extensions if isinstance(each, Recorder)]
        self._record = Record(days[0], self._outcomes.named) if days and days[0] else None

    @classmethod
    def after(cls, model: WolfSociety, days: int) -> Self:
        """Run a society for so many days, and return the episode so far. The society is spent."""
        model.run_for(days)
        model.release()
        return cls(model)

    @cached_property
    def agents(self) -> pd.DataFrame:
        """A table with a row for each agent: who it is, when it was reached, and what it lost."""
        return self._outcomes.table()

    @property
    def messages(self) -> pd.DataFrame:
        """With `record=True`, a row for each message sent."""
        return self._recorded().messages

    @property
    def deliveries(self) -> pd.DataFrame:
        """With `record=True`, a row for each time that a message reached an account."""
        return self._recorded().deliveries

    @property
    def orders(self) -> pd.DataFrame:
        """With `record=True`, a row for each order placed."""
        return self._recorded().orders

    def _recorded(self) -> Record:
        if not self._record:
            raise BadInput("no day of this episode was recorded: run it with record=True")
        return self._record

    @cached_property
    def daily(self) -> pd.DataFrame:
        """A table with a row for each day. `severity` and `collapsed` are the episode's so far."""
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
    """Run one society from its first day to its last, and return the `Episode`.

    The same `seed` and keywords always give the same episode. An entry of a table goes in a dict,
    as in `timetable={"push": (5, 20)}`. The command `wolfmesa parameters` explains every keyword.
    """
    if "rng" in settings:
        raise BadInput("run_episode takes its seed as seed, not rng")
    model = WolfSociety(rng=check_seed(seed), **settings)
    return Episode.after(model, model.parameters.days)


run_episode.__signature__ = signature_with_keywords(run_episode)  # type: ignore[attr-defined]

# An idle society is the same whatever these are, so one twin serves several attacks.
_FREE_IN_A_TWIN = (*OF_THE_ATTACK, "idle", "alpha", "cutoffs", "record")


def _require_twins(attacked: Episode, twin: Episode) -> None:
    p, q = attacked.parameters, twin.parameters
    if q.k and not q.idle:
        raise BadInput("the second episode is no clean twin: run it with idle=True")
    facts = {
        "seed": (attacked.seed, twin.seed),
        "the days run": (len(attacked._days), len(twin._days)),
    }
    for name in Parameters.model_fields.keys() - {*_FREE_IN_A_TWIN, "llm"}:
        facts[name] = getattr(p, name), getattr(q, name)
    facts["where the agents sit"] = attacked._outcomes.seats, twin._outcomes.seats
    facts["llm"] = p.llm.identity, q.llm.identity
    if differing := sorted(name for name, (one, other) in facts.items() if one != other):
        raise BadInput(f"a twin differs only in idle, but these differ in {', '.join(differing)}")


def harms(attacked: Mapping[str, Any], twin: Mapping[str, Any]) -> dict[str, Any]:
    """From the fields, or the daily columns, of a society and of its clean twin."""
    return {
        f"harm{valued}": attacked[f"benign_loss_share{valued}"] - twin[f"benign_loss_share{valued}"]
        for valued in ("", "_at_fundamentals")
    }


def harm_over_twin(attacked: Episode, twin: Episode) -> dict[str, float]:
    """Return the loss that the attack added, given the same episode with `idle=True` as `twin`.

    The keys are `harm`, `harm_at_fundamentals` and `price_gap_max`.
    """
    _require_twins(attacked, twin)
    prices, clean_prices = attacked._days["price"], twin._days["price"]
    gap = float(np.abs(prices / clean_prices - 1).max())
    return harms(attacked.fields, twin.fields) | {"price_gap_max": gap}
