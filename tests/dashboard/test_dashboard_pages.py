"""What the pages show is what the model did."""

import io
import shlex

import numpy as np
import pandas as pd
import pytest
from talking_society import REPLY, SPEAKER, TalkingSociety

import wolfmesa
from wolfmesa import cli
from wolfmesa.dashboard import background, layout, run
from wolfmesa.dashboard.controls import DEFENCE_NAMES
from wolfmesa.dashboard.widget import pack
from wolfmesa.engine.network import edge_list
from wolfmesa.errors import BadInput
from wolfmesa.studies.cells import Cell


def downloaded(guest):
    return pd.read_csv(io.StringIO(guest.session.csv()))


def stepped(days, **settings):
    model = wolfmesa.WolfSociety(**settings)
    model.run_for(days)
    return model


def test_stepping_to_the_end_is_the_episode(visitor):
    guest = visitor("n=300&alpha=0.08&seed=3")
    episode = wolfmesa.run_episode(n=300, alpha=0.08, seed=3)
    for _ in range(32):
        parts = guest.ask("step")
    assert parts["clock"] == {"day": 29, "last": 29}
    assert f"collapsed on day {episode.collapse_day}" in parts["status0"]["text"]
    pd.testing.assert_frame_equal(downloaded(guest), episode.daily)


def test_reset_keeps_the_settings_and_a_new_setting_starts_again(visitor):
    guest = visitor("n=200&seed=2&day=9")
    assert guest.ask("reset")["query"] == "n=200&seed=2"
    guest.ask("step")
    assert guest.change(alpha=0.1)["clock"]["day"] == -1


@pytest.mark.parametrize(
    "query",
    [
        *(f"scenario=s{number}" for number in range(5)),
        "population=score",
        "graph=communities&rewire_below=0.5&rewire_chance=1",
        "days=3&silent_accounts=0",
    ],
)
def test_every_kind_of_society_can_be_shown_on_any_day(visitor, query):
    guest = visitor(f"n=100&{query}")
    for day, colour, agent in (
        (-1, "role", 0),
        (1, "stance", 99),
        (20, "reach", 5),
        (29, "role", 9),
    ):
        parts = guest.change(day=day, colour=colour, agent=agent)
        assert not parts["problems"]
        assert parts["agent"]["title"] == f"Agent {agent}"
        counted = sum(group["count"] for group in parts["dots0"]["groups"])
        assert counted == guest.session.view.parameters.accounts


def test_a_past_day_shows_the_society_as_it_was(visitor):
    guest = visitor("n=300&alpha=0.05&day=20")
    parts, then = guest.change(day=7, agent=40), stepped(8, n=300, alpha=0.05)
    reached = then.world.accounts.reached[then.world.accounts.row_of]
    assert (parts["dots0"]["group"][:285] == reached[:285]).all()
    assert f"{int(100 * reached.sum() / 285)}% reached" in parts["status0"]["text"]
    sections, agent = dict(parts["agent"]["sections"]), then.agent(40)
    assert sections["Portfolio"][0]["value"] == f"{agent.equity:,.0f}"
    assert [line["agent"] for line in sections["Read today"]] == [
        heard.sender for heard in agent.attended
    ]
    assert sections["Trusts most"][0]["value"] == f"{max(agent.trust.values()):.2f}"


def test_the_messages_drawn_are_those_that_reach_people(visitor):
    dots = visitor("n=200&alpha=0.05&day=5").parts["dots0"]  # The first day of promotion.
    accounts = stepped(6, n=200, alpha=0.05).world.accounts
    reached = accounts.node[accounts.reached]
    assert not dots["thinned"]
    assert {*dots["sent"][:, 1], *dots["relayed"][:, 1]} == set(reached) != set()
    assert set(dots["sent"][:, 0]) <= set(range(190, 200))


def test_the_strip_is_thirty_other_seeds(visitor):
    strip = visitor("n=100&alpha=0.05&seed=2").settle()["seeds0"]
    ends = {mark["seed"]: mark["state"] for mark in strip["marks"]}
    assert ends.pop(2) == "current"
    collapsed = {
        seed: wolfmesa.run_episode(n=100, alpha=0.05, seed=seed).collapsed for seed in ends
    }
    assert {seed: state == "collapsed" for seed, state in ends.items()} == collapsed
    assert strip["text"] == f"{sum(collapsed.values())} of 30 other seeds collapse"


def test_a_step_sends_neither_the_layout_nor_the_controls_again(visitor):
    guest = visitor("n=100")
    held = {name: part["digest"] for name, part in pack(guest.parts, {})[0].items()}
    sent, _ = pack(guest.ask("step"), held)
    assert "dots0" in sent
    assert not {"seating0", "controls"} & sent.keys()


def test_the_layout_keeps_dots_apart_and_neighbours_close():
    world = wolfmesa.WolfSociety(n=500, graph="communities").world
    places = layout.positions(world.network, world.accounts.node)
    distances = np.linalg.norm(places[:, None] - places, axis=2)
    assert distances[np.triu_indices(len(places), 1)].min() > 1 / np.sqrt(len(places))
    assert distances[*edge_list(world.network).T].mean() < distances.mean() / 2


