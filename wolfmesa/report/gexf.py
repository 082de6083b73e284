"""An episode's network for Gephi, with each account coloured by the day on which it was reached."""

import io
import re
from typing import Any

import matplotlib
import networkx as nx
import pandas as pd
from matplotlib.colors import to_rgb

from wolfmesa.engine.graphs import arcs_of, graph_of
from wolfmesa.episode import Episode
from wolfmesa.report import style

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_UNREACHED = "#cccccc"


def _colour(colour: Any) -> dict[str, Any]:
    red, green, blue = (round(255 * part) for part in to_rgb(colour))
    return {"color": {"r": red, "g": green, "b": blue, "a": 1.0}}


def to_gexf(episode: Episode) -> bytes:
    """The network is that of day 0."""
    p, agents = episode.parameters, episode.agents
    graph = nx.DiGraph() if p.directed else nx.Graph()
    days = agents["reached_day"].dropna()
    first, span = (days.min(), max(1, days.max() - days.min())) if len(days) else (0, 1)
    shades = {
        day: _colour(matplotlib.colormaps["viridis"]((day - first) / span)) for day in set(days)
    }
    for node in range(p.accounts):
        graph.add_node(node, role="silent", viz=_colour(_UNREACHED))
    for agent in agents.to_dict("records"):
        attributes = graph.nodes[agent["node"]]
        attributes |= {name: agent[name] for name in ("role", "harmful", "reached", "loss")}
        attributes["label"] = _NOT_IN_XML.sub("\ufffd", agent["label"])
        if not pd.isna(day := agent["reached_day"]):
            attributes |= {"reached_day": day, "viz": shades[day]}
        if agent["harmful"]:
            attributes["viz"] = _colour(style.VERMILION)
    sender, receiver, tries = arcs_of(p, graph_of(p, episode.seed))
    pairs = zip(sender.tolist(), receiver.tolist(), strict=True)
    if tries.size:
        graph.add_weighted_edges_from(
            (*pair, w) for pair, w in zip(pairs, tries.tolist(), strict=True)
        )
    else:
        graph.add_edges_from(pairs)
    nx.write_gexf(graph, content := io.BytesIO(), version="1.2draft")
    return content.getvalue()
