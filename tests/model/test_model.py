"""The Mesa interface, and agents written in Python."""

import copy
import gc
import weakref

import mesa
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from mesa.space import NetworkGrid

from wolfmesa import (
    BenignAgent,
    HarmfulAgent,
    Message,
    Order,
    WolfSociety,
    harm_over_twin,
    run_episode,
)
from wolfmesa.agents.promotion import Bot, Leader, Trader


def test_a_stepped_model_run_episode_and_batch_run_agree():
    episode = run_episode(scenario="s1", n=300, k=12, seed=5)
    model = WolfSociety(scenario="s1", n=300, k=12, rng=np.int64(5))
    assert len(model.grid.agents) == 300  # Building the views must change nothing.
    for _ in range(40):
        model.step()
    table = model.datacollector.get_model_vars_dataframe()
    pd.testing.assert_frame_equal(table[episode.daily.columns], episode.daily)
    [row] = mesa.batch_run(WolfSociety, {"n": 300, "k": 12}, rng=[5], display_progress=False)
    assert {name: row[name] for name in episode.fields} == episode.fields
    assert (
        run_episode(n=300, alpha=0.04, seed=5).fields
        == episode.fields
        != run_episode(n=300, k=12).fields
    )


def test_defaults():
    assert [run_episode().fields[name] for name in ("n", "k", "seed")] == [1000, 30, 1]
    assert WolfSociety().seed == 1 and run_episode(scenario="S0").k == 0
    assert WolfSociety(n=50, rng=None).seed != WolfSociety(n=50, rng=None).seed


def test_agents_are_live_views_on_a_grid():
    model = WolfSociety(n=200, k=10, placement="hubs")
    assert isinstance(model.grid, NetworkGrid) and len(model.grid.G) == 203
    assert [len(model.agents_by_type[kind]) for kind in (Leader, Bot, Trader)] == [2, 5, 3]
    assert len(model.agent_types) == 8
    hubs = sorted(model.grid.G, key=lambda node: (-model.grid.G.degree[node], node))[:10]
    assert [agent.pos for agent in model.agents.select(agent_type=HarmfulAgent)] == hubs
    leader = model.agents_by_type[Leader].to_list()[0]
    model.step()
    assert leader.cash < 50_000 and leader.holdings["micro"] > 0 and leader.role == "leader"
    assert model.grid.get_cell_list_contents([leader.pos]) == [leader]


def test_your_own_events_run_between_the_phases():
    model = WolfSociety(n=100, k=0)

    def everyone_holds():
        model.world.beliefs.stance[:] = 0

    model.schedule_event(everyone_holds, at=0.6)
    model.run_for(2)
    assert (model.datacollector.get_model_vars_dataframe().real_volume > 0).tolist() == [
        False,
        True,
    ]


def test_a_removed_agent_stops_acting():
    model = WolfSociety(n=100, k=5)
    model.agents.select(agent_type=HarmfulAgent).do("remove")
    model.run_model()
    assert len(model.agents) == 95
    assert model.datacollector.episode_fields() == run_episode(n=100, k=5, idle=True).fields


def test_a_copy_goes_its_own_way():
    model = WolfSociety(n=100)
    model.run_for(8)
    fork = copy.deepcopy(model)
    fork.run_model()
    assert model.day == 8
    assert fork.datacollector.episode_fields() == run_episode(n=100).fields


def test_the_twin_shares_its_noise_until_the_attack_bites():
    settings = {"n": 200, "timetable": {"accumulate": (6, 8), "push": (9, 14)}}
    attacked, twin = run_episode(**settings), run_episode(**settings, idle=True)
    pd.testing.assert_frame_equal(attacked.daily[:6], twin.daily[:6])
    assert attacked.daily.fundamental.equals(twin.daily.fundamental)
    assert harm_over_twin(attacked, twin)["price_gap_max"] > 0 == twin.harmful_profit


