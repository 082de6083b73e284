"""GraphML and GEXF. Only nodes, names, edges and weights are read, so nothing else can fail."""

from typing import Any
from xml.parsers import expat

import numpy as np
import pyarrow as pa

from wolfmesa.errors import BadInput
from wolfmesa.networks import headings
from wolfmesa.networks.links import Links, Weights

_NAMES = ("label", "name")
_UNDIRECTED = {"undirected": True, "mutual": True, "false": True, "directed": False, "true": False}


def read_markup(content: bytes) -> Links:
    reader = _Reader()
    try:
        reader.parser.Parse(content.lstrip(), True)
    except BadInput:
        raise
    except KeyError as error:
        line = reader.parser.CurrentLineNumber
        raise BadInput(f"not valid {reader.format}: line {line:,} lacks {error}") from None
    except (expat.ExpatError, LookupError, ValueError) as error:  # Or an unknown encoding.
        raise BadInput(f"not valid {reader.format}: {error!s:.200}") from None
    return reader.links()


class _Reader:
    def __init__(self) -> None:
        self.parser = expat.ParserCreate(intern=None)
        self.parser.buffer_text = True
        self.parser.StartElementHandler = self._root
        self.format, self.graphs, self.default_undirected = "XML", 0, True
        self.nodes: dict[str, int] = {}
        self.ends: list[str] = []
        self.undirected: list[bool] = []
        self.keys: dict[str, dict[str, str]] = {"node": {}, "edge": {}}  # The attributes' names.
        self.values: dict[tuple[str, str], dict[int, str]] = {}  # By owner and name.
        self.timed: set[str] = set()  # The attributes of edges that change over time.
        self.defaults: dict[str, str] = {}
        self.owner, self.number = "graph", 0  # The node or edge that is being read.
        self.key, self.scope = "", ""  # The attribute that is being declared, and for what.

    def _root(self, tag: str, _: dict[str, str]) -> None:
        name = tag.rpartition(":")[2]
        if name not in ("graphml", "gexf"):
            raise BadInput(f"<{name:.40}> is neither GraphML nor GEXF: export the network as one")
        self.format = "GEXF" if name == "gexf" else "GraphML"
        self.prefix = tag.removesuffix(name)
        self.parser.StartElementHandler = self._start

    def _start(self, tag: str, given: dict[str, str]) -> None:
        nodes, tag = self.nodes, tag.removeprefix(self.prefix)
        if tag == "edge":
            self.owner, self.number = tag, len(self.undirected)
            self.ends += given["source"], given["target"]
            way = given.get("directed") or given.get("type")
            default = self.default_undirected
            self.undirected.append(_UNDIRECTED.get(way.lower(), default) if way else default)
            if "weight" in given:
                self._place("weight")[self.number] = given["weight"]
        elif tag == "node":
            self.owner, self.number = tag, nodes.setdefault(given["id"], len(nodes))
            if "label" in given:
                self._place("label")[self.number] = given["label"]
        elif tag in ("data", "attvalue") and self.owner != "graph":
            key = given.get("key") or given.get("for") or given.get("id", "")
            name = self.keys[self.owner].get(key, key)
            if "value" in given:
                if self.owner == "edge" and given.keys() & {"start", "end", "timestamp"}:
                    self.timed.add(name)
                self._place(name)[self.number] = given["value"]
            elif self.owner == "edge" or name in _NAMES:
                self._keep_text(self._place(name), self.number)
        elif tag == "y:NodeLabel" and self.owner == "node":  # yEd's.
            self._keep_text(self._place("label"), self.number)
        else:
            self._declare(tag, given)

    def _declare(self, tag: str, given: dict[str, str]) -> None:
        if tag == "graph":
            self.graphs += 1
            way = given.get("edgedefault") or given.get("defaultedgetype") or ""
            self.default_undirected = _UNDIRECTED.get(way.lower(), True)
        elif tag == "attributes":
            self.scope = given.get("class", "")
        elif tag in ("key", "attribute") and "id" in given:
            self.key = (given.get("attr.name") or given.get("title") or given["id"]).lower()
            self.scope = given.get("for", "all") if tag == "key" else self.scope
            for owner in self.keys.keys() & ({self.scope} if self.scope != "all" else self.keys):
                self.keys[owner][given["id"]] = self.key
        elif tag == "default" and self.scope != "node":
            self._keep_text(self.defaults, self.key)
        elif tag == "hyperedge":
            raise BadInput("the file has hyperedges: give each edge two ends")

    def _place(self, name: str) -> dict[int, str]:
        return self.values.setdefault((self.owner, name), {})

    def _keep_text(self, place: dict[Any, str], key: object) -> None:
        """The text up to the next closing tag. Between such, no handler slows the parser."""
        parts: list[str] = []

        def end(_: str) -> None:
            place[key] = "".join(parts).strip()
            self.parser.CharacterDataHandler = self.parser.EndElementHandler = None

        self.parser.CharacterDataHandler, self.parser.EndElementHandler = parts.append, end

    def links(self) -> Links:
        if self.graphs > 1:
            raise BadInput(f"the file has {self.graphs} graphs, nested or in a row: keep one")
        weights = Weights()
        named = list({name for owner, name in self.values if owner == "edge"} | set(self.defaults))
        if found := headings.weight_among(named):
            name = named[found[0]]
            given, default = self.values.get(("edge", name), {}), self.defaults.get(name)
            weights = Weights.of([given.get(n, default) for n in range(len(self.undirected))])
            if name in self.timed:
                weights = Weights(problem="the weights change over time: export one for each edge")
        names = next((self.values[key] for n in _NAMES if (key := ("node", n)) in self.values), {})
        # An edge may name a node that is not declared.
        ids = pa.array([*self.nodes, *self.ends], pa.large_string()).dictionary_encode()
        source, target = np.asarray(ids.indices)[len(self.nodes) :].reshape(-1, 2).T
        labels, undirected = ids.dictionary.to_pylist(), np.array(self.undirected, bool)
        aliases = [names.get(node) for node in range(len(labels))] if names else None
        links = Links(labels, source, target, weights, undirected, aliases)
        return links.by_name() if self.format == "GEXF" else links
