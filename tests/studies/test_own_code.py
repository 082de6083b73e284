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
