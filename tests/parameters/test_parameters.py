import json
import os
import warnings

import pytest

from wolfmesa import Bot, HarmfulAgent, Parameters, Role, Study, WolfSociety, run_episode
from wolfmesa.declare import catalogue
from wolfmesa.parameters import InertSettingWarning, inert_settings, resolve
from wolfmesa.parameters.schema import COMMON

NO_FILE = ".*[Ff]ile" if os.name == "nt" else "No such file"  # Windows has words of its own.
BAD = [
    ({"mean_degre": 8}, "unknown parameter 'mean_degre': did you mean 'mean_degree'"),
    ({"roles.value.precison": 1}, "did you mean 'roles.value.precision'"),
    ({"role_mix": {"socail": 1}}, "did you mean 'social'"),
    ({"defence": "orakle"}, "did you mean 'oracle'"),
    ({"alpha": 1.5}, "alpha = 1.5 is not allowed: give a number from 0 to 1"),
    ({"alpha": -0.1}, "alpha = -0.1 .* from 0 to 1"),
    ({"alpha": float("nan")}, "alpha = nan"),
    ({"alpha": 0.1, "k": 3}, "both given"),
    ({"n": 100, "k": 100}, "k = 100 .* from 0 to 99"),
    ({"n": 100, "alpha": 0.999}, "alpha = 0.999 .* from 0 to 99"),
    ({"scenario": "s0", "k": 1}, "s0 is clean"),
    ({"scenario": "s9"}, "one of s0, s1"),
    ({"mean_degree": 7}, "mean_degree = 7 .* an even number"),
    ({"noise_scale": 101}, "noise_scale = 101 .* from 0 to 100"),
    ({"depth_scale": 0}, "depth_scale = 0 .* above 0"),
    ({"assets.micro.depth": 0}, "assets.micro.depth = 0 .* above 0"),
    ({"n": 5}, "n = 5 is too small for mean_degree = 8"),
    ({"n": 5_000_001}, "to 5,000,000"),
    ({"n": 100.5}, "a whole number"),
    ({"k": True}, "k = True"),
    ({"n": 4_000_000, "mean_degree": 32}, "64,000,000 edges: the limit is 50,000,000"),
    ({"days": 10_001}, "to 10,000"),
    ({"scenario": "s4", "days": 6}, "ends before severity counts"),
    ({"role_mix": {"value": 0}}, "a weight above 0"),
    ({"role_mix": {"value": -1}}, "weights of 0 or more"),
    ({"timetable.push": [9, 3]}, "a first and a last day"),
    ({"timetable": 3}, "timetable is a table"),
    ({"leaders": -1}, "leaders = -1"),
    ({"n": 40, "graph": "communities"}, "give at most 4"),
    ({"attack": "nowhere:Wolf"}, "cannot load 'nowhere:Wolf'"),
    ({"attack": "pathlib:Path"}, "subclass of HarmfulAgent"),
    ({"network": "missing.csv"}, f"missing.csv: {NO_FILE}"),
]


