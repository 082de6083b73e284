import networkx as nx
import numpy as np
import pytest
from scipy import stats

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
