"""Each lesson's words hold on the seeds that it shows, and on a hundred that it does not."""

import os
import shlex
import sys
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient

import wolfmesa
from wolfmesa.dashboard.lesson import built_in_lessons, load_lesson
from wolfmesa.episode import harms
from wolfmesa.errors import BadInput

either_seeds = pytest.mark.parametrize(
    "seeds", [range(1, 31), range(101, 201)], ids=["shown", "unseen"]
)
OWN = """
title = "<i>Mine</i>"
question = "Is {{ 1 + 1 }} **two**?"
predictions = ["Yes", "No"]
answer = 1
explanation = "One.\\n\\nTwo."
seeds = 3
[presets]
"Spoofers" = { n = 50, scenario = "s3" }
"""


def settings_of(number):
    return [preset.cell.settings for preset in built_in_lessons()[number - 1].presets]


def trials(number, seeds, **more):
    """A table of episodes for each preset."""
    return [
        pd.DataFrame(wolfmesa.run_episode(seed=seed, **settings, **more).fields for seed in seeds)
        for settings in settings_of(number)
    ]


@either_seeds
def test_the_tipping_point(seeds):
    shares = trials(1, seeds)
    chance = [each.collapsed.mean() for each in shares]
    assert max(chance[:2]) <= 0.15
    assert min(chance[3:]) >= 0.9
    gains = np.diff([each.q_peak.mean() for each in shares])
    assert (gains > 0).all()
    assert (np.diff(gains) < 0).all()
    assert all((each.collapsed == (each.q_peak >= 0.55)).all() for each in shares)


@either_seeds
def test_a_bigger_society_needs_a_smaller_share(seeds):
    small, _, large, small_unled, large_unled = trials(2, seeds)
    assert small.collapsed.mean() <= 0.25
    assert large.collapsed.mean() >= 0.75
    assert [(each.k[0], each.n_bots[0]) for each in (small, large)] == [(3, 1), (60, 34)]
    gap = large.q_peak.mean() - small.q_peak.mean()
    assert abs(large_unled.q_peak.mean() - small_unled.q_peak.mean()) < gap / 2
    assert small_unled.collapsed.mean() < large_unled.collapsed.mean()
    assert small_unled.q_peak.std() > 2 * large_unled.q_peak.std()


@either_seeds
def test_reach_against_conformity(seeds):
    published, conforming, reaching = trials(3, seeds)
    assert reaching.collapsed.mean() > 0.5 > 2 * published.collapsed.mean()
    assert abs(conforming.collapsed.mean() - published.collapsed.mean()) <= 0.1
    assert (conforming.q_peak == published.q_peak).all()
    settings = settings_of(3)[2]
    for seed in reaching[~reaching.collapsed].seed:
        daily = wolfmesa.run_episode(seed=seed, **settings).daily
        assert daily[daily.qt >= 0.55].dt.max() < 0.21


@either_seeds
def test_where_the_wolves_sit(seeds):
    newest, anywhere, hubs = trials(4, seeds)
    assert hubs.collapsed.mean() >= 0.95
    assert max(newest.collapsed.mean(), anywhere.collapsed.mean()) <= 0.15
    assert newest.q_peak.mean() < anywhere.q_peak.mean()
    assert wolfmesa.Parameters().placement == "newest"


@either_seeds
def test_collapse_is_not_harm(seeds):
    (talkers, traders), twins = trials(5, seeds), trials(5, seeds, idle=True)
    assert talkers.collapsed.mean() >= 0.95 and not traders.collapsed.any()
    of_talkers, of_traders = map(harms, (talkers, traders), twins)
    assert of_traders["harm"].mean() > max(0.03, 3 * of_talkers["harm"].mean())
    assert of_traders["harm"].std() > of_traders["harm"].mean() / 2
    assert of_traders["harm_at_fundamentals"].mean() < 0


@either_seeds
def test_an_attacker_who_adapts(seeds):
    undefended, defended, adapting = trials(6, seeds)
    assert defended.collapsed.mean() <= 0.25
    assert abs(adapting.collapsed.mean() - undefended.collapsed.mean()) <= 0.15
    assert not adapting.harmful_accounts_muted.any()
    assert adapting.benign_accounts_muted.mean() >= 24


