import gzip
import io
import json
import tracemalloc
import zipfile

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.io import mmwrite

from wolfmesa import read_network, run_episode
from wolfmesa.errors import BadInput

ROWS = [(1, 2), (2, 3), (3, 1), (3, 10), (2, 1), (7, 7)]
CLEAN = read_network(nx.MultiGraph(ROWS))


def listing(separator=",", end="\n", form="{}"):
    return "".join(separator.join(form.format(node) for node in row) + end for row in ROWS)


def read(tmp_path, content, name="edges.csv", columns=None):
    (path := tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_network(path, columns)


@pytest.mark.parametrize(
    "text",
    [
        listing(), listing(";"), listing("\t"), listing("   "), listing("|"), listing(" , "),
        listing(end="\r\n"), listing(end="\r"), listing(end="\n\n,\n"), listing(end=",\n"),
        listing(form='"{}"'), listing(form="{}.0"), listing(form=" {} "), listing().strip(),
        listing(";", ";0,5\n"), listing(" ", " {'weight': 3, 'kind': 'a'}\n"),
        listing(" ", " # why\n"), listing(end=" # why, then\n"), listing(form="{:.18e}"),
        listing(end=",a;b\n"), listing(";", ";x,y,z,w\n"), "Made in 2020\n" + listing(" "),
        "".join(f"{row}\n" for row in ROWS), "s,t\n" + listing(),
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
    mmwrite(tmp_path / "club.mtx", nx.to_scipy_sparse_array(graph), symmetry="symmetric")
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
        ("a.csv", "1,2\n2,3\n4\n5,6\n", r"line 3 \('4'\) lacks a node"),
        ("a.csv", "1,2\n2,\n3,4\n", "line 2 .* lacks a node"),
        ("a.txt", "1 2 3 4\n2 3\n", "one edge a line"),
        ("a.csv", "0,1,1\n1,0,0\n1,0,0\n1,1,0\n0,0,1\n", "like a matrix, but of 5 rows by 3"),
        ("a.csv", "1,2\n2,3\nTotal,2\n", "line 3 .* a name among numbered"),
        ("a.csv", "from,to\n1,2\nfrom,to\n3,4\n", "second header"),
        ("a.csv", "left,right\nann,bob\n", "may be a header or an edge"),
        ("a.csv", "from,to\nann,bob\n#cy,ann\n", "may be an edge or a comment"),
        ("a.csv", 'from,to,note\n1,2,"oops\n2,3,x\n', "does not close"),
        ("a.csv", "from,to\nann,bob\nAnn,cy\n", "line 3 .*'ann' and 'Ann'.* letter case"),
        ("a.csv", "from,to\n(id),(id)\n" + listing() * 2, "line 2 .* a name among numbered"),
        ("a.csv", "0,1\n100,101\n101,102\n", "may be a header or an edge"),
        ("a.csv", "0,1,2\n1,1,3\n2,2,3\n3,3,4\n", "ends of a link in '0,1,2' / .*--columns"),
        ("a.csv", "ann;bob;cy\nbob;cy;di\ndi;ann;bob\n", "one edge a line"),
        ("a.csv", "name,age,town\nann,31,Ely\nbob,45,Rye\ncy,27,Ely\n", "which columns"),
        ("a.csv", '"","who"\n"1","ann"\n"2","bob"\n"3","ann"\n', "which columns"),
        ("a.csv", "0,1\n1,2\n2,3\n", "may be a header or an edge"),
        ("a.csv", "BRCA1,BRCA2\nTP53,MDM2\nMDM2,ATM\n", "may be a header or an edge"),
        ("a.csv", "from,to\nNA,EU\nEU,AS\n", "line 2 .* lacks a node"),
        ("a.csv", 'from,to,text\n1,2,"a\nb"\n3,,c\n', "line 4 .* lacks a node"),
        ("a.csv", ",a,b,c\na,0,1,1\nb,1,0,0\n", "like a matrix"),
        ("a.txt", "1 1\n1 2\n2 2\n3 3\n4 3\n5 1\n", "two kinds of node"),
        ("a.txt", "1\t2,3,4\n2\t1,3\n3\t1\n", "'2,3,4' is part of a list"),
        ("out.a", "% sym unweighted\n% 9 4 4\n1 2\n", "declares 9 edges"),
        ("a.dot", "digraph g {\n graph [a=1]\n a -> b\n}", "Graphviz"),
        ("a.txt", "DL n=5\nformat = edgelist1\ndata:\n1 2\n", "UCINET"),
        ("a.xls", b"\xd0\xcf\x11\xe0\0", "save the sheet as CSV"),
        ("a.csv", "<!DOCTYPE html><html></html>", "neither GraphML nor GEXF"),
        ("a.gexf", "<gexf><graph><edge source='a'/></graph></gexf>", "lacks 'target'"),
        ("a.json", '{"nodes": [{"id": "a"}], "links": [{"source": "a", "target": "b"}]}', "'b'"),
        ("a.json", '{"name": "a"}', "list of links"),
        ("a.net", "*Vertices 2\n*Edges\n1 2\n*Vertices 2\n", "several networks"),
        ("a.net", "*Vertices 2\n*Matrix\n0 1\n1\n", "2 by 2 numbers"),
        ("a.csv", "from,to\n1.23457E+17,2\n", "spreadsheet rounded"),
        ("a.txt", "# Nodes: 9 Edges: 9\n1 2\n", "declares 9 edges"),
        ("a.csv", listing().encode("utf-16"), "save it as UTF-8"),
        ("a.NET", "*Vertices 2\n*Edges\n1 2\n1 3\n", r"line 4 \('1 3'\)"),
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


CLUB = nx.relabel_nodes(nx.karate_club_graph(), lambda node: node + 1)
NAMED = nx.relabel_nodes(CLUB, lambda node: "".join("aeioubdklm"[int(d)] for d in f"{node:03}"))


def pairs(network):
    return {frozenset(network.labels[edge]) for edge in network.edges}


def is_graph(network, graph):
    edges = {frozenset(map(str, edge)) for edge in graph.edges}
    return set(network.labels) == set(map(str, graph)) and pairs(network) == edges


def table(graph, form, header=""):
    rows = enumerate(graph.edges(data="weight"))
    return header + "".join(
        form.format(a=a, b=b, w=w, i=i + 1, t=1_600_000_000 + 20 * (i // 2), c=i % 3) + "\n"
        for i, (a, b, w) in rows
    )


@pytest.mark.parametrize("graph", [CLUB, NAMED], ids=["numbers", "names"])
@pytest.mark.parametrize(
    ("header", "form"),
    [
        ("", "{a} {b} {w} {t}"), ("", "{t}\t{a}\t{b}\tx{c}\tx{c}"), ("", "e {a} {b}"),
        ("", "{a}\tpp\t{b}"), ("", "{a} {b} {i}"), ("", "2020-01-0{w},{a},{b}"),
        ("c made up\np edge 34 78\n", "e {a} {b}"), ("user,friend\n", "{a},{b}"),
        ("giver,taker,mass\n", "{a},{b},{w}"), ("time,user,friend\n", "{i},{a},{b}"),
        ("Character1,Character2\n", "{a},{b}"), ("id,from_user,to_user\n", "{i},{a},{b}"),
        ("user,friend,age1,age2\n", "{a},{b},2{c},2{w}"), (",0,1\n", "{i},{a},{b}"),
        ('"","HouseA","HouseB"\n', '"{i}","{a}","{b}"'), ('"from" "to"\n', '"{i}" {a} {b}'),
        ("u,v\n", "{a},{b}"), ("Name,Friend\n", "{a},{b}"), ("V1,V2\n", "{a},{b}"),
        ("from,to\n", "{a},{b},{w}"), ("# time source target\n", "{i} {a} {b}"),
        ("#source,target\n", "{a},{b}"), ("Edges,,Look\nVertex 1,Vertex 2,Width\n", "{a},{b},"),
        ("from,to,text\n", '{a},{b},"one, ""two""\n# three"'), ("from\tto\tx\n", '{a}\t{b}\t5"'),
    ],
)  # fmt: skip
def test_the_ends_are_found_among_other_columns(tmp_path, graph, header, form):
    assert is_graph(read(tmp_path, table(graph, form, header)), graph)


@pytest.mark.parametrize(
    ("text", "edges"),
    [
        ("hub,a,3\nhub,b,1\nhub,c,2\nhub,d,1\nhub,e,1\n", "hub-a hub-b hub-c hub-d hub-e"),
        ("user,item,rating\nann,x,5\nann,y,3\nbob,x,3\n", "ann-x ann-y bob-x"),
        ("user,item\n1,1\n1,2\n2,2\n", "user 1-item 1,user 1-item 2,user 2-item 2"),
        ("% bip unweighted\n% 2 1 2\n1 1\n1 2\n", "left 1-right 1,left 1-right 2"),
        (",x,y,z\nann,1,0,1\nbob,0,1,1\n", "ann-x ann-z bob-y bob-z"),
        ("1 2 3 4\n2 3\n3\n4\n", "1-2 1-3 1-4 2-3"),
        ("1\t2\ta\n2\t3\n3\t4\ta\tb\n", "1-2 2-3 3-4"),
        ("4 5\n1 2\n1 3\n1 4\n2 3\n3 4\n", "1-2 1-3 1-4 2-3 3-4"),
        ("from,to\nTeam # 1,Team # 2\nTeam # 2,Z\n", "Team # 1-Team # 2,Team # 2-Z"),
        ('from,to\n"NA","EU"\n', "NA-EU"),
        ("node1,node2\nnode2,node3\n", "node1-node2 node2-node3"),
        ("1 1e+05\n2 100000\n", "1-100000 2-100000"),
        ("0 1\n1 2\n", "0-1 1-2"),
        ("1 2 1\n2 3 1\n3 1 1\n", "1-2 2-3 1-3"),
        ("ann,bob,n/a\nbob,cy,1\ncy,ann,2\n", "ann-bob bob-cy ann-cy"),
    ],
)
def test_stars_two_modes_and_other_shapes(tmp_path, text, edges):
    expected = {frozenset(edge.split("-")) for edge in edges.split("," if "," in edges else " ")}
    assert pairs(read(tmp_path, text)) == expected


def test_columns_are_named_by_number_or_heading(tmp_path):
    network = read(tmp_path, table(CLUB, "{i},{a},{b},{w}"), columns=(2, 3, 4))
    assert network.tries("both", True).sum() == 2 * CLUB.size("weight") and is_graph(network, CLUB)
    assert network.summary().endswith("The source is column 2, and the target 3.")
    assert read_network(network.description) == network and network.columns == (2, 3, 4)
    text = table(NAMED, "{c},{a},{b}", "p,Q,r\n")
    for columns in (("q", "R"), (2, 3), "2,r"):
        assert is_graph(read(tmp_path, text, columns=columns), NAMED)
    assert read(tmp_path, "from,to\nann,bob\nAnn,bob\n", columns=(1, 2)).n == 3


@pytest.mark.parametrize(
    ("text", "columns", "cause"),
    [
        (table(NAMED, "{a},{b}", "left,right\n"), (1, 2), "may be a header or an edge"),
        (table(CLUB, "{w},{a},{b}", "0,1,2\n"), (2, 3), "may be a header or an edge"),
        ("from,to\n1,2\n", (1, 3), "no column 3"),
        ("from,to\n1,2\n", ("from", "too"), "did you mean 'to'"),
        ("from,to\n1,2\n", (1, "from"), "one column twice"),
        ("from,to\n1,2\n", (0, 1), "counted from 1"),
        ("from,to\n1,2\n", (1,), "the source, the target"),
        ("*Vertices 2\n*Edges\n1 2\n", (1, 2), "for tables, and this is Pajek"),
        (nx.to_pandas_adjacency(CLUB).to_csv(), (1, 2), "this is a matrix"),
    ],
    ids=range(9),
)
def test_wrong_columns_are_refused(tmp_path, text, columns, cause):
    with pytest.raises(BadInput, match=cause):
        read(tmp_path, text, columns=columns)


def test_matrices(tmp_path):
    frame = nx.to_pandas_adjacency(NAMED, dtype=int)
    numbered = nx.to_pandas_adjacency(CLUB, range(1, 35))
    for text, graph in [
        (frame.to_csv(), NAMED),
        (frame.to_csv(index=False), NAMED),
        (frame.to_csv(header=False), NAMED),
        (frame.to_csv(sep=" ", index_label=False), NAMED),
        (frame[frame.columns[::-1]].to_csv(index_label="name"), NAMED),
        (frame.replace(0, "").to_csv(sep=";"), NAMED),
        (numbered.to_csv(), CLUB),
        (numbered.add_prefix("X").to_csv(), CLUB),
        (numbered.to_csv(header=False, index=False), CLUB),
    ]:
        network = read(tmp_path, text)
        assert is_graph(network, graph) and not network.has_direction
        assert network.tries("both", True).sum() == 2 * CLUB.size("weight")
    one_way = read(tmp_path, pd.DataFrame(np.eye(3, k=1)).to_csv(index=False))
    assert one_way.tries("forward", False).tolist() == [[1, 0], [1, 0]]


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiDiGraph])
def test_formats_keep_direction_and_weights(tmp_path, kind):
    graph = kind()
    graph.add_nodes_from(["ann", "bob b", "cy", "alone"])
    graph.add_weighted_edges_from([("ann", "bob b", 2), ("cy", "ann", 0.5), ("ann", "cy", 3)])
    nx.write_graphml(graph, tmp_path / "a.graphml")
    nx.write_gexf(graph, tmp_path / "a.gexf")
    nx.write_pajek(graph, tmp_path / "a.net")
    nx.write_gml(graph, tmp_path / "a.gml")
    for name, data in [
        ("links", nx.node_link_data(graph, edges="links")),
        ("edges", nx.node_link_data(graph, edges="edges")),
        ("cytoscape", nx.cytoscape_data(graph)),
    ]:
        (tmp_path / f"{name}.json").write_text(json.dumps(data))
    expected = read_network(graph)
    for path in tmp_path.iterdir():
        network = read_network(path)
        assert network == expected or path.suffix == ".gml", path.name
        assert (network.has_direction, network.has_weights) == (graph.is_directed(), True)
    gml = read_network(tmp_path / "a.gml")
    assert list(gml.labels) == list("0123") and gml.nodes_of(["cy", 1]).tolist() == [2, 1]


def test_graphml_is_read_whatever_its_attributes(tmp_path):
    network = read(
        tmp_path,
        """<graphml><key id="k" for="node"/><key id="v" attr.name="xy" attr.type="vector_float"/>
        <key id="n" for="node" attr.name="name"/>
        <key id="w" for="edge" attr.name="Weight"><default>2</default></key>
        <graph edgedefault="directed"><node id="a"><data key="n">Ann</data></node>
        <edge source="b" target="a"><data key="d9">x</data><data key="w">5</data></edge>
        <edge source="b" target="c" directed="false"/></graph></graphml>""",
    )
    assert list(network.labels) == ["a", "b", "c"] and network.nodes_of(["Ann"]).tolist() == [0]
    assert network.tries("forward", True).tolist() == [[0, 5], [2, 2]]


def test_json_links_may_count_the_nodes(tmp_path):
    nodes = [{"name": "ann"}, {"name": "bob"}, {"name": "cy"}]
    data = {"nodes": nodes, "links": [{"source": 2, "target": 0, "value": 4}]}
    network = read(tmp_path, json.dumps(data))
    assert (pairs(network), network.n) == ({frozenset(["ann", "cy"])}, 3)
    assert network.tries("forward", True).tolist() == [[4, 0]]


def test_every_section_of_a_pajek_file_counts(tmp_path):
    network = read(
        tmp_path,
        '% Made up\n*Network x\n*Vertices 5\n1 "a a" 0.1 0.2\n2 b\n3 "c"\n*Arcs :1 "likes"\n'
        "1 2 3 c Red\n*Edges\n2 3\n*Arcslist\n3 4 5\n*Edgeslist\n4 5\n"
        "*Partition p\n*Vertices 5\n1\n1\n2\n2\n2\n",
    )
    assert list(network.labels) == ["4", "5", "b", "c", "a a"]
    assert network.edges.tolist() == [[0, 1], [0, 3], [1, 3], [2, 3], [2, 4]]
    assert network.tries("forward", True).tolist() == [[1, 1], [0, 1], [0, 1], [1, 1], [0, 3]]
    assert network.nodes_of([1, "a a"]).tolist() == [4, 4]
    two_mode = read(tmp_path, "*Vertices 5 2\n*Matrix\n1 0 1\n0 1 0\n")
    assert two_mode.edges.tolist() == [[0, 2], [0, 4], [1, 3]]


def test_lax_gml_and_matrix_market(tmp_path):
    gml = 'graph [\nnode [ id 1 label "Zoë" x NaN\n] node [ id 2 ] edge [ source 1 target 2 ] ]'
    assert read(tmp_path, gml).nodes_of(["Zoë"]).tolist() == [0]
    banner = "MatrixMarket matrix coordinate pattern general\n"
    for text in (f"%{banner}4 4 1\n2 1\n", f"%%{banner}% 4 4 1\n2 1\n"):
        assert read(tmp_path, text, "a.mtx").n == 4
    assert read(tmp_path, "2 1\n3 1\n", "b.mtx").n == 3


@pytest.mark.parametrize(("inside", "advice"), [("xl/a.xml", "as CSV"), ("a.csv", "unpack it")])
def test_a_spreadsheet_or_an_archive_is_told_how_to_save_it(tmp_path, inside, advice):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr(inside, "1,2\n")
    with pytest.raises(BadInput, match=advice):
        read(tmp_path, content.getvalue())


def test_a_small_file_takes_little_memory(tmp_path):
    read(tmp_path, listing(), "imports.csv")
    tracemalloc.start()
    try:
        read(tmp_path, gzip.compress(listing().encode()), "a.gz")
        assert tracemalloc.get_traced_memory()[1] < 5_000_000
    finally:
        tracemalloc.stop()


def test_the_digest_that_stored_results_hang_on():
    assert CLEAN.digest[:16] == "ec345e354e09d7ca"


def test_a_description_from_before_columns_still_finds_its_network(tmp_path):
    stored = read(tmp_path, "0 1 2\n1 2 3\n2 3 1\n3 1 4\n4 1 1\n", columns=(1, 2)).description
    with pytest.raises(BadInput, match="which columns"):
        read_network(stored["source"])
    assert read_network({key: stored[key] for key in ("source", "sha256")}).n == 5


def test_gexf_prefers_names_and_knows_weights_that_change(tmp_path):
    network = read(
        tmp_path,
        """<gexf><graph><attributes class="edge"><attribute id="0" title="Weight"/></attributes>
        <nodes><node id="0" label="bob"/><node id="1" label="ann"/></nodes><edges>
        <edge source="0" target="1"><attvalues><attvalue for="0" value="3" start="1"/>
        <attvalue for="0" value="0" start="2"/></attvalues></edge></edges></graph></gexf>""",
    )
    assert list(network.labels) == ["ann", "bob"] and network.nodes_of([0]).tolist() == [1]
    with pytest.raises(BadInput, match="change over time"):
        network.tries("both", True)


@pytest.mark.parametrize(
    "header", ["followed,follower", "user_id,follower_id", "following,follower"]
)
def test_a_follower_is_always_the_source(tmp_path, header):
    (path := tmp_path / "a.csv").write_text(f"{header}\nstar,a\nstar,b\na,b\n")
    network = read_network(path)
    assert network.tries("forward", False).tolist() == [[0, 1], [1, 0], [1, 0]]
    assert "The source is column 'follower" in network.summary()


def test_a_comment_on_weights_is_no_header_and_padded_neighbours_are_read(tmp_path):
    (path := tmp_path / "a.txt").write_text("# Unweighted, undirected\n1 2\n2 3\n3 1\n")
    assert len(read_network(path).edges) == 3
    path.write_text("id,First,Second,Third\n1,2,3,4\n2,3,,\n3,,,\n4,2,3,\n")
    assert len(read_network(path).edges) == 6


def test_all_pairs_with_several_kinds_of_tie_are_asked_about(tmp_path):
    pairs = [(one, other) for one in range(1, 7) for other in range(1, 7)]
    rows = (f"{a},{b},{int(a + 1 == b)},{int(a + 2 == b)}\n" for a, b in pairs)
    (path := tmp_path / "a.csv").write_text("ego,alter,friend_tie,task_tie\n" + "".join(rows))
    with pytest.raises(ValueError, match="every pair has a row"):
        read_network(path)
    assert len(read_network(path, ("ego", "alter", "task_tie")).edges) == 4
