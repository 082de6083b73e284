"""Real processes: a pool, a Dask cluster, and the ways in which a run can be cut short."""

import errno
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import pandas as pd
import psutil
import pytest

from wolfmesa import load_results, run_study

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("workers")]

STUDY = """\
seeds = 100
analyses = []
[base]
days = 16
defence = "own_classes:Curfew"
[sweep]
n = [100]
k = [4, 12, 20, 30]
"""
OWN_CLASSES = """\
import time
from pathlib import Path

from wolfmesa import Defence

class Curfew(Defence):
    episodes = 0

    def act(self, seen, controls):
        if seen.day == 9:
            controls.halt("micro")
            Curfew.episodes += 1
            while Curfew.episodes > 75 and Path(__file__).with_name("hold").exists():
                time.sleep(0.02)
"""


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    (folder / "own_classes.py").write_text(OWN_CLASSES)
    (folder / "study.toml").write_text(STUDY)
    return folder / "study.toml"


@pytest.fixture(scope="module")
def expected(study):
    run_study(study, study.parent / "one worker", workers=1, progress=False)
    return load_results(study.parent / "one worker")


@pytest.fixture
def release(study, expected):
    """Until this is called, every worker stalls in its second chunk, so no run can end too soon."""
    hold = study.with_name("hold")
    hold.touch()
    yield hold.unlink
    hold.unlink(missing_ok=True)


@contextmanager
def started(*command, **options):
    process = psutil.Popen(  # With -P, the folder is no more on the path than for `dask worker`.
        [sys.executable, "-P", "-m", *map(str, command)], encoding="utf-8",
        start_new_session=True, **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options,
    )  # fmt: skip
    try:
        yield process
    finally:
        if process.poll() is None:
            for each in (*process.children(recursive=True), process):
                with suppress(psutil.NoSuchProcess):
                    each.kill()
        process.wait()


def running(study, folder, *more, **options):
    return started(
        "wolfmesa", "study", study, "--out", folder, *(more or ("--workers", 2)), **options
    )


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)


def under_way(folder):
    wait_until(lambda: list(folder.glob("episodes/*.parquet")))


def ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def kill_a_worker(run):
    next(child for child in run.children() if "spawn_main" in " ".join(child.cmdline())).kill()


@pytest.mark.parametrize(
    ("cut_short", "says"),
    [
        pytest.param(
            lambda run: os.killpg(run.pid, signal.SIGINT),
            "interrupted",
            marks=pytest.mark.skipif(os.name == "nt", reason="Windows has no SIGINT to send"),
        ),
        (kill_a_worker, "a worker process died"),
        (lambda run: run.kill(), None),
    ],
    ids=["ctrl-c", "dead worker", "kill -9"],
)
def test_a_run_cut_short_leaves_no_orphan_and_resumes_to_the_same_results(
    study, expected, release, tmp_path, cut_short, says
):
    with running(study, tmp_path) as run:
        under_way(tmp_path)
        children = run.children(recursive=True)
        cut_short(run)
        _, err = run.communicate(timeout=60)
    wait_until(lambda: all(map(ended, children)), seconds=20)
    release()
    if says:
        assert run.returncode == 1 and "Traceback" not in err
        assert says in err and "run the same command" in err.splitlines()[-1]
    with pytest.warns(match="of 400 episodes"):
        load_results(tmp_path)
    run_study(study, tmp_path, workers=1, progress=False)
    pd.testing.assert_frame_equal(load_results(tmp_path), expected)


def test_a_second_run_on_one_folder_is_turned_away(study, expected, release, tmp_path, cli):
    with running(study, tmp_path) as run:
        wait_until((tmp_path / "manifest.json").exists)
        status, _, err = cli("study", study, "--out", tmp_path, "--seeds", 1)
        assert status == 1 and "another run is writing" in err
        release()
        assert run.communicate(timeout=120) and run.returncode == 0
    pd.testing.assert_frame_equal(load_results(tmp_path), expected)


def test_a_write_that_fails_leaves_no_part_and_says_how_to_go_on(
    study, expected, tmp_path, monkeypatch
):
    resource = pytest.importorskip("resource", reason="Windows cannot limit a file's size")
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")  # Python may keep a truncated file.

    def small_disk():  # The manifest of one cell fits; a part does not.
        resource.setrlimit(resource.RLIMIT_FSIZE, (14_000, 14_000))

    with running(study, tmp_path, "--workers=1", "--set=k=4", preexec_fn=small_disk) as run:
        _, err = run.communicate(timeout=120)
    assert run.returncode == 1 and "run the same command" in err and "Traceback" not in err
    assert os.strerror(errno.EFBIG) in err and (tmp_path / "manifest.json").exists()
    assert list((tmp_path / "episodes").iterdir()) == []


def test_dask_gives_the_same_results_though_a_worker_dies(study, expected, release, tmp_path):
    contact, folder = tmp_path / "scheduler.json", tmp_path / "out"
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "cwd": study.parent}
    shared = [
        "--host",
        "127.0.0.1",
        "--scheduler-file",
        contact,
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
    ]
    worker = ["dask", "worker", *shared, "--nthreads", 1, "--no-nanny"]
    with (
        started("dask", "scheduler", *shared, "--port", 0, **quiet),
        started(*worker, **quiet) as doomed,
        started(*worker, **quiet),
    ):
        wait_until(lambda: contact.exists() and contact.read_text("utf-8").endswith("}"))
        with running(
            study, folder, "--scheduler", json.loads(contact.read_text("utf-8"))["address"]
        ) as run:
            under_way(folder)
            doomed.kill()
            release()
            _, err = run.communicate(timeout=180)
    assert run.returncode == 0, err
    pd.testing.assert_frame_equal(load_results(folder), expected)
