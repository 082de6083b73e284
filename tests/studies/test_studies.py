"""Defining, storing and resuming studies."""

import json
import os
import re

import networkx as nx
import pandas as pd
import pytest

from wolfmesa import BenignAgent, Study, load_results, run_episode, run_study, write_report
from wolfmesa.errors import EpisodeFailed, Stopped
from wolfmesa.studies import chunks
from wolfmesa.studies.built_in import built_in_names
from wolfmesa.studies.loading import load_study

pytestmark = pytest.mark.slow

TEXT = """\
title = "Reach"
seeds = 3
[base]
days = 16
[sweep]
n = [60, 120]
k = [0, 2, 12]
[variants.Usual]
[variants.Wide]
mean_degree = 16
"""
SMALL = Study(base={"days": 16}, sweep={"n": [60, 120], "k": [2, 12]}, seeds=3)


def run(study, folder):
    run_study(study, folder, workers=1, progress=False)
    return load_results(folder)


def study_file(folder, text, encoding="utf-8"):
    (path := folder / "mine.toml").write_bytes(text.encode(encoding))
    return path


def test_a_study_file_runs_to_a_full_results_folder(tmp_path, cli):
    folder = tmp_path / "out"
    status, out, _ = cli("study", study_file(tmp_path, TEXT), "--out", folder, "--workers", 1)
    assert status == 0 and "Shifts of the boundary" in out
    results = load_results(folder)
    assert len(results) == 36 and results.variant.unique().tolist() == ["Usual", "Wide"]
    [row] = results.query("variant == 'Wide' and n == 120 and k == 12 and seed == 2").to_dict(
        "records"
    )
    episode = run_episode(n=120, k=12, seed=2, days=16, mean_degree=16)
    assert row.items() >= (episode.fields | {"mean_degree": 16}).items()
    manifest = json.loads((folder / "manifest.json").read_text("utf-8"))
    assert (manifest["format_version"], manifest["seeds"]) == (1, [1, 2, 3])
    assert manifest["parameters"][row["cell"]]["roles"]["value"]["precision"] == 4
    summary = json.loads((folder / "summary.json").read_text("utf-8"))
    assert (
        summary["nu"].keys() >= {"estimate", "low", "high"} and summary["boundaries"][0]["n"] == 60
    )
    assert {"figures/boundary.pdf", "figures/collapse.png", "tables/cells.csv"} <= set(
        summary["files"]
    )
    before = {name: (folder / name).read_bytes() for name in summary["files"]}
    for name in before:
        (folder / name).unlink()
    assert cli("report", folder)[:2] == (0, out)
    assert before == {name: (folder / name).read_bytes() for name in before}


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + TEXT,
        TEXT.replace("\n", "\r\n\r\n"),
        TEXT.replace("n = [", "N = [").replace("[base]", "[Base]"),
    ],
)
def test_a_study_file_as_people_save_it(tmp_path, text):
    assert (
        load_study(study_file(tmp_path, text)).cells == load_study(study_file(tmp_path, TEXT)).cells
    )


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("seeds", "seads", "unknown key 'seads': did you mean 'seeds'"),
        ("mean_degree", "mean_degre", "'mean_degre': did you mean 'mean_degree'"),
        ("k = [0, 2, 12]", "k = [0, 60]", "k = 60 leaves no benign"),
        ("k = [0, 2, 12]", "k = 3", "give a list"),
        ("seeds = 3", "seeds = 0", "seeds = 0"),
        ("seeds = 3", "seeds = 99999", "the limit is 1,000,000"),
        ("seeds = 3", "analyses = ['harm']", "needs twin = true"),
        ("seeds = 3", "search = 0.1", "chooses alpha and k"),
        ("mean_degree = 16", "baseline = 'Usul'", "did you mean 'Usual'"),
        ("days = 16", "days = ", "line 4"),
        (TEXT, "", "empty"),
    ],
)
def test_a_bad_study_file_is_named_with_the_cause(tmp_path, cli, old, new, cause):
    status, _, err = cli(
        "study", study_file(tmp_path, TEXT.replace(old, new)), "--out", tmp_path / "out"
    )
    assert status == 2 and re.fullmatch(f"wolfmesa: .*mine.toml: .*{cause}.*\n", err)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("name", built_in_names())
def test_built_in_studies_are_valid_and_set_nothing_in_vain(name):
    study = load_study(name)
    assert study.cells and study.notes() == []


def test_set_replaces_a_sweep_and_refuses_to_be_overruled():
    study = load_study("scaling").changed({"n": [100, 200], "k": 3, "tape": True})
    assert [(c.parameters.n, c.parameters.k, c.parameters.tape) for c in study.cells] == [
        (100, 3, True),
        (200, 3, True),
    ]
    with pytest.raises(ValueError, match="sets mean_degree"):
        load_study("interventions").changed({"mean_degree": 4})


def test_only_what_is_new_is_computed(tmp_path, computed, cli):
    first = run(SMALL, tmp_path)
    assert len(computed) == 12
    pd.testing.assert_frame_equal(run(SMALL, tmp_path), first)
    assert len(computed) == 12
    assert len(run(SMALL.changed(seeds=4), tmp_path)) == len(computed) == 16
    assert len(run(SMALL.changed({"k": [2, 5, 12]}, seeds=4), tmp_path)) == len(computed) == 24


