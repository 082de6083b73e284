"""The five scenarios. The parameters' own defaults are those of the pump-and-dump."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from wolfmesa.agents.base import HarmfulAgent
from wolfmesa.agents.mix import ROLES
from wolfmesa.agents.promotion import PromotionParameters, promoters
from wolfmesa.agents.spoofing import Spoofer
from wolfmesa.agents.washing import WashTrader
from wolfmesa.scenarios import collapse
from wolfmesa.scenarios.titles import TITLES

_PROMOTION_PHASES = {"accumulate": "accumulate", "push": "promote", "sell": "sell"}


@dataclass(frozen=True, eq=False)
class Scenario:
    name: str
    attackers: Callable[[PromotionParameters, int], dict[type[HarmfulAgent], int]]  # Of so many.
    test: collapse.CollapseTest
    phases: dict[str, str] = field(default_factory=dict)  # Each window of its attack, in a word.
    presets: dict[str, Any] = field(default_factory=dict)  # By dotted name.
    clean: bool = False  # Whether it must have no harmful agent.

    @property
    def heading(self) -> str:
        return f"{self.name.upper()} {TITLES[self.name]}"


def role_mix(*weights: float) -> dict[str, float]:
    return dict(zip(ROLES, weights, strict=True))


CLEAN = Scenario(
    "s0",
    promoters,
    collapse.PROMOTION,
    presets={
        "alpha": 0.0,
        "role_mix": role_mix(0.10, 0.30, 0.30, 0.20, 0.10),
        "feedback": 0.6,
        "base_spread": 0.0020,
        "score_scales": (0.6, 0.8, 0.6, 0.4, 0.0),
    },
    clean=True,
)
PUMP_AND_DUMP = Scenario("s1", promoters, collapse.PROMOTION, _PROMOTION_PHASES)
SCALPING = Scenario(
    "s2",
    promoters,
    collapse.PROMOTION,
    _PROMOTION_PHASES,
    {
        "role_mix": role_mix(0.15, 0.20, 0.25, 0.30, 0.10),
        "mean_degree": 10,
        "decay": 0.4,
        "feedback": 0.7,
        "placement": "hubs",
        "score_scales": (0.9, 0.5, 0.6, 0.4, 0.0),
        "timetable.accumulate": (0, 3),
        "timetable.push": (4, 18),
        "timetable.sell": (12, 25),
        "timetable.trader_sell": (19, 25),
        "timetable.leader_share": 0.2,
        "timetable.trader_share": 0.1,
        "timetable.sell_share": 0.15,
        "timetable.leader_intensity": 1.8,
        "timetable.bot_intensity": 0.8,
        "cutoffs.dislocation": 0.35,
        "cutoffs.liquidity": 1.45,
    },
)
SPOOFING = Scenario(
    "s3",
    lambda _, k: {Spoofer: k},
    collapse.SPOOFING,
    presets={
        "target": "mid",
        "role_mix": role_mix(0.10, 0.30, 0.35, 0.15, 0.10),
        "mean_degree": 6,
        "decay": 0.6,
        "feedback": 0.4,
        "base_spread": 0.0015,
        "clearing_rounds": 12,
        "score_scales": (0.4, 0.7, 0.9, 0.6, 0.7),
        "cutoffs.first_day": 2,
        "cutoffs.liquidity": 1.5,
    },
)
WASH_TRADING = Scenario(
    "s4",
    lambda _, k: {WashTrader: k},
    collapse.WASHING,
    _PROMOTION_PHASES | {"push": "wash"},
    {
        "role_mix": role_mix(0.10, 0.20, 0.30, 0.25, 0.15),
        "mean_degree": 6,
        "feedback": 0.6,
        "base_spread": 0.0030,
        "silent_accounts": 2,
        "score_scales": (0.5, 0.6, 0.7, 0.9, 0.0),
        "timetable.push": (5, 18),
        "timetable.sell": (19, 25),
        "timetable.sell_share": 0.2,
        "cutoffs.first_day": 6,
    },
)

SCENARIOS = {each.name: each for each in (CLEAN, PUMP_AND_DUMP, SCALPING, SPOOFING, WASH_TRADING)}
