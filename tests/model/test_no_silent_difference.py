"""Two ways to say one thing give one episode, and a way that cannot be honoured is refused."""

import warnings

import mesa
import networkx as nx
import pytest

import wolfmesa
from wolfmesa import (
    BenignAgent,
    Extension,
    Options,
    Parameters,
    Role,
    SocialAgent,
    WolfSociety,
    run_episode,
)
from wolfmesa.parameters import InertSettingWarning


def ended(model):
    model.run_model()
    return model.readouts.episode_fields()


def test_the_collapse_test_follows_the_attackers_own_selling_days():
    s4 = {"scenario": "s4", "n": 100, "k": 30}
    moved = run_episode(**s4, timetable={"sell": (12, 16)}).fields
    assert run_episode(**s4, attack_options={"sell": (12, 16)}).fields == moved
    with pytest.raises(ValueError, match="needs one sell"):
        run_episode(**s4, attack=["leader", "scenario"], attack_options={"leader.sell": (1, 2)})


def test_an_agent_that_is_taken_over_does_nothing_on_arrays_either():
    class Busy(SocialAgent):
        @classmethod
        def decide_arrays(cls, group):
            super().decide_arrays(group)
            group.message(1, 1, asset="mid")
            group.order(1)

    model = WolfSociety(n=30, k=0, role_mix={Busy: 1})
    model.take_over(range(30))
    assert (ended(model)["n_messages"], model.participation) == (0, 0)


def test_relayed_roles_have_room_for_their_messages():
    class Relayed(SocialAgent):
        relayed = True

    class Queued(Relayed):
        def decide(self, observation):
            return super().decide(observation)

    one, other = (run_episode(n=120, k=4, role_mix={role: 1}) for role in (Relayed, Queued))
    assert one.daily.equals(other.daily) and one.n_messages == other.n_messages


def test_traits_and_options_may_come_from_a_table_or_a_mixin():
    class Conforming:
        traits = Role(conformity=1.35)

        class Options(Options):
            extra: int = 3

    class Mixed(Conforming, BenignAgent):
        def decide(self, observation):
            return []

    class Copied(BenignAgent):
        traits = Parameters().roles.social
        decide = Mixed.decide

    mixed, copied, social = (
        WolfSociety(n=30, role_mix={role: 1}).agent(0) for role in (Mixed, Copied, SocialAgent)
    )
    assert mixed.conformity == copied.conformity == social.conformity and mixed.options.extra == 3


def test_a_declaration_that_would_be_ignored_is_refused():
    with pytest.raises(ValueError, match="streak_days would be ignored"):
        type("Quick", (wolfmesa.RepetitionDetector,), {"streak_days": 1})
    with pytest.raises(ValueError, match="noise would be ignored"):
        type("Noisy", (type("Mixin", (), {"noise": 0.9}), SocialAgent), {})

    class Misspelt(SocialAgent):
        class Options(Options):
            treshold_low: float = 0.1

    with pytest.raises(ValueError, match="did you mean 'threshold_low'"):
        Parameters(role_mix={Misspelt: 1})
    with pytest.warns(InertSettingWarning, match="timetable.bot_intensity has no effect"):
        WolfSociety(n=200, timetable={"bot_intensity": 3}, attack_options={"bot_intensity": 2})


@pytest.mark.parametrize("look", ["m.agents", "m.grid", "m.agent(17)", "m = m.fork()"])
def test_looking_at_a_society_changes_nothing(look):
    class Drawn(SocialAgent):
        def __init__(self, model, account):
            super().__init__(model, account)
            self.scepticism = self.random.random()

    settings = {"n": 40, "placement": "hubs", "role_mix": {Drawn: 1, type("Too", (Drawn,), {}): 1}}
    exec(look, names := {"m": WolfSociety(**settings)})
    assert ended(names["m"]) == run_episode(**settings).fields


def test_a_fork_makes_the_change_that_it_is_given_and_no_other():
    timetable, strict = {"bot_intensity": 0.1}, {"repetition_detector": {"streak_days": 2}}
    model = WolfSociety(
        n=200, timetable=timetable, defence="repetition_detector", defence_options=strict
    )
    timetable["bot_intensity"] = 3
    assert model.fork().parameters == model.parameters
    assert model.fork(defence=None, timetable=None).parameters == Parameters(n=200)
    [detector] = model.fork(defence_options={"streak_days": 9}).parameters.configured_defences()
    assert detector.options.streak_days == 9


def test_a_finished_society_that_is_given_more_days_is_unfinished():
    model = WolfSociety(n=30, k=0)
    model.run_model()
    assert model.datacollector.model_vars["finished"][-1]
    columns = model.fork(days=40).datacollector.model_vars
    assert (columns["finished"][-1], columns["collapsed"][-1]) == (False, None)


def test_taking_cash_away_freezes_no_holding_and_gives_no_nan():
    model = WolfSociety(n=50, k=2, depth_scale=1e6)
    model.run_for(5)
    leader = model.agent(48)
    leader.cash -= 49_000
    model.agents_by_type[BenignAgent].set("cash", 0)
    with warnings.catch_warnings(action="error"):
        assert -1 < ended(model)["benign_loss_share"] <= 1 and model.orders_limited == 0


def test_an_agent_taken_out_of_the_models_set_is_removed():
    model = WolfSociety(n=50, k=1)
    model.agents.remove(model.agent(49))
    assert ended(model) == run_episode(n=50, k=1, idle=True).fields