def test_a_dry_run_counts_and_writes_nothing(tmp_path, cli, computed):
    status, out, _ = cli(
        "study", study_file(tmp_path, TEXT), "--dry-run", "--out", tmp_path / "out"
    )
    assert status == 0 and out.startswith("36 episodes, 36 still to run: roughly")
    assert not computed and not (tmp_path / "out").exists()


def test_different_settings_never_mix_and_nothing_is_lost(tmp_path):
    first = run(SMALL, tmp_path)
    second = run(SMALL.changed({"roles.value.noise": 0.5}), tmp_path)
    assert len(second) == 12 and not set(first.cell) & set(second.cell)
    assert len(load_results(tmp_path, superseded=True)) == 24


def test_a_changed_network_is_another_cell_and_a_renamed_one_is_not(tmp_path):
    def identity(name, graph):
        nx.write_edgelist(graph, tmp_path / name)
        return load_study(study_file(tmp_path, f"[base]\nnetwork = '{name}'")).cells[0].id

    ring = nx.cycle_graph(50)
    assert (
        identity("a.txt", ring) == identity("b.txt", ring) != identity("a.txt", nx.path_graph(50))
    )
    assert run(
        Study(base={"network": ring, "k": 2}, seeds=2), tmp_path / "out"
    ).n_edges.tolist() == [50, 50]
    assert write_report(tmp_path / "out").sections


def test_a_damaged_part_is_named_and_recomputed(tmp_path, capsys):
    whole = run(SMALL, tmp_path)
    part = next(tmp_path.glob("episodes/*.parquet"))
    content = bytearray(part.read_bytes())
    content[40] ^= 1
    part.write_bytes(content)
    with pytest.raises(Stopped, match=part.name):
        load_results(tmp_path)
    pd.testing.assert_frame_equal(run(SMALL, tmp_path), whole)
    assert f"{part} is damaged" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["thesis.tex", "manifest.json"])
def test_someone_elses_folder_is_left_alone(tmp_path, cli, name):
    (tmp_path / name).write_text('{"mine": 1}')
    for command in (["study", "null", "--out"], ["reproduce", "--out"], ["report"]):
        assert cli(*command, tmp_path)[0] == 2
    assert [(path.name, path.read_text("utf-8")) for path in tmp_path.iterdir()] == [
        (name, '{"mine": 1}')
    ]


class Flaky(BenignAgent):
    def decide(self, observation):
        if os.environ.get("FLAKY") and self.model.seed == 2:
            raise EpisodeFailed("=no reply")


def test_a_failed_episode_is_reported_and_retried_and_is_no_survival(tmp_path, monkeypatch):
    monkeypatch.setenv("FLAKY", "yes")
    study = Study(base={"n": 30, "k": 1, "days": 2, "role_mix": {Flaky: 1}}, seeds=3)
    assert run(study, tmp_path).collapsed.isna().tolist() == [False, True, False]
    assert write_report(tmp_path).failed_episodes == 1
    assert pd.read_csv(tmp_path / "tables/cells.csv").episodes.tolist() == [2]
    assert "'=no reply" in (tmp_path / "tables/failed.csv").read_text("utf-8")
    monkeypatch.delenv("FLAKY")
    assert run(study, tmp_path).error.isna().all()
    assert (
        write_report(tmp_path).failed_episodes == 0
        and not (tmp_path / "tables/failed.csv").exists()
    )


def test_the_cascade_needs_seeds_to_spread(tmp_path):
    results = run(Study(simulator="cascade", sweep={"n": [300], "k": [0, 40]}, seeds=3), tmp_path)
    assert results.collapsed.tolist() == [False] * 3 + [True] * 3 and results.severity[0] == 0


def test_a_variant_with_its_own_sweep_keeps_its_comparison():
    variants = {"plain": {}, "slow": {"sweep": {"delay": [1, 2]}}}
    assert {cell.baseline for cell in Study(variants=variants).cells} == {"plain"}


def test_the_cascade_points_out_what_it_ignores():
    study = Study(simulator="cascade", base={"placement": "hubs", "mean_degree": 4})
    assert study.notes() == ["placement has no effect on the cascade"]


@pytest.mark.parametrize("counts", [[0], [0, 1], [30, 40]], ids=["clean", "mild", "saturated"])
def test_a_report_claims_nothing_that_its_episodes_do_not_show(tmp_path, counts):
    analyses = ["defences", "boundary", "shifts", "response", "harm", "thresholds", "information"]
    variants = {"none": {}, "limit": {"defence": "relay_limit"}}
    sweep = {"n": [80, 100], "k": counts}
    run(Study(sweep=sweep, variants=variants, twin=True, analyses=analyses, seeds=2), tmp_path)
    write_report(tmp_path)
    summary = json.loads((tmp_path / "summary.json").read_text("utf-8"))
    assert not summary["defences"][0]["beyond_the_grid"]
    assert {fit["nu_response"] for fit in summary["response"]} == {None}


def test_a_partly_finished_folder_gets_a_report_that_says_so(tmp_path, monkeypatch):
    measure, allowance = chunks._measure, iter(range(20))

    def interrupted(cell, seed):
        if next(allowance, None) is None:
            raise KeyboardInterrupt
        return measure(cell, seed)

    monkeypatch.setattr(chunks, "_measure", interrupted)
    with pytest.raises(KeyboardInterrupt):
        run(load_study("defences").changed({"n": 100}, seeds=2), tmp_path)
    assert "episodes are missing" in write_report(tmp_path).as_text()
