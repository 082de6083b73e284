"""Options of users' classes, several attacks at once, and stacked defences."""

import json
import pickle

import numpy as np
import pytest
from pydantic import Field, field_validator, model_validator
from pydantic_core import PydanticCustomError

import wolfmesa
from wolfmesa import Message, Parameters, Study, WolfSociety, load_results, run_episode, run_study
from wolfmesa.parameters import InertSettingWarning
from wolfmesa.studies.cells import Cell


class Loud(wolfmesa.Defence):
    class Options(wolfmesa.Options):
        threshold: float = 0.9
        factor: float = Field(0.0, ge=0, le=1)

    def __init__(self):
        self.factor = self.options.factor

    def act(self, seen, controls):
        loud = seen.messages.intensity > self.options.threshold
        controls.label(seen.messages.sender[loud], self.factor)


class Forgiving(wolfmesa.Defence):
    class Options(wolfmesa.Options):
        threshold: float = 0.5

    def act(self, seen, controls):
        controls.label(np.arange(seen.accounts), 1)
        controls.limit_relays(1000)


class Whisperer(wolfmesa.HarmfulAgent):
    class Options(wolfmesa.Options):
        loudness: float = 0.7
        Days: tuple[int, ...] = (1, 3)

    def decide(self, observation):
        if observation.day in self.options.Days:
            yield Message(observation.target, 1, self.options.loudness)


def test_options_act_and_are_kept_with_their_defaults():
    usual, strict = (
        run_episode(n=100, k=5, defence=Loud, defence_options=given)
        for given in ({}, {"threshold": "0.2"})
    )
    assert strict.parameters.defence_options == {"threshold": 0.2, "factor": 0}
    assert strict.fields != usual.fields
    assert run_episode(**strict.parameters.model_dump()).fields == strict.fields
    assert pickle.loads(pickle.dumps(strict.parameters)) == strict.parameters
    assert run_episode(n=100, attack=Whisperer, attack_options={"loudness": 0.01}).q_peak == 0


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"defence": Loud, "defence_options": {"treshold": 1}}, "did you mean 'threshold'"),
        ({"defence": Loud, "defence_options": {"factor": 2}}, "Loud: factor = 2 .* equal to 1"),
        ({"defence": Loud, "defence_options": {"threshold": "high"}}, "valid number"),
        ({"defence": Loud, "defence_options": {Forgiving: {"threshold": 1}}}, "belongs to none"),
        ({"defence": "oracle", "defence_options": {"threshold": 1}}, "belongs to none"),
        ({"defence": ["oracle", "oracle"]}, "given twice"),
        ({"defence": Loud()}, "or your own class"),
        ({"attack": "bots"}, "did you mean 'bot'"),
        ({"attack": {"bot": 0}}, "a weight above 0"),
        ({"attack_options": {"spoof_size": 3}}, "unknown option 'spoof_size'"),
        ({"role_options": {"scepticism": 2}}, "scepticism = 2 .* from 0 to 1"),
    ],
)
def test_bad_options_get_one_line(settings, cause):
    with pytest.raises(ValueError, match=cause):
        Parameters(**settings)


def test_options_with_no_class_to_take_them_are_pointed_out():
    with pytest.warns(InertSettingWarning, match="there is no defence"):
        WolfSociety(n=50, defence_options={"threshold": 1})


def test_an_entry_can_name_its_class():
    def thresholds(given):
        p = Parameters(defence=[Loud, Forgiving], defence_options=given)
        assert Parameters(**p.model_dump()) == p
        return {each.cls: each.options.threshold for each in p.configured_defences()}

    assert thresholds({}) == {Loud: 0.9, Forgiving: 0.5}
    assert thresholds({"threshold": 2}) == {Loud: 2, Forgiving: 2}
    assert thresholds({Loud: {"threshold": 3}, "threshold": 2}) == {Loud: 3, Forgiving: 2}


def test_options_are_swept_hashed_and_stored(tmp_path):
    sweep = {"defence_options.threshold": [0.2, 0.9]}
    run_study(Study(base={"n": 60, "defence": Loud}, sweep=sweep, seeds=1), tmp_path, workers=1)
    stored = load_results(tmp_path).set_index("defence_options.threshold")
    alone = run_episode(n=60, defence=Loud, defence_options={"threshold": 0.2})
    assert stored.benign_loss_share[0.2] == alone.benign_loss_share != stored.benign_loss_share[0.9]
    assert stored.cell[0.9] == Cell.of({"n": 60, "defence": Loud}).id != stored.cell[0.2]
    kept = json.loads((tmp_path / "manifest.json").read_text("utf-8"))["parameters"][
        stored.cell[0.2]
    ]
    assert run_episode(**kept).fields == alone.fields


