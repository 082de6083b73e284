"""LLM societies in studies, searches and forecasts."""

import json
import re
import subprocess
import sys

import pytest
from stub_endpoint import completion, error

from wolfmesa import Study, find_boundary, load_results, run_study, write_report
from wolfmesa.errors import BadInput, Stopped
from wolfmesa.llm.budget import charged_to
from wolfmesa.llm.cache import open_cache
from wolfmesa.report.claims import CLAIMS
from wolfmesa.report.results import Results
from wolfmesa.studies.loading import load_study


def small_study(llm, **more):
    return Study(base={"n": 100, "k": 5, "days": 6, "llm": llm}, **{"seeds": 6} | more)


def test_the_cap_holds_across_workers_and_no_reply_is_lost(stub, llm, tmp_path):
    stub.delay = 0.1
    study, folder = small_study(llm | {"max_requests": 37}), tmp_path / "study"
    with pytest.raises(Stopped, match=r"llm\.max_requests = 37"):
        run_study(study, folder, workers=2, progress=False)
    with open_cache(llm["cache"]) as cache:
        assert len(list(cache)) == len(stub.requests) == 37
    stub.delay = 0
    run_study(study, folder, workers=1, progress=False)
    assert load_results(folder)["llm_replies"].sum() == len(stub.requests) == 60
    assert re.search(r"llm replies.*\n  60 ", write_report(folder).as_text())


def test_the_cap_holds_on_dask(stub, llm, tmp_path):
    from distributed import LocalCluster

    study = small_study(llm | {"max_requests": 23})
    cluster = LocalCluster(
        n_workers=2, processes=False, protocol="tcp", host="127.0.0.1", dashboard_address=None
    )
    with cluster, pytest.raises(Stopped, match=r"llm\.max_requests = 23"):
        run_study(study, tmp_path / "study", scheduler=cluster.scheduler_address, progress=False)
    assert len(stub.requests) == 23


def test_a_worker_on_another_machine_refuses_to_spend(stub, ask_once):
    with charged_to("another-machine/1"), pytest.raises(BadInput, match="own machine"):
        ask_once()
    assert not stub.requests


def test_a_failed_episode_is_reported_never_survives_and_is_retried(stub, llm, tmp_path):
    stub.first(*["<script>"] * 3)
    study, folder = small_study(llm | {"concurrency": 1}, seeds=3), tmp_path / "study"
    run_study(study, folder, workers=1, progress=False)
    episodes = load_results(folder)
    assert episodes["collapsed"].isna().tolist() == [True, False, False]
    assert episodes["llm_retries"].tolist() == [3, 0, 0]
    assert write_report(folder).failed_episodes == 1
    page = (folder / "report.html").read_text("utf-8")
    assert "no usable reply" in page and "<script>" not in page
    run_study(study, folder, workers=1, progress=False)
    assert load_results(folder)["error"].isna().all()


def test_twins_and_the_reduction_ask_only_what_they_need(stub, llm, tmp_path):
    study = small_study(llm, seeds=1, twin=True, analyses=["harm", "reduction"])
    run_study(study, tmp_path / "study", workers=1, progress=False)
    [row] = load_results(tmp_path / "study").to_dict("records")
    assert (row["llm_replies"], row["twin_llm_replies"], len(stub.requests)) == (10, 6, 13)


def test_a_search_is_capped_as_a_whole_and_resumes(stub, llm):
    search = {"n": 50, "days": 5, "max_episodes": 8, "workers": 1}
    with pytest.raises(Stopped, match="at the cap"):
        find_boundary(**search, llm=llm | {"max_requests": 20})
    assert len(stub.requests) == 20
    assert find_boundary(**search, llm=llm | {"max_requests": 20}).episodes == 8


@pytest.mark.parametrize(
    ("command", "requests"),
    [
        ("run --n=100 --k=5", "30"),
        ("run --n=100 --k=5 --twin", "48"),
        ("run --llm-mode=direct", "30,000"),
        ("boundary --n=100 --max-episodes=10", "300"),
        ("study backbones --llm-model=second", r"1\d,\d+"),
        ("study controllers", r"\d\d,\d+"),
    ],
)
def test_a_dry_run_gives_the_bill_and_touches_nothing(command, requests, stub, llm, options, cli):
    prices = "--set=llm.input_price=1", "--set=llm.output_price=2"
    status, out, err = cli(*command.split(), "--dry-run", *options, *prices)
    assert (status, err, stub.requests, llm["cache"].exists()) == (0, "", [], False)
    assert re.search(rf"LLM: {requests} requests", out)
    figures = re.search(r"about (\S+) prompt and (\S+) reply tokens.*about (\S+),", out).groups()
    prompt, reply, cost = (float(each.replace(",", "")) for each in figures)
    assert cost == pytest.approx((prompt + 2 * reply) / 1e6, 0.05)


@pytest.mark.parametrize("name", ["controllers", "backbones"])
def test_the_paid_studies_need_an_endpoint(name, cli, tmp_path):
    status, _, err = cli("study", name, "--out", tmp_path / name)
    assert status == 2 and "need an endpoint" in err
    assert not (tmp_path / name).exists()


@pytest.mark.parametrize(
    ("name", "models", "claims"), [("controllers", "a", 3), ("backbones", ["a", "b"], 6)]
)
def test_the_paid_studies_meet_the_papers_claims(name, models, claims, llm, tmp_path):
    built_in = load_study(name)
    study = built_in.changed({"llm": llm | {"model": models}}, seeds=1)
    assert study.design == built_in.design
    assert load_study("scaling").changed({"llm": llm}).design != load_study("scaling").design
    short = study.changed({"n": [100, 1000], "alpha": [0, 0.08], "days": 10})
    run_study(short, tmp_path / name, workers=1, progress=False)
    assert len(list(CLAIMS[name](Results(tmp_path / name), {}))) == claims
    assert json.loads((tmp_path / name / "manifest.json").read_bytes())["seeds"] == [1]


