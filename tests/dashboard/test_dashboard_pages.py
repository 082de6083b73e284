"""What the pages show is what the model did."""

import json
import re
import shlex

import numpy as np
import pandas as pd
import pytest
import solara
from mesa.visualization import SolaraViz
from visitor import text_in

import wolfmesa
from wolfmesa.dashboard import episodes, layout, run
from wolfmesa.dashboard.components.scripts import ChartGrid, FocusedHeading, NetworkCanvas
from wolfmesa.engine.network import edge_list


def stepped(days, **settings):
    model = wolfmesa.WolfSociety(**settings)
    model.run_for(days)
    return model


def words_of(command):
    return shlex.split(command[command.index(" run " if " run " in command else " study ") :])


def test_stepping_to_the_end_is_the_episode(visitor):
    guest = visitor("n=300&alpha=0.08&seed=3")
    episode = wolfmesa.run_episode(n=300, alpha=0.08, seed=3)
    for _ in range(32):
        guest.press("Step")
    assert guest.text("day") == "Day 29 of 29"
    assert guest.text("status").startswith(f"Collapsed on day {episode.collapse_day}, with")
    pd.testing.assert_frame_equal(guest.csv()[episode.daily.columns], episode.daily)


@pytest.mark.parametrize("day", [9, 29])
@pytest.mark.parametrize("scenario", ["s1", "s2", "s3", "s4"])
def test_the_screen_the_csv_and_the_command_agree(visitor, cli, capsys, scenario, day):
    address = f"page=compare&n=200&alpha=0.2&scenario={scenario}&seed=2&day={day}"
    guest = visitor(f"{address}&vary=defence&to=repetition_detector")
    table, ways = guest.csv(), guest.recipes()
    command = words_of(ways["Command line"].splitlines()[1])
    printed, fields = cli(*command)[1], json.loads(cli(*command, "--json")[1])

    assert guest.texts("status")[1] == printed.splitlines()[0]
    reached, severity, loss, at_value, harm, harm_at_value, profit, *defence = (
        row[2] for row in guest.tables()
    )
    for expected in (
        f"diffusion q {reached},",
        f"peak severity          {severity},",
        f"benign loss            {loss} of starting wealth ({at_value} at",
        f"harm over the twin     {harm} of starting wealth ({harm_at_value} at",
        f"harmful profit         {profit}\n",
        "muted {0} harmful and {2} benign accounts, stopped {1} relays and {3} benign posts, "
        "halted {4} asset".format(*defence),
    ):
        assert expected in printed
    assert guest.charts()["Peak severity"]["series"][1]["texts"][-1] == severity

    last = table[table.society == "B"].iloc[-1]
    shared = [name for name in last.index if isinstance(fields.get(name), float | int)]
    assert last.day == day and {"harm", "q_peak", "benign_accounts_muted"} < set(shared)
    assert {name: last[name] for name in shared} == {name: fields[name] for name in shared}
    exec(ways["Python"], {})
    assert f"'harm': {fields['harm']!r}" in capsys.readouterr().out.splitlines()[-1]


@pytest.mark.parametrize(
    ("query", "said"),
    [
        (
            "day=29",
            "Collapsed on day 11, with 56% reached and the price dislocated. Peak severity 1.07.",
        ),
        ("day=29&scenario=s3", "held back by the depth of spoof orders"),
        ("day=29&scenario=s3&alpha=0.2", "of orders cancelled, deep spoofs and liquidity stressed"),
        ("day=29&scenario=s4&alpha=0.3", "after the washing"),
    ],
)
def test_the_verdict_comes_with_its_reason(visitor, query, said):
    assert said in visitor(query).text("status")


@pytest.mark.parametrize("query", ["day=11", "day=29&alpha=0.1", "day=11&reach_counts=benign"])
def test_the_legend_adds_up_to_the_share_reached(visitor, query):
    guest = visitor(query)
    counts = {key["label"]: key.get("count") for key in guest.canvas()["legend"]}
    *reached, benign, share = map(int, re.findall(r"\d+", guest.canvas()["note"]))
    assert (reached[0], benign) == (counts["reached"], counts["reached"] + counts["untouched"])
    assert share == min(100, round(100 * sum(reached) / benign))
    assert guest.charts()["Diffusion q"]["series"][0]["texts"][-1] == f"{share}%"


def test_reset_keeps_the_settings_and_a_new_setting_starts_again(visitor):
    guest = visitor("n=200&seed=2&day=9")
    guest.press("Reset")
    assert guest.view.query == "n=200&seed=2"
    guest.press("Step")
    guest.change(alpha=0.1)
    assert guest.text("day") == "Before day 0"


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
    places = guest.canvas("places")
    for day, colour, agent in ((-1, "role", 0), (29, "stance", 99), (1, "reach", 5)):
        guest.change(day=day, colour=colour, agent=agent)
        assert not guest.problems
        assert guest.text("agent-panel").startswith(f"Agent {agent} ")
        counted = sum(key.get("count", 0) for key in guest.canvas()["legend"])
        assert counted == guest.view.parameters.accounts
        assert guest.canvas("places") == places


