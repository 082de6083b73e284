"""What a Mesa user would try: each move acts, or is refused with what to do instead."""

import copy
import pickle

import mesa
import networkx as nx
import pandas as pd
import pytest
from mesa.experimental.data_collection import DataRecorder
from mesa.experimental.mesa_signals import ObservableSignals

import wolfmesa
from wolfmesa import Extension, HarmfulAgent, Message, WolfSociety, estimate, run_episode
from wolfmesa.errors import Stopped

HUBS = {"n": 200, "k": 4, "placement": "hubs"}


def ended(model):
    model.run_model()
    return model.readouts.episode_fields()


def test_an_account_is_its_node_everywhere():
    model = WolfSociety(**HUBS, relay_chance=0)
    model.run_for(8)
    graph = model.grid.G
    for agent in model.agents:
        assert agent.pos == agent.account == agent.unique_id == int(agent.label)
        assert model.agent(agent.pos) is agent and graph.nodes[agent.pos]["agent"] == [agent]
        if not agent.harmful:
            assert {heard.sender for heard in agent.attended} <= agent.trust.keys()
            assert agent.trust.keys() == set(graph[agent.pos])
    model.rewire(list(graph.edges))
    assert ended(model) == run_episode(**HUBS, relay_chance=0).fields


def test_a_label_is_the_id_in_the_users_graph_and_gephi_gets_it(tmp_path):
    theirs = nx.les_miserables_graph()
    model = WolfSociety(network=theirs, k=1, placement="hubs")
    [wolf] = model.agents_by_type[HarmfulAgent]
    assert wolf.label == "Valjean"
    assert {each.label for each in model.grid.get_neighbors(wolf.pos)} == set(theirs["Valjean"])
    nx.write_gexf(model.grid.G, tmp_path / "society.gexf")
    written = nx.read_gexf(tmp_path / "society.gexf", relabel=True)
    assert written.nodes["Valjean"]["role"] == "leader" and written.size() == theirs.size()


def test_edges_edited_on_the_grid_take_effect():
    model = WolfSociety(**HUBS)
    graph = model.grid.G
    model.run_for(3)
    wolves = model.agents_by_type[HarmfulAgent].get("pos")
    graph.remove_edges_from(list(graph.edges(wolves)))
    model.run_for(5)
    assert model.qt == 0
    graph.add_edge(wolves[0], 150)
    branch = model.fork()
    for each in (model, branch):
        each.run_model()
        assert each.agents.select(lambda agent: agent.reached).get("pos") == [150]
    model.rewire(nx.path_graph(3))
    assert model.grid.G is graph and list(graph.edges) == [(0, 1), (1, 2)]


def test_an_agents_writes_act():
    model = WolfSociety(n=50, k=0)
    agent, stranger = model.agent(40), min(nx.non_neighbors(model.grid.G, 40))
    agent.holdings["micro"] += 100
    agent.cash = 500
    for sender in range(50):  # More strangers than the table of trust starts with room for.
        for other in model.agents:
            other.trust[sender] = 0.25
    assert (agent.equity, agent.holdings["micro"], agent.trust[stranger]) == (900, 100, 0.25)
    model.step()
    assert abs(model.benign_loss_share) < 1e-3  # What was taken from it is no loss in the market.


