"""Addresses, controls and what a visitor may not ask for."""

import json
import shlex
from types import SimpleNamespace

import pytest
from starlette.datastructures import Headers
from visitor import text_in

import wolfmesa
from wolfmesa.dashboard import typed
from wolfmesa.dashboard.controls import open_controls
from wolfmesa.dashboard.server import is_own_page
from wolfmesa.declare import catalogue
from wolfmesa.parameters import Parameters


def test_every_parameter_has_a_control_but_those_that_name_code_or_files():
    declared = {name for name in catalogue(Parameters) if not name.startswith("llm.")}
    options = {"role_options", "attack_options", "defence_options"}
    files = {"network", "columns", "defences.watched", "defences.protected"}
    assert declared - open_controls().keys() == {
        "attack",
        "role_mix",
        "record",
        "defences.weights",
        *options,
        *files,
    }


def test_controls_show_the_scenarios_own_defaults_and_why_one_cannot_act(visitor):
    guest = visitor("n=100&scenario=s2")
    for fold in ("Advanced", "Timetable"):
        guest.press(fold)
    assert (guest.value("placement"), guest.value("timetable.push")) == ("hubs", "[4,18]")
    assert "no attacker here takes it" in text_in(guest.field("timetable.spoof_size"))
    guest.change(scenario="s3")
    assert "No effect" not in text_in(guest.field("timetable.spoof_size"))


def test_an_address_restores_its_view(visitor):
    guest = visitor()
    guest.change(n=200, seed=5, **{"role_mix.social": 2}, day=9, agent=3)
    restored = visitor(guest.view.query)
    assert restored.text("day") == "Day 9 of 29"
    for part in ("status", "settings", "agent-panel"):
        assert restored.text(part) == guest.text(part)


@pytest.mark.parametrize(
    "entry",
    [
        "attack=my_module:Wolf",
        "defence=my_module:Guard",
        "role_mix.my_module:Sheep=1",
        'role_mix={"my_module:Sheep":1}',
        'role_mix.value={"my_module:Sheep":1}',
        "network=edges.csv",
        f"attackers={__file__}",
        'attackers=[["1","my_module:Wolf"]]',
        "llm.model=any",
        'llm={"model":"any"}',
        "vary=attack",
        "preset=../x",
    ],
)
def test_an_address_cannot_name_code_a_file_or_a_language_model(visitor, entry):
    guest = visitor(f"n=100&{entry}")
    assert list(guest.problems) == [entry.partition("=")[0]]
    assert guest.view.query == "n=100"


def test_nor_can_the_second_society_of_a_comparison(visitor):
    guest = visitor("n=100&page=compare&vary=defence&to=my_module:Guard")
    assert "unknown defence" in guest.problems["to"]
    assert "my_module" not in guest.recipes()["Command line"]


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("n", "many", "from 2 to 50,000"),
        ("n", "5", "mean_degree"),
        ("n", "1,000,000", " run --n 1000000"),
        ("days", "5000", " run --n"),
        ("alpha", "NaN", "from 0 to 1"),
        ("alpha", "0,05", "from 0 to 1"),
        ("seed", "-1", "whole number"),
        ("mean_degree", "7", "even"),
        ("timetable.push", "[9,2]", "a first and a last day"),
        ("role_mix.value", "-1", "a weight of '-1' is not allowed: give a number, 0 or more"),
        ("day", "x", "whole number"),
        ("page", "other", "one of"),
        ("agent", "103", "give 0 to 102"),
        ("lesson", "7", "give 1 to 6"),
        ("n", "[" * 5000, "too long"),
    ],
)
def test_a_bad_value_gets_one_line_in_sight_and_changes_nothing(visitor, name, text, said):
    guest = visitor("n=100&day=3")
    guest.change(**{name: text})
    assert said in guest.problems[name] and "\n" not in guest.problems[name]
    guest.until(lambda: guest.problems[name] in (guest.text("problem"), guest.text("banner")))
    assert guest.view.query == "n=100&day=3"


def test_numbers_can_be_typed_as_the_page_writes_them(visitor):
    guest = visitor()
    guest.change(n="2,000", alpha="1.1%")
    assert (guest.value("n"), guest.value("alpha")) == ("2000", "0.011")
    assert typed.numbers("100, 1,000; 2,500 12,500") == [100, 1000, 2500, 12_500]
    assert typed.numbers("8,100,300,1,000") == [8, 100, 300, 1000]
    assert typed.numbers("0,0.01,2 %") == [0, 0.01, 0.02]


def test_entries_that_are_good_only_together_survive_a_bad_one(visitor):
    guest = visitor("n=6&mean_degree=2&nonsense=1")
    assert list(guest.problems) == ["nonsense"]
    assert guest.text("status").startswith("6 agents")


def test_the_harmful_share_outlasts_the_clean_scenario(visitor):
    guest = visitor("n=100&k=5", alpha=0.1)
    guest.change(scenario="s0")
    assert guest.text("status").startswith("100 agents, 0 harmful") and not guest.problems
    guest.change(scenario="s2")
    assert guest.text("status").startswith("100 agents, 5 harmful")


def test_one_weight_changes_and_an_emptied_one_goes_back_to_its_default(visitor):
    guest = visitor("n=100")
    guest.change(**{"role_mix.value": 3, "role_mix.trend": 0})
    guest.change(**{"role_mix.trend": ""})
    assert guest.view.parameters.role_mix == Parameters().role_mix | {"value": 3}
    guest.change(**{"role_mix.value": ""})
    assert guest.view.query == "n=100"


