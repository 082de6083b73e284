"""The adaptive search, on curves whose crossing is known, and then on the society."""

import json
from functools import cache

import networkx as nx
import numpy as np
import pytest
from scipy.special import ndtr

from wolfmesa import (
    Study,
    WolfSociety,
    find_boundary,
    load_results,
    run_episode,
    run_study,
    write_report,
)
from wolfmesa.agents.promotion import Bot, PromotionParameters, promoters
from wolfmesa.estimate.boundary import crossing
from wolfmesa.studies import chunks
from wolfmesa.studies.market import collapses
from wolfmesa.studies.search import search

pytestmark = pytest.mark.slow

K = np.arange(400)
HUMP = np.exp(-((np.log((K + 1e-9) / 60) / 0.6) ** 2))


@cache
def bots(n):
    return np.array([promoters(PromotionParameters(n=n, k=k), k)[Bot] for k in range(n)])


def staircase(n, bots_needed, spread):
    return ndtr((bots(n) - bots_needed) / spread)


def searches(curves, most_episodes=3000):
    study = Study(search=0.05, search_up_to=1, search_episodes=most_episodes)
    for seed, p in enumerate(curves):
        rng = np.random.default_rng(seed)
        found = search(p.size, lambda ks, p=p, rng=rng: rng.random(len(ks)) < p[ks], study)
        yield found, crossing(np.arange(p.size) / p.size, p[None])[0]


def coverage(curves):
    return np.mean([found.low <= truth <= found.high for found, truth in searches(curves)])


def test_coverage_on_staircases():
    shapes = [(100, 1.6, 0.55), (200, 3.4, 1.1), (500, 8, 2), (1000, 15, 3)]
    offsets = np.linspace(-0.5, 0.5, 30)
    assert (
        coverage(
            [
                staircase(n, needed + offset, spread)
                for n, needed, spread in shapes
                for offset in offsets
            ]
        )
        >= 0.9
    )


@pytest.mark.parametrize(
    "curve",
    [0.9 * HUMP, np.where((K > 33) & (K < 45), 0.3, ndtr((K - 25) / 3))],
    ids=["hump", "dip"],
)
def test_a_curve_that_falls_again_gives_its_first_crossing(curve):
    assert coverage([curve] * 20) >= 0.85


@pytest.mark.parametrize("curve", [0 * HUMP, 0.3 * HUMP])
def test_a_curve_that_never_crosses_is_unresolved(curve):
    assert {(found.status, found.alpha_c) for found, _ in searches([curve] * 10)} == {
        ("unresolved", None)
    }


def test_a_boundary_below_one_agent_is_resolved_too():
    found = list(searches([np.minimum(K[:50] * p, 1) for p in np.linspace(0.7, 0.95, 10)]))
    assert {each.status for each, _ in found} == {"resolved"}
    assert sum(each.low <= truth <= each.high for each, truth in found) >= 9


def test_running_out_of_episodes_is_said():
    [(found, _)] = searches([np.where(K < 10, 0, np.where(K < 200, 0.5, 1))], most_episodes=100)
    assert (found.status, found.episodes) == ("imprecise", 100)


def test_the_command_finds_the_step_that_the_authors_simulator_has(cli):
    status, out, _ = cli("boundary", "--n", 100, "--json", "--workers", 1)
    found = json.loads(out)
    assert status == 0 and 0.04 < found["low"] < found["alpha_c"] < found["high"] < 0.05
    assert found == find_boundary(n=100, workers=2)._asdict()


def test_wash_trading_and_a_graph_too_sparse_to_reach_are_unresolved(cli):
    assert "unresolved" in cli("boundary", "--scenario", "s4", "--n", 60, "--workers", 1)[1]
    nearly_empty = nx.empty_graph(80)
    nearly_empty.add_edge(0, 1)
    assert (
        find_boundary(network=nearly_empty, reach_counts="benign", workers=1).status == "unresolved"
    )


def test_a_searching_study_is_stored_and_resumes(tmp_path, monkeypatch):
    study = Study(search=0.2, sweep={"n": [50, 100, 200, 400]})
    run_study(study, tmp_path, workers=1, progress=False)
    first = load_results(tmp_path)
    monkeypatch.delattr(chunks, "_measure")
    run_study(study, tmp_path, workers=1, progress=False)
    assert load_results(tmp_path).equals(first)
    monkeypatch.undo()
    write_report(tmp_path)
    summary = json.loads((tmp_path / "summary.json").read_text("utf-8"))
    assert (
        summary["boundaries"][1]["alpha_c"]
        == find_boundary(n=100, precision=0.2, workers=1).alpha_c
    )
    assert summary["laws"][0]["floor"] is not None


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"scenario": "s2", "k": 3, "placement": "random"},
        {"scenario": "s4", "tape": True, "k": 4},
        {"timetable.period": 16, "k": 6},
        {"count_reshares": True, "k": 2},
        {"cutoffs.first_day": 22, "k": 9},
        {"cutoffs.dislocation": 0.8, "cutoffs.liquidity": 4, "k": 12},
        {"attack_options": {"bot.push": (18, 27)}},
    ],
)
def test_stopping_a_settled_episode_gives_the_whole_ones_verdict(settings):
    settings = {"n": 200, "k": 8} | settings
    whole = [run_episode(seed=seed, **settings).collapsed for seed in range(30)]
    assert [collapses(WolfSociety(rng=seed, **settings)) for seed in range(30)] == whole
    assert 0 < sum(whole) < 30


def test_a_promotion_that_has_ended_short_of_its_reach_is_not_run_on():
    model = WolfSociety(n=200, k=1)
    assert not collapses(model) and model.day == 15
