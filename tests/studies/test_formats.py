"""What users stored must keep opening, and a seed must keep giving the same episode.

Run this file to pin the episodes of a new model version.
"""

import json
import shutil
from pathlib import Path

import pytest

from wolfmesa import MODEL_VERSION, Study, load_results, run_episode, run_study, write_report
from wolfmesa.studies.cells import Cell

DATA = Path(__file__).parents[1] / "data"
PINNED = [
    {"n": 300, "k": 12},
    {"scenario": "s2", "n": 150, "k": 4, "seed": 2**40, "count_reshares": True, "delay": 1},
    {"scenario": "s3", "n": 100, "k": 14, "tape": True, "graph": "small_world"},
    {"scenario": "s4", "n": 100, "k": 9, "population": "score", "overdraft": False},
    {"n": 120, "k": 8, "days": 60, "rewire_below": 0.4, "defence": "repetition_detector"},
]


@pytest.mark.parametrize("number", range(len(PINNED)))
def test_results_move_only_with_the_model_version(number):
    pinned = json.loads((DATA / "pinned.json").read_text("utf-8"))[str(MODEL_VERSION)][number]
    fields = run_episode(**PINNED[number]).fields
    assert {name: fields[name] for name in pinned} == pytest.approx(pinned)


def test_a_results_folder_of_format_1_opens_whole(tmp_path):
    folder = shutil.copytree(DATA / "results-format-1", tmp_path / "results")
    episodes = load_results(folder)
    assert episodes.groupby(["variant", "n", "k"]).size().tolist() == [3] * 8
    assert episodes.severity.sum() == pytest.approx(23.424261)
    assert set(episodes) >= json.loads((DATA / "pinned.json").read_text("utf-8"))["1"][0].keys()
    write_report(folder)
    summary = json.loads((folder / "summary.json").read_text("utf-8"))
    assert [row["n"] for row in summary["boundaries"]] == [60, 120] * 2


def test_a_results_folder_of_format_1_resumes_with_nothing_recomputed(tmp_path):
    folder = shutil.copytree(DATA / "results-format-1", tmp_path / "results")
    before, parts = load_results(folder), set(folder.glob("episodes/*"))
    study = Study(**json.loads((folder / "manifest.json").read_text("utf-8"))["study"])
    run_study(study, folder, workers=1)
    assert set(folder.glob("episodes/*")) == parts and load_results(folder).equals(before)
    run_study(study.changed(seeds=4), folder, workers=1)
    assert len(load_results(folder)) == 32 and len(write_report(folder).as_text()) > 0


OWN_ROLE = """\
from wolfmesa import BenignAgent, Order
from wolfmesa.parameters.tables import Role

class Saver(BenignAgent):
    traits = Role(attention=9)

    def decide(self, observation):
        yield Order("large", self.rng.random())
"""


@pytest.mark.parametrize(
    ("settings", "cell", "loss"),
    [
        (
            {"scenario": "s2", "n": 90, "timetable.push": [3, 9]},
            "754c3be8cd8020680de1",
            0.02436125148,
        ),
        (
            {"scenario": "s3", "n": 80, "defence": "circuit_breaker"},
            "473be8775a0066ccf231",
            0.02913045542,
        ),
    ],
)
def test_a_cell_keeps_the_id_and_the_result_that_version_0_1_0_gave_it(settings, cell, loss):
    assert (Cell.of(settings).id, run_episode(**settings).benign_loss_share) == (
        cell,
        pytest.approx(loss),
    )


def test_an_own_role_keeps_the_result_that_version_0_1_0_gave_it(write):
    write("saver.py", OWN_ROLE)
    episode = run_episode(n=70, role_mix={"value": 1, "saver:Saver": 1})
    assert episode.benign_loss_share == pytest.approx(-0.004090114195)


def test_the_cascade_keeps_the_id_and_the_results_that_version_0_1_0_gave_it(run, tmp_path):
    for keys in ({"simulator": "cascade"}, {"model": "cascade"}):
        episodes = run(Study(**keys, base={"n": 200, "k": 1, "days": 4}, seeds=20), tmp_path)
        assert (episodes.cell[0], episodes.severity.sum()) == (
            "9ba99bf67db5b0ef0996",
            pytest.approx(5.3103448),
        )


def test_a_new_parameter_makes_a_new_cell_only_when_it_is_changed():
    changes = [{"bot_share": 0.7}, {"roles.social.sell_trend": 0}, {"timetable.spoof_trade": 1}]
    assert len({Cell.of(each).id for each in [{}, {"bot_share": 0.6}, *changes]}) == 4


def test_a_folder_from_a_later_version_asks_for_an_upgrade(tmp_path):
    (tmp_path / "manifest.json").write_text('{"tool": "wolfmesa", "format_version": 99}')
    with pytest.raises(ValueError, match="upgrade"):
        load_results(tmp_path)


if __name__ == "__main__":
    versions = json.loads((DATA / "pinned.json").read_text("utf-8"))
    versions.setdefault(str(MODEL_VERSION), [run_episode(**each).fields for each in PINNED])
    (DATA / "pinned.json").write_text(json.dumps(versions, indent=1) + "\n")
