from collections import defaultdict

import pytest
from stub_endpoint import Stub

from wolfmesa import run_episode
from wolfmesa.llm import pace


def pytest_itemcollected(item):
    # These mostly wait, so they run early, while tests with several processes can use the core.
    item.add_marker(pytest.mark.slow)
    item.add_marker(pytest.mark.xdist_group("llm"))


@pytest.fixture(autouse=True)
def _own_folders(monkeypatch, tmp_path):
    """No test reads the user's profiles, or writes to their cache."""
    monkeypatch.setattr("platformdirs.user_config_path", lambda _: tmp_path / "config")
    monkeypatch.setattr("platformdirs.user_data_path", lambda _: tmp_path / "data")


@pytest.fixture(autouse=True)
def _short_waits(monkeypatch):
    monkeypatch.setattr(pace, "FIRST_WAIT", 0.02)
    monkeypatch.setattr(pace, "_paces", defaultdict(pace.Pace))


@pytest.fixture
def stub():
    with Stub() as server:
        yield server


@pytest.fixture
def llm(stub, tmp_path):
    return {"url": stub.url, "model": "stub", "cache": tmp_path / "replies.sqlite"}


@pytest.fixture
def options(llm):
    """The same, for the command line."""
    return [f"--llm-{name}={value}" for name, value in llm.items()]


@pytest.fixture
def ask_once(llm):
    """Runs an episode that has one question."""

    def run(seed=1, **changes):
        one_agent = {"mode": "direct", "benign_share": 0.05}
        return run_episode(n=20, k=0, days=1, seed=seed, llm=llm | one_agent | changes)

    return run
