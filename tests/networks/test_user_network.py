import io
import pickle

import networkx as nx
import pyarrow.parquet as pq
import pytest

from wolfmesa import read_network
from wolfmesa.errors import BadInput
from wolfmesa.networks.accounts import read_accounts
from wolfmesa.networks.simple import UserNetwork


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (path := tmp_path / f"{len(list(tmp_path.iterdir()))}.csv").write_bytes(text.encode())
        return path

    return save


HEAD = "source,target,weight\n"
ARCS = HEAD + "1,2,2\n2,1,3\n3,2,0.5\n3,2,1\n3,4,0\n"


@pytest.mark.parametrize(
    ("text", "direction", "weighted", "tries"),
    [
        (ARCS, "forward", False, [[1, 1], [0, 1]]),
        (ARCS, "reverse", False, [[1, 1], [1, 0]]),
        (ARCS, "both", False, [[1, 1], [1, 1]]),
        (ARCS, "forward", True, [[2, 3], [0, 1.5]]),
        (ARCS, "reverse", True, [[3, 2], [1.5, 0]]),
        (ARCS, "both", True, [[5, 5], [1.5, 1.5]]),
        (HEAD + "1,2,2\n2,1,2\n", "both", True, [[2, 2]]),
        (HEAD + "1,2,2\n2,3\n", "both", True, [[2, 2], [1, 1]]),
        ("from;to;count\n1;2;0,5\n", "both", True, [[0.5, 0.5]]),
        ("from,to,Type\n1,2,Directed\n3,2,Undirected\n", "reverse", False, [[0, 1], [1, 1]]),
        ("% sym posweighted\n1 2 4\n2 1 4\n", "forward", True, [[4, 4]]),
        ("1 2 3\n2 3 1\n", "forward", True, [[3, 0], [1, 0]]),
        ("1 2 {'weight': 3}\n2 3 {}\n", "forward", True, [[3, 0], [1, 0]]),
        ("1 2 1600000000\n1 2 1600000020\n", "forward", True, [[2, 0]]),
        ("from,to,year\n1,2,1999\n1,2,2001\n", "forward", True, [[2, 0]]),
        ("1 2 0\n2 3 1\n", "both", False, [[1, 1], [1, 1]]),
        ("1 2 1\n1 3 0\n1 4 0\n2 3 0\n2 4 0\n3 4 1\n", "both", True, [[1, 1], [1, 1]]),
    ],
)
def test_tries(saved, text, direction, weighted, tries):
    assert read_network(saved(text)).tries(direction, weighted).tolist() == tries


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEAD + "1,2,-3\n", "from '1' to '2' has the weight -3"),
        (HEAD + "1,2,\n2,3,1\n", "from '1' to '2' has no number"),
        (HEAD + "1,2,high\n", "has no number"),
        ("from,to,calls,texts\n1,2,3,4\n", "which column is the weight"),
        ("".join(f"{n} {n + 1} {20 * n + 40}\n" for n in range(1, 30)), "which column"),
    ],
    ids=range(5),
)
def test_bad_weights_matter_only_when_they_are_asked_for(saved, text, cause):
    network = read_network(saved(text))
    assert network.tries("both", False).min() == 1
    with pytest.raises(BadInput, match=f"{cause}.*--columns"):
        network.tries("both", True)


def test_what_a_network_has(saved):
    def has(source):
        network = read_network(source)
        return network.has_direction, network.has_weights

    assert has(saved("1,2\n2,1\n")) == has(nx.path_graph(3)) == (False, False)
    assert has(saved(HEAD + "1,2,1\n")) == has(nx.DiGraph([(1, 2)])) == (True, False)
    assert has(saved("1,2\n1,2\n")) == has(saved(ARCS)) == (True, True)
    assert has(nx.MultiGraph([(1, 2), (2, 1)])) == (False, True)
    network = read_network(saved(ARCS))
    assert network.n == 4 and network.summary().endswith("weight 0 are no links: 1.")


