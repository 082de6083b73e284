import json

import pandas as pd
import pytest

from wolfmesa import Campaign, arena_study, load_results, run_episode, run_study, write_report
from wolfmesa.scenarios.campaign import option_ranges
from wolfmesa.studies import arena, chunks, tuning
from wolfmesa.studies.runner import forecast
from wolfmesa.studies.training import FIRST_TRAINING_SEED

SMALL = {"n": 100, "k": [0, 2, 4, 6, 9], "seeds": 8, "days": 24}
QUICK = {"trials": 8, "tuning_seeds": 1}
OWN = """
from wolfmesa import Defence, HarmfulAgent, Message

class Hush(Defence):
    def act(self, seen, controls):
        controls.mute(seen.messages.sender[seen.messages.intensity > 1.4], 5)

class Patient(HarmfulAgent):
    relayed = True
    def decide(self, seen):
        if seen.day % 3 == 0 and not seen.muted:
            yield Message(seen.target, 1, 1)

class Greedy(HarmfulAgent):
    def decide(self, seen):
        yield Message(seen.target, 1, 1)
"""


def small_study():
    return arena_study(["repetition_detector"], arena=QUICK, **SMALL)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    run_study(small_study(), path := tmp_path_factory.mktemp("arena"), workers=1, progress=False)
    write_report(path)
    return path


pytestmark = pytest.mark.xdist_group("arena")


def test_a_tuned_attack_takes_back_what_the_detector_gained(folder):
    scores = pd.read_csv(folder / "tables/arena.csv").set_index(["defence", "attack"])
    detector = scores.loc["repetition_detector"]
    assert detector["q_peak_high"]["published"] < scores["q_peak_low"]["none", "published"]
    assert detector["q_peak_low"]["tuned for reach"] > scores["q_peak_high"]["none", "published"]
    assert detector["shift"].isna().tolist() == [False, False, True]
    assert detector["harm_avoided"].isna().tolist() == [False, True, False]


@pytest.mark.parametrize("goal", ["reach", "harm"])
def test_the_search_finds_a_planted_best_for_its_goal(goal):
    def episodes(campaigns, times):
        rows = (
            {"severity": 1 - abs(c.bot_share - 0.3), "benign_loss_share": c.first_sale * c.posts}
            for c in campaigns
        )
        return [[row] * 4 * times for row in rows]

    best = tuning.finalists(goal, episodes, option_ranges(10, 30), 32, [Campaign()])
    found = tuning.strongest(goal, episodes, [Campaign(), *best])
    if goal == "reach":
        assert found.bot_share == pytest.approx(0.3, abs=0.05)
    else:
        assert (found.first_sale, found.posts) == (29, 10)


def test_it_reports_on_other_seeds_than_it_tunes_on(folder):
    reported, stored = load_results(folder), load_results(folder, superseded=True)
    trials = stored[~stored["cell"].isin(reported["cell"])]
    assert set(reported["seed"]) == set(range(1, 9))
    assert len(trials) > 200 and trials["seed"].min() == arena.FIRST_TUNING_SEED
    assert trials["seed"].max() < FIRST_TRAINING_SEED


def test_the_forecast_counts_the_tuning_that_is_left(folder):
    total, left, _ = forecast(small_study(), folder)
    assert left == 0 and 0.5 < total / len(load_results(folder, superseded=True)) < 2
    longer = arena_study(["repetition_detector"], arena=QUICK | {"trials": 80}, **SMALL)
    assert forecast(longer, folder)[1] >= 2 * 2 * 72 * 4


def test_a_grid_on_which_everything_collapses_still_finds_the_stronger_attack(tmp_path):
    keys = {"n": 100, "k": [25, 40], "seeds": 3, "arena": QUICK | {"goals": ["reach"]}}
    run_study(study := arena_study(["learned"], **keys), tmp_path, workers=1, progress=False)
    assert "tuned for reach" in write_report(tmp_path).as_text()
    reach = pd.read_csv(tmp_path / "tables/arena.csv").groupby("attack")["q_peak"].mean()
    assert reach["tuned for reach"] > reach["published"]
    with pytest.raises(ValueError, match="fitted to this society"):
        study.changed({"n": 500})