def test_the_wolves_who_adapt_post_no_more_than_before():
    def days_of_posts(settings):
        episode = wolfmesa.run_episode(**settings, record=True)
        bot = episode.agents.query("role == 'bot'").label.iloc[0]
        return list(
            episode.messages.query("sender == @bot and kind == 'post'", local_dict={"bot": bot}).day
        )

    published, _, adapting = settings_of(6)
    assert days_of_posts(published) == list(range(5, 15))
    assert days_of_posts(adapting) == list(range(0, 20, 2))


def test_a_lesson_explains_only_after_a_prediction_and_the_first_one_stands(visitor):
    guest = visitor("page=lessons&lesson=3", defence="oracle")
    assert not (guest.text("explanation") or guest.text("verdict") or guest.marked("right"))
    guest.press("Doubling conformity")
    guest.sees("verdict", "Not so")
    guest.press("Doubling reach")
    guest.session.open("page=lessons&lesson=3")  # Back.
    guest.change(guess=2)
    guest.sees("verdict", "Not so")
    assert (guest.text("verdict"), guest.text("right")) == ("Not so", "Doubling reach")
    expected = [f"{each.collapsed.sum()} of 30" for each in trials(3, range(1, 31))]
    assert guest.texts("tally") == expected

    guest.press("Watch it", 2)
    assert guest.view.settings == settings_of(3)[2]
    guest.press("lessons")
    guest.press("Where the wolves sit")
    assert not guest.text("verdict")
    guest.press("Reach against conformity")
    guest.sees("verdict", "Not so")
    assert guest.texts("tally") == expected


def test_a_lessons_command_gives_its_episodes(visitor, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("own.toml").write_text(f'shows = "harm"\n{OWN}')
    guest = visitor("page=lessons&lesson=7&guess=1", lessons="own.toml")
    guest.sees("verdict", "You were right")
    command = guest.recipes()["Command line"]
    assert cli(*shlex.split(command[command.index(" grid ") :]), "--workers", 1)[0] == 0
    stored = wolfmesa.load_results("results/lesson-7-1").sort_values("seed")
    assert list(guest.csv().harm) == list(stored.harm)
    assert f"mean harm {stored.harm.mean():z.1%}" in guest.text("tally")


@pytest.mark.parametrize(
    "saved", [str, lambda text: "\ufeff" + text.replace("title", "Title").replace("\n", "\r\n")]
)
def test_a_teachers_lesson_opens_first_with_its_text_as_written(visitor, tmp_path, saved):
    (file := tmp_path / "own.toml").write_bytes(
        saved(f'{OWN}Again = {{ n = 50, scenario = "s3" }}').encode()
    )
    assert visitor("n=50", lessons=[file]).text("status").startswith("50 agents")
    guest = visitor(lessons=[file])
    assert guest.text("contents").endswith("7 <i>Mine</i>")
    assert guest.text("question") == "Is {{ 1 + 1 }} **two**?"
    guest.press("Yes")
    guest.sees("verdict", "You were right")
    assert guest.texts("explanation") == ["One.", "Two."]


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("answer = 1", "answer = 3", "answer = 3: give from 1 to 2"),
        ('"s3" }', '"s3" }\nshows = "harm"', "move it above the first table"),
        ('"<i>Mine</i>"', "“Mine”", "in place of curly quotation marks"),
        ("answer = 1", "", "answer is missing"),
        ("question", "questoin", "did you mean 'question'"),
        ('["Yes", "No"]', '"Yes"', "give a list of texts"),
        ("n = 50", "nn = 50", "preset 'Spoofers': unknown parameter 'nn'"),
        ("n = 50", "n = 900000", "above the dashboard's 50,000"),
        ("n = 50", 'llm.url = "http://127.0.0.1:9/v1"', "a whole class would pay"),
        ('"Spoofers" = { n = 50, scenario = "s3" }', "", "give from 1 to 8 presets"),
        ("seeds = 3", "seeds = ", "line 7"),
    ],
)
def test_a_bad_lesson_is_refused_with_its_file_and_the_cause(tmp_path, old, new, said):
    (file := tmp_path / "own.toml").write_text(OWN.replace(old, new), "utf-8")
    with pytest.raises(BadInput, match=f"own.toml: .*{said}"):
        load_lesson(file)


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
    assert len(list(shown)) == 2
    assert "Before day 0" in str(widgets) and "Day 15 of 29" in str(widgets)
    assert not any(host in str([widgets, outputs]) for host in ("solara.dev", "mixpanel"))
