"""Pajek's networks. networkx drops lists of neighbours and later sections of these in silence."""

import re

import numpy as np

from wolfmesa.errors import BadInput
from wolfmesa.networks.ids import normalised
from wolfmesa.networks.links import Array, Links, Weights
from wolfmesa.networks.simple import check_size

_SECTION = re.compile(r"\n[ \t]*\*[ \t]*(\w+)(.*)")
_FIELD = re.compile(r'"(.*?)"(?=\s|$)|(\S+)')
_LINKS = ("arcs", "edges", "links", "arcslist", "edgeslist", "matrix")
# In a project file these follow the network, each with a *Vertices line of its own.
_OTHER_DATA = ("partition", "vector", "permutation", "cluster", "hierarchy")


def read_pajek(text: str) -> Links:
    parts = _SECTION.split("\n" + text)
    vertices, inside = None, True
    found: list[tuple[Array, Array, Array, Array]] = []
    for title, rest, body in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        section = title.lower()
        lines = [row for line in body.split("\n") if (row := line.strip()) and row[0] not in "%#"]
        if section == "network" or section in _OTHER_DATA:
            inside = section == "network"
        elif not inside:
            continue
        elif section == "vertices" and vertices:
            raise BadInput("the file has several networks: keep one")
        elif section == "vertices":
            vertices = _Vertices(rest, lines)
        elif section not in _LINKS or not vertices:
            raise BadInput(f"not valid Pajek: *{title:.40} is unknown, or comes before *Vertices")
        else:
            read = _matrix if section == "matrix" else _lists if "list" in section else _pairs
            source, target, weights = read(vertices, lines)
            undirected = section.startswith("edges") or (
                read is _matrix and vertices.first_mode > 0
            )
            found.append((source, target, weights, np.full(source.size, undirected)))
    if not vertices or not found:
        raise BadInput("the network has no edges")
    source, target, weights, ways = map(np.concatenate, zip(*found, strict=True))
    return Links(vertices.ids, source, target, Weights(weights), ways, vertices.names).by_name()


def _fields(line: str) -> list[str]:
    return [a or b for a, b in _FIELD.findall(line)] if '"' in line else line.split()


class _Vertices:
    def __init__(self, sizes: str, lines: list[str]) -> None:
        if not (counts := re.match(r"\s*(\d+)(?:\s+(\d+))?", sizes)):
            raise BadInput("not valid Pajek: *Vertices is followed by no number")
        self.n, self.first_mode = int(counts[1]), int(counts[2] or 0)
        check_size(self.n, 0)
        rows = [[*_fields(line), ""] for line in lines]
        named = {row[0].lstrip("0") or "0": normalised(row[1].strip()) for row in rows}
        self.ids = [str(number + 1) for number in range(self.n)]
        if not named.keys() <= set(self.ids):  # Some programs count from 0, or keep their ids.
            self.ids = list(named)
        if len(self.ids) != self.n or len(named) < len(rows) or self.first_mode > self.n:
            raise BadInput(
                f"not valid Pajek: *Vertices {sizes.strip():.40} does not fit the numbers of the "
                f"{len(rows):,} vertices that follow"
            )
        self.names = [named.get(each, "") for each in self.ids] if any(named.values()) else None
        self._nodes = {name: node for node, name in enumerate(self.names or ())}
        if len(self._nodes) < self.n or any(name.isdecimal() for name in self._nodes):
            self._nodes = {}  # An edge may give names for numbers, where that is clear.
        self._nodes |= {each: node for node, each in enumerate(self.ids)}

    def nodes(self, ids: list[str]) -> Array:
        nodes = self._nodes
        try:
            return np.array([nodes[i] if i in nodes else nodes[i.lstrip("-0")] for i in ids], int)
        except KeyError as error:
            raise BadInput(f"not valid Pajek: a link names {error!s:.60}, no vertex") from None


def _pairs(vertices: _Vertices, lines: list[str]) -> tuple[Array, Array, Array]:
    sources, targets, weights = [], [], []
    for line in lines:
        if len(row := _fields(line)) < 2:
            raise BadInput(f"not valid Pajek: {line!r:.60} lacks a node: an edge needs two")
        if row[0][-1] == ":":  # The number of its relation.
            row = [*row[1:], "1"]
        sources.append(row[0])
        targets.append(row[1])
        # A colour or a span of time may stand in the weight's place.
        weights.append(row[2] if len(row) > 2 and row[2][:1] in "0123456789+-.N" else "1")
    values = Weights.of(weights).values
    return (
        vertices.nodes(sources),
        vertices.nodes(targets),
        np.ones(0) if values is None else values,
    )


def _lists(vertices: _Vertices, lines: list[str]) -> tuple[Array, Array, Array]:
    rows = list(map(_fields, lines))
    source = np.repeat(vertices.nodes([row[0] for row in rows]), [len(r) - 1 for r in rows] or 0)
    return source, vertices.nodes([each for row in rows for each in row[1:]]), np.ones(source.size)


def _matrix(vertices: _Vertices, lines: list[str]) -> tuple[Array, Array, Array]:
    shape = vertices.first_mode or vertices.n, vertices.n - vertices.first_mode
    try:
        cells = np.array(" ".join(lines).split(), float).reshape(shape)
    except ValueError:
        raise BadInput(
            "not valid Pajek: *Matrix needs {:,} by {:,} numbers".format(*shape)
        ) from None
    source, target = np.nonzero(cells)
    return source, target + vertices.first_mode, cells[source, target]
