"""Reads a user's network whole and right, or refuses it with the cause."""

import os
import re
from collections.abc import Iterable
from functools import lru_cache
from numbers import Integral
from pathlib import Path
from typing import Any

from wolfmesa.errors import BadInput
from wolfmesa.networks.from_networkx import read_gml, read_graph
from wolfmesa.networks.links import Links
from wolfmesa.networks.opening import bytes_of, check_bytes, naming, text_of
from wolfmesa.networks.simple import Columns, UserNetwork

MAX_PARSED_BYTES = 100_000_000  # GML and JSON are held at some twenty times their size.
# A file is known by how it opens. Whatever is none of these is a table.
_FORMATS = {
    "XML": r"\A<(\?xml|!|(\w+:)?(graphml|gexf|html)\b)",
    "Matrix Market": r"\A%+ ?matrixmarket",
    "Pajek": r"^[ \t]*\*[ \t]*vertices\b",
    "GML": r"\A(?:(?!.*\{).*\n)*?[ \t]*graph\s*\[",
    "JSON": r'\A(\{\s*["}]|\[\s*[\[{])',
}
# These would pass for tables, and be read as another graph.
_NOT_READ = {
    "Graphviz": r"^\s*(strict\s+)?(di)?graph\b[^\n,;]*\s*\{\s*(?!['}])",
    "UCINET DL": r"\Adl\b[\s,]*(n[rcm]?\s*[= ]\s*\d|format)",
    "GDF": r"^nodedef>",
    "Tulip": r"\A\(tlp\b",
    "LEDA": r"^LEDA\.GRAPH",
    "VNA or NWB": r"^\*(node data|nodes)\b",
}
_NOT_READ_SUFFIXES = {".lgl": "LGL", ".tgf": "TGF", ".metis": "METIS"}


def read_network(source: Any, columns: Iterable[int | str] | None = None) -> UserNetwork:
    """Read a network from a file or a networkx graph, so that many episodes can share it.

    `columns` names a table's source, target and optionally weight, by heading or counted from 1.
    """
    given = _checked(columns)
    if isinstance(source, UserNetwork):
        if given not in (None, source.columns):
            raise BadInput(f"{source} is already read: give columns with its file")
        return source
    if isinstance(source, dict) and source.keys() >= {"source", "sha256"}:
        try:
            network = read_network(source["source"], given or source.get("columns"))
        except BadInput as error:
            # 0.1.0 took the first two columns unasked, and the digest shows whether these are they.
            if given or "content" in source:
                raise
            try:
                network = read_network(source["source"], (1, 2))
            except BadInput:
                raise error from None
        if network.digest != source["sha256"] or (
            "content" in source and network.content_digest != source["content"]
        ):
            raise BadInput(f"{network.source} has changed since these parameters were stored")
        return network
    if hasattr(source, "nodes") and hasattr(source, "edges"):
        if given:
            raise BadInput("columns are for tables, and this is a networkx graph")
        return UserNetwork.of(str(source), read_graph(source))
    if not isinstance(source, str | os.PathLike):
        raise BadInput(f"network = {source!r:.60} is not allowed: give a file or a networkx graph")
    with naming(source):
        status = Path(source).stat()
        return _read_file(Path(source), given, (status.st_ino, status.st_size, status.st_mtime_ns))


def _checked(columns: Any) -> Columns | None:
    if columns is None:
        return None
    listed = columns.split(",") if isinstance(columns, str) else columns
    entries = list(listed) if isinstance(listed, Iterable) else []
    texts = [str(each).strip() for each in entries if isinstance(each, str | Integral)]
    if len(texts) != len(entries) or len(texts) not in (2, 3) or _any_below_one(texts):
        raise BadInput(
            f"columns = {columns!r:.60} is not allowed: give the source, the target and "
            "optionally the weight, each by its heading or counted from 1"
        )
    return tuple(int(text) if text.isdecimal() else text for text in texts)


def _any_below_one(texts: list[str]) -> bool:
    return any(re.fullmatch(r"0*|-\d+", text) for text in texts)


@lru_cache(maxsize=4)
def _read_file(path: Path, columns: Columns | None, _version: tuple[int, ...]) -> UserNetwork:
    return UserNetwork.of(str(path), _links(path, columns), columns)


def _format(path: Path, content: bytes) -> str:
    opening = content[:65536].decode("utf-8-sig", "ignore").replace("\0", "").replace("\r", "\n")
    opening = re.sub(r"\n\s*\n", "\n", opening).lstrip()
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    for name, pattern in (_FORMATS | _NOT_READ).items():
        if re.search(pattern, opening, re.IGNORECASE | re.MULTILINE):
            return name
    return ({".gml": "GML", ".json": "JSON"} | _NOT_READ_SUFFIXES).get(suffix, "table")


def _links(path: Path, columns: Columns | None) -> Links:
    """Each reader is imported when it is needed, since most bring pyarrow with them."""
    content = bytes_of(path)
    kind = _format(path, content)
    if kind != "table" and kind not in _FORMATS:
        raise BadInput(f"{kind} files are not read: export GraphML or an edge list")
    if kind != "table" and columns:
        raise BadInput(f"columns are for tables, and this is {kind}")
    if kind == "XML":
        from wolfmesa.networks.markup import read_markup

        return read_markup(content)
    if kind in ("GML", "JSON"):
        check_bytes(len(content), MAX_PARSED_BYTES)
    text = text_of(content)
    del content
    if kind == "GML":
        return read_gml(text)
    if kind == "JSON":
        from wolfmesa.networks.node_link import read_node_link

        return read_node_link(text)
    if kind == "Pajek":
        from wolfmesa.networks.pajek import read_pajek

        return read_pajek(text)
    if kind == "Matrix Market":
        from wolfmesa.networks.adjacency import read_matrix_market

        return read_matrix_market(text)
    from wolfmesa.networks.delimited import read_delimited

    return read_delimited(text, columns)
