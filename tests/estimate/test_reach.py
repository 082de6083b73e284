"""The simulator against the closed form of its diffusion, and what is built on that form."""

import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from wolfmesa import rank_accounts, read_network, run_episode
from wolfmesa.estimate import expected_reach
from wolfmesa.studies.theory import Diffusion

pytestmark = pytest.mark.filterwarnings("ignore::wolfmesa.engine.graphs.DroppedWarning")


def weighted(graph):
    weights = np.random.default_rng(0).choice([0.2, 1, 4], graph.size())
    nx.set_edge_attributes(graph, dict(zip(graph.edges, weights, strict=True)), "weight")
    return graph


GRAPHS = {
    "scale-free": (nx.barabasi_albert_graph(150, 2, 1), {}),
    "small world": (nx.watts_strogatz_graph(150, 6, 0.1, 1), {}),
    "cliques": (nx.connected_caveman_graph(15, 10), {}),
    "directed": (nx.gnm_random_graph(150, 700, 1, directed=True), {"direction": "reverse"}),
    "weighted": (weighted(nx.gnm_random_graph(150, 400, 1)), {"weighted": True}),
    "both": (
        weighted(nx.gnm_random_graph(150, 700, 2, directed=True)),
        {"direction": "forward", "weighted": True},
    ),
}


def test_a_hand_worked_chain():
    chances = expected_reach(nx.path_graph("abcde"), ["e"], ["a"], promotion_days=2)
    direct, relayed = 1 - 0.4**2, 1 - 0.85**2
    assert chances[[*"abcde"]].tolist() == pytest.approx([relayed, direct, relayed, direct, 0])


@pytest.mark.parametrize("kind", GRAPHS)
def test_the_simulator_reaches_each_node_as_often_as_the_formula_says(kind):
    graph, terms = GRAPHS[kind]
    leaders, bots, seeds = [3, 40], [0, 11, 12, 77, 120], 150
    terms = terms | {"delivery_chance": 0.3}
    expected = expected_reach(graph, leaders, bots, promotion_days=3, **terms).to_numpy()
    attackers = dict.fromkeys(leaders, "leader") | dict.fromkeys(bots, "bot")
    settings = {"network": read_network(graph), "attackers": attackers, "timetable.push": (0, 2)}
    runs = [run_episode(seed=s, days=3, **settings, **terms).agents.reached for s in range(seeds)]
    seen, possible = np.mean(runs, axis=0), expected > 0
    z = (seen - expected)[possible] / np.sqrt(expected * (1 - expected) / seeds + 1e-9)[possible]
    totals = np.sum(runs, axis=1)
    assert not seen[~possible].any() and np.abs(z).max() < 4.5
    assert abs(totals.mean() - expected.sum()) < 4 * totals.std() / np.sqrt(seeds)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"bots": [0], "defence": "oracle"}, "does not hold"),
        ({"bots": [0], "leaders": [0]}, "both a leader and a bot"),
        ({"bots": [99]}, "99"),
        ({"relay_chance": 2}, "from 0 to 1"),
    ],
)
def test_what_the_formula_cannot_answer_is_refused(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        expected_reach(nx.path_graph(5), **arguments)


def reach_of(placement, graph, terms, k):
    agents = run_episode(network=graph, placement=placement, k=k, days=6, **terms).agents
    leaders, bots = (agents.label[agents.role == role] for role in ("leader", "bot"))
    return expected_reach(graph, leaders, bots, **terms).sum()


@pytest.mark.parametrize("kind", GRAPHS)
def test_the_worst_placement_reaches_more_than_hubs(kind):
    assert reach_of("worst", *GRAPHS[kind], 8) > reach_of("hubs", *GRAPHS[kind], 8)


def test_the_worst_placement_is_the_greedy_one_and_seats_everyone():
    network, chosen = read_network(nx.gnm_random_graph(60, 70, 3)), []
    for _ in range(4):
        reach = {node: expected_reach(network, bots=[*chosen, node]).sum() for node in range(60)}
        chosen.append(max(reach, key=reach.get))
    agents = run_episode(network=network, placement="worst", attack="bot", k=4).agents
    found = expected_reach(network, bots=agents.label[agents.harmful]).sum()
    assert found == pytest.approx(max(reach.values()), rel=0.002)
    assert (
        run_episode(network=nx.star_graph(30), placement="worst", k=30).agents.harmful.sum() == 30
    )
    assert run_episode(n=300, k=3, placement="worst").q_peak > run_episode(n=300, k=3).q_peak


def test_the_formula_gives_the_simulated_boundary():
    assert Diffusion({"n": 1000}).critical_count() == pytest.approx(26.8, rel=0.06)


def test_accounts_are_ranked_by_their_own_reach_and_by_what_their_relays_add():
    graph, attackers = GRAPHS["scale-free"][0], {140: "bot", 141: "bot", 5: "leader"}
    table = rank_accounts(network=graph, attackers=attackers)
    for row in table.head(3).itertuples():
        assert row.reach == pytest.approx(expected_reach(graph, bots=[row.label]).mean())
    top = table.nsmallest(1, "protect_rank").iloc[0]
    settings = {"network": read_network(graph), "attackers": attackers, "days": 15}

    def share(**more):
        return np.mean([run_episode(seed=s, **settings, **more).agents.reached for s in range(100)])

    lost = share() - share(defence="protection", defences={"protected": [top.label]})
    assert lost == pytest.approx(top.reach_relayed, rel=0.2)


@pytest.mark.slow
def test_the_accounts_command_checks_its_advice(cli, tmp_path):
    nx.write_edgelist(GRAPHS["scale-free"][0], path := tmp_path / "net.txt", data=False)
    command = "accounts", "--network", path, "--top", 8, "--precision", 0.15, "--workers", 1
    status, out, _ = cli(*command, "--out", (folder := tmp_path / "out"))
    assert status == 0 and "does better than protecting nobody" in out
    check = {
        row["series"]: row
        for row in json.loads((folder / "summary.json").read_text("utf-8"))["check"]
    }
    assert check["by this advice"]["alpha_c"] > 1.3 * check["at random"]["alpha_c"]
    assert len(pd.read_csv(folder / "tables/accounts.csv")) == 150
    assert cli("report", folder)[1].startswith(out[: out.index("Report:")])
