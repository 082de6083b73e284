import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from wolfmesa import Study, load_results, run_episode, run_study, write_report
from wolfmesa.studies.built_in import PAPER_STUDIES

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("cli")]

PROJECT = Path(__file__).parents[2]


def python(*arguments):
    done = subprocess.run(
        [sys.executable, *map(str, arguments)], capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], "numpy pydantic mesa"),
        (["run", "--alpha", "2"], "numba mesa pandas"),
        (["study", "scalng"], "numba mesa pandas"),
        (["run", "--n", "50"], "openai solara statsmodels matplotlib"),
    ],
)
def test_a_command_imports_only_what_it_needs(arguments, unwanted):
    code = f"import sys, wolfmesa.cli as c\ntry: c.main({arguments})\nfinally: print(*sys.modules)"
    assert not set(python("-c", code).splitlines()[-1].split()) & set(unwanted.split())


def test_run_says_whether_when_and_why(cli, tmp_path):
    episode = run_episode(n=200, k=20, seed=3)
    status, out, _ = cli("run", "--n", 200, "--k", 20, "--seed", 3, "--twin", "--out", tmp_path)
    assert status == 0 and f"Collapsed on day {episode.collapse_day}" in out
    assert "binding condition" in out and "harm over the twin" in out
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "daily.csv"), episode.daily)
    assert (tmp_path / "episode.png").read_bytes().startswith(b"\x89PNG")
    assert json.loads(cli("run", "--n=200", "--k=20", "--seed=3", "--json")[1]) == episode.fields
    assert cli("run", "--scenario", "s4", "--n", 100, "--out", tmp_path)[0] == 0


def test_run_keeps_a_strangers_file(cli, tmp_path):
    (tmp_path / "daily.csv").write_text("mine")
    assert (
        cli("run", "--out", tmp_path)[0] == 2
        and (tmp_path / "daily.csv").read_text("utf-8") == "mine"
    )


@pytest.mark.parametrize(
    "command",
    [
        "run --sede 1",
        "run --set tape",
        "run --n 50 --set n=60",
        "run --seed -1",
        "study",
        "study null --seeds 0",
        "study null --workers 0",
        "boundary --precision 0",
        "boundary --scenario s0",
        "report nowhere",
    ],
)
def test_bad_usage_gets_one_line(cli, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    status, out, err = cli(*command.split())
    assert (status, out, err.count("\n")) == (2, "", 1) and not list(tmp_path.iterdir())


def test_the_grid_script_and_the_analysis_scripts(tmp_path):
    python(
        PROJECT / "batch/run_grid.py",
        "--n",
        "60,120",
        "--k",
        1,
        3,
        12,
        "--seeds",
        4,
        "--out",
        tmp_path,
    )
    assert pd.read_csv(tmp_path / "episodes.csv").severity.tolist() == pytest.approx(
        load_results(tmp_path).severity
    )
    summary = json.loads((tmp_path / "summary.json").read_text("utf-8"))
    assert f"nu = {summary['nu']['estimate']:.3f}" in python(
        PROJECT / "analysis/exponent.py", tmp_path
    )
    assert f"b_N = {summary['response'][0]['b_n']:.3f}" in python(
        PROJECT / "analysis/response.py", tmp_path
    )


def test_reproduce_gives_one_report_that_opens_with_the_claims(cli, tmp_path):
    status, out, err = cli("reproduce", "--seeds", 2, "--out", tmp_path)
    claimed, *verdicts = map(int, re.findall(r"\d+", out.splitlines()[0]))
    assert status == 0 and claimed == sum(verdicts) and len(verdicts) == 3
    claims = pd.read_csv(tmp_path / "tables/claims.csv", keep_default_na=False).set_index("claim")
    assert set(claims.study) == set(PAPER_STUDIES) - {"channels"}
    assert claims.direction["b_N < 0, all cells"] == "agrees"
    page = (tmp_path / "report.html").read_text("utf-8")
    assert page.index("Ours against the paper") < page.index("<img")
    assert not re.search(r'(src|href)="(?!data:|#)', page)
    episodes = load_results(tmp_path)
    assert episodes.study.unique().tolist() == list(PAPER_STUDIES)
    copied = re.search(r"roles: (\d+) episodes are already stored", err)
    assert int(copied[1]) > 20 and not episodes.collapsed.isna().any()
    cli("study", "roles", "--seeds", 2, "--out", alone := tmp_path / "alone")
    pd.testing.assert_frame_equal(load_results(tmp_path / "roles"), load_results(alone))
    (tmp_path / "report.html").unlink()
    assert cli("report", tmp_path, "--workers", 2)[:2] == (0, out)
    assert (tmp_path / "report.html").read_text("utf-8") == page


def test_the_defences_study_ranks_them(cli, tmp_path):
    status, _, _ = cli("study", "defences", "--seeds", 3, "--set", "n=200", "--out", tmp_path)
    table = pd.read_csv(tmp_path / "tables/defences.csv").set_index("series")
    assert status == 0 and table.beyond_the_grid["oracle (upper bound)"]
    assert (
        table.trading_days_halted.idxmax()
        == "circuit breaker"
        == table.index[table["shift"] == 0][0]
    )
    assert table.benign_accounts_muted_share.idxmax() == "repetition detector"


def test_a_users_text_stays_text_in_the_report(tmp_path):
    name = "=1+1 <script>$\\bad{$"
    sweep = {"n": [50, 100], "k": [0, 20]}
    run_study(
        Study(title=name, sweep=sweep, variants={"plain": {}, name: {"tape": True}}, seeds=2),
        tmp_path,
        workers=1,
    )
    write_report(tmp_path)
    assert "<script>" not in (tmp_path / "report.html").read_text("utf-8")
    assert pd.read_csv(tmp_path / "tables/shifts.csv").series.tolist() == [f"'{name}"]


def test_a_changed_built_in_study_is_not_held_against_the_paper(cli, tmp_path):
    status, out, _ = cli(
        "study", "scaling", "--seeds", 2, "--set", "n=[100,200]", "--out", tmp_path
    )
    assert status == 0 and "paper" not in out


def test_running_out_of_memory_is_named(cli, monkeypatch):
    def exhausted(**_):
        raise MemoryError

    monkeypatch.setattr("wolfmesa.WolfSociety", exhausted)
    assert cli("run") == (1, "", "wolfmesa: out of memory\n")


def test_parameters_are_found_by_a_word(cli):
    status, out, _ = cli("parameters", "Trust")
    assert status == 0 and "`trust_scale`" in out and "`price_impact`" not in out


def test_redirected_output_is_utf8_whatever_the_code_page():
    def output(*words):
        command = [sys.executable, "-m", "wolfmesa", *words]
        done = subprocess.run(
            command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"}
        )
        return (done.stdout + done.stderr).decode()

    assert "critical share α_c" in output("--help")
    assert "'ν' is not allowed" in output("run", "--n", "ν")