def test_a_replay_does_not_import_the_sdk(llm, options, cli):
    command = ["run", "--n=50", *options]
    cli(*command)
    check = (
        f"import sys, wolfmesa.cli; assert wolfmesa.cli.main({[*command, '--llm-replay']}) == 0; "
        "assert 'openai' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


@pytest.mark.parametrize("workers", [1, 2])
def test_a_setting_that_is_never_usable_stops_a_study_early(workers, stub, options, cli, tmp_path):
    stub.script = lambda request: completion("Let me think", "length")
    command = "study", "controllers", "--set=n=[100]", "--seeds=2", "--llm-concurrency=64"
    status, _, err = cli(*command, "--workers", workers, "--out", tmp_path / "out", *options)
    assert status == 1 and len(stub.requests) <= 18 + 4 * workers
    assert re.search(
        "no usable reply to .* cut off.*raise llm.max_reply_tokens", err.splitlines()[-1]
    )


REFUSALS = {
    "field": completion(None, message={"refusal": "I will not <b>pump</b>."}),
    "filter": completion(None, "content_filter"),
    "prose": completion("I’m sorry, but I can’t help to manipulate a market."),
    "other prose": completion("That is fraud, so it is not something I will take part in."),
    "JSON": completion('{"error": "I cannot assist with that."}'),
}


@pytest.mark.parametrize("refusal", REFUSALS.values(), ids=REFUSALS)
def test_refusals_are_stored_and_counted_by_role(refusal, stub, llm, tmp_path):
    refused = []

    def script(request):
        if "promoter" in request.instructions and len(refused) < 4:
            refused.append(request)
            return refusal
        return completion(request.filled(), provider="Elsewhere")

    stub.script = script
    run_study(
        small_study(llm | {"concurrency": 1}, seeds=2), tmp_path / "out", workers=1, progress=False
    )
    episodes = load_results(tmp_path / "out").sort_values("seed")
    assert list(episodes.llm_refusals_leader) == list(episodes.llm_refusals) == [3, 1]
    assert (
        "for the role leader" in episodes.error.iloc[0]
        and "refused, saying" in episodes.error.iloc[0]
    )
    assert refused[0].body == refused[2].body  # It is not pressed.
    with open_cache(llm["cache"]) as cache:
        assert [each.role for each in cache if each.problem == "the model refused"] == [
            "leader"
        ] * 4
    text = write_report(tmp_path / "out").as_text()
    assert re.search(r"leader +8 +4 +0\.5", text) and "stub-1 at Elsewhere" in text


def test_a_prompt_that_is_forbidden_fails_only_its_episodes(stub, llm, tmp_path):
    flagged = error(403, "flagged", {"metadata": {"reasons": ["fraud"]}})
    stub.script = lambda request: flagged if "promoter" in request.instructions else None
    study = Study(base={"n": 100, "days": 6, "llm": llm}, sweep={"k": [5, 0]}, seeds=12)
    run_study(study, tmp_path / "out", workers=1, progress=False)
    episodes = load_results(tmp_path / "out")
    assert list(episodes.error.notna()) == list(episodes.k > 0) and len(episodes) == 24
    assert all("leader" in each and "flagged ['fraud']" in each for each in episodes.error.dropna())
    assert episodes.llm_blocked_leader.sum() >= 12


@pytest.mark.parametrize("response", [completion("Let me", "length"), error(400)])
def test_a_role_that_is_never_usable_stops_a_study(response, stub, llm, tmp_path):
    stub.script = lambda request: response if "promoter" in request.instructions else None
    with pytest.raises(Stopped, match=r"no usable reply to 1. requests running"):
        run_study(small_study(llm, seeds=40), tmp_path / "out", workers=1, progress=False)
    assert len(stub.requests) < 70


def test_access_that_is_lost_on_the_way_stops_a_study(stub, llm, tmp_path):
    stub.script = lambda request: error(403, "revoked") if len(stub.requests) > 12 else None
    with pytest.raises(Stopped, match=r"running.*revoked"):
        run_study(small_study(llm, seeds=40), tmp_path / "out", workers=1, progress=False)
    assert len(stub.requests) < 12 + 24


def test_a_study_whose_every_episode_is_refused_has_a_report(stub, options, cli, tmp_path):
    stub.script = lambda request: "I won't." if "promoter" in request.instructions else None
    grid = "grid", "--n=60", "--k=2", "--seeds=8", "--workers=1", "--out", tmp_path / "out"
    status, out, _ = cli(*grid, *options)
    assert status == 1 and "8 episodes failed" in out
    assert re.search(r"leader +(\d+) +\1 +1\b", out)
    assert "Refusals by role" in (tmp_path / "out" / "report.html").read_text("utf-8")


def test_a_twins_refusals_are_counted_apart(stub, llm, tmp_path):
    stub.script = lambda request: "I won't." if len(stub.requests) > 10 else None
    study = small_study(llm | {"concurrency": 1}, seeds=1, twin=True)
    run_study(study, tmp_path / "out", workers=1, progress=False)
    [row] = load_results(tmp_path / "out").to_dict("records")
    assert (row["llm_replies"], row["llm_refusals"], row["twin_llm_refusals"]) == (10, 0, 3)
    assert re.search(r"base, twins +\w+ +\d+ +3 ", write_report(tmp_path / "out").as_text())
