"""Repeating a results folder from what it holds."""

import io
import json
import shutil
import subprocess
import sys
from pathlib import Path

import networkx as nx
import pytest
from towns import TOWN

from wolfmesa import Study

pytestmark = pytest.mark.slow

SCRIPT = """
if __name__ == "__main__":
    import wolfmesa
    study = wolfmesa.Study(model=Town, search=0.2, base={"n": 50}, analyses=[])
    wolfmesa.run_study(study, "old", workers=1)
"""


@pytest.fixture
def stored(write, run):
    """A folder whose sources are gone, and whose code leaves a mark when it is imported."""
    marks = "from pathlib import Path\nfrom lib.numbers import NEEDED\nPath('ran').touch()\n"
    write("src/town.py", marks + TOWN.replace("4.5", "NEEDED"))
    write("src/lib/numbers.py", "NEEDED = 3")
    run(write("src/s.toml", 'model = "town:Town"\nseeds = 2\nbase.Luck = 1'), "old")
    shutil.rmtree("src")
    Path("ran").unlink()
    for name in ("town", "lib", "lib.numbers"):
        del sys.modules[name]


def test_stored_code_is_named_and_runs_only_once_agreed(stored, cli, monkeypatch):
    for answer in ("", "n\n"):
        monkeypatch.setattr("sys.stdin", io.StringIO(answer))
        status, _, err = cli("rerun", "old", "--out", "new")
        assert status == 2 and "town.py" in err and "numbers.py" in err
    assert cli("report", "old")[0] == 0
    assert not Path("ran").exists() and not Path("new").exists()
    monkeypatch.setattr("sys.stdin", io.StringIO("y\n"))
    status, out, _ = cli("rerun", "old", "--out", "new")
    assert status == 0 and "all 2 episodes match" in out and Path("ran").exists()
    assert "holds results already" in cli("rerun", "old", "--out", "new", "--yes")[2]


def test_a_stored_file_that_was_changed_is_refused(stored, cli):
    next(Path("old").rglob("numbers.py")).write_text("NEEDED = 4")
    status, _, err = cli("rerun", "old", "--out", "new", "--yes")
    assert status == 2 and "not the file that the study ran" in err


def test_results_that_the_files_do_not_give_are_said_to_differ(write, run, cli):
    write("town.py", TOWN)
    from town import Town

    Town.needed = 1
    run(Study(model=Town, seeds=2), "old")
    status, out, _ = cli("rerun", "old", "--out", "new", "--yes")
    assert status == 1 and "2 of 2 episodes differ, in severity" in out and "attribute" in out


def test_a_class_in_a_script_is_rerun(write, cli):
    subprocess.run([sys.executable, write("town.py", TOWN + SCRIPT)], check=True)
    Path("town.py").unlink()
    status, out, _ = cli("rerun", "old", "--out", "new", "--yes")
    assert status == 0 and "episodes match" in out


def test_networks_are_kept_and_need_no_question(write, run, cli):
    graphs = {str(seed): {"network": nx.gnm_random_graph(40, 60, seed)} for seed in (1, 2)}
    run(Study(variants=graphs, base={"k": 3}, seeds=2, analyses=[]), "old")
    status, out, err = cli("rerun", "old", "--out", "new")
    assert status == 0 and "all 4 episodes match" in out and "Run it?" not in err
    old, new = (
        json.loads(Path(each, "manifest.json").read_text("utf-8")) for each in ("old", "new")
    )
    assert old["cells"] == new["cells"]


def test_a_folder_of_format_1_is_rerun(cli, tmp_path):
    old = Path(__file__).parents[1] / "data/results-format-1"
    assert "all 24 episodes match" in cli("rerun", old, "--out", tmp_path)[1]
