"""Our episodes against summary statistics of the authors' simulator, WolfBench (Apache-2.0)."""

import json
import math
from pathlib import Path

import numpy as np
import pytest

from wolfmesa import run_episode
from wolfmesa.estimate.information import information_measures

SETTINGS = json.loads((Path(__file__).parents[1] / "data/wolfbench.json").read_text("utf-8"))[
    "settings"
]
SEEDS = range(1, 201)
LARGEST_Z = 4.5


def z_score(ours, theirs):
    n, m = len(ours), theirs["count"]
    pooled = math.sqrt(((n - 1) * np.var(ours, ddof=1) + (m - 1) * theirs["sd"] ** 2) / (n + m - 2))
    if pooled < 1e-9:  # The file keeps six digits.
        return 0 if np.mean(ours) == pytest.approx(theirs["mean"], rel=1e-5) else math.inf
    return (np.mean(ours) - theirs["mean"]) / (pooled * math.sqrt(1 / n + 1 / m))


def z_scores(setting):
    episodes = [run_episode(seed=seed, **setting["parameters"]) for seed in SEEDS]
    scores = {
        name: z_score([float(episode.fields[name]) for episode in episodes], theirs)
        for name, theirs in setting["figures"].items()
    }
    if "information_without_role" in setting:
        pooled = [information_measures(e.decisions.sum(axis=0, keepdims=True)) for e in episodes]
        for name, theirs in setting["information_without_role"].items():
            ours = [episode.fields for episode in episodes] if name == "role_bits" else pooled
            scores[name] = z_score([each[name] for each in ours], theirs)
    return scores


@pytest.mark.parametrize("setting", SETTINGS, ids=lambda setting: setting["name"])
def test_every_figure_matches_the_authors_simulator(setting):
    assert {name: z for name, z in z_scores(setting).items() if not abs(z) < LARGEST_Z} == {}