def test_defaults_are_the_start_ups(visitor):
    guest = visitor("role_mix.value=1&n=200&day=4&colour=role", n=100)
    guest.press("Restore defaults")
    assert (guest.view.query, guest.value("n")) == ("colour=role", "100")


def test_each_way_to_reproduce_a_view_gives_it_again(visitor, cli, monkeypatch):
    monkeypatch.setenv("WOLFMESA_LAUNCHER", "wolf")
    guest = visitor("n=200&seed=4&role_mix.social=1&timetable.push=[3,9]&day=29", overdraft=False)
    ways, shown = guest.recipes(), guest.csv().severity.iloc[-1]
    assert ways["Command line"].startswith(("python3 wolf run ", "py wolf run "))
    assert (
        """--set "role_mix={'social': 1}" --set "timetable.push=[3,9]" """ in ways["Command line"]
    )
    _, printed, _ = cli(*shlex.split(ways["Command line"])[2:], "--json")
    assert json.loads(printed)["severity"] == shown > 0
    exec(ways["Python"], names := {})
    assert names["episode"].severity == shown
    again = eval(ways["In a notebook"], {"wolfmesa": SimpleNamespace(Dashboard=visitor)})
    assert again.view.cell.id == guest.view.cell.id


class TestOwnNetwork:
    NAMES = ("Lee, Ann", "<b>bob</b>", "bobby", *(f"user{number}" for number in range(37)))

    @pytest.fixture
    def file(self, tmp_path):
        pairs = zip(self.NAMES, (*self.NAMES[1:], self.NAMES[0]), strict=True)
        rows = "".join(f'"{one}","{other}"\n' for one, other in pairs)
        (tmp_path / "ring.csv").write_text(f"node1,node2\n{rows}")
        return tmp_path / "ring.csv"

    def search(self, guest, text):
        guest.marked("search")[0].children[0].fire_event("change", text)

    def test_it_comes_from_the_start_up(self, visitor, file):
        guest = visitor("day=6", network=file)
        assert guest.value("graph") == "ring.csv"
        assert f"--network {file}" in guest.recipes()["Command line"].replace('"', "")
        guest.change(n=50)
        assert "on this network it is 40" in guest.problems["n"]
        guest.change(page="boundary", seeds=1, run="true")
        guest.until(guest.tables)
        assert [row[0] for row in guest.tables()] == ["40"]

    def test_agents_are_found_by_name(self, visitor, file):
        guest = visitor("day=6", network=file)
        self.search(guest, "BOB")
        assert guest.text("matches") == "bobby <b>bob</b>"
        guest.press("<b>bob</b>")
        assert guest.text("agent-panel").startswith("<b>bob</b> Close")
        assert "Lee, Ann (" in guest.text("agent-panel").partition("Trusts most")[2]
        self.search(guest, "user3")
        assert guest.text("agent-panel").startswith("user3 ")
        self.search(guest, "zed")
        assert guest.text("matches") == "No name matches."

    def test_agents_can_be_made_the_attackers(self, visitor, file, cli):
        guest = visitor(network=file, alpha=0.1)
        self.search(guest, "lee")
        guest.press("Make this the only attacker")
        self.search(guest, "bobby")
        guest.press("Add to the attackers")
        guest.change(day=29, agent="")
        assert guest.value("attackers") == '"Lee, Ann",bobby'
        episode = wolfmesa.run_episode(network=file, attackers=["Lee, Ann", "bobby"])
        assert guest.csv().severity.iloc[-1] == episode.severity
        command = guest.recipes()["Command line"]
        printed = cli(*shlex.split(command[command.index(" run ") :]), "--json")[1]
        assert json.loads(printed)["severity"] == episode.severity
        guest.change(attackers="bobbi")
        assert "did you mean 'bobby'" in guest.problems["attackers"]
        for name in ("lée", "bobby"):
            self.search(guest, name)
            guest.press("Remove from the attackers")
        assert guest.view.parameters.k == 0
        guest.change(attackers="bobby", alpha=0.2)
        assert (guest.view.parameters.k, guest.view.parameters.attackers) == (8, None)


@pytest.mark.parametrize(
    "arguments",
    [
        ["--port", "70000"],
        ["--n", "900000"],
        ["--set", "nn=3"],
        ["--results", "."],
        ["--lessons", "none.toml"],
    ],
)
def test_the_command_refuses_bad_start_ups_in_one_line(arguments, cli):
    status, _, said = cli("app", "--no-open", *arguments)
    assert (status, len(said.splitlines())) == (2, 1)


@pytest.mark.parametrize(
    ("host", "origin", "loopback_only", "accepted"),
    [
        ("127.0.0.1:8765", "http://127.0.0.1:8765", True, True),
        ("localhost:9000", "http://localhost:9000", True, True),
        ("127.0.0.1:8765", "https://other.example", True, False),
        ("other.example:8765", "http://other.example:8765", True, False),
        ("lectern.example:8765", "http://lectern.example:8765", False, True),
    ],
)
def test_only_the_dashboards_own_page_may_connect(host, origin, loopback_only, accepted):
    assert is_own_page(Headers({"host": host, "origin": origin}), loopback_only) == accepted
