"""A stored episode is served only for the code that produced it."""

import importlib
import subprocess
import sys

import pytest
from towns import TOWN

from wolfmesa import Study, load_results, run_study
from wolfmesa.errors import Stopped
from wolfmesa.studies.loading import load_study

pytestmark = pytest.mark.slow

STUDY = 'model = "town:Town"\nseeds = 1\n[base]\nk = 9\n'
FROM_HELPER = {
    "a name": "from helper import NEEDED\n" + TOWN.replace("4.5", "NEEDED"),
    "a module": "import helper\n" + TOWN.replace("self.needed", "helper.NEEDED"),
    "a late import": TOWN.replace("self.needed", "needed()")
    + "def needed():\n    from helper import NEEDED\n    return NEEDED\n",
}


def test_an_edited_file_runs_anew_in_this_process_and_is_kept_for_the_next(write, run, tmp_path):
    write("town.py", TOWN)
    study = load_study(write("s.toml", STUDY))
    assert run(study, "out").severity[0] == 2
    write("town.py", TOWN.replace("4.5", "1.5"))
    assert run(study, "out").severity[0] == 6
    code = "import wolfmesa; wolfmesa.run_study('s.toml', 'out', workers=1)"
    said = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    assert "1 episodes are already stored, 0 to run" in said


def test_an_edit_before_the_first_run_is_not_stored_as_the_new_code(write, run):
    write("town.py", TOWN)
    module = importlib.import_module("town")
    write("town.py", TOWN.replace("4.5", "1.50"))
    run(write("s.toml", STUDY), "out")
    importlib.reload(module)
    assert run("s.toml", "out").severity[0] == 6


@pytest.mark.parametrize("source", FROM_HELPER.values(), ids=FROM_HELPER)
def test_a_module_that_it_imports_counts(write, run, source):
    write("town.py", source)
    for needed, severity in (("4.5", 2), ("1.5", 6)):
        write("helper.py", f"NEEDED = {needed}")
        assert run(write("s.toml", STUDY), "out").severity[0] == severity


def test_an_attribute_counts_and_a_worker_without_it_refuses(write, run, computed):
    write("town.py", TOWN)
    town = importlib.import_module("town").Town
    study = Study(model=town, base={"k": 9}, seeds=1)
    for town.needed, severity in ((4.5, 2), (3, 3), (4.5, 2)):
        assert run(study, "out").severity[0] == severity
    assert len(computed) == 2
    town.needed = 1
    with pytest.raises(Stopped, match="a worker has other code"):
        run_study(study, "out", workers=2, progress=False)


def test_what_code_changes_in_itself_does_not_stop_a_resume(write, run, computed):
    write(
        "town.py",
        TOWN.replace(
            "    def step(self):", "    log = []\n    def step(self):\n        self.log.append(1)"
        ),
    )
    for _ in range(2):
        run(write("s.toml", STUDY), "out")
    assert len(computed) == 1


def test_a_class_from_before_an_edit_is_refused(write, run):
    write("town.py", TOWN)
    study = Study(model=importlib.import_module("town").Town, base={"k": 9}, seeds=1)
    run(study, "out")
    write("town.py", TOWN.replace("4.5", "1.5"))
    with pytest.raises(ValueError, match="import it again"):
        run(study, "out")


def test_each_study_file_runs_the_modules_beside_it(write, run, cli):
    studies = []
    for folder, needed in ((".", "9"), ("a", "4.5"), ("b", "1.5")):
        write(f"{folder}/town.py", FROM_HELPER["a name"])
        write(f"{folder}/helper.py", f"NEEDED = {needed}")
        studies.append(load_study(write(f"{folder}/s.toml", STUDY)))
    assert [run(study, "out").severity[0] for study in studies * 2] == [1, 2, 6] * 2
    assert cli("study", "a/s.toml", "--out", "out")[0] == cli("study", "./out")[0] == 0
    assert load_results("out").severity[0] == 2
    assert run(Study(model="town:Town", base={"k": 9}, seeds=1), "out").severity[0] == 1


def test_classes_from_one_factory_stay_apart(write, run):
    write("town.py", TOWN)
    town = importlib.import_module("town").Town

    def make(level):
        class Made(town):
            needed = level

        return Made

    variants = {"a": {"model": make(4.5)}, "b": {"model": make(1.5)}}
    assert run(Study(variants=variants, base={"k": 9}, seeds=1), "out").severity.tolist() == [2, 6]


@pytest.mark.parametrize(
    ("opening", "read", "change"),
    [
        ("import lib.helper", "lib.helper.X", "lib.helper.X = 1.5"),
        (
            "import importlib",
            "importlib.import_module('lib.helper').X",
            "import lib.helper as h; h.X = 1.5",
        ),
        (
            "import collections as c; X = c.defaultdict(lambda: 4.5)",
            "X.copy()[0]",
            "X = c.defaultdict(lambda: 1.5)",
        ),
        ("import functools; X = 4.5; f = functools.cache(lambda: X)", "f()", "X = 1.5"),
        (
            "import pydantic\nclass C(pydantic.BaseModel): x: float = 4.5",
            "C().x",
            "class C(pydantic.BaseModel): x: float = 1.5",
        ),
    ],
)
def test_a_change_in_a_running_process_counts(write, run, opening, read, change):
    write("lib/helper.py", "X = 4.5")
    study = write("s.toml", STUDY)
    write("town.py", f"{opening}\n{TOWN.replace('self.needed', read)}")
    assert run(study, "out").severity[0] == 2
    exec(change, vars(sys.modules["town"]))
    assert run(study, "out").severity[0] == 6


def test_a_file_edited_between_its_import_and_the_first_study_is_reloaded(write, run, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    write("town.py", TOWN)
    importlib.import_module("town")
    write("town.py", TOWN.replace("4.5", "1.50"))
    assert run(write("s.toml", STUDY), "out").severity[0] == 6


def test_a_script_resumes_after_an_edit_with_workers_and_global_generators(write):
    script = """
from random import choice
from scipy.stats import norm
LOG = []
class Other(Town):
    def step(self):
        LOG.append((choice([1, 2]), norm.rvs()))
        super().step()
class Third(Other): ...
if __name__ == "__main__":
    import wolfmesa
    variants = {"a": {"model": Other}, "b": {"model": Third}}
    wolfmesa.run_study(wolfmesa.Study(variants=variants, seeds=SEEDS), "out", workers=SEEDS)
"""
    for seeds in "12":
        path = write("town.py", TOWN + script.replace("SEEDS", seeds))
        done = subprocess.run([sys.executable, path], capture_output=True, text=True)
    assert done.returncode == 0 and "2 episodes are already stored, 2 to run" in done.stderr