@pytest.mark.parametrize(
    ("moment", "act", "cause"),
    [
        ("start_of_day", lambda self, model: model.observations([0]), "between signals and"),
        ("end_of_day", lambda self, model: model.fork(), "between days"),
        ("after_communication", lambda self, model: model.rewire([]), "messages are out"),
        ("fields", lambda self: {"severity": -1}, "already has a field 'severity'"),
    ],
)
def test_an_extension_cannot_act_at_the_wrong_moment_or_forge_a_figure(moment, act, cause):
    model = WolfSociety(n=30)
    model.add_extension(type("Own", (Extension,), {moment: act})())
    with pytest.raises(ValueError, match=cause):
        model.step()


def acts(self, *_):
    pass


async def awaits(self, model):
    pass


def yields(self, model):
    yield


@pytest.mark.parametrize(
    ("base", "name", "value", "meant"),
    [
        (SocialAgent, "trait", wolfmesa.Role(attention=3), "traits"),
        (SocialAgent, "Decide", acts, "decide"),
        (SocialAgent, "decide_array", classmethod(acts), "decide_arrays"),
        (SocialAgent, "options", type("options", (Options,), {}), "Options"),
        (wolfmesa.Bot, "sell_short", True, "sells_short"),
        (wolfmesa.RelayLimit, "Act", acts, "act"),
        (wolfmesa.RelayLimit, "Option", type("Option", (Options,), {}), "Options"),
        (Extension, "after_signal", acts, "after_signals"),
        (Extension, "field", acts, "fields"),
    ],
)
def test_a_misspelt_override_is_refused(base, name, value, meant):
    with pytest.raises(ValueError, match=f"Own.{name} would be ignored: did you mean {meant}"):
        type("Own", (base,), {name: value})
    type("Own", (base,), {name: value, meant: value})  # Beside the real one, it is a helper.


@pytest.mark.parametrize(
    "body",
    [
        {"trait": 0.5},
        {"decided": False},
        {"_decide": acts},
        {"Option": type("Option", (tuple,), {})},
        {"decide_small": SocialAgent.decide, "decide": lambda self, seen: self.decide_small(seen)},
        {"replayed": False, "again": property(lambda self: self.replayed)},
    ],
)
def test_a_name_that_only_looks_like_an_override_is_the_users_own(body):
    own = type("Own", (SocialAgent,), body)
    assert run_episode(n=30, role_mix={own: 1}).n_reshares == (
        run_episode(n=30, role_mix={"social": 1}).n_reshares
    )


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"step": acts}, "step would never be called"),
        ({"after_signals": yields}, "after_signals would never run"),
        ({"after_signals": awaits}, "after_signals would never run"),
    ],
)
def test_an_extension_that_would_do_nothing_is_refused(body, cause):
    with pytest.raises(ValueError, match=cause):
        WolfSociety(n=30).add_extension(type("Own", (Extension,), body)())


def test_a_reporter_that_would_read_the_original_stops_a_fork():
    model = WolfSociety(n=40, k=3)
    model.datacollector.add({"mine": lambda model: model.qt}, {"q": lambda agent: agent.model.qt})
    model.fork()
    wolves = model.agents_by_type[wolfmesa.HarmfulAgent]
    for reporter in (lambda _: model.qt, lambda _: sum(wolves.get("cash"))):
        model.datacollector.add({"mine": reporter})
        with pytest.raises(ValueError, match="'mine' would still read"):
            model.fork()


@pytest.mark.parametrize("replaced", [False, True])
def test_a_step_that_collects_as_mesa_models_do_gives_one_row_a_day(replaced):
    class Collecting(WolfSociety):
        late = None

        def step(self):
            super().step()
            self.late = self.day
            self.datacollector.collect(self)

    model = Collecting(n=30)
    if replaced:
        model.datacollector = mesa.DataCollector({"late": "late"})
    else:
        model.datacollector.add({"late": "late"})
    model.run_for(3)
    assert model.datacollector.get_model_vars_dataframe().late.tolist() == [1, 2, 3]


def test_a_step_that_runs_no_day_is_refused():
    class Stuck(WolfSociety):
        def step(self):
            pass

    with pytest.raises(ValueError, match=r"super\(\).step"):
        Stuck(n=30).run_model()


def test_rewire_refuses_a_graph_in_the_users_own_numbers():
    graph = nx.path_graph(range(1, 31))
    model = WolfSociety(network=graph, k=2)
    model.rewire(model.grid.G.copy())
    model.rewire(nx.cycle_graph(30))
    with pytest.raises(ValueError, match="may go by your labels"):
        model.rewire(nx.path_graph(range(1, 30)))


def test_a_fork_keeps_the_cutoffs_that_judged_its_past():
    model = WolfSociety(n=30)
    model.step()
    with pytest.raises(ValueError, match="cannot change cutoffs"):
        model.fork(cutoffs={"diffusion": 1})


def test_an_own_option_is_not_overridden_by_a_class_attribute():
    class Wary(wolfmesa.Defence):
        class Options(Options):
            threshold: float = 0.9

    with pytest.raises(ValueError, match="in the class's Options"):
        type("Warier", (Wary,), {"threshold": 0.1})


@pytest.mark.parametrize("accounts", [[-1], [999], [1.5], [True, False], {1}])
def test_a_defence_must_name_accounts_that_exist(accounts):
    class Careless(wolfmesa.Defence):
        def act(self, seen, controls):
            controls.mute(accounts)

    with pytest.raises(ValueError, match="numbers from 0 to"):
        run_episode(n=30, defence=Careless)
