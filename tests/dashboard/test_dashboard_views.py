"""Addresses, controls and what a visitor may not ask for."""

import json
import shlex

import pytest
from starlette.datastructures import Headers

import wolfmesa
from wolfmesa import cli
from wolfmesa.dashboard.controls import open_controls
from wolfmesa.dashboard.server import is_own_page
from wolfmesa.declare import catalogue
from wolfmesa.parameters import Parameters


def test_every_parameter_has_a_control_but_those_that_name_code_or_files():
    declared = {name for name in catalogue(Parameters) if not name.startswith("llm.")}
    options = {"role_options", "attack_options", "defence_options"}
    files = {"network", "columns", "attackers", "defences.watched", "defences.protected"}
    assert declared - open_controls().keys() == {"attack", "role_mix", "record", *options, *files}


def test_controls_show_the_scenarios_own_defaults(visitor):
    guest = visitor("n=100&scenario=s2")
    assert guest.control("placement")["value"] == "hubs"
    assert guest.control("timetable.push")["value"] == "[4,18]"


def test_a_control_that_cannot_act_says_why(visitor):
    guest = visitor("n=100&scenario=s3")
    assert "never post" in guest.control("relay_chance")["inert"]
    assert guest.control("timetable.spoof_size")["inert"] is None
    guest.change(alpha=0)
    assert "no harmful agents" in guest.control("timetable.spoof_size")["inert"]


def test_an_address_restores_its_view(visitor):
    guest = visitor()
    for entries in ({"n": 200}, {"seed": 5}, {"role_mix.social": 2}, {"day": 9}, {"agent": 3}):
        guest.change(**entries)
    shown = guest.parts
    restored = visitor(shown["query"]).parts
    assert restored["clock"]["day"] == 9
    for part in ("query", "status0", "controls", "recipes"):
        assert restored[part] == shown[part]
    assert restored["agent"]["sections"] == shown["agent"]["sections"]


@pytest.mark.parametrize(
    "entry",
    [
        "attack=my_module:Wolf",
        "defence=my_module:Guard",
        "role_mix.my_module:Sheep=1",
        'role_mix={"my_module:Sheep":1}',
        'role_mix.value={"my_module:Sheep":1}',
        "network=edges.csv",
        "llm.model=any",
        'llm={"model":"any"}',
        "vary=attack",
    ],
)
def test_an_address_cannot_name_code_a_file_or_a_language_model(visitor, entry):
    parts = visitor(f"n=100&{entry}").parts
    assert list(parts["problems"]) == [entry.partition("=")[0]]
    assert parts["query"] == "n=100"


def test_nor_can_the_second_society_of_a_comparison(visitor):
    parts = visitor("n=100&page=compare&vary=defence&to=my_module:Guard").parts
    assert "unknown defence" in parts["problems"]["to"]
    assert "my_module" not in str(parts["recipes"])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("n", "many"),
        ("n", "5"),
        ("alpha", "NaN"),
        ("alpha", "1"),
        ("seed", "-1"),
        ("mean_degree", "7"),
        ("timetable.push", "[9,2]"),
        ("role_mix.value", "-1"),
        ("day", "x"),
        ("page", "other"),
        ("n", "[" * 5000),
    ],
)
def test_a_bad_value_gets_one_line_and_changes_nothing(visitor, name, text):
    guest = visitor("n=100&day=3")
    parts = guest.change(**{name: text})
    assert list(parts["problems"]) == [name]
    assert "\n" not in parts["problems"][name]
    assert parts["query"] == "n=100&day=3"


@pytest.mark.parametrize(
    "entries", [{"n": 1_000_000}, {"days": 5000}, {"n": 20_000, "mean_degree": 200}]
)
def test_too_much_is_refused_with_the_command_to_use(visitor, entries):
    [problem] = visitor("n=100").change(**entries)["problems"].values()
    assert "use wolfmesa run --n" in problem


def test_entries_that_are_good_only_together_survive_a_bad_one(visitor):
    parts = visitor("n=6&mean_degree=2&nonsense=1").parts
    assert list(parts["problems"]) == ["nonsense"]
    assert parts["status0"]["text"].startswith("6 agents")


def test_the_clean_scenario_drops_the_harmful_share(visitor):
    parts = visitor("n=100&k=5", alpha=0.1).change(scenario="s0")
    assert not parts["problems"]
    assert parts["status0"]["text"].startswith("100 agents, 0 harmful")


def test_one_weight_changes_and_the_rest_of_the_mix_stays(visitor):
    guest = visitor("n=100")
    guest.change(**{"role_mix.value": 3})
    assert guest.session.view.parameters.role_mix == Parameters().role_mix | {"value": 3}


def test_defaults_are_the_start_ups(visitor):
    guest = visitor("role_mix.value=1&n=200&day=4&colour=role", n=100)
    assert guest.ask("restore_defaults")["query"] == "colour=role"
    assert guest.control("n")["value"] == "100"


def test_the_command_and_the_python_line_reproduce_the_view(visitor, capsys):
    guest = visitor("n=200&seed=4&role_mix.social=1&timetable.push=[3,9]&day=29", overdraft=False)
    [(command, python)] = guest.parts["recipes"]
    shown = float(guest.ask("csv")["csv"].splitlines()[-1].split(",")[-2])
    assert cli.main([*shlex.split(command)[1:], "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["severity"] == shown > 0
    assert eval(python, {"wolfmesa": wolfmesa}).severity == shown


def test_an_own_network_comes_from_the_start_up(visitor, tmp_path):
    file = tmp_path / "ring.txt"
    file.write_text("".join(f"{node} {(node + 1) % 40}\n" for node in range(40)))
    guest = visitor("day=6", network=file)
    assert len(guest.parts["seating0"]["positions"]) == 40
    assert f"--network {file}" in guest.parts["recipes"][0].command
    assert "on this network it is 40" in guest.change(n=50)["problems"]["n"]
    guest.change(page="boundary", seeds=1)
    guest.ask("sweep")
    assert [row[0] for row in guest.settle()["findings"]["rows"]] == ["40"]


@pytest.mark.parametrize(
    "arguments", [["--port", "70000"], ["--n", "900000"], ["--set", "nn=3"], ["--results", "."]]
)
def test_the_command_refuses_bad_start_ups_in_one_line(arguments, capsys):
    assert cli.main(["app", "--no-open", *arguments]) == 2
    assert len(capsys.readouterr().err.splitlines()) == 1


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