@pytest.mark.parametrize(("settings", "cause"), BAD)
def test_bad_input_gets_one_line(settings, cause, cli):
    with pytest.raises(ValueError, match=cause):
        run_episode(**settings)
    sets = [f"--set={name}={json.dumps(value).strip('"')}" for name, value in settings.items()]
    status, out, err = cli("run", *sets)
    assert (status, out, err.count("\n")) == (2, "", 1)


@pytest.mark.parametrize(
    ("build", "line"),
    [
        (lambda: Role(nois=0.1), "unknown option 'nois': did you mean 'noise'?"),
        (lambda: Role(noise=9), "noise = 9 is not allowed: give a number from 0 to 1"),
        (lambda: Study(n=100), "n is a parameter, and not a key: put it in base or sweep"),
        (lambda: Study(seed=3), "unknown key 'seed': did you mean 'seeds'?"),
        (
            lambda: Parameters(roles={"value": {"noise": 9}}),
            "roles.value.noise = 9 is not allowed: give a number from 0 to 1",
        ),
    ],
)
def test_any_group_refuses_in_one_line_with_the_whole_name(build, line):
    with pytest.raises(ValueError) as refusal:
        build()
    assert str(refusal.value) == line


def test_a_note_is_given_with_every_society_and_not_only_the_first():
    for _ in range(2):
        with pytest.warns(InertSettingWarning, match="mixing has no effect"):
            WolfSociety(n=50, mixing=0.3)


@pytest.mark.parametrize("seed", [-1, 1.5, "1", True, 2**63])
def test_bad_seeds(seed):
    with pytest.raises(ValueError, match="seed = "):
        run_episode(seed=seed)


def test_a_dotted_name_changes_one_entry_of_the_scenarios_table():
    timetable = resolve({"scenario": "s2", "timetable.push": [1, 2]}).timetable
    assert (timetable.push, timetable.leader_intensity) == ((1, 2), 1.8)
    assert resolve({"roles": {"value": {"noise": 0.5}}}).roles.value.precision == 4
    assert resolve({"role_mix.value": 2, "role_mix.trend": 1}).role_mix == {"value": 2, "trend": 1}
    assert [resolve({"n": 100, "alpha": alpha}).k for alpha in (0.025, 0.035)] == [2, 4]


INERT = [
    ({"scenario": "s3"}, "leaders", 2),
    ({"scenario": "s4"}, "relay_chance", 0.9),
    ({"population": "score"}, "attention_scale", 3),
    ({"population": "score"}, "rewire_below", 0.5),
    ({"role_mix": {"trend": 1}}, "conformity_scale", 9),
    ({"role_mix": {"value": 1}}, "tape", True),
    ({}, "roles.social.conformity", 9),
    ({}, "cutoffs.spoof_depth", 1),
    ({}, "defences.halt_days", 9),
    ({}, "mixing", 0.9),
    ({"k": 0}, "placement", "hubs"),
    ({"n": 1000}, "liquidity_exponent", 1),
]


@pytest.mark.parametrize(("setting", "name", "value"), INERT)
def test_a_setting_that_cannot_act_is_pointed_out_and_really_cannot(setting, name, value):
    setting = {"n": 200} | setting
    with pytest.warns(InertSettingWarning, match=f"{name} has no effect"):
        changed = run_episode(**setting, **{name: value})
    assert changed.fields == run_episode(**setting).fields


@pytest.mark.parametrize("name", ["precision", "attention", "noise", "conformity", "trust"])
def test_a_setting_that_can_act_does(name):
    with warnings.catch_warnings(action="error"):
        assert run_episode(n=200, **{f"{name}_scale": 2}).fields != run_episode(n=200).fields
    assert f"{name}_scale" not in inert_settings(resolve({}))


def test_a_share_that_rounds_to_nobody_is_pointed_out():
    with pytest.warns(InertSettingWarning, match="rounds to no harmful agent"):
        WolfSociety(n=100, alpha=0.004)


@pytest.mark.parametrize("timetable", [{"period": 3}, {"push": (40, 50)}])
def test_an_attack_that_never_promotes_is_pointed_out(timetable):
    with pytest.warns(InertSettingWarning, match="never comes"):
        assert run_episode(n=50, k=9, timetable=timetable).severity == 0


def test_parameters_apply_the_scenarios_presets():
    p = Parameters(scenario="s3")
    assert (p.target, p.clearing_rounds) == ("mid", 12) and p == resolve({"scenario": "S3"})
    assert repr(Parameters(decay=0.9)) == "Parameters(scenario='s1', n=1000, k=30, decay=0.9)"


@pytest.mark.parametrize("mode", ["python", "json"])
@pytest.mark.parametrize(
    "settings",
    [
        {"scenario": "s0", "n": 60},
        {"scenario": "s2", "n": 70, "alpha": 0.029, "bot_share": 0.9},
        {"scenario": "s4", "n": 60, "k": 7, "graph": "small_world", "population": "score"},
        {"n": 60, "k": 4, "attack": ["bot", "leader"], "defence": ["oracle", "relay_limit"]},
        {"network": "ring.csv", "k": 1},
    ],
)
def test_parameters_survive_a_round_trip(settings, mode, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ring.csv").write_text("source,target\na,b\nb,c\nc,d\nd,a\n")
    episode = run_episode(**settings)
    with warnings.catch_warnings(action="error"):
        again = run_episode(**episode.parameters.model_dump(mode=mode))
    assert (again.parameters, again.fields) == (episode.parameters, episode.fields)


@pytest.mark.parametrize("name", ["max_episodes", "directed", "twin"])
def test_a_name_like_none_of_ours_gets_no_suggestion(name):
    with pytest.raises(ValueError, match=f"unknown parameter '{name}'$"):
        Parameters(**{name: 1})


def test_the_twenty_common_parameters_exist():
    assert len(set(COMMON) & catalogue(Parameters).keys()) == 20


def test_a_timetable_that_an_own_attack_does_not_take_is_pointed_out():
    class Quiet(HarmfulAgent):
        def decide(self, observation):
            return []

    class Heir(Bot):
        pass

    with pytest.warns(InertSettingWarning, match="bot_intensity has no effect"):
        WolfSociety(n=50, attack=Quiet, timetable={"bot_intensity": 3})
    with warnings.catch_warnings(action="error"):
        WolfSociety(n=50, attack=Heir, timetable={"bot_intensity": 3})
    with pytest.warns(InertSettingWarning, match="never comes"):
        WolfSociety(n=50, attack=Heir, days=4)


def test_a_study_points_out_one_share_that_rounds_to_nobody():
    [note] = Study(sweep={"n": [100], "alpha": [0.004, 0.05]}).notes()
    assert "0.004 rounds to no harmful agent" in note


def test_settings_are_checked_anew_unless_they_are_the_same_and_plain(tmp_path):
    assert resolve({"n": 100, "tape": True}) is resolve({"n": 100, "tape": True})
    resolve({"delay": 1})
    with pytest.raises(ValueError, match="delay"):
        resolve({"delay": True})
    for ids in ("1\n2\n", "3\n4\n"):
        (tmp_path / "ids.txt").write_text(ids)
        assert list(resolve({"attackers": str(tmp_path / "ids.txt")}).attackers) == ids.split()