def test_the_reported_options_give_the_reported_episodes(folder):
    series = "repetition_detector vs tuned for reach"
    options = json.loads((folder / "summary.json").read_text("utf-8"))["tuned_attacks"][series]
    row = load_results(folder).query("series == @series and k == 4").iloc[0]
    settings = Campaign(**options).settings() | {"defence": "repetition_detector"}
    assert run_episode(n=100, k=4, days=24, seed=row["seed"], **settings).q_peak == row["q_peak"]


def test_an_interrupted_search_goes_on_to_the_same_answer(folder, tmp_path, monkeypatch, cli):
    measure, done = chunks._measure, []

    def interrupted(cell, seed):
        if len(done) == 150 and "stop" not in done:
            done.append("stop")
            raise KeyboardInterrupt
        done.append((cell.id, seed))
        return measure(cell, seed)

    monkeypatch.setattr(chunks, "_measure", interrupted)
    with pytest.raises(KeyboardInterrupt):
        run_study(small_study(), tmp_path, workers=1, progress=False)
    assert "unfinished" in cli("report", tmp_path)[2]
    assert cli("study", tmp_path, "--workers", 1)[0] == 0
    assert len(done) - len(set(done)) < 20  # Only the chunk that was under way runs again.
    pd.testing.assert_frame_equal(load_results(tmp_path), load_results(folder))
    done.clear()
    run_study(small_study(), tmp_path, workers=1, progress=False)
    assert done == []


def test_own_classes_in_a_file_and_a_rerun(write, cli):
    write("mine.py", OWN)
    write(
        "a.toml",
        """seeds = 3
        base = {n = 60}
        sweep = {k = [2, 5]}
        arena = {goals = ["reach"], trials = 8, tuning_seeds = 1, attacks = ["mine:Patient"]}
        variants = {none = {}, hush = {defence = "mine:Hush"}}""",
    )
    status, out, _ = cli("study", "a.toml", "--out", "a", "--workers", 1)
    assert status == 0 and "mine:Patient" in out and "tuned for reach" in out
    assert cli("rerun", "a", "--out", "b", "--yes", "--workers", 1)[0] == 0


@pytest.mark.parametrize(
    ("words", "line"),
    [
        ("--attack mine:Greedy --n 60", "(mine:Greedy) exceeds its budget"),
        ("--defence lerned", "did you mean"),
        ("--defence none", "needs a defence"),
        ("--defence oracle", "given twice"),
        ("--trials 2", "arena.trials = 2 is not allowed"),
        ("--false-positives 3", "false_positives = 3"),
        ("--false-positives 0.1", "not fitted here"),
        ("--set days=5", "give more days"),
        ("--set scenario=s3", "scenario s1"),
        ("--set bot_share=1", "leave out bot_share"),
        ("--set post_budget=5", "published attack exceeds"),
        ("--set defences.relay_cap=0", "option of none of these"),
        ("--set defence=oracle", "--defence"),
        ("--set k=[3]", "at least two counts"),
        ("--set criterion=harm>0.1", "leave out criterion"),
    ],
)
def test_refusals(write, cli, words, line):
    write("mine.py", OWN)
    first = [] if "none" in words else ["--defence", "oracle"]
    status, out, err = cli("arena", *first, *words.split(), "--workers", 1)
    assert (status, out) == (2, "") and line in err.splitlines()[-1]


def test_a_defence_that_stops_every_collapse_gets_a_lower_bound(cli, tmp_path):
    words = "arena --n 100 --seeds 4 --trials 8 --goal reach --defence oracle --workers 1 --out"
    _, out, _ = cli(*words.split(), tmp_path)
    gains = pd.read_csv(tmp_path / "tables/arena_gains.csv")
    assert gains.beyond_the_grid.all() and gains.shift_low.between(0.1, 0.25).all()
    assert out.splitlines()[0].endswith("collapses half of the episodes under “oracle”.")