@pytest.mark.parametrize(
    ("move", "advice"),
    [
        ("m.grid.move_agent(a, 3)", "change its edges"),
        ("m.grid.place_agent(a, 3)", "change its edges"),
        ("m.grid.G.remove_node(3)", "agent.remove()"),
        ("m.grid.G.add_edge(3, 'new')", "nodes are fixed"),
        ("m.grid.G.clear()", "nodes are fixed"),
        ("m.grid.G = nx.path_graph(3)", "model.rewire"),
        ("m.rewire([(0, 53)])", "from 0 to 52"),
        ("m.rewire([(0.5, 1)])", "pair of nodes"),
        ("m.rewire(nx.DiGraph([(0, 1)]))", "undirected"),
        ("m.agent(51)", "silent account"),
        ("m.agent(-1)", "no account -1"),
        ("a.pos = 3", "change its edges"),
        ("a.harmful = True", "role_mix and attack"),
        ("a.relayed = True", "on a subclass"),
        ("a.social_weight = 1", "role_options"),
        ("a.decide = print", "on a subclass"),
        ("a.equity = 3", "its cash"),
        ("a.stances['mid'] = 1", "override decide"),
        ("a.holdings.update(mid=1)", "one entry at a time"),
        ("a.holdings['mid'] = -1", "from 0"),
        ("a.trust[3] = 2", "from 0 to 1"),
        ("a.precision = -4", "precision = -4"),
        ("a.attention = 2.5", "a whole number"),
        ("m.agents.set('scepticism', 5)", "from 0 to 1"),
        ("m.agents.shuffle_do('step')", r"model.step\(\)"),
        ("wolfmesa.SocialAgent.create_agents(m, 2)", "size is fixed"),
        ("m.decay = 0.9", r"fork\(decay"),
        ("m.scenario = 's3'", "is a parameter"),
        ("m.qt = 1", "read out"),
        ("m.seed = 2", "rng="),
        ("m.reset_rng(2)", "rng="),
        ("m.parameters = wolfmesa.Parameters()", "fork"),
        ("m.parameters.decay = 0.9", "fork"),
        ("m.parameters.role_mix['value'] = 1", "fork"),
        ("m.trading()", "signals must run before trading"),
    ],
)
def test_a_move_that_cannot_act_is_refused_and_harms_nothing(move, advice):
    settings = {"n": 50, "role_mix": {"social": 1}}
    model = WolfSociety(**settings)
    model.run_for(2)
    with pytest.raises(ValueError, match=advice):
        exec(move, globals(), {"m": model, "a": model.agent(0), "wolfmesa": wolfmesa})
    assert ended(model) == run_episode(**settings).fields


def test_a_subclass_may_repeat_a_parameter_but_not_contradict_it():
    class Repeating(WolfSociety):
        def __init__(self, n, **settings):
            self.n = n
            super().__init__(n=self.n, **settings)
            self.k = 2

    class Contradicting(WolfSociety):
        decay = 0.9

    assert Repeating(50, k=2).n == 50
    with pytest.raises(ValueError, match="decay is a parameter"):
        Contradicting(n=50)


def test_removing_everyone_and_adding_an_agent_of_ones_own():
    model = WolfSociety(n=50)
    model.remove_all_agents()
    assert not model.agents and not model.grid.get_all_cell_contents()
    model.grid.place_agent(regulator := mesa.Agent(model), 3)
    assert regulator.unique_id == 53 and model.grid.get_cell_list_contents([3]) == [regulator]
    assert ended(model)["n_messages"] == 0


class Logging(WolfSociety):
    def __init__(self, **settings):
        super().__init__(**settings)
        self.log = []
        self.schedule_event(self.note, at=0.6)
        self.schedule_event(self.note, at=1)

    def note(self):
        self.log.append(("event", self.time, self.day))

    def step(self):
        self.log.append(("before", self.steps, self.day))
        super().step()
        self.log.append(("after", self.time, self.readouts.episode_fields()["n_messages"] > 0))


@pytest.mark.parametrize("run", ["m.step(); m.step()", "m.run_for(2)", "m.run_until(2.1)"])
def test_an_overridden_step_surrounds_the_day(run):
    exec(run, {"m": (model := Logging(n=50))})
    assert model.log == [
        ("before", 1, 0), ("event", 0.6, 0), ("after", 1, True), ("event", 1, 1),
        ("before", 2, 1), ("after", 2, True),
    ]  # fmt: skip


def test_mesas_observers_hear_of_every_phase():
    model, heard = WolfSociety(n=50), []

    def note(signal):
        heard.append(signal.additional_kwargs["new"])

    model.step()
    model.observe("time", ObservableSignals.CHANGED, note)
    model.step()
    assert heard == [1.25, 1.5, 1.75, 2] and model.time == 2


def test_mesas_data_recorder_keeps_a_row_a_day():
    model = WolfSociety(n=50)
    recorder = DataRecorder(model)
    model.data_registry.track_model(model, "market", fields=["price"]).record(recorder)
    model.run_for(5)
    recorder.finalise()
    prices = recorder.get_table_dataframe("market")["price"].tolist()
    assert prices == [4, *model.datacollector.model_vars["price"]]


def test_a_step_may_call_the_phases_itself_or_stop_the_run():
    class ByHand(WolfSociety):
        def step(self):
            self.running = self.day < 9
            self.signals(), self.communication(), self.trading(), self.observation()

    model = ByHand(n=50)
    assert ended(model)["n_messages"] == run_episode(n=50, days=10).n_messages
    assert model.time == model.steps == model.day == 10


