"""Grids that need more cells, and folders that are unfinished, reused or damaged."""

import json
import shlex
from pathlib import Path

import pandas as pd
import pytest
from towns import TOWN

from wolfmesa import Study, estimate, load_results, write_report
from wolfmesa.studies import chunks
from wolfmesa.studies.loading import load_study

pytestmark = pytest.mark.slow

GRID = "grid --model town:Town --seeds 8 --out g --n 100 300 --k"


@pytest.fixture
def town(write):
    write("town.py", TOWN)


@pytest.fixture
def interrupt(monkeypatch):
    """Ctrl-C at the first episode of which this is true."""

    def interrupt(when):
        measure = chunks._measure

        def stopping(cell, seed):
            if when(cell.parameters):
                monkeypatch.setattr(chunks, "_measure", measure)
                raise KeyboardInterrupt
            return measure(cell, seed)

        monkeypatch.setattr(chunks, "_measure", stopping)
        monkeypatch.setattr(chunks, "_MAX_EPISODES", 1)

    return interrupt


def summary(folder):
    return json.loads(Path(folder, "summary.json").read_text("utf-8"))


def command_in(text):
    return shlex.split(text.split(": wolfmesa ")[1].splitlines()[0])


@pytest.mark.parametrize(
    ("counts", "fault"), [("0 20", "coarse"), ("1 2", "short"), ("9 12", "short")]
)
def test_the_printed_command_settles_a_grid(town, cli, counts, fault):
    out = cli(*f"{GRID} {counts}".split())[1]
    assert f"The grid is too {fault} at N = 100; N = 300." in out
    assert "The grid is" not in cli(*command_in(out))[1]
    assert [size["k_c"] for size in summary("g")["boundaries"]] == pytest.approx([4.5, 4.5])
    assert len(pd.read_csv("g/episodes.csv")) == len(load_results("g")) > 32


def test_a_changed_built_in_study_adds_its_own_cells(run, tmp_path):
    scaling = load_study("scaling")
    assert not scaling.changed(seeds=3).refine
    assert not scaling.changed({"llm.url": "http://127.0.0.1:1/v1", "llm.model": "any"}).refine
    hubs = scaling.changed({"placement": "hubs", "n": [100, 1000], "alpha": [0, 0.01, 0.05]}, 8)
    sizes = estimate.boundaries(run(hubs, tmp_path))
    assert sizes[["k_below", "k_above", "status"]].values.tolist() == [[1, 2, "resolved"]] * 2


def test_an_unfinished_grid_says_so_first_and_claims_only_whole_sizes(town, cli, interrupt):
    assert cli(*f"{GRID} 3 4".split())[0] == 0
    interrupt(lambda p: (p.n, p.k) == (300, 5))
    assert cli(*f"{GRID} 3 4 5".split())[0] == 1 and not Path("g/report.html").exists()
    out = cli("report", "g")[1]
    assert out.startswith("Unfinished: 8 of 48 episodes are missing") and "ν" not in out
    assert [size["status"] for size in summary("g")["boundaries"]] == ["resolved", "unfinished"]
    assert summary("g")["unfinished"] and "nu" not in summary("g")
    page = Path("g/report.html").read_text("utf-8")
    assert page.index("Unfinished") < page.index("<table")
    with pytest.warns(match="unfinished"):
        load_results("g")
    assert cli(*command_in(out))[0] == 0 and summary("g")["nu"]["estimate"] == pytest.approx(1)


def test_an_unfinished_search_names_the_sizes_that_never_began(town, run, interrupt):
    study = Study(model="town:Town", search=0.2, sweep={"n": [50, 100, 200, 400]})
    interrupt(lambda p: p.n == 200)
    with pytest.raises(KeyboardInterrupt):
        run(study, "s")
    assert write_report("s").as_text().startswith("Unfinished: the search has not ended for 2")
    statuses = [size["status"] for size in summary("s")["boundaries"]]
    assert statuses == ["resolved"] * 2 + ["unfinished"] * 2 and not summary("s")["laws"]


def test_one_studys_outputs_never_lie_beside_anothers(town, write, cli):
    cli(*f"{GRID} 4 5".split())
    write("g/tables/mine.csv", "mine")
    write("town.py", TOWN.replace("self.steps < 3", "1 / 0"))
    assert cli("study", write("x.toml", 'model = "town:Town"'), "--out", "g")[0] == 2
    left = {path.name for path in Path("g").rglob("*.*") if path.suffix not in (".parquet", ".py")}
    assert left - {".wolfmesa-lock", ".wolfmesa-folder"} == {"manifest.json", "mine.csv"}


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_text('{"tool": "wol')])
def test_a_lost_manifest_strands_no_episode(town, cli, computed, damage):
    before = cli(*f"{GRID} 4 5".split())[1]
    damage(Path("g/manifest.json"))
    status, _, err = cli("report", "g")
    assert status == 2 and "run the same study" in err
    assert cli(*f"{GRID} 4 5".split())[:2] == (0, before) and len(computed) == 32


def test_a_folder_of_results_folders_is_not_called_damaged(town, cli):
    cli(*f"{GRID} 4 5".split())
    status, _, err = cli("report", ".")
    assert status == 2 and "name a study in it, such as g," in err


def test_a_defence_is_held_against_no_defence_under_the_same_attack(run, tmp_path):
    variants = {
        f"{attack}, {defence}": {"attack": attack, "defence": defence}
        for attack in ("bot", "leader")
        for defence in ("none", "oracle")
    }
    sweep = {"n": [50], "k": [0, 10]}
    run(Study(sweep=sweep, variants=variants, twin=True, analyses=["defences"], seeds=2), tmp_path)
    write_report(tmp_path)
    pairs = {(row["series"], row["baseline"]) for row in summary(tmp_path)["defences"]}
    assert pairs == {("bot, oracle", "bot, none"), ("leader, oracle", "leader, none")}


def test_a_search_that_version_0_1_0_left_between_two_sizes_is_unfinished(run, tmp_path):
    run(Study(simulator="cascade", search=0.5, sweep={"n": [50, 100]}), tmp_path)
    manifest = json.loads((path := tmp_path / "manifest.json").read_text("utf-8"))
    del manifest["pending"]
    manifest["study"]["sweep"]["n"].append(200)
    path.write_text(json.dumps(manifest))
    assert write_report(tmp_path).as_text().startswith("Unfinished")