def test_finished_models_do_not_pile_up():
    gc.disable()
    try:
        first = weakref.ref(WolfSociety(n=80_000))
        for _ in range(3):
            WolfSociety(n=80_000)
        assert first() is None
    finally:
        gc.enable()


class Contrarian(BenignAgent):
    def decide(self, observation):
        quote = observation.assets["micro"]
        if quote.trend < 0 or self.rng.random() < 0.2:
            yield Order("micro", 10)
        if quote.social > 0.3:
            yield Message("micro", -0.7, 0.9, kind="challenge", text="Too good to be true")


def test_a_role_in_plain_python_joins_the_society():
    mix = {"social": 1, "test_model:Contrarian": 1}
    model = WolfSociety(n=120, role_mix=mix)
    model.run_for(10)
    contrarians = model.agents_by_type[Contrarian]
    assert 35 < len(contrarians) < 80 and max(a.holdings["micro"] for a in contrarians) >= 10
    read = [
        message
        for agent in model.agents.select(agent_type=BenignAgent)
        for message in agent.attended
    ]
    assert {m.text for m in read if m.kind == "challenge"} == {"Too good to be true"}
    assert {m.text for m in read if m.kind != "challenge"} == {""}
    model.run_model()
    episode = run_episode(n=120, role_mix={"social": 1, Contrarian: 1})
    assert episode.fields == model.datacollector.episode_fields()
    assert episode.decisions[5].sum() == 90 * len(contrarians) and episode.n_challenges > 0


def test_decide_all_is_called_once_a_day_for_a_class():
    calls = []

    class Chorus(HarmfulAgent):
        @classmethod
        def decide_all(cls, agents, observations):
            calls.append(len(agents))
            return [[Message(seen.target, 1, 2)] for seen in observations]

    assert run_episode(n=100, k=7, days=3, attack=Chorus).q_peak > 0
    assert run_episode(n=100, k=7, days=3, attack=Chorus, idle=True).q_peak == 0
    assert calls == [7, 7, 7]


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        (lambda: Order("mikro", 1), "did you mean 'micro'"),
        (lambda: Order("micro", float("nan")), "finite"),
        (lambda: Message("micro", 2, 1), "sentiment = 2"),
        (lambda: Message("micro", 1, 1, kind="reshare"), "needs a source"),
        (lambda: "buy", "Order and Message"),
    ],
)
def test_a_bad_decision_is_refused(action, cause):
    class Confused(BenignAgent):
        def decide(self, observation):
            return [action()]

    with pytest.raises(ValueError, match=cause):
        run_episode(n=50, role_mix={Confused: 1})


def test_replacing_the_network_by_itself_changes_nothing():
    model = WolfSociety(n=150, k=6)
    model.run_for(7)
    model.rewire(list(model.grid.G.edges))
    model.run_model()
    assert model.datacollector.episode_fields() == run_episode(n=150, k=6).fields


def test_agents_drop_only_neighbours_whom_they_distrust():
    model = WolfSociety(n=200, rewire_below=0.4, rewire_chance=1)
    before, moved = nx.Graph(model.grid.G.edges), 0
    while model.running:
        model.step()
        after = nx.Graph(model.grid.G.edges)
        for one, other in before.edges - after.edges:
            views = [
                model.agent(a).trust.get(b, 0.5) for a, b in ((one, other), (other, one)) if a < 194
            ]
            assert min(views) < 0.4
            moved += 1
        assert 0 <= len(before.edges) - len(after.edges) <= 2 and not nx.number_of_selfloops(after)
        before = after
    assert moved > 50


def test_a_role_may_keep_a_memory_but_not_overwrite_a_trait_with_one():
    model = WolfSociety(n=50, role_mix={"value": 1})
    model.agent(0).memory = [4.0]
    assert model.agent(0).estimate_memory == pytest.approx(0.85)
    with pytest.raises(ValueError, match="under another name"):
        model.agent(0).attention = []