def test_a_past_day_shows_the_society_as_it_was(visitor):
    guest, then = visitor("n=300&alpha=0.05&day=20"), stepped(8, n=300, alpha=0.05)
    guest.change(day=7, agent=40)
    reached = then.world.accounts.reached[then.world.accounts.row_of]
    assert guest.canvas()["group"][:285] == "".join(map(str, reached[:285].astype(int)))
    panel, agent = guest.text("agent-panel"), then.agent(40)
    assert f"equity {agent.equity:,.0f} " in panel
    read = re.findall(r"(\d+) day (\d) (?:post|reshare|challenge|relay)", panel)
    assert [int(sender) for sender, _ in read] == [heard.sender for heard in agent.attended]
    assert {"6"} <= {day for _, day in read} <= {"4", "5", "6"}
    assert f" {max(agent.trust.values()):.2f}" in panel.partition("Trusts most")[2]


def test_the_messages_drawn_are_those_that_reach_people(visitor):
    day = visitor("n=200&alpha=0.05&day=5").canvas()  # The first day of promotion.
    accounts = stepped(6, n=200, alpha=0.05).world.accounts
    assert not day["thinned"]
    assert {*day["sent"][1::2], *day["relayed"][1::2]} == set(accounts.node[accounts.reached])
    assert set() < set(day["sent"][::2]) <= set(range(190, 200))


def test_the_strip_is_thirty_other_seeds(visitor):
    guest = visitor("n=100&alpha=0.05&seed=2")
    guest.sees("tally", "of 30 other seeds collapse$")
    seeds = [seed for seed in range(1, 32) if seed != 2]
    collapsed = [s for s in seeds if wolfmesa.run_episode(n=100, alpha=0.05, seed=s).collapsed]
    titles = [each.attributes.get("title") for each in guest.marked("collapsed")]
    assert [int(re.search(r"\d+", title)[0]) for title in filter(None, titles)] == collapsed
    assert guest.text("tally").startswith(f"{len(collapsed)} of 30")


def test_the_layout_keeps_dots_apart_and_neighbours_close():
    world = wolfmesa.WolfSociety(n=500, graph="communities").world
    places = layout.positions(world.network, world.accounts.node)
    distances = np.linalg.norm(places[:, None] - places, axis=2)
    assert distances[np.triu_indices(len(places), 1)].min() > 1 / np.sqrt(len(places))
    assert distances[*edge_list(world.network).T].mean() < distances.mean() / 2


def test_compare_begins_with_the_attack_and_its_clean_twin(visitor):
    guest = visitor("page=compare&n=200&seed=4&day=29")
    assert [text[:12] for text in guest.texts("map")] == ["A The attack", "B The clean "]
    twin = wolfmesa.run_episode(n=200, seed=4, idle=True)
    assert list(guest.csv().query("society == 'B'").price) == list(twin.daily.price)
    assert guest.marked("others")[0].attributes["hidden"]


def test_compare_lists_every_difference_and_can_hold_one(visitor):
    guest = visitor("page=compare&n=200&vary=scenario&to=s2")
    for difference in (
        "Placement newest → hubs",
        "Reach (links each) 8 → 10",
        "Push [5,14] → [4,18]",
    ):
        assert difference in guest.text("others")
    guest.press("Placement newest → hubs")
    assert "Placement" not in guest.text("others")
    assert [side.view.parameters.placement for side in guest.session.state.sides] == ["newest"] * 2
    assert "newest → random" in visitor("page=compare&n=200&vary=graph").text("others")


def test_compare_charts_each_societys_own_asset_and_readouts(visitor):
    charts = visitor("page=compare&n=200&vary=scenario&to=s3&day=9").charts()
    mid = wolfmesa.run_episode(n=200, scenario="s3").daily.price[:10]
    assert charts["Price of mid"]["series"][-1]["y"] == pytest.approx(list(mid))
    assert len(charts["Price of micro"]["series"]) == 2
    assert {"Diffusion q", "Cancel rate C", "Spoof depth X"} < charts.keys()
    assert [level for level, _ in charts["Liquidity stress L"]["levels"]] == [0.85, 1.5]


def test_compare_takes_episodes_of_unequal_length_and_says_if_nothing_differs(visitor):
    guest = visitor("page=compare&n=100&vary=days&to=10&day=20")
    assert [guest.canvas(rank=side)["day"] for side in (0, 1)] == [20, 9]
    guest.change(to=30)
    assert "same as A" in text_in(guest.field("to"))


