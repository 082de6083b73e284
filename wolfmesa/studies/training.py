"""The labelled table of recorded episodes, and the defence that is fitted to it."""

from typing import Any

import numpy as np
import pandas as pd

from wolfmesa.declare import Group, number, validate
from wolfmesa.defences.features import FEATURES, AccountFeatures
from wolfmesa.defences.hook import DefenceHook
from wolfmesa.errors import BadInput
from wolfmesa.model import WolfSociety
from wolfmesa.parameters import Parameters, Settings
from wolfmesa.parameters.inert import settings_of_the_attack
from wolfmesa.parameters.settings import MAX_SEED, flatten
from wolfmesa.scenarios.campaign import PUBLISHED_POSTS, Campaign, option_ranges
from wolfmesa.studies.chunks import without_notes

FIRST_TRAINING_SEED = 2_000_001
MAX_ACCOUNT_DAYS = 20_000_000  # Of all episodes together. About half of them make a row.
_BENIGN_ROWS = 50_000  # In a fit.


class Training(Group):
    episodes: int = number("attacked episodes; each has a clean one beside it", 1, 10_000, 40)
    first_seed: int = number("the seed of the first", 0, MAX_SEED - 10_000, FIRST_TRAINING_SEED)
    false_positives: float = number(
        "the share of benign senders that it may mute in a clean episode", 0, 0.5, 0.01
    )


def labelled_table(
    *, episodes: int = 40, first_seed: int = FIRST_TRAINING_SEED, **settings: Any
) -> pd.DataFrame:
    """Return a table of what a defence could see of each sender, and whether it was harmful.

    Each seed is run attacked and clean. Unless `settings` choose the attack, every second
    episode has the published one, and the others a random member of its family.
    """
    validate(Training, {"episodes": episodes, "first_seed": first_seed})
    settings, p = flatten(settings), Parameters(**settings)
    if p.llm.acts:
        raise BadInput("a labelled table is recorded without LLM agents")
    if (size := 2 * episodes * p.n * p.days) > MAX_ACCOUNT_DAYS:
        raise BadInput(
            f"that is {size:,} account-days, and the limit is {MAX_ACCOUNT_DAYS:,}: "
            "give fewer episodes, or a smaller society"
        )
    varied = p.scenario == "s1" and not (p.attackers or settings_of_the_attack(settings))
    budget = p.post_budget or PUBLISHED_POSTS
    tables = []
    with without_notes():
        for seed in range(first_seed, first_seed + episodes):
            campaign = _training_campaign(seed, budget, p.days)
            attack = settings | (campaign.settings(budget) if varied else {})
            tables += [_recorded(seed, attack), _recorded(seed, attack | {"idle": True})]
    return pd.concat(tables, ignore_index=True)


def _training_campaign(seed: int, budget: int, days: int) -> Campaign:
    if seed % 2:
        return Campaign(posts=min(budget, PUBLISHED_POSTS))
    rng, options = np.random.default_rng(seed), dict[str, Any]()
    for name, values in option_ranges(budget, days).items():
        if isinstance(values[0], str):
            options[name] = str(rng.choice(values))
        elif isinstance(values[0], int):
            options[name] = int(rng.integers(values[0], values[1], endpoint=True))
        else:
            options[name] = float(rng.uniform(*values))
    return Campaign(**options)


def _recorded(seed: int, settings: Settings) -> pd.DataFrame:
    model = WolfSociety(rng=seed, **settings)
    p, hook = model.parameters, DefenceHook(model)  # Not added: it only lends its view.
    features, mornings = AccountFeatures(p.accounts), []
    for _ in range(p.days):
        mornings.append(features.read(hook.surveillance(model)))
        model.step()
    model.release()
    senders, rows = zip(*mornings, strict=True)
    accounts = np.concatenate(senders)
    about = {
        "seed": seed,
        "attacked": bool(p.k and not p.idle),
        "day": np.arange(p.days).repeat([each.size for each in senders]),
        "account": accounts,
        "harmful": np.isin(accounts, hook.harmful),
    }
    return pd.DataFrame(about | dict(zip(FEATURES, np.concatenate(rows).T, strict=True)))


def fit_defence(table: pd.DataFrame, false_positives: float = 0.01) -> dict[str, Any]:
    """Fit the defence `learned` to a labelled table, and return its settings as a dict.

    Its threshold mutes at most `false_positives` of the senders in the table's clean episodes.
    """
    import statsmodels.api as sm  # A second to import.

    validate(Training, {"false_positives": false_positives})
    if not isinstance(table, pd.DataFrame):
        raise BadInput("fit_defence takes a DataFrame: read a file with pandas.read_csv")
    if missing := {"seed", "attacked", "account", "harmful", *FEATURES}.difference(table):
        raise BadInput(f"the table has no column {min(missing)}: make it with labelled_table")
    features, harmful = table[list(FEATURES)].to_numpy(float), table["harmful"].to_numpy(bool)
    if not np.isfinite(features).all():
        raise BadInput("the table has a feature that is missing or infinite")
    clean = ~table["attacked"].to_numpy(bool)
    if table["harmful"].nunique() < 2 or not clean.any():
        raise BadInput(
            "there is nothing to learn from: the episodes need harmful accounts that post, "
            "and benign ones that post in a clean episode"
        )
    # Leaving out benign rows evenly moves only the intercept, which the threshold replaces.
    kept = harmful | (np.arange(len(table)) % (1 + len(table) // _BENIGN_ROWS) == 0)
    scale = features.std(axis=0)
    scale[scale == 0] = 1
    standard = (features[kept] - features.mean(axis=0)) / scale
    # A row of each class for each feature keeps its weight finite where it separates the classes.
    prior = np.eye(1 + len(FEATURES))[1:]
    design = np.vstack([sm.add_constant(standard, has_constant="add"), prior, prior])
    outcomes = np.append(harmful[kept], np.repeat([0.0, 1.0], len(prior)))
    with np.errstate(all="ignore"):  # Its line search may overshoot, and then steps back.
        fit = sm.Logit(outcomes, design).fit(
            method="bfgs", maxiter=2000, gtol=1e-7, disp=False, skip_hessian=True
        )
    # Rounded, so that the last bits of a library's arithmetic do not change a study's cells.
    weights = (fit.params[1:] / scale).round(3)
    highest = (
        table.assign(score=features @ weights)[clean].groupby(["seed", "account"])["score"].max()
    )
    threshold = highest.quantile(1 - false_positives, interpolation="higher")
    return {
        "defence": "learned",
        "defences.weights": weights.tolist(),
        "defences.score_threshold": float(np.ceil(threshold * 1000) / 1000),
    }
