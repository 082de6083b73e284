import sys

import pytest

from wolfmesa import load_results, run_study
from wolfmesa.studies import chunks


@pytest.fixture
def run():
    def run(study, folder):
        run_study(study, folder, workers=1, progress=False)
        return load_results(folder)

    return run


@pytest.fixture
def computed(monkeypatch):
    """The seeds simulated so far."""
    seeds, measure = [], chunks._measure
    monkeypatch.setattr(
        chunks, "_measure", lambda cell, seed: seeds.append(seed) or measure(cell, seed)
    )
    return seeds


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes a file of the user's, in a working folder whose modules are forgotten afterwards."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    before = set(sys.modules)

    def write(name, text):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    yield write
    for name in sys.modules.keys() - before:
        if "site-packages" not in (file := getattr(sys.modules[name], "__file__", None) or "") and (
            file.startswith(str(tmp_path)) or name.partition(".")[0] in ("town", "lib")
        ):
            del sys.modules[name]
