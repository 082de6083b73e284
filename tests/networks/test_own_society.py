"""Named attackers, direction, weights, and defences on named accounts."""

import json
import shutil
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from wolfmesa import (
    Defence,
    Study,
    WolfSociety,
    harm_over_twin,
    load_results,
    read_network,
    run_episode,
)
from wolfmesa.engine.graphs import DroppedWarning

CLUB = nx.relabel_nodes(nx.Graph(nx.karate_club_graph().edges()), "u{}".format)
CHAIN = nx.DiGraph(["ab", "bc", "cd", "de"])
SURE = {"delivery_chance": 1, "relay_chance": 1}


def reached(**settings):
    agents = run_episode(**settings).agents
    return set(agents.label[agents.reached])


def harmful(**settings):
    agents = run_episode(network=CLUB, **settings).agents
    return agents[agents.harmful].set_index("label").role.to_dict()


def test_attackers_sit_where_they_are_named_in_any_form_and_order(tmp_path):
    (path := tmp_path / "suspects.csv").write_text(
        "\ufeffID;Kind\nu7;Bot\n\nu30;trader\nu2;leader\n", "utf-8"
    )
    kinds = {"u2": "leader", "u30": "trader", "u7": "bot"}
    for given in (kinds, path, [("u7", "bot"), ("u30", "trader"), ("u2", "leader")]):
        assert harmful(attackers=given) == kinds
    episode = run_episode(network=CLUB, attackers=path)
    assert (episode.k, episode.n_bots) == (3, 1)
    assert run_episode(**episode.parameters.model_dump()).fields == episode.fields


def test_those_with_no_kind_share_the_scenarios_mix_by_lot():
    names = [f"u{number}" for number in range(7)]
    dealt = [harmful(attackers=[*names, ("u9", "spoofer")], seed=seed) for seed in range(4)]
    assert sorted(dealt[0].values()) == ["bot"] * 3 + ["leader"] * 2 + ["spoofer"] + ["trader"] * 2
    assert len({str(each) for each in dealt}) > 1 and {each["u9"] for each in dealt} == {"spoofer"}
    assert harmful(attackers={*names}) == harmful(attackers=names[::-1])


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"attackers": ["u1", "nobody"]}, "attackers: .*'nobody'"),
        ({"attackers": {"u1": "bott"}}, "did you mean 'bot'"),
        ({"attackers": ["u1"], "k": 2}, "fixes K"),
        ({"attackers": "u1"}, "is no file"),
        ({"attackers": ["ann"], "network": None}, "give your network too"),
        ({"defence": "watchlist"}, "defences.watched"),
        ({"defence": "protection", "defences.protected": ["x"]}, "'x'"),
        ({"direction": "forward", "rewire_below": 0.4}, "adaptive"),
    ],
)
def test_what_cannot_be_honoured_is_refused(settings, cause):
    with pytest.raises(ValueError, match=cause):
        run_episode(**{"network": CLUB} | settings)


@pytest.mark.parametrize(
    ("direction", "heard"), [("forward", "de"), ("reverse", "ab"), ("both", "abcde")]
)
def test_messages_follow_the_direction(direction, heard):
    assert reached(network=CHAIN, attackers={"c": "bot"}, direction=direction, **SURE) == {*heard}


def test_python_says_what_it_drops_unless_that_is_meant(recwarn):
    graph = nx.DiGraph([(0, 1, {"weight": 2}), (1, 2)])
    run_episode(network=graph, k=1, direction="both", weighted=False)
    assert not recwarn
    with pytest.warns(DroppedWarning) as said:
        run_episode(network=graph, k=1)
    assert ["direction" in str(said[0].message), "weights" in str(said[1].message)] == [True] * 2


def test_a_weight_is_so_many_tries():
    star = nx.Graph((0, leaf, {"weight": (0.5, 1, 3)[leaf % 3]}) for leaf in range(1, 3001))
    one_post = {"attackers": {0: "leader"}, "timetable.push": (5, 5), "delivery_chance": 0.3}
    agents = run_episode(network=star, weighted=True, days=6, **one_post).agents[1:]
    shares = agents.groupby(agents.label.astype(int) % 3).reached.mean()
    assert shares.tolist() == pytest.approx(1 - 0.7 ** np.array([0.5, 1, 3]), abs=0.045)


@pytest.mark.filterwarnings("ignore::wolfmesa.parameters.InertSettingWarning")
def test_mutual_links_of_weight_one_give_the_plain_episode():
    plain = run_episode(network=CLUB, k=4).fields
    assert (
        run_episode(network=CLUB.to_directed(), k=4, direction="forward", weighted=True).fields
        == plain
    )


def test_the_grid_shows_direction_and_weight_and_edits_of_both_act():
    nx.set_edge_attributes(graph := CHAIN.copy(), 2, "weight")
    model = WolfSociety(
        network=graph, attackers={"c": "bot"}, direction="reverse", weighted=True, **SURE
    )
    assert sorted(model.grid.G.edges(data="weight")) == [(node + 1, node, 2) for node in range(4)]
    model.grid.G[2][1]["weight"] = 0
    model.grid.G.add_edge(2, 3)
    model.run_model()
    assert model.fork().agents.select(lambda agent: agent.reached).get("label") in (
        ["c", "d"],
        ["d", "c"],
    )


