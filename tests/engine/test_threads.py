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
