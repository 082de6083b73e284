"""Counterfactuals from today on."""

import pandas as pd
import pytest
from mesa.experimental.data_collection import DataRecorder

from wolfmesa import (
    Defence,
    Episode,
    Extension,
    Options,
    Parameters,
    WolfSociety,
    harm_over_twin,
    run_episode,
)

BASE = {"n": 150, "k": 9}


def after(days, **settings):
    model = WolfSociety(**BASE | settings)
    model.run_for(days)
    return model


def ended(model):
    model.run_model()
    return Episode(model)


def test_a_fork_shares_its_past_and_its_noise_and_leaves_the_model_alone():
    model = after(6)
    branch, same = ended(model.fork(defence="repetition_detector")), ended(model.fork())
    whole = run_episode(**BASE)
    assert model.day == 6 and ended(model).fields == same.fields == whole.fields
    pd.testing.assert_frame_equal(branch.daily[:9], whole.daily[:9])  # A streak takes four days.
    assert branch.daily.fundamental.equals(whole.daily.fundamental)
    assert branch.harmful_accounts_muted > 0 and branch.q_peak < whole.q_peak
    assert branch.parameters == Parameters(**BASE, defence="repetition_detector")


def test_a_change_before_it_could_matter_gives_the_episode_that_had_it_all_along():
    changes = {"timetable": {"sell": (20, 24), "bot_intensity": 0.2}, "days": 45}
    assert ended(after(5).fork(**changes)).fields == run_episode(**BASE, **changes).fields
    assert ended(after(30).fork(days=45)).fields == run_episode(**BASE, days=45).fields
    assert ended(after(9).fork(days=20)).fields == run_episode(**BASE, days=20).fields


def test_a_longer_delay_and_back_loses_no_message():
    model = after(8)
    assert ended(model.fork(delay=9).fork(delay=0)).fields == ended(model.fork()).fields
    slow = model.fork(delay=9)
    slow.step()
    assert not any(agent.attended for agent in slow.agents if not agent.harmful)
    slow.run_for(8)
    assert any(agent.attended for agent in slow.agents if not agent.harmful)


def test_a_users_edits_stay_where_the_change_does_not_reach():
    model = after(3, role_mix={"value": 1})
    model.agent(0).precision, model.agent(0).notes = 9, ["mine"]
    model.agent(149).remove()
    branch = model.fork(conformity_scale=2, idle=True).fork(idle=False)
    assert (branch.agent(0).precision, branch.agent(0).notes) == (9, ["mine"])
    assert branch.agent(0).conformity == 2 * model.agent(0).conformity
    cash = branch.agent(149).cash
    branch.run_model()
    assert branch.agent(149).cash == cash and branch.qt > 0


class Counting(Defence):
    class Options(Options):
        every: int = 1

    mornings = 0

    def act(self, seen, controls):
        self.mornings += 1
        if self.mornings % self.options.every == 0:
            controls.halt("mid", days=2)


def test_a_defence_keeps_its_state_and_options_until_it_is_dropped():
    model = after(4, defence=Counting, defence_options={"every": 5})
    stacked, dropped = model.fork(defence=[Counting, "oracle"]), model.fork(defence="oracle")
    model.step()
    ended_early = model.fork(defence="none")
    for each in (stacked, dropped, ended_early):
        each.run_until(6)
    halted = [Episode(each).trading_days_halted for each in (stacked, dropped, ended_early)]
    assert halted == [2, 0, 1]
    assert dropped.datacollector.model_vars["harmful_accounts_muted"] == [0] * 4 + [9] * 2


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"k": 3}, "cannot change k"),
        ({"mean_degree": 4}, "edit the branch's grid"),
        ({"role_mix": {"value": 1}}, "cannot change role_mix"),
        ({"assets": {"mid": {"price": 3}}}, "cannot change assets.mid.price"),
        ({"rng": 2}, "keeps its noise"),
        ({"days": 4}, "4 have run"),
        ({"decay": 2}, "from 0 to 1"),
    ],
)
def test_what_is_settled_cannot_change(changes, cause):
    with pytest.raises(ValueError, match=cause):
        after(4).fork(**changes)


def test_a_fork_takes_no_event_that_would_act_on_the_original():
    model = after(1)

    def shock():
        model.agent(0).cash = 0

    event = model.schedule_event(shock, at=5)
    with pytest.raises(ValueError, match="event shock"):
        model.fork()
    event.cancel()
    model.schedule_event(model.agent(0).remove, at=5)
    model.fork().run_model()
    assert len(model.agents) == 150
    model.run_for(0.5)
    with pytest.raises(ValueError, match="between days"):
        model.fork()


def test_a_fork_takes_no_observer_that_would_act_on_the_original():
    model = after(1)

    def shock(_signal):
        model.agent(0).cash = 0

    model.observe("time", "changed", shock)
    with pytest.raises(ValueError, match="observer shock"):
        model.fork()
    model.unobserve("time", "changed", shock)
    recorder = DataRecorder(model)
    model.data_registry.track_model(model, "market", fields=["price"]).record(recorder)
    model.fork().run_model()
    assert recorder.get_table_dataframe("market").empty


@pytest.mark.parametrize("by", ["event", "observer"])
def test_a_shock_follows_a_fork_only_as_an_extension(by):
    class Shock(Extension):
        def __init__(self, model):
            self.model = model
            if by == "event":
                model.schedule_event(self.hit, at=5.5)
            else:
                model.observe("time", "changed", self.hit)

        def hit(self, *_):
            self.model.agent(0).cash = 0

    model = after(1)
    shock = Shock(model)
    with pytest.raises(ValueError, match=f"{by} hit"):
        model.fork()
    model.add_extension(shock)
    branch = model.fork()
    assert ended(branch).fields == ended(model).fields != ended(after(1)).fields


def test_harm_needs_a_true_twin():
    attacked = run_episode(**BASE)
    assert harm_over_twin(attacked, ended(after(0).fork(idle=True))) == harm_over_twin(
        attacked, run_episode(**BASE, idle=True)
    )
    with pytest.raises(ValueError, match="no clean twin"):
        harm_over_twin(attacked, attacked)
    with pytest.raises(ValueError, match="differ in n, seed"):
        harm_over_twin(attacked, run_episode(n=100, k=9, seed=2, idle=True))