def test_a_sweep_matches_its_command_and_the_folder_opens(visitor, cli, tmp_path, monkeypatch):
    guest = visitor("page=boundary&sizes=100,200&shares=1%25,0.05,0.12&seeds=4&placement=random")
    assert guest.text("transport").endswith("0 of 24 episodes")
    guest.press("Run")
    guest.until(lambda: guest.marked("main")[0].attributes["aria-disabled"] == "false")
    assert "ν =" in guest.text("status")
    monkeypatch.chdir(tmp_path)
    assert cli(*words_of(guest.recipes()["Command line"]), "--workers", "1")[0] == 0
    saved = visitor(results="results/sweep")
    assert saved.text("transport") == f"{len(guest.csv())} saved episodes" != "24 saved episodes"
    assert saved.tables() == guest.tables() != []


def test_no_click_makes_a_sweep_run_an_episode_twice(visitor, monkeypatch):
    ran = []

    def counted(seed, **settings):
        ran.append((seed, str(settings)))
        return wolfmesa.run_episode(seed=seed, **settings)

    monkeypatch.setattr(episodes, "run_episode", counted)
    guest = visitor("page=boundary&sizes=50&shares=0,0.02&seeds=300&run=true&days=29")
    guest.until(lambda: len(ran) > 20)
    guest.press("Cancel")
    guest.sees("status", "^Unfinished")
    kept = len(guest.csv())
    guest.change(seed=5, seeds=400)
    guest.sees("transport", r" [1-9]\d+ of 800")
    assert 20 <= kept <= len(guest.csv()) < 600
    guest.press("Run")
    guest.press("lessons")
    guest.press("Watch it")
    assert "1% harmful" in guest.text("notice") and guest.view.parameters.days == 30
    guest.until(lambda: sum("'days': 29" in settings for _, settings in ran) > kept + 50)
    guest.press("boundary")
    assert guest.view.options.run and guest.view.own == {"days": "29", "seed": "5"}
    assert len(set(ran)) == len(ran)


def test_a_sweep_with_no_crossing_says_what_to_try(visitor):
    guest = visitor("page=boundary&sizes=50&shares=0,0.02&seeds=2&run=true&defence=oracle")
    guest.sees("status", "No curve crosses one half. Few seeds collapse: add larger shares")


@pytest.mark.parametrize(
    ("query", "control", "said"),
    [
        ("sizes=100,900000", "sizes", "study scaling"),
        ("sizes=20000&seeds=500", "sizes", "study scaling"),
        ("sizes=100,few", "sizes", "whole number from 2 to 50,000"),
        ("shares=0.1,7", "shares", "from 0 to 1"),
    ],
)
def test_a_sweep_that_cannot_run_here_is_refused(visitor, query, control, said):
    guest = visitor(f"page=boundary&run=true&{query}")
    assert said in text_in(guest.field(control))
    assert guest.marked("main")[0].attributes["aria-disabled"] == "true"


def test_a_day_that_fails_is_reported_and_the_days_before_stay(visitor, monkeypatch):
    class Failing(wolfmesa.WolfSociety):
        def trading(self):
            if self.day == 2:
                raise RuntimeError("no answer")
            super().trading()

    monkeypatch.setattr(run, "WolfSociety", Failing)
    guest = visitor("n=100&day=1&agent=3")
    guest.press("Play")
    guest.sees("banner", "^day 2 failed: no answer$")
    assert (guest.text("day"), guest.text("play")) == ("Day 1 of 29", "Play")
    guest.press("Reset")
    assert not guest.text("banner")


def test_a_panel_of_ones_own_is_given_the_day_on_show(visitor):
    guest = visitor("n=100&day=5", panels=[lambda model: solara.Text(f"{model.day} days")])
    guest.press("Step")
    assert guest.text("own") == "7 days"
    guest.change(day=1)
    assert guest.text("own") == "2 days"


def test_a_panel_that_fails_spoils_only_its_own_card(visitor):
    guest = visitor("n=100", panels=[lambda model: solara.Text(f"{1 / model.day}")])
    guest.sees("own", "This panel raised ZeroDivisionError")
    guest.press("Step")
    guest.sees("own", "^1.0$")


def test_the_panels_work_in_mesas_own_page():
    model = solara.reactive(wolfmesa.WolfSociety(n=60))
    panels = [wolfmesa.NetworkView, wolfmesa.ReadoutCharts, wolfmesa.AgentPanel]
    page = SolaraViz(model, components=panels, model_params={"n": 30})
    _, shown = solara.render(solara.AppLayout(children=[page]), handle_error=False)

    def press(label):
        shown.find(children=[label]).widget.click()

    press("Step")
    assert json.loads(shown.find(NetworkCanvas).widget.day)["day"] == 0
    [price, *_] = json.loads(shown.find(ChartGrid).widget.charts)["charts"]
    assert price["series"][1]["y"] == pytest.approx([model.value.price])
    shown.find(NetworkCanvas).widget.vue_pick([50])
    assert shown.find(FocusedHeading).widget.text == "Agent 50"
    press("Reset")
    assert len(json.loads(shown.find(NetworkCanvas).widget.places)["x"]) == 33
    assert not shown.find(FocusedHeading).widgets
    shown.find(NetworkCanvas).widget.vue_pick([None])
    shown.close()
