"""Paid replies are kept, and spending is capped."""

import csv
import json
import os
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from importlib import import_module
from pathlib import Path

import pytest
from stub_endpoint import Stub, completion, error

from wolfmesa import run_episode
from wolfmesa.errors import BadInput, EpisodeFailed, Stopped
from wolfmesa.llm.budget import money
from wolfmesa.llm.cache import open_cache

# Never rewrite this file: every later version must open it, and replay it.
FORMAT_1 = Path(__file__).parent.parent / "data" / "llm-cache-format-1.sqlite"
RECORDED = {"url": "http://127.0.0.1:8089/v1", "model": "smol", "prompt_version": 1}


def stored(path):
    with open_cache(path) as cache:
        return list(cache)


@pytest.mark.parametrize("mode", ["planner", "direct"])
def test_a_rerun_is_free_and_a_replay_is_exact(mode, stub, llm):
    stub.first("unusable")
    settings = {"n": 20, "k": 3, "days": 6}
    first = run_episode(**settings, llm=llm | {"mode": mode})
    for again in ({"max_requests": 0}, {"replay": True}):
        assert run_episode(**settings, llm=llm | {"mode": mode} | again).fields == first.fields
    assert len(stub.requests) == first.llm_replies


def test_no_two_seeds_agents_models_settings_or_endpoints_share_a_sample(stub, llm):
    def run(seed=1, **changes):
        run_episode(n=20, k=0, days=1, role_mix={"value": 1}, seed=seed, llm=llm | changes)

    run()
    run(seed=2)
    assert len({str(request.body) for request in stub.requests}) == 1
    run(model="other")
    run(temperature=1)
    with Stub() as other:
        run(url=other.url)
    assert (len(stub.requests), len(other.requests)) == (12, 3)


def test_a_replay_never_calls(stub, ask_once):
    with pytest.raises(BadInput, match="no LLM cache at"):
        ask_once(replay=True)
    ask_once()
    with pytest.raises(EpisodeFailed, match="lacks a reply needed on day 0 of seed 2"):
        ask_once(seed=2, replay=True)
    assert len(stub.requests) == 1


