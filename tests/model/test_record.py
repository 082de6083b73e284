"""An episode's tables add up to its own figures."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from wolfmesa import Episode, Message, SocialAgent, WolfSociety, run_episode

NAMED = nx.relabel_nodes(nx.barabasi_albert_graph(150, 3, 1), "u{}".format)


class Chatty(SocialAgent):
    def decide(self, observation):
        yield from super().decide(observation)
        yield Message("mid", 1, 1, text=f"from {self.label}")


@pytest.fixture(
    scope="module",
    params=[
        {"count_reshares": True},
        {"network": nx.DiGraph(list(NAMED.edges)), "direction": "reverse", "delay": 1},
        {"defence": ["repetition_detector", "circuit_breaker", "relay_limit"]},
        {"role_mix": {Chatty: 1, "social": 3}, "rewire_below": 0.45},
        {"scenario": "s3", "attack": ["bot", "spoofer", "wash_trader"], "overdraft": False},
    ],
    ids=["reshares", "directed", "defended", "python, adaptive", "fake orders"],
)
def episode(request):
    settings = {"network": NAMED, "k": 12} | request.param
    recorded = run_episode(**settings, record=True)
    assert recorded.fields == run_episode(**settings).fields
    return recorded


def test_agents(episode):
    agents = episode.agents
    benign = agents[~agents.harmful]
    assert set(agents.label) == set(NAMED) and agents.harmful.sum() == 12
    assert [
        benign.loss.sum() / benign.start_wealth.sum(),
        benign.loss_at_fundamentals.sum() / benign.start_wealth.sum(),
        agents.profit[agents.harmful].sum(),
    ] == pytest.approx(
        [
            episode.benign_loss_share,
            episode.benign_loss_share_at_fundamentals,
            episode.harmful_profit,
        ]
    )
    by_day = [min(1, (agents.reached_day <= day).sum() / len(benign)) for day in range(30)]
    assert by_day == pytest.approx(episode.daily.qt.tolist())


def test_messages(episode):
    messages = episode.messages
    kinds = messages.kind.value_counts()
    assert (len(messages), kinds["reshare"]) == (episode.n_messages, episode.n_reshares)
    assert messages.message.tolist() == list(range(len(messages)))
    reshares = messages[messages.kind == "reshare"]
    parents, roots = (messages.loc[reshares[each]] for each in ("parent", "root"))
    assert (parents.day.values < reshares.day.values).all() and (roots.kind != "reshare").all()
    assert (parents.root.values == reshares.root.values).all()
    heard = set(zip(episode.deliveries.message, episode.deliveries.receiver, strict=True))
    assert set(zip(reshares.parent, reshares.sender, strict=True)) <= heard
    texts = messages.dropna(subset="text")
    assert (texts.text == "from " + texts.sender.astype(str)).all()


def test_deliveries(episode):
    deliveries, p = episode.deliveries, episode.parameters
    assert len(deliveries) == episode.n_deliveries and deliveries.via.notna().any()
    first = deliveries[deliveries.harmful].groupby("receiver").day.min()
    days = episode.agents.set_index("label").reached_day.dropna()
    assert (first[days.index] <= days).all() and len(days) > 0.9 * len(first)
    if not p.rewire_below:
        links = set(zip(deliveries.via.fillna(deliveries.sender), deliveries.receiver, strict=True))
        allowed = {each[::-1] for each in NAMED.edges} | (
            set(NAMED.edges) if p.direction == "both" else set()
        )
        assert links <= allowed


def test_orders(episode):
    agents, filled = episode.agents.set_index("label"), episode.orders.dropna(subset="price")
    target = episode.parameters.target
    held = filled[filled.asset == target].groupby("agent", observed=False).shares.sum()
    np.testing.assert_allclose(held[agents.index], agents[f"shares_{target}"], atol=1e-6)
    paid = (filled.shares * filled.price).groupby(filled.agent, observed=False).sum()
    np.testing.assert_allclose(agents.start_wealth - paid[agents.index], agents.cash, atol=1e-5)


def test_a_fork_records_its_own_days_and_an_episode_keeps_its_figures():
    model = WolfSociety(n=60, k=5, record=True)
    model.run_for(7)
    early, branch = Episode(model), model.fork(idle=True)
    for each in (model, branch):
        each.run_model()
    assert len(early.messages) == early.n_messages and early.agents.reached_day.max() == 6
    for each in map(Episode, (model, branch)):
        assert len(each.deliveries) == each.n_deliveries


def test_a_record_that_is_missing_or_too_large_is_refused():
    with pytest.raises(ValueError, match="record=True"):
        _ = run_episode(n=30).messages
    for settings in ({"n": 3_000_000}, {"network": nx.star_graph(30_000), "k": 3000}):
        with pytest.raises(ValueError, match=r"would take about [\d.]+ GB"):
            WolfSociety(record=True, **settings)


@pytest.mark.slow
def test_run_writes_them_with_labels_as_text_and_a_file_for_gephi(cli, tmp_path):
    graph = nx.relabel_nodes(NAMED, {"u0": "=1+1", "u1": "<b>&"})
    nx.write_graphml(graph, network := tmp_path / "net.graphml")
    command = "run", "--network", network, "--k", 9, "--out", (out := tmp_path / "out")
    assert cli(*command, "--twin")[0] == 0
    episode, agents = run_episode(network=graph, k=9), pd.read_csv(out / "agents.csv")
    assert "'=1+1" in set(agents.label) & set(pd.read_csv(out / "deliveries.csv").receiver)
    assert agents.harm.any() and len(pd.read_csv(out / "messages.csv")) == episode.n_messages
    drawn = nx.read_gexf(out / "network.gexf", relabel=True)
    assert nx.utils.edges_equal(drawn.edges(), graph.edges())
    benign = [data for _, data in drawn.nodes(data=True) if not data["harmful"]]
    colours = {(data.get("reached_day"), str(data["viz"]["color"])) for data in benign}
    assert len(colours) == len(dict(colours)) == len({colour for _, colour in colours}) > 3
    assert cli(*command, "--set", "record=false")[0] == 0 and not (out / "orders.csv").exists()
