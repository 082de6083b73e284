"""JSON with nodes and links, as D3, networkx, Cytoscape, Sigma and vis.js write it."""

import json
from typing import Any

import numpy as np
import pandas as pd

from wolfmesa.errors import BadInput
from wolfmesa.networks import headings
from wolfmesa.networks.ids import normalised
from wolfmesa.networks.links import Array, Links, Weights

type Item = dict[str, Any]

_IDS = ("id", "key", "name", "label")
_LISTS = {"links", "edges"}
_WRAPPERS = ("data", "attributes")
_SHAPE = 'give "nodes", and "links" or "edges" that each have a "source" and a "target"'


def read_node_link(text: str) -> Links:
    try:
        graph = _graph(json.loads(text))
    except (ValueError, RecursionError) as error:
        raise BadInput(f"not valid JSON: {error!s:.200}") from None
    lists = [graph[key] for key in _LISTS if graph.get(key)]
    if len(lists) != 1 or not isinstance(lists[0], list | dict):
        raise BadInput(f"no one list of links found in the JSON: {_SHAPE}")
    links = list(lists[0].values()) if isinstance(lists[0], dict) else lists[0]
    if set(map(type, links)) != {dict} or not set().union(*links).isdisjoint(_WRAPPERS):
        links = list(map(_link, links))
    keys = sorted(set().union(*links))
    if not (pair := headings.named_ends(keys)):
        raise BadInput(f"the links have no source and target: {_SHAPE}")
    ends = [link.get(key) for key in (keys[n] for n in pair) for link in links]
    if None in ends:
        link = links[ends.index(None) % len(links)]
        raise BadInput(f"the link {json.dumps(link):.80} lacks a node: an edge needs two")
    ids, names, places = _resolved(_nodes(graph.get("nodes") or []), ends)

    weights = Weights()
    if found := headings.weight_among(keys):
        weights = Weights.of([link.get(keys[found[0]]) for link in links])
    options = graph.get("options")
    undirected: Any = graph.get("directed") in (False, "false")
    undirected |= isinstance(options, dict) and options.get("type") == "undirected"
    if {"directed", "undirected"} & set(keys):
        ways = (link.get("undirected", not link.get("directed", not undirected)) for link in links)
        undirected = np.fromiter(map(bool, ways), bool)
    source, target = places.reshape(2, -1)
    return Links(ids, source, target, weights, undirected, names).by_name()


def _graph(value: Any) -> Item:
    """The object that holds the lists, out of its wrappers."""
    if isinstance(value, list):  # Links alone, or Cytoscape's elements.
        wrapped = [each for each in value if isinstance(each, dict) and "data" in each]
        if nodes := [each for each in wrapped if "source" not in _flat(each)]:
            return {"nodes": nodes, "edges": [each for each in wrapped if "source" in _flat(each)]}
        return {"edges": value}
    if not isinstance(value, dict):
        return {}
    graph: Item = {key.lower(): each for key, each in value.items()}
    wrapper = next((key for key in ("elements", "graph", "data") if key in graph), None)
    return graph | _graph(graph[wrapper]) if wrapper and not graph.keys() & _LISTS else graph


def _flat(item: Item) -> Item:
    for key in _WRAPPERS:
        if isinstance(item.get(key), dict):
            item = item[key] | item
    return item


def _link(link: Any) -> Item:
    if isinstance(link, dict):
        return _flat(link)
    if isinstance(link, list) and len(link) in (2, 3):
        rest = (
            link[2] if link[2:] and isinstance(link[2], dict) else {"score": link[2:] and link[2]}
        )
        return (rest if link[2:] else {}) | {"source": link[0], "target": link[1]}
    raise BadInput(f"{json.dumps(link):.60} is no link: {_SHAPE}")


def _nodes(nodes: Any) -> list[Item]:
    if isinstance(nodes, dict):
        nodes = [(each if type(each) is dict else {}) | {"id": key} for key, each in nodes.items()]
    if not isinstance(nodes, list):
        raise BadInput(f'"nodes" is no list: {_SHAPE}')
    items = (_flat(node) if isinstance(node, dict) else {"id": node} for node in nodes)
    return [{key.lower(): value for key, value in item.items()} for item in items]


def _text(value: Any) -> str:
    if isinstance(value, dict):  # Once it has run, D3 puts the nodes themselves into the links.
        value = next((value[key] for key in (*_IDS, "index") if key in value), value)
    return str(value) if type(value) is int else normalised(str(value))


def _resolved(nodes: list[Item], ends: list[Any]) -> tuple[list[str], Any, Array]:
    """The nodes' ids, their names if any, and the position of each end."""
    if not set(map(type, ends)) <= {int, str}:
        ends = list(map(_text, ends))
    which, distinct = pd.factorize(np.array(ends, object))
    spelt = list(map(_text, distinct))
    nodes = nodes or [{"id": text} for text in dict.fromkeys(spelt)]
    fields = {
        key: [_text(node[key]) for node in nodes]
        for key in (*_IDS, *nodes[0])
        if all(node.get(key) is not None for node in nodes) and (key in _IDS or key.endswith("id"))
    }
    names = fields.get("name") or fields.get("label")
    counted = all(type(end) is int and 0 <= end < len(nodes) for end in distinct)
    for key, ids in fields.items():
        place = {each: number for number, each in enumerate(ids)}
        # Where links count the nodes, a name that is a number is still only a name.
        if place.keys() >= set(spelt) and not (counted and key in ("name", "label")):
            unique = {each: number for number, each in enumerate(place)}  # Some list a node twice.
            names = names and [names[number] for number in place.values()]
            return list(unique), names, np.array([unique[text] for text in spelt])[which]
    ids = next(iter(fields.values()), [])
    if counted:
        ids = ids if len(set(ids)) == len(nodes) else list(map(str, range(len(nodes))))
        return ids, names, distinct.astype(int)[which]
    known = set(ids or map(str, range(len(nodes))))
    lost = next((text for text in spelt if text not in known), ends[0])
    raise BadInput(f'a link names {lost!r:.60}, which is not among the "nodes"')
