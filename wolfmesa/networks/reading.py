"""Reads a user's network whole and right, or refuses it with the cause."""

import gzip
import io
import os
import re
import zlib
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from wolfmesa.errors import BadInput
from wolfmesa.networks.simple import MAX_EDGES, UserNetwork, check_size

MAX_BYTES = 1_000_000_000
MAX_MARKUP_BYTES = 100_000_000  # networkx holds GraphML and GML at some twenty times their size.
_GML_GRAPH = re.compile(r"^\s*graph\s*\[", re.MULTILINE)


def read_network(source: Any) -> UserNetwork:
    """From a networkx graph, or from an edge list, GraphML, GML or Matrix Market file."""
    if isinstance(source, UserNetwork):
        return source
    if isinstance(source, dict) and source.keys() >= {"source", "sha256"}:
        network = read_network(source["source"])
        if network.digest != source["sha256"]:
            raise BadInput(f"{network.source} has changed since these parameters were stored")
        return network
    if hasattr(source, "nodes") and hasattr(source, "edges"):
        return _from_networkx(source, str(source))
    if not isinstance(source, str | os.PathLike):
        raise BadInput(f"network = {source!r:.60} is not allowed: give a file or a networkx graph")
    try:
        status = Path(source).stat()
        return _read_file(Path(source), (status.st_ino, status.st_size, status.st_mtime_ns))
    except UnicodeDecodeError:
        raise BadInput(f"{source}: not UTF-8 text: save it as UTF-8 (CSV UTF-8 in Excel)") from None
    except (OSError, EOFError, zlib.error) as error:
        raise BadInput(f"{source}: {getattr(error, 'strerror', None) or error}") from None
    except BadInput as error:
        raise BadInput(f"{source}: {error}") from None


@lru_cache(maxsize=4)
def _read_file(path: Path, _version: tuple[int, ...]) -> UserNetwork:
    _check_bytes(path.stat().st_size, MAX_BYTES)
    with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
        content = file.read(MAX_BYTES + 1)
    _check_bytes(len(content), MAX_BYTES)
    opening = content[:4096].decode("utf-8-sig", "ignore").replace("\0", "").lstrip()
    if opening.startswith(("<?xml", "<graphml", "<!")):
        return _from_graphml(content, str(path))
    text = io.TextIOWrapper(io.BytesIO(content), "utf-8-sig").read()
    del content
    if opening.lower().startswith("%%matrixmarket") or ".mtx" in path.name.lower():
        return _from_matrix_market(text, str(path))
    if _GML_GRAPH.search(opening) or ".gml" in path.name.lower():
        return _from_gml(text, str(path))
    if re.search(r"^\*vertices", opening, re.IGNORECASE | re.MULTILINE):
        raise BadInput("Pajek files are not read: export GraphML or an edge list")

    from wolfmesa.networks.edge_list import read_edge_list

    return read_edge_list(text, str(path))


def _check_bytes(size: int, limit: int) -> None:
    if size > limit:
        raise BadInput(f"the file is too large: the limit for its format is {limit // 10**6:,} MB")


def _from_networkx(graph: Any, source: str) -> UserNetwork:
    check_size(len(graph), 0)
    position = {node: number for number, node in enumerate(graph)}
    ends = np.fromiter((position[node] for edge in graph.edges() for node in edge), np.int32)
    return UserNetwork.of(source, [str(node) for node in graph], ends[::2], ends[1::2])


def _parsed(kind: str, read: Any, *arguments: Any, **keywords: Any) -> Any:
    try:
        return read(*arguments, **keywords)
    except MemoryError:
        raise
    except Exception as error:  # The readers raise all sorts on a malformed file.
        raise BadInput(f"not valid {kind}: {error!s:.200}") from None


def _from_graphml(content: bytes, source: str) -> UserNetwork:
    import networkx as nx

    _check_bytes(len(content), MAX_MARKUP_BYTES)
    if (graphs := len(re.findall(rb"<(?:\w+:)?graph[\s>]", content))) > 1:
        raise BadInput(f"the file has {graphs} graphs, nested or in a row: keep one")
    graph = _parsed("GraphML", nx.read_graphml, io.BytesIO(content.lstrip()), force_multigraph=True)
    return _from_networkx(graph, source)


def _from_gml(text: str, source: str) -> UserNetwork:
    import networkx as nx

    _check_bytes(len(text), MAX_MARKUP_BYTES)
    if not re.search(r"\bmultigraph\s+\d", text):  # networkx would refuse a repeated edge.
        text = re.sub(r"\bgraph\s*\[", "graph [ multigraph 1 ", text, count=1)
    return _from_networkx(_parsed("GML", nx.parse_gml, text, label="id"), source)


def _from_matrix_market(text: str, source: str) -> UserNetwork:
    from scipy.io import mminfo, mmread
    from scipy.sparse import coo_array

    content = text.strip().encode() + b"\n"
    rows, columns, entries, _, _, symmetry = _parsed("Matrix Market", mminfo, io.BytesIO(content))
    if rows != columns:
        raise BadInput(f"the matrix is {rows:,} by {columns:,}: a network's is square")
    check_size(rows, entries // 2 if entries > 2 * MAX_EDGES else 0)
    one, other = coo_array(
        _parsed("Matrix Market", mmread, io.BytesIO(content), spmatrix=False)
    ).coords
    stored = one >= other if symmetry != "general" else slice(None)
    return UserNetwork.of(source, np.arange(1, rows + 1), one[stored], other[stored])
