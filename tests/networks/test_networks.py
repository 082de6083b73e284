import gzip
import json

import networkx as nx
import numpy as np
import pytest
from scipy import io, stats

from wolfmesa import read_network, run_episode
from wolfmesa.engine.graphs import graph_of
from wolfmesa.parameters import resolve


def generated(seed, **settings):
    edges = graph_of(resolve({"n": 400, "silent_accounts": 0} | settings), seed)
    graph = nx.empty_graph(400)
    graph.add_edges_from(edges.tolist())
    assert len(graph.edges) == len(edges) and not nx.number_of_selfloops(graph)
    return graph


@pytest.mark.parametrize(
    ("kind", "theirs"),
    [
        ("barabasi_albert", lambda seed: nx.barabasi_albert_graph(400, 4, seed)),
        ("erdos_renyi", lambda seed: nx.gnm_random_graph(400, 1600, seed)),
        ("small_world", lambda seed: nx.watts_strogatz_graph(400, 8, 0.1, seed)),
    ],
)
def test_generators_match_networkx(kind, theirs):
    pairs = [(generated(seed, graph=kind), theirs(seed)) for seed in range(40)]
    assert {len(ours.edges) - len(other.edges) for ours, other in pairs} == {0}
    degrees = np.array([[[g.degree[node] for node in range(400)] for g in pair] for pair in pairs])
    assert stats.ks_2samp(degrees[:, 0].ravel(), degrees[:, 1].ravel()).pvalue > 0.01
    for figure in (degrees.max(axis=2), degrees[:, :, :20].sum(axis=2)):
        assert stats.ttest_ind(*figure.T).pvalue > 0.001


