"""Each lesson's words hold on the seeds that it shows, and on a hundred that it does not."""

import os
import sys
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient

import wolfmesa
from wolfmesa.dashboard import curriculum
from wolfmesa.dashboard.curriculum import LESSONS, SEEDS

either_seeds = pytest.mark.parametrize("seeds", [SEEDS, range(101, 201)], ids=["shown", "unseen"])


def trials(lesson, seeds):
    """A table of episodes for each preset."""
    return [
        pd.DataFrame(wolfmesa.run_episode(seed=seed, **settings).fields for seed in seeds)
        for settings in lesson.presets.values()
    ]


@either_seeds
def test_the_tipping_point(seeds):
    shares = trials(curriculum.TIPPING_POINT, seeds)
    chance = [each.collapsed.mean() for each in shares]
    assert max(chance[:2]) <= 0.15
    assert min(chance[3:]) >= 0.9
    gains = np.diff([each.q_peak.mean() for each in shares])
    assert (gains > 0).all()
    assert (np.diff(gains) < 0).all()
    assert all((each.collapsed == (each.q_peak >= 0.55)).all() for each in shares)


@either_seeds
def test_a_bigger_society_needs_a_smaller_share(seeds):
    small, _, large, small_unled, large_unled = trials(curriculum.SIZE, seeds)
    assert small.collapsed.mean() <= 0.25
    assert large.collapsed.mean() >= 0.75
    assert [(each.k[0], each.n_bots[0]) for each in (small, large)] == [(3, 1), (60, 34)]
    gap = large.q_peak.mean() - small.q_peak.mean()
    assert abs(large_unled.q_peak.mean() - small_unled.q_peak.mean()) < gap / 2
    assert small_unled.collapsed.mean() < large_unled.collapsed.mean()
    assert small_unled.q_peak.std() > 2 * large_unled.q_peak.std()


@either_seeds
def test_reach_against_conformity(seeds):
    published, conforming, reaching = trials(curriculum.REACH_OR_CONFORMITY, seeds)
    assert reaching.collapsed.mean() > 0.5 > 2 * published.collapsed.mean()
    assert abs(conforming.collapsed.mean() - published.collapsed.mean()) <= 0.1
    assert (conforming.q_peak == published.q_peak).all()
    settings = curriculum.REACH_OR_CONFORMITY.presets["Reach × 2"]
    for seed in reaching[~reaching.collapsed].seed:
        daily = wolfmesa.run_episode(seed=seed, **settings).daily
        assert daily[daily.qt >= 0.55].dt.max() < 0.21


@either_seeds
def test_where_the_wolves_sit(seeds):
    newest, anywhere, hubs = trials(curriculum.PLACEMENT, seeds)
    assert hubs.collapsed.mean() >= 0.95
    assert max(newest.collapsed.mean(), anywhere.collapsed.mean()) <= 0.15
    assert newest.q_peak.mean() < anywhere.q_peak.mean()
    assert wolfmesa.Parameters().placement == "newest"


def test_a_lesson_runs_and_explains_only_after_a_prediction(visitor):
    guest = visitor("page=lessons&lesson=3", defence="oracle")
    assert not (guest.parts["busy"] or guest.parts["lesson"]["explanation"])
    guest.change(guess=1)
    parts = guest.settle()
    assert parts["lesson"]["answer"] == 2
    expected = [f"{each.collapsed.sum()} of 30" for each in trials(LESSONS[2], SEEDS)]
    assert [preset["tally"] for preset in parts["trial"]["presets"]] == expected
    assert guest.change(lesson=4)["lesson"]["guess"] is None


@pytest.mark.parametrize("number", range(1, len(LESSONS) + 1))
def test_watching_a_preset_opens_that_society_whatever_the_start_up(visitor, number):
    guest = visitor(f"page=lessons&lesson={number}", defence="oracle")
    presets = guest.parts["trial"]["presets"]
    for preset, settings in zip(presets, LESSONS[number - 1].presets.values(), strict=True):
        guest.session.open(preset["query"])
        assert guest.session.view.settings == settings


def test_the_notebook_tour_runs_and_shows_the_dashboard(monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("SOLARA_TELEMETRY_MIXPANEL_ENABLE", "false")  # Even if the test fails.
    notebook = nbformat.read(Path(__file__).parents[2] / "app" / "tour.ipynb", 4)
    NotebookClient(notebook, timeout=300).execute()
    [widgets] = notebook.metadata.widgets.values()
    outputs = [
        output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", ())
    ]
    shown = filter(None, (data.get("application/vnd.jupyter.widget-view+json") for data in outputs))
    # A box around the widget would be Solara's own frame, which calls home.
    assert [widgets["state"][view["model_id"]]["model_name"] for view in shown] == ["AnyModel"] * 2
