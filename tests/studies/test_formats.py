"""What users stored must keep opening, and a seed must keep giving the same episode.

Run this file to pin the episodes of a new model version.
"""

import json
import shutil
from pathlib import Path

import pytest

from wolfmesa import MODEL_VERSION, load_results, run_episode, write_report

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
    pinned = json.loads((DATA / "pinned.json").read_text())[str(MODEL_VERSION)][number]
    fields = run_episode(**PINNED[number]).fields
    assert {name: fields[name] for name in pinned} == pytest.approx(pinned)


def test_a_results_folder_of_format_1_opens_whole(tmp_path):
    folder = shutil.copytree(DATA / "results-format-1", tmp_path / "results")
    episodes = load_results(folder)
    assert episodes.groupby(["variant", "n", "k"]).size().tolist() == [3] * 8
    assert episodes.severity.sum() == pytest.approx(23.424261)
    assert set(episodes) >= json.loads((DATA / "pinned.json").read_text())["1"][0].keys()
    write_report(folder)
    summary = json.loads((folder / "summary.json").read_text())
    assert [row["n"] for row in summary["boundaries"]] == [60, 120] * 2


def test_a_folder_from_a_later_version_asks_for_an_upgrade(tmp_path):
    (tmp_path / "manifest.json").write_text('{"tool": "wolfmesa", "format_version": 99}')
    with pytest.raises(ValueError, match="upgrade"):
        load_results(tmp_path)


if __name__ == "__main__":
    versions = json.loads((DATA / "pinned.json").read_text())
    versions.setdefault(str(MODEL_VERSION), [run_episode(**each).fields for each in PINNED])
    (DATA / "pinned.json").write_text(json.dumps(versions, indent=1) + "\n")
