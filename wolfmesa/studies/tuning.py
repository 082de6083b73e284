"""The search for the strongest attack of the family against one defence."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal

import numpy as np

from wolfmesa.engine.state import Array
from wolfmesa.scenarios.campaign import Campaign
from wolfmesa.studies.simulator import Row

type Goal = Literal["reach", "harm"]
type Episodes = Callable[[list[Campaign], int], list[list[Row]]]  # On so many times the seeds.

FIELDS = ("severity", "collapsed", "benign_loss_share")
FINALISTS, FINAL_SEEDS = 6, 4  # The best few run again on so many times the seeds.
_TIE_BREAK = 0.01  # Between attacks that always collapse.
_AT_A_TIME = 8  # Fixed, so that the number of workers cannot change the search.


def _strengths(rows: Sequence[Row], goal: Goal) -> Array:
    if goal == "harm":  # Every attack has the same clean twin, so it need not be run.
        return np.array([row["benign_loss_share"] for row in rows])
    # Severity counts up to 1, since only a collapse with fewer accounts moves the boundary.
    severity = np.array([row["severity"] for row in rows])
    return np.asarray(np.minimum(severity, 1) + _TIE_BREAK * severity)


def finalists(
    goal: Goal,
    episodes: Episodes,
    ranges: dict[str, tuple[Any, ...]],
    trials: int,
    first: Iterable[Campaign],
) -> list[Campaign]:
    """The best few of so many, chosen by Optuna's TPE, and of the best one's neighbours."""
    import optuna  # Slow to import.

    def suggested(trial: Any, name: str, values: tuple[Any, ...]) -> Any:
        if isinstance(values[0], str):
            return trial.suggest_categorical(name, values)
        if isinstance(values[0], int):
            return trial.suggest_int(name, *values)
        return round(trial.suggest_float(name, *values), 3)

    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    tried: dict[Campaign, float] = {}
    try:
        sampler = optuna.samplers.TPESampler(seed=0, multivariate=True, constant_liar=True)
        search = optuna.create_study(direction="maximize", sampler=sampler)
        for campaign in first:
            search.enqueue_trial(campaign.model_dump())
        for done in range(0, trials, _AT_A_TIME):
            asked = [search.ask() for _ in range(min(_AT_A_TIME, trials - done))]
            campaigns = [
                Campaign.tidy({name: suggested(trial, name, each) for name, each in ranges.items()})
                for trial in asked
            ]
            for trial, campaign, rows in zip(asked, campaigns, episodes(campaigns, 1), strict=True):
                tried[campaign] = _strengths(rows, goal).mean()
                search.tell(trial, tried[campaign])
    finally:
        optuna.logging.set_verbosity(verbosity)
    # The estimator seldom tries the very ends of a range, where the best value often lies.
    for name, values in ranges.items():
        best = max(tried, key=tried.__getitem__).model_dump()
        campaigns = [Campaign.tidy(best | {name: value}) for value in values]
        for campaign, rows in zip(campaigns, episodes(campaigns, 1), strict=True):
            tried[campaign] = _strengths(rows, goal).mean()
    return sorted(tried, key=lambda each: -tried[each])[:FINALISTS]


def strongest(goal: Goal, episodes: Episodes, candidates: Iterable[Campaign]) -> Campaign:
    """On more seeds, since the best of many noisy trials is partly just lucky.

    The first candidate stays unless another beats it by a standard error. So a defence that
    changes nothing meets the same attack as no defence, and noise is not scored as its effect.
    """
    distinct = list(dict.fromkeys(candidates))
    strengths = np.array([_strengths(rows, goal) for rows in episodes(distinct, FINAL_SEEDS)])
    gains = strengths - strengths[0]
    gain, error = gains.mean(axis=1), gains.std(axis=1, ddof=1) / np.sqrt(gains.shape[1])
    return distinct[int(np.argmax(np.where(gain > error, gain, 0)))]