def test_communities_keep_most_links_inside():
    graph = generated(1, graph="communities", communities=4, mixing=0.2)
    inside = np.mean([one // 100 == other // 100 for one, other in graph.edges])
    assert len(graph.edges) == 1600 and inside == pytest.approx(0.8 + 0.2 / 4, abs=0.03)


ROWS = [(1, 2), (2, 3), (3, 1), (3, 10), (2, 1), (7, 7)]
CLEAN = read_network(nx.MultiGraph(ROWS))


def listing(separator=",", end="\n", form="{}"):
    return "".join(separator.join(form.format(node) for node in row) + end for row in ROWS)


def read(tmp_path, content, name="edges.csv"):
    (path := tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_network(path)


@pytest.mark.parametrize(
    "text",
    [
        listing(), listing(";"), listing("\t"), listing("   "), listing("|"), listing(" , "),
        listing(end="\r\n"), listing(end="\r"), listing(end="\n\n,\n"), listing(end=",\n"),
        listing(form='"{}"'), listing(form="{}.0"), listing(form=" {} "), listing().strip(),
        listing(";", ";0,5\n"), listing(" ", " {'weight': 3, 'kind': 'a'}\n"),
        listing(" ", " # why\n"),
        "\ufeff" + listing(), "SOURCE,Target\n" + listing(), "who,whom\n" + listing(),
        "My network,\n\nFrom,To\n" + listing(), "sep=;\n" + listing(";"),
        "https://example.org/data\n# Nodes: 5 Edges: 6\n# FromNodeId\tToNodeId\n" + listing("\t"),
        "Id,Weight,Target,Source\n"
        + "".join(f"{i + 50},1,{a},{b}\n" for i, (a, b) in enumerate(ROWS)),
    ],
)  # fmt: skip
def test_an_edge_list_as_people_save_it_is_the_same_network(tmp_path, text):
    network = read(tmp_path, text)
    assert network.digest == CLEAN.digest
    assert list(network.facts.values())[:7] == [5, 4, 1, 1, 1, 2, 4]


def test_named_nodes(tmp_path):
    network = read(tmp_path, 'Source,Target\n"Fox, George",Zoë\nZoe\u0308,"#tag"\n')
    assert (sorted(network.labels), len(network.edges)) == (["#tag", "Fox, George", "Zoë"], 2)
    assert read(tmp_path, "ann bob\nbob cy\n", "names.txt").n == 3


def test_every_format_gives_the_same_episode(tmp_path, cli):
    graph = nx.relabel_nodes(nx.karate_club_graph(), lambda node: node + 1)
    nx.write_edgelist(graph, tmp_path / "club.txt")
    nx.write_graphml(graph, tmp_path / "club.GraphML")
    nx.write_gml(graph, tmp_path / "club.gml")
    io.mmwrite(tmp_path / "club.mtx", nx.to_scipy_sparse_array(graph), symmetry="symmetric")
    (tmp_path / "club.txt.gz").write_bytes(gzip.compress((tmp_path / "club.txt").read_bytes()))
    expected = run_episode(network=graph, k=2)
    assert (expected.n, expected.n_edges, expected.parameters.placement) == (34, 78, "random")
    for path in tmp_path.iterdir():
        status, out, err = cli("run", "--network", path, "--k", 2, "--json")
        assert status == 0 and "edges 78, merged duplicates 0" in err
        assert json.loads(out).items() >= expected.fields.items()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "", "no edges"),
        ("a.csv", "source,target\n", "no edges"),
        ("a.csv", "1,1\n", "no edges"),
        ("a.csv", "1,2\n2,3\n4\n5,6\n", r"line 3 \('4'\) has 1 fields"),
        ("a.csv", "1,2\n2,\n3,4\n", "line 2 .* lacks a node"),
        ("a.txt", "1 2 3 4\n2 3\n", "line 2 .* one edge a line"),
        ("a.csv", "0,1,1\n1,0,0\n1,0,0\n", "like a matrix"),
        ("a.csv", "1,2\n2,3\nTotal,2\n", "line 3 .* a name among numbered"),
        ("a.csv", "from,to\n1,2\nfrom,to\n3,4\n", "second header"),
        ("a.csv", "person,friend\nann,bob\n", "may be a header or an edge"),
        ("a.csv", "from,to\nann,bob\n#cy,ann\n", "may be an edge or a comment"),
        ("a.csv", 'from,to,note\n1,2,"oops\n2,3,x\n', "does not close"),
        ("a.csv", "from,to\nann,bob\nAnn,cy\n", "line 3 .* only in letter case"),
        ("a.csv", "from,to\n(id),(id)\n" + listing() * 2, "line 2 .* a name among numbered"),
        ("a.csv", "0,1\n100,101\n101,102\n", "may be a header or an edge"),
        ("a.csv", "time,user,friend\n7,1,2\n8,2,3\n", "which columns are the ends"),
        ("a.csv", "from,to\n1.23457E+17,2\n", "spreadsheet rounded"),
        ("a.txt", "# Nodes: 9 Edges: 9\n1 2\n", "declares 9 edges"),
        ("a.csv", listing().encode("utf-16"), "save it as UTF-8"),
        ("a.NET", "*Vertices 2\n*Edges\n1 2\n", "Pajek"),
        ("a.txt.gz", gzip.compress(b"1 2\n" * 999, mtime=0)[:-9], "ended before"),
        ("a.graphml", "<graphml><graph><node id='a'/>", "not valid GraphML"),
        ("a.graphml", "<graphml><graph ></graph><graph ></graph></graphml>", "2 graphs"),
        ("a.gml", "graph [ node [ id 1 ] edge [ source 1 target 2 ] ]", "not valid GML"),
        ("a.mtx", "%%MatrixMarket matrix coordinate pattern general\n2 3 1\n1 2\n", "2 by 3"),
        (
            "a.mtx",
            "%%MatrixMarket matrix coordinate pattern general\n3 3 2\n1 2\n",
            "not valid Matrix",
        ),
        (
            "a.mtx",
            "%%MatrixMarket matrix coordinate pattern general\n9000000 9000000 1\n1 2\n",
            "limit",
        ),
    ],
)
def test_a_file_that_cannot_be_read_whole_is_refused_with_the_cause(tmp_path, name, content, cause):
    with pytest.raises(ValueError, match=f"{name}: .*{cause}"):
        read(tmp_path, content, name)


def test_a_network_fixes_n():
    with pytest.raises(ValueError, match="on this network it is 34"):
        run_episode(network=nx.karate_club_graph(), n=100)
