import subprocess
import sys

import pytest

from wolfmesa import run_episode
from wolfmesa.engine import threads

SOCIETIES = [
    {},
    {"population": "score"},
    {"alpha": 0.3, "placement": "hubs", "inbox_size": 5, "delay": 1},
    {"sender_shuffled": True, "rewire_below": 0.5, "record": True},
    {"scenario": "s3", "alpha": 0.4},
]


@pytest.mark.parametrize("count", [2, 7])
@pytest.mark.parametrize("settings", SOCIETIES)
def test_any_number_of_threads_gives_the_same_episode(monkeypatch, settings, count):
    alone = run_episode(n=701, **settings)
    monkeypatch.setattr(threads, "MIN_ROWS", 9)
    monkeypatch.setattr(threads, "limit", count)
    assert len(threads.parts(0, 701)) == count
    shared = run_episode(n=701, **settings)
    assert shared.fields == alone.fields
    assert shared.agents.equals(alone.agents)


def test_a_failure_in_another_thread_is_not_lost(monkeypatch):
    monkeypatch.setattr(threads, "limit", 2)
    with pytest.raises(ZeroDivisionError):
        threads.in_parts(lambda _, first, end: 1 / (first == 0), None, 0, 2 * threads.MIN_ROWS)


def test_a_society_large_enough_to_prefetch_is_the_same_on_one_thread(monkeypatch):
    fields = []
    for count in (1, 2):
        monkeypatch.setattr(threads, "limit", count)
        fields.append(run_episode(n=140_000, days=8).fields)
    assert fields[0] == fields[1]


def test_the_first_societies_of_a_process_may_start_in_several_threads():
    script = """
from concurrent.futures import ThreadPoolExecutor
from wolfmesa import run_episode
pool = ThreadPoolExecutor(4)
print(list(pool.map(lambda seed: run_episode(n=200, seed=seed).severity, range(4))))
"""
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed.strip() == str([run_episode(n=200, seed=seed).severity for seed in range(4)])