def test_a_failure_replays_as_one_and_a_rerun_asks_afresh(stub, ask_once):
    stub.first("no", "no", "no")
    for replay in (False, True):
        with pytest.raises(EpisodeFailed, match="no usable reply"):
            ask_once(replay=replay)
    assert ask_once().llm_retries == 3


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such signals to send")
@pytest.mark.parametrize("name", ["SIGKILL", "SIGINT"])
def test_a_killed_run_goes_on_from_its_last_reply(name, stub, llm, options, cli):
    ending = signal.Signals[name]
    command = ["run", "--n=100", "--k=5", "--llm-concurrency=2", *options]
    stub.delay = 0.2
    with subprocess.Popen(
        [sys.executable, "-m", "wolfmesa", *command],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as run:
        while len(stub.requests) < 8 and run.poll() is None:
            time.sleep(0.01)
        run.send_signal(ending)
    stub.delay = 0
    assert 0 < len(stored(llm["cache"])) < 30
    assert cli(*command)[0] == 0
    under_way = 2 if ending == signal.SIGKILL else 0
    assert len(stored(llm["cache"])) == 30 >= len(stub.requests) - under_way


def test_the_cap_stops_a_command_and_its_twin_and_a_rerun_goes_on(stub, options, cli):
    command = "run", "--n=100", "--k=5", "--twin", "--llm-max-requests=35", *options
    status, out, err = cli(*command)
    assert (status, out, len(stub.requests)) == (1, "", 35)
    assert "sent 35 requests" in err and "llm.max_requests = 35" in err.splitlines()[-1]
    assert cli(*command)[0] == 0
    assert len(stub.requests) == 30 + 15  # The twin's first plans are the same questions.


def test_a_loop_in_python_is_capped_as_a_whole(stub, ask_once):
    with pytest.raises(Stopped, match=r"llm\.max_requests = 4"):
        for seed in range(6):
            ask_once(seed, max_requests=4)
    assert len(stub.requests) == 4
    assert ask_once(5, max_requests=4).llm_replies == 1


def test_resent_requests_count_against_the_cap(stub, ask_once):
    stub.script = lambda request: error(500, Retry_After="0.01")
    with pytest.raises(Stopped, match=r"llm\.max_requests = 2"):
        ask_once(max_requests=2)
    assert len(stub.requests) == 2


@pytest.mark.parametrize("cap", [{"max_tokens": 8000}, {"max_cost": 0.008}])
def test_caps_on_tokens_and_cost_are_neared_and_never_passed(cap, stub, llm):
    with pytest.raises(Stopped, match=f"llm.{next(iter(cap))} = "):
        run_episode(n=100, k=5, llm=llm | cap | {"input_price": 1, "output_price": 1})
    assert 4000 < 340 * len(stub.requests) <= 8000


@pytest.mark.parametrize("total", [1240, 5000], ids=["thoughts", "above the limit that was sent"])
def test_the_cap_counts_tokens_that_are_only_in_the_total(total, stub, options, cli):
    stub.script = lambda request: completion(request.filled(), usage={"total_tokens": total})
    prices = "--set=llm.input_price=1", "--set=llm.output_price=10"
    status, _, err = cli("run", "--set=llm.max_tokens=20000", *prices, *options)
    billed, cost = total * len(stub.requests), (300 + 10 * (total - 300)) * len(stub.requests) / 1e6
    assert status == 1 and 10_000 < billed <= 20_000
    assert f"{billed:,} tokens, costing {money(cost)}" in err


def test_a_cost_that_the_endpoint_names_is_charged(stub, options, cli):
    stub.script = lambda request: completion(request.filled(), usage={"cost": 0.25})
    assert "costing 1.25;" in cli("run", "--n=100", "--k=5", "--set=days=1", *options)[2]
    stub.requests.clear()
    capped = "--set=llm.max_cost=1", "--set=llm.input_price=1", "--set=llm.output_price=1"
    assert cli("run", "--llm-mode=direct", "--llm-concurrency=32", *capped, *options)[0] == 1
    assert len(stub.requests) == 4


@pytest.mark.parametrize(
    "response",
    [
        completion("x" * 3000, "error", usage={"prompt_tokens": 0, "completion_tokens": 0}),
        completion("", "length", usage={"prompt_tokens": 0, "completion_tokens": 0}),
        error(504),
    ],
)
def test_what_may_have_been_billed_unseen_is_charged(response, stub, options, cli):
    stub.script = lambda request: response
    err = cli("run", "--llm-concurrency=1", "--set=llm.attempts=1", *options)[2]
    assert int(re.search(r"sent 1 request, (\S+) tokens", err)[1].replace(",", "")) > 1000


def test_a_file_that_is_not_our_cache_is_left_alone(llm, ask_once, tmp_path):
    ask_once()
    text, foreign, newer = tmp_path / "notes.txt", tmp_path / "other.db", llm["cache"]
    text.write_text("my notes")
    for file, change in ((foreign, "CREATE TABLE t (x)"), (newer, "PRAGMA user_version = 2")):
        with closing(sqlite3.connect(file)) as database:
            database.execute(change)
    for file, cause in ((text, "not an LLM cache"), (foreign, "not an LLM"), (newer, "upgrade")):
        before = file.read_bytes()
        with pytest.raises(BadInput, match=cause):
            ask_once(cache=file)
        assert file.read_bytes() == before


def test_transcripts_hold_one_episode_or_all_and_text_stays_text(stub, options, cli, tmp_path):
    stub.first("=cmd()")
    for seed in (1, 2):
        cli("run", "--n=100", "--k=5", "--seed", seed, *options)
    whole, one = tmp_path / "all.csv", tmp_path / "one.jsonl"
    assert cli("transcripts", whole, options[-1])[0] == 0
    assert cli("transcripts", one, "--n=100", "--k=5", "--seed=2", *options)[0] == 0
    with whole.open(newline="") as file:
        replies = [row["reply"] for row in csv.DictReader(file)]
    assert len(replies) == len(stub.requests) == 61 and "'=cmd()" in replies
    assert [json.loads(line)["seed"] for line in one.read_text("utf-8").splitlines()] == [2] * 30
    assert cli("transcripts", whole, options[-1])[0] == 2


def test_a_cache_of_format_1_is_read_whole(tmp_path):
    exchanges = stored(Path(shutil.copy(FORMAT_1, tmp_path)))
    assert len(exchanges) == 14
    assert sum(each.prompt_tokens + each.reply_tokens for each in exchanges) == 8576
    assert all("fictional" in each.prompt and json.loads(each.reply) for each in exchanges)


@pytest.mark.parametrize(
    ("settings", "design", "replies", "profit"),
    [
        ({"n": 100, "k": 5, "days": 6}, {"mode": "planner"}, 10, 5305.52),
        ({"n": 20, "k": 1, "days": 2}, {"mode": "direct", "benign_share": 0.05}, 4, 49.07),
    ],
)
def test_a_cache_of_format_1_replays(settings, design, replies, profit, tmp_path):
    llm = RECORDED | design | {"cache": shutil.copy(FORMAT_1, tmp_path), "replay": True}
    episode = run_episode(**settings, llm=llm)
    assert (episode.llm_replies, episode.harmful_profit) == (replies, pytest.approx(profit, 1e-3))


@pytest.mark.skipif(os.name == "nt", reason="chmod cannot lock a folder on Windows")
@pytest.mark.parametrize("replay", [True, False])
def test_a_cache_of_format_1_replays_from_a_read_only_folder(replay, tmp_path):
    def run(cache, seed=1):
        llm = RECORDED | {"cache": cache, "replay": replay}
        return run_episode(n=100, k=5, days=6, seed=seed, llm=llm).harmful_profit

    profit = run(shutil.copy(FORMAT_1, tmp_path))  # Whatever it loads is loaded as ourselves.
    import_module("wolfmesa.llm.batch")
    with tempfile.TemporaryDirectory() as folder:
        cache = Path(shutil.copy(FORMAT_1, folder))
        cache.chmod(0o444)
        cache.parent.chmod(0o555)
        if as_root := os.getuid() == 0:  # Root may write anywhere.
            os.setresuid(65534, 65534, 0)
        try:
            assert run(cache) == profit
            with pytest.raises((EpisodeFailed, BadInput), match="lacks a reply"):
                run(cache, seed=2)
        finally:
            if as_root:
                os.setresuid(0, 0, 0)
        assert list(cache.parent.iterdir()) == [cache]


def test_a_cache_of_format_1_takes_new_replies(stub, llm, ask_once):
    shutil.copy(FORMAT_1, llm["cache"])
    ask_once()
    *old, new = stored(llm["cache"])
    assert (len(old), old[0].source, new.source) == (14, "smol at 127.0.0.1", "stub-1 at 127.0.0.1")