def test_equality_goes_by_labels_directions_and_weights(saved):
    texts = ["1,2,1\n", "2,1,1\n", "1,2,2\n", "1,3,1\n"]
    networks = {read_network(saved(HEAD + text)) for text in texts * 2}
    assert len(networks) == 4 and len({network.digest for network in networks}) == 1
    rows = ["1,2,0.1\n", "1,2,0.2\n", "1,2,0.3\n"]
    assert len({read_network(saved(HEAD + "".join(rows[::step]))) for step in (1, -1)}) == 1
    stored = read_network(path := saved(HEAD + "1,2,1\n")).description
    path.write_text(HEAD + "1,2,10\n")
    with pytest.raises(BadInput, match="has changed"):
        read_network(stored)


def test_a_network_comes_back_from_its_table(saved):
    pajek = '*Vertices 3\n1 "x"\n2 "y"\n3 "z"\n*Arcs\n2 1 -1\n'
    for network in read_network(saved(ARCS), ("target", 1, 3)), read_network(saved(pajek)):
        pq.write_table(network.to_table(), content := io.BytesIO())
        back = UserNetwork.from_table(network.source, pq.read_table(content))
        assert back == network == pickle.loads(pickle.dumps(network))
        assert (back.description, back.summary()) == (network.description, network.summary())
        assert back.has_weights and back.nodes_of([2]).tolist() == [1]
    with pytest.raises(BadInput, match="weight -1"):
        back.tries("both", True)


NETWORK = read_network(
    nx.path_graph([7, "ann", "bob", "Zoë", "Fox, George", "Margaret Fell", "#tag", "8.0"])
)


def test_nodes_of():
    nodes = NETWORK.nodes_of([7, "7", "7.0", 7.0, " ann", "Zoe\u0308", 8])
    assert list(NETWORK.labels[nodes]) == ["7"] * 4 + ["ann", "Zoë", "8.0"]
    with pytest.raises(BadInput, match=r"unknown id 'Anne'.*did you mean 'ann'"):
        NETWORK.nodes_of(["bob", "Anne"])


@pytest.mark.parametrize(
    ("text", "accounts"),
    [
        ("bob\nann\n7.0\n7\n", {"bob": None, "ann": None, "7": None}),
        ("\ufeffid,kind\r\nbob,bot\r\n,\r\nann,\r\n", {"bob": "bot", "ann": None}),
        ("Suspects\n\nAccount\n# why\nann\n#tag\n", {"ann": None, "#tag": None}),
        ("ann\n7\nbob;bot\n", {"ann": None, "7": None, "bob": "bot"}),
        ("id\tkind\nann\t\nFox, George\tbot\n", {"ann": None, "Fox, George": "bot"}),
        ("id kind\nMargaret Fell bot\nann  # why\n", {"Margaret Fell": "bot", "ann": None}),
        ("Fox, George\nMargaret Fell\n", {"Fox, George": None, "Margaret Fell": None}),
        ('"Fox, George",bot\n', {"Fox, George": "bot"}),
        (",kind,user_id\n0,bot,ann\n", {"ann": "bot"}),
        ('"","x"\n"1","ann"\n', {"ann": None}),
        ("anm\nbob\n", {"anm": None, "bob": None}),
    ],
)
def test_accounts_as_people_save_them(saved, text, accounts):
    assert list(read_accounts(saved(text), NETWORK.knows).items()) == list(accounts.items())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("ann,bot\nann,leader\n", "line 2 .* another kind"),
        ("id,kind\n", "no accounts"),
        ("ann,bot\n,bot\n", "line 2 .* lacks an id"),
        ("ann,bob,7\n", "one id a line"),
    ],
)
def test_bad_accounts_are_refused(saved, text, cause):
    with pytest.raises(BadInput, match=f"csv: .*{cause}"):
        read_accounts(saved(text), NETWORK.knows)