def test_defences_act_on_named_accounts():
    class ByName(Defence):
        def act(self, seen, controls):
            controls.limit_relays(0, seen.numbers_of(["b"]))

    attack = {"network": CHAIN, "attackers": {"c": "bot"}, "direction": "both"} | SURE
    assert reached(**attack, defence="watchlist", defences={"watched": ["c"]}) == set()
    protected = reached(**attack, defence="protection", defence_options={"protected": ["b"]})
    assert protected == reached(**attack, defence=ByName) == {*"bcde"}


def test_a_cell_follows_labels_and_direction_only_where_they_are_used():
    def ids(**settings):
        graphs = CHAIN, CHAIN.reverse(), nx.relabel_nodes(CHAIN, str.upper)
        return len(
            {Study(base={"network": each, "k": 1} | settings).cells[0].id for each in graphs}
        )

    assert (ids(), ids(direction="forward")) == (1, 3)


@pytest.mark.slow
def test_a_study_keeps_its_columns_and_lists_for_a_rerun(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (source := Path("src")).mkdir()
    rows = (
        f"{time},{one},{other},{time % 3 + 1}\n" for time, (one, other) in enumerate(CLUB.edges)
    )
    (source / "net.csv").write_text("".join(rows))
    (source / "bad.txt").write_text("u1 bot\nu5\n")
    (source / "safe.txt").write_text("u0\n")
    (source / "s.toml").write_text(
        'seeds = 2\nanalyses = []\n[base]\nnetwork = "net.csv"\ncolumns = [2, 3, 4]\n'
        'weighted = true\ndirection = "reverse"\nattackers = "bad.txt"\n[variants.none]\n'
        '[variants.safe]\ndefence = "protection"\ndefences.protected = "safe.txt"\n'
    )
    assert cli("study", source / "s.toml", "--out", "old")[0] == 0
    options = "--network src/net.csv --columns 2 3 4 --attackers src/bad.txt --set weighted=true"
    single = json.loads(cli(*f"run {options} --set direction=reverse --json".split())[1])
    assert load_results("old").n_deliveries[0] == single["n_deliveries"]
    shutil.rmtree(source)
    assert "all 4 episodes match" in cli("rerun", "old", "--out", "new")[1]


def test_lists_as_python_users_have_them():
    table = pd.DataFrame({"id": ["u1", "u2"], "kind": ["bot", None]})
    for given in (table, dict(zip(table.id, table.kind, strict=True))):
        assert harmful(attackers=given) == {"u1": "bot", "u2": "leader"}
    assert harmful(attackers=table.id).keys() == {"u1", "u2"}
    agents = run_episode(network=nx.grid_2d_graph(4, 4), attackers=[(0, 1)]).agents
    assert agents.label[agents.harmful].tolist() == ["(0, 1)"]
    assert reached(network=nx.path_graph(["@a", "b"]), attackers=["'@a"]) == {"b"}
    for given, cause in ((CLUB.neighbors("u0"), "wrap it in list"), ([], "names no account")):
        with pytest.raises(ValueError, match=cause):
            harmful(attackers=given)


def test_a_twin_must_seat_its_agents_alike():
    worst = {"n": 100, "k": 10, "placement": "worst"}
    with pytest.raises(ValueError, match="where the agents sit"):
        harm_over_twin(run_episode(**worst, bot_share=0.9), run_episode(**worst, idle=True))


def test_a_fork_keeps_the_lists_that_were_read(tmp_path):
    (path := tmp_path / "ids.txt").write_text("u1\n")
    model = WolfSociety(
        network=CLUB, attackers=path, defence="watchlist", defences={"watched": path}
    )
    path.unlink()
    assert model.fork().parameters == model.parameters


@pytest.mark.parametrize(
    ("header", "rest"),
    [
        ("a,b,from,to", "2020-01-0{},2020-02-0{}"),
        ("a,b,from,to", "199{},199{}"),
        ("a,b,source,target", "web,post"),
    ],
)
def test_headings_that_their_columns_belie_are_asked_about(tmp_path, header, rest):
    rows = (f"{a},{b},{rest.format(n % 7 + 1, n % 9 + 1)}" for n, (a, b) in enumerate(CLUB.edges))
    (path := tmp_path / "net.csv").write_text("\n".join([header, *rows]))
    with pytest.raises(ValueError, match="--columns"):
        read_network(path)
    assert read_network(path, ("a", "b")).n == 34


def test_a_graphs_link_of_weight_0_stays_unless_weights_are_used():
    graph = nx.Graph([("a", "b", {"weight": 0}), ("a", "c", {"weight": 2})])
    for weighted, heard in ((False, {"b", "c"}), (True, {"c"})):
        assert reached(network=graph, attackers=["a"], weighted=weighted) == heard
