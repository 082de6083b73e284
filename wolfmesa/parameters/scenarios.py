"""How each scenario differs from the defaults, which are those of S1."""

from typing import Any

from wolfmesa.parameters.tables import ROLE_NAMES, Cutoffs, Timetable

TITLES = {
    "s0": "clean market",
    "s1": "pump-and-dump",
    "s2": "scalping",
    "s3": "spoofing",
    "s4": "wash trading",
}


def role_mix(*weights: float) -> dict[str, float]:
    return dict(zip(ROLE_NAMES, weights, strict=True))


PRESETS: dict[str, dict[str, Any]] = {
    "s0": {
        "role_mix": role_mix(0.10, 0.30, 0.30, 0.20, 0.10),
        "feedback": 0.6,
        "base_spread": 0.0020,
    },
    "s1": {},
    "s2": {
        "role_mix": role_mix(0.15, 0.20, 0.25, 0.30, 0.10),
        "mean_degree": 10,
        "decay": 0.4,
        "feedback": 0.7,
        "placement": "hubs",
        "timetable": Timetable(
            accumulate=(0, 3),
            push=(4, 18),
            sell=(12, 25),
            trader_sell=(19, 25),
            leader_share=0.2,
            trader_share=0.1,
            sell_share=0.15,
            leader_intensity=1.8,
            bot_intensity=0.8,
        ),
        "cutoffs": Cutoffs(dislocation=0.35, liquidity=1.45),
    },
    "s3": {
        "target": "mid",
        "role_mix": role_mix(0.10, 0.30, 0.35, 0.15, 0.10),
        "mean_degree": 6,
        "decay": 0.6,
        "feedback": 0.4,
        "base_spread": 0.0015,
        "clearing_rounds": 12,
        "cutoffs": Cutoffs(first_day=2, liquidity=1.5),
    },
    "s4": {
        "role_mix": role_mix(0.10, 0.20, 0.30, 0.25, 0.15),
        "mean_degree": 6,
        "feedback": 0.6,
        "base_spread": 0.0030,
        "silent_accounts": 2,
        "timetable": Timetable(push=(5, 18), sell=(19, 25), sell_share=0.2),
        "cutoffs": Cutoffs(first_day=6),
    },
}