def test_a_society_that_failed_mid_day_does_not_go_on():
    class Faulty(Extension):
        def after_trading(self, model):
            raise KeyError("mine")

    model = WolfSociety(n=50)
    model.add_extension(Faulty())
    with pytest.raises(KeyError):
        model.step()
    with pytest.raises(Stopped, match="mid-day"):
        model.step()


def test_an_extension_sees_each_moment_acts_and_reports():
    class Herald(Extension):
        def __init__(self):
            self.moments = []

        def start_of_day(self, model):
            self.moments.append(model.time)

        after_communication = after_trading = end_of_day = start_of_day

        def after_signals(self, model):
            [seen] = model.observations([7]).values()
            model.submit(7, Message("mid", 1, 9, text=f"day {seen.day}"))

        def fields(self):
            return {"moments": len(self.moments)}

    model = WolfSociety(n=50, delivery_chance=1)
    model.step()
    model.add_extension(herald := Herald())
    model.take_over([7])
    cash = model.agent(7).cash
    model.run_for(2)
    assert herald.moments[:4] == [1.25, 1.5, 1.75, 2] and model.agent(7).cash == cash
    assert "day 1" in {heard.text for heard in model.grid.get_neighbors(7)[0].attended}
    assert model.datacollector.model_vars["moments"] == [None, 4, 8]


def test_the_readouts_are_attributes_that_any_collector_reports():
    model = WolfSociety(n=100, k=8)
    assert (model.qt, model.dt, model.Lt, model.price, model.decay) == (0, 0, 0, 4, 0.5)
    ours = model.datacollector
    assert ours.get_model_vars_dataframe().qt.empty and ours.model_reporters["qt"] == "qt"
    model.datacollector = mesa.DataCollector(ours.model_reporters)
    model.run_model()
    usual = WolfSociety(n=100, k=8)
    usual.run_model()
    plain, filled = (each.datacollector.get_model_vars_dataframe() for each in (model, usual))
    pd.testing.assert_frame_equal(plain.astype({"collapsed": bool}), filled)


def test_the_collector_can_be_added_to():
    model = WolfSociety(n=50, k=3)
    collector = model.datacollector
    model.step()
    collector.model_reporters["twice"] = lambda model: 2 * model.dt
    collector.add(agent_reporters={"holdings": "holdings"}, tables={"notes": ["text"]})
    collector.add(agenttype_reporters={HarmfulAgent: {"role": "role"}})
    del collector.model_reporters["Lt"]
    model.run_for(2)
    collector.add_table_row("notes", {"text": "seen"})
    table = collector.get_model_vars_dataframe()
    assert table.twice.isna()[0] and table.twice[1:].equals(2 * table.dt[1:].rename("twice"))
    assert "Lt" not in table and len(collector.get_table_dataframe("notes")) == 1
    assert collector.get_agent_vars_dataframe().holdings[3, 49] == model.agent(49).holdings
    roles = collector.get_agenttype_vars_dataframe(HarmfulAgent).role
    assert roles.tolist() == ["leader", "leader", "bot"] * 2


def batch(parameters, **options):
    return pd.DataFrame(mesa.batch_run(WolfSociety, parameters, display_progress=False, **options))


def test_a_batch_that_is_cut_short_is_no_survival():
    late = {"n": 30, "k": 9, "days": 1010, "timetable": [{"push": (1001, 1009)}]}
    [row] = (table := batch(late, rng=[1])).itertuples()
    assert (row.collapsed, row.finished) == (None, False)
    with pytest.raises(ValueError, match="max_steps"):
        estimate.boundaries(table)
    assert not batch({"n": 30}, rng=[1], data_collection_period=5).finished.any()
    daily = batch({"n": 30}, rng=[1], data_collection_period=1)
    assert daily.collapsed.tolist() == [False] * 30 and daily.finished.sum() == 1


def test_seeds_among_a_batchs_parameters_are_refused():
    for name in ("rng", "seed"):
        with pytest.raises(ValueError, match="rng"):
            batch({"n": 30, name: [1, 2]})


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda m: pickle.loads(pickle.dumps(m))])
def test_a_model_with_its_grid_can_be_copied(duplicate):
    model = WolfSociety(**HUBS, defence="repetition_detector")
    model.run_for(7)
    assert model.grid.G.size() > 0
    other = duplicate(model)
    with pytest.raises(ValueError, match="nodes are fixed"):
        other.grid.G.remove_node(0)
    assert other.grid.get_cell_list_contents([0]) == [other.agent(0)] != [model.agent(0)]
    assert ended(other) == ended(model)