def test_a_study_file_keeps_the_letter_case_of_options(tmp_path):
    (file := tmp_path / "study.toml").write_text(
        '[Base]\nattack = "test_options:Whisperer"\nAttack_Options.Days = [2]\n'
    )
    [cell] = wolfmesa.studies.loading.load_study(file).cells
    assert cell.parameters.attack_options["Days"] == [2]


@pytest.mark.parametrize(
    ("attack", "counts"),
    [
        ([Whisperer, "bot"], {"bot": 6, "test_options:Whisperer": 5}),
        ({Whisperer: 3, wolfmesa.Spoofer: 1}, {"spoofer": 3, "test_options:Whisperer": 8}),
        ({"scenario": 8, "bot": 3}, {"leader": 2, "bot": 7, "trader": 2}),
    ],
)
def test_attacks_share_the_harmful_agents(attack, counts):
    model = WolfSociety(n=100, k=11, attack=attack)
    model.run_model()
    assert model.agents_by_type[wolfmesa.HarmfulAgent].groupby("role").count() == counts
    assert (model.cancel_rate > 0) == ("spoofer" in counts) and model.qt > 0


def test_an_attack_that_gets_nobody_is_pointed_out():
    with pytest.warns(InertSettingWarning, match="'spoofer' gets none"):
        WolfSociety(n=50, k=1, attack=["bot", "spoofer"])


def test_defences_stack_and_none_lifts_what_another_imposes():
    def run(*defences):
        return run_episode(n=200, k=10, defence=defences, **options)

    options = {}
    both = run("repetition_detector", "circuit_breaker")
    assert both.harmful_accounts_muted > 0 and both.trading_days_halted > 0
    assert both.parameters == run("circuit_breaker", "repetition_detector").parameters
    options = {"defence_options": {"relay_cap": 0}}
    assert run(Loud, "relay_limit", Forgiving).fields == run(Loud, "relay_limit").fields
    assert run(Loud, "relay_limit").relays_stopped > 0


class Leg(wolfmesa.Options):
    size: float = 1


class Unusual(wolfmesa.Options):
    rate: float = Field(0.5, alias="Rate")
    legs: tuple[Leg, ...] = ()
    side: str = "Buy"

    @field_validator("side")
    @classmethod
    def _known(cls, side):
        if side not in ("Buy", "Sell"):
            raise ValueError("give Buy or Sell")
        return side

    @model_validator(mode="after")
    def _together(self):
        if self.side == "Sell" and not self.legs:
            raise PydanticCustomError("legs", "A sale needs legs")
        return self


@pytest.mark.parametrize(
    ("given", "line"),
    [
        ({"Rate": "fast"}, "Rate: input should be a valid number"),
        ({"legs": [{"size": "big"}]}, "legs.0.size: input should be a valid number"),
        ({"side": "hold"}, "side = 'hold' is not allowed: give Buy or Sell"),
        ({"side": "Sell"}, "A sale needs legs"),
    ],
)
def test_whatever_pydantic_allows_in_options_is_refused_in_the_users_words(given, line):
    with pytest.raises(ValueError, match=f"^{line}"):
        Unusual(**given)


def test_a_default_out_of_range_is_named():
    class Short(wolfmesa.Options):
        size: float = Field(-1, ge=0)

    with pytest.raises(ValueError, match="size = -1 is not allowed"):
        Short()


class Noisy(wolfmesa.Role):
    noise: float = 0.2


class Fan(wolfmesa.SocialAgent):
    traits = wolfmesa.Role(attention=8)


@pytest.mark.parametrize(
    ("as_object", "as_dict"),
    [
        ({"roles": {"social": wolfmesa.Role(noise=0.2)}}, {"roles.social.noise": 0.2}),
        (
            {"role_options": {Fan: wolfmesa.Role(noise=0.2)}},
            {"role_options": {Fan: {"noise": 0.2}}},
        ),
        ({"role_options": Fan.Options(noise=0.2)}, {"role_options": {"noise": 0.2}}),
        ({"role_options": Noisy()}, {"role_options": {"noise": 0.2}}),
    ],
)
def test_options_given_as_an_object_change_only_what_they_name(as_object, as_dict):
    base = {"n": 100, "role_mix": {Fan: 1, "social": 1, "value": 1}}
    assert run_episode(**base, **as_object).fields == run_episode(**base, **as_dict).fields