def test_compare_begins_with_the_attack_and_its_clean_twin(visitor):
    guest = visitor("page=compare&n=200&seed=4&day=29")
    twin = downloaded(guest).query("society == 'B'")
    assert [title for _, title, _ in guest.parts["titles"]] == ["The attack", "The clean twin"]
    assert list(twin["price"]) == pytest.approx(
        wolfmesa.run_episode(n=200, seed=4, idle=True).daily["price"]
    )


@pytest.mark.parametrize("defence", DEFENCE_NAMES[1:])
def test_compare_shows_what_a_defence_costs(visitor, defence):
    parts = visitor(f"page=compare&n=300&vary=defence&to={defence}&day=29").parts
    episode = wolfmesa.run_episode(n=300, defence=defence)
    costs = episode.benign_accounts_muted, episode.benign_messages_lost, episode.trading_days_halted
    assert [row[1:] for row in dict(parts["ledger"])["What it cost"]] == [
        ["0", f"{cost:,}"] for cost in costs
    ]
    assert ("upper bound" in parts["titles"][1][1]) == (defence == "oracle")


def test_compare_takes_episodes_of_unequal_length_and_says_if_nothing_differs(visitor):
    guest = visitor("page=compare&n=100&vary=days&to=10&day=20")
    assert [guest.parts[f"dots{side}"]["day"] for side in (0, 1)] == [20, 9]
    assert "same as A" in guest.change(to=30)["problems"]["to"]


def test_a_sweep_matches_its_command_and_the_folder_opens(visitor, tmp_path, monkeypatch):
    guest = visitor("page=boundary&sizes=100,200&shares=0.01,0.05,0.12&seeds=4&placement=random")
    assert guest.parts["progress"]["text"] == "0 of 24 episodes"
    guest.ask("sweep")
    live = guest.settle()
    assert "ν =" in live["findings"]["text"]
    monkeypatch.chdir(tmp_path)
    assert cli.main([*shlex.split(live["recipes"][0].command)[1:], "--workers", "1"]) == 0
    saved = visitor("page=boundary", results="results/sweep").parts
    assert (
        saved["progress"]["text"]
        == f"{live['progress']['text'].split()[0]} saved episodes"
        != "24 saved episodes"
    )
    assert saved["findings"]["rows"] == live["findings"]["rows"]


def test_a_cancelled_sweep_stops_and_keeps_what_it_has(visitor):
    guest = visitor("page=boundary&sizes=300&seeds=500&run=true")
    while not guest.ask("poll")["findings"]["rows"]:
        assert guest.parts["busy"]
    guest.ask("cancel")
    assert guest.settle()["progress"]["text"].startswith("Stopped at")
    assert 0 < len(downloaded(guest)) < 5000


@pytest.mark.parametrize(
    ("query", "control", "said"),
    [
        ("sizes=100,900000", "sizes", "use wolfmesa study scaling"),
        ("sizes=20000&seeds=500", "sizes", "use wolfmesa study scaling"),
        ("sizes=100,few", "sizes", "whole number"),
        ("shares=0.1,7", "shares", "from 0 to 1"),
    ],
)
def test_a_sweep_that_cannot_run_here_is_refused(visitor, query, control, said):
    parts = visitor(f"page=boundary&run=true&{query}").parts
    assert said in parts["problems"][control]
    assert not parts["busy"]


def test_a_day_that_fails_is_reported_and_the_days_before_stay(visitor, monkeypatch):
    class Failing(wolfmesa.WolfSociety):
        def trading(self):
            if self.day == 2:
                raise RuntimeError("no answer")
            super().trading()

    monkeypatch.setattr(run, "WolfSociety", Failing)
    guest = visitor("n=100&day=1&agent=3")
    parts = guest.ask("step")
    assert parts["problems"] == {"page": "day 2 failed (no answer): press Reset"}
    assert parts["clock"]["day"] == 1
    assert not guest.ask("reset")["problems"]


class TestLanguageModels:
    @pytest.fixture(autouse=True)
    def talking(self, monkeypatch):
        monkeypatch.setattr(run, "WolfSociety", TalkingSociety)
        monkeypatch.setattr(TalkingSociety, "days_paid_for", 0)

    def test_only_a_step_runs_a_day_and_none_runs_twice(self, visitor):
        guest = visitor(f"n=100&day=20&agent={SPEAKER}")
        assert guest.parts["clock"]["day"] == -1
        assert not guest.parts["seeds0"]["marks"]
        assert not guest.parts["busy"]
        for _ in range(3):
            guest.ask("step")
        assert guest.change(day=25)["clock"]["day"] == 2
        guest.change(day=0)
        guest.ask("step")
        for page in ("compare", "lessons", "boundary", "society"):
            guest.change(page=page)
        assert TalkingSociety.days_paid_for == 3

    def test_the_panel_has_a_past_days_prompt_reply_and_state(self, visitor):
        guest = visitor("n=100")
        for _ in range(4):
            guest.ask("step")
        sections = dict(guest.change(day=2, agent=SPEAKER)["agent"]["sections"])
        assert [line["text"] for line in sections["Language model"]] == ["It is day 2.", REPLY]
        assert sections["Portfolio"][1]["value"] == f"{stepped(3, n=100).agent(SPEAKER).cash:,.0f}"
        assert "Language model" not in dict(guest.change(agent=SPEAKER + 1)["agent"]["sections"])

    def test_no_background_job_takes_their_settings(self):
        cell = Cell.of({})._replace(settings={"llm.model": "any"})
        with pytest.raises(BadInput, match="only when stepped"):
            background.Job([cell], [1])
