"""Pajek's networks. networkx drops lists of neighbours and later sections of these in silence."""

import re
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wolfmesa.errors import BadInput
from wolfmesa.networks.ids import all_normalised, as_text
from wolfmesa.networks.links import Array, Links, Weights
from wolfmesa.networks.rows import Rows, lines_and_comments, matches, numbers, split
from wolfmesa.networks.simple import check_size

_SECTION = re.compile(r"\n[ \t]*\*[ \t]*(\w+)(.*)")
_VERTEX = r'^\s*0*(?P<id>\S+)\s*(?:"(?P<quoted>.*?)"(?:\s|$)|(?P<bare>\S*))'
_LINKS = ("arcs", "edges", "links", "arcslist", "edgeslist", "matrix")
# In a project file these follow the network, each with a *Vertices line of its own.
_OTHER_DATA = ("partition", "vector", "permutation", "cluster", "hierarchy")


def read_pajek(text: str) -> Links:
    parts = _SECTION.split("\n" + text)
    vertices, inside, above = None, True, parts[0].count("\n")
    found: list[tuple[Array, Array, Array, Array]] = []
    for title, rest, body in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        section = title.lower()
        lines, _ = lines_and_comments(body, multiline=False)
        lines = lines._replace(number=lines.number + above)
        above += body.count("\n") + 1
        if section == "network" or section in _OTHER_DATA:
            inside = section == "network"
        elif not inside:
            continue
        elif section == "vertices" and vertices:
            raise BadInput("the file has several networks: keep one")
        elif section == "vertices":
            vertices = _Vertices(rest, lines.text)
        elif section not in _LINKS or not vertices:
            raise BadInput(f"not valid Pajek: *{title:.40} is unknown, or comes before *Vertices")
        elif len(lines.text):
            read = _matrix if section == "matrix" else _lists if "list" in section else _pairs
            source, target, weights = read(vertices, split(lines, " "))
            undirected = section.startswith("edges") or (
                read is _matrix and vertices.first_mode > 0
            )
            found.append((source, target, weights, np.full(source.size, undirected)))
    if not vertices or not found:
        raise BadInput("the network has no edges")
    source, target, weights, ways = map(np.concatenate, zip(*found, strict=True))
    return Links(vertices.ids, source, target, Weights(weights), ways, vertices.names).by_name()


class _Vertices:
    def __init__(self, sizes: str, lines: Any) -> None:
        if not (counts := re.match(r"\s*(\d+)(?:\s+(\d+))?", sizes)):
            raise BadInput("not valid Pajek: *Vertices is followed by no number")
        self.n, self.first_mode = int(counts[1]), int(counts[2] or 0)
        check_size(self.n, 0)
        listed, quoted, bare = pc.extract_regex(lines, _VERTEX).flatten()
        ids = as_text(np.arange(1, self.n + 1))
        if pc.index_in(listed, ids).null_count:  # Some programs count from 0, or keep their ids.
            ids = listed
        if len(ids) != self.n or len(listed.unique()) < len(listed) or self.first_mode > self.n:
            raise BadInput(
                f"not valid Pajek: *Vertices {sizes.strip():.40} does not fit the numbers of the "
                f"{len(listed):,} vertices that follow"
            )
        names = all_normalised(
            pc.utf8_trim_whitespace(pc.if_else(matches(bare, "."), bare, quoted))
        )
        names = names.take(pc.index_in(ids, listed))
        self.ids, self.names = ids.to_pylist(), names.to_pylist() if len(listed) else None
        # A link may give names for numbers, where that is clear.
        clear = len(names.unique()) == self.n and not matches(names, r"^\d*$").any()
        self._known = pa.concat_arrays([ids, names.fill_null(" ")]) if clear else ids

    def nodes(self, ends: Any, rows: Rows, row: Array | None = None) -> Array:
        """`row` is where each end stands, if there is not one in every row."""
        if (place := pc.index_in(ends, self._known)).null_count:
            unsigned = pc.index_in(pc.ascii_ltrim(ends, "-0"), self._known)
            place = pc.coalesce(place, unsigned)
        if place.null_count:
            first = int(np.asarray(place.is_null()).argmax())
            number = first if row is None else int(row[first])
            raise rows.lines.refuse(number, "lacks a node, or names one that *Vertices does not")
        return np.asarray(place) % max(self.n, 1)


def _pairs(vertices: _Vertices, rows: Rows) -> tuple[Array, Array, Array]:
    first = int(rows[0][0].endswith(":"))  # The number of a relation may come first.
    source, target, third = (rows.column(first + n) for n in range(3))
    # A colour or a span of time may stand in the weight's place.
    weights = np.where(matches(third, r"(?i)^([-+.\d]|nan?$|inf)"), numbers(third), 1)
    return vertices.nodes(source, rows), vertices.nodes(target, rows), weights


def _lists(vertices: _Vertices, rows: Rows) -> tuple[Array, Array, Array]:
    row = np.repeat(np.arange(len(rows)), rows.widths)
    nodes, heads = vertices.nodes(rows.fields.flatten(), rows, row), np.diff(row, prepend=-1) > 0
    return nodes[heads][row[~heads]], nodes[~heads], np.ones((~heads).sum())


def _matrix(vertices: _Vertices, rows: Rows) -> tuple[Array, Array, Array]:
    shape = vertices.first_mode or vertices.n, vertices.n - vertices.first_mode
    cells = numbers(rows.fields.flatten())
    if cells.size != shape[0] * shape[1] or np.isnan(cells).any():
        raise BadInput("not valid Pajek: *Matrix needs {:,} by {:,} numbers".format(*shape))
    source, target = np.nonzero(cells := cells.reshape(shape))
    return source, target + vertices.first_mode, cells[source, target]
