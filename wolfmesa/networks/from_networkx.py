"""networkx's graphs, and GML, which networkx reads."""

import re
from typing import Any

import numpy as np

from wolfmesa.errors import BadInput
from wolfmesa.networks import headings
from wolfmesa.networks.links import Links, Weights
from wolfmesa.networks.simple import check_size


def read_graph(graph: Any, weight: str = "weight") -> Links:
    check_size(len(graph), 0)
    position = {node: number for number, node in enumerate(graph)}
    ends: list[int] = []
    weights = []
    for one, other, value in graph.edges(data=weight):
        ends += position[one], position[other]
        weights.append(value)
    source, target = np.array(ends, np.intp).reshape(-1, 2).T
    labels = [str(node) for node in graph]
    return Links(labels, source, target, Weights.of(weights), not graph.is_directed())


def read_gml(text: str) -> Links:
    import networkx as nx

    # networkx would refuse a repeated edge, and any letter outside ASCII.
    text = re.sub(r"\bmultigraph\s+\d", "", text.encode("ascii", "xmlcharrefreplace").decode())
    text = re.sub(r"\bgraph\s*\[", "graph [ multigraph 1 ", text, count=1)
    text = re.sub(r"(?mi)(?<=\w )[-+]?(Inf|NaN)$", "NAN", text)  # As igraph writes them.
    try:
        graph = nx.parse_gml(text, label="id")
    except MemoryError:
        raise
    except Exception as error:  # It raises all sorts on a malformed file.
        raise BadInput(f"not valid GML: {' '.join(str(error).split()):.200}") from None
    keys = list({key for *_, given in graph.edges(data=True) for key in given})
    found = headings.weight_among(keys)
    links = read_graph(graph, keys[found[0]] if found else "weight")
    names = [str(each.get("label", each.get("name", ""))) for each in graph.nodes.values()]
    return links._replace(aliases=names if any(names) else None)
