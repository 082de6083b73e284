"""The study that checks, by simulation, the advice on whom to protect."""

import io
from pathlib import Path

import numpy as np
import pandas as pd

from wolfmesa.declare import validate
from wolfmesa.errors import BadInput
from wolfmesa.files import write_whole
from wolfmesa.parameters import Parameters, Settings
from wolfmesa.studies.definition import Study
from wolfmesa.studies.store import Folder

NOBODY, ADVISED, BY_FOLLOWERS, AT_RANDOM = "nobody", "by this advice", "by followers", "at random"
_SEEDS = 40
# Of one search at a precision of 5%: fewer on a large network, where each tells more.
_ARCS_SIMULATED, _FEWEST_EPISODES, _MOST_EPISODES = 5_000_000, 60, 500


def checking(ranking: pd.DataFrame, settings: Settings, top: int | None, precision: float) -> Study:
    """Named attackers fix K, so then their reach is compared, and not the boundary."""
    top = max(1, len(ranking) // 100) if top is None else top
    if "attackers" in settings:  # They would not be protected, and would waste a choice's places.
        ranking = ranking[~ranking["label"].isin(list(Parameters(**settings).attackers or ()))]
    if not 1 <= top <= len(ranking):
        raise BadInput(f"--top {top} is not allowed: give a number from 1 to {len(ranking):,}")
    ranking = ranking.sort_values("label")  # So that ties do not follow the advice.
    chosen = {
        ADVISED: ranking.nsmallest(top, "protect_rank"),
        BY_FOLLOWERS: ranking.nlargest(top, "followers"),
        AT_RANDOM: ranking.iloc[np.random.RandomState(0).permutation(len(ranking))[:top]],
    }
    variants = {
        name: {"defence": "protection", "defences.protected": rows["label"].tolist()}
        for name, rows in chosen.items()
    }
    keys = {"title": "Whom to watch, and whom to protect", "analyses": ["accounts"]}
    usual = np.clip(_ARCS_SIMULATED / ranking["followers"].sum(), _FEWEST_EPISODES, _MOST_EPISODES)
    searching = {"search": precision, "search_episodes": int(usual * max(1, 0.05 / precision) ** 2)}
    return validate(
        Study,
        keys
        | {"base": dict(settings), "variants": {NOBODY: {}} | variants}
        | ({"seeds": _SEEDS} if "attackers" in settings else searching),
    )


def ranking_file(folder: Path) -> Path:
    return folder / "inputs" / "ranking.parquet"


def keep_ranking(folder: Path, ranking: pd.DataFrame) -> None:
    with (store := Folder(folder)).claimed("cells") as before:
        store.remove_outputs(before)
        ranking.to_parquet(content := io.BytesIO())
        write_whole(ranking_file(folder), content.getvalue())
