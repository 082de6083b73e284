"""Plain text with rows: which kind of table it is, and what its comments declare about it."""

import re
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow.compute as pc

from wolfmesa.errors import BadInput
from wolfmesa.networks import headings
from wolfmesa.networks.adjacency import read_matrix, read_neighbours
from wolfmesa.networks.ids import as_text
from wolfmesa.networks.links import Links
from wolfmesa.networks.rows import (
    SAMPLE,
    Lines,
    Rows,
    lines_and_comments,
    matches,
    numbers,
    separator_of,
    split,
)
from wolfmesa.networks.simple import MAX_EDGES, Columns
from wolfmesa.networks.table import read_table

_KONECT = re.compile(r"^%\s*(sym|asym|bip)\s+(\w+)\s*(?:%\s*(\d+)\s+(\d+)\s+(\d+))?", re.MULTILINE)
_DIMACS = re.compile(r"^p \w+ +(\d+) +(\d+) *$", re.MULTILINE)


def read_delimited(text: str, columns: Columns | None) -> Links:
    if text.count("\n") > 2 * MAX_EDGES + SAMPLE:
        raise BadInput(f"the file has too many lines: the limit is {MAX_EDGES:,} edges")
    if _DIMACS.search(text[:9999]):
        text = _DIMACS.sub(r"# Nodes: \1 Edges: \2", re.sub(r"(?m)^[cn]\b", "# ", text))
    lines, comments = lines_and_comments(text)
    if not len(lines.text):
        raise BadInput("the file has no edges")
    remarks = "\n".join(comments.text[:50].to_pylist())
    lines, separator, commented = _without_python(lines)
    rows = split(lines, separator)
    if konect := _KONECT.search(remarks):
        commented = ["source", "target", "weight" if "pos" in konect[2] else "score", "time"]
        commented = commented[: len(rows[0])]
    elif links := None if columns else read_matrix(rows) or read_neighbours(rows):
        return links
    elif columns and _is_matrix(rows):
        raise BadInput("columns are for tables with a row a link, and this is a matrix")
    above = comments.text.filter(comments.number < lines.number[0]).to_pylist()
    if above and not commented:
        heading = above[-1].lstrip("#% \t")
        marks = re.escape(separator) if separator in heading.replace(" ", "") else r"[\s,]+"
        commented = [name.strip(' "') for name in re.split(marks, heading)]

    sizes = int(_starts_with_sizes(rows))
    links = read_table(rows.below(sizes), commented, columns)
    links = links._replace(skipped_lines=links.skipped_lines + sizes)
    if len(comments.text) and not matches(as_text(links.labels), r"(^| )-?\d+$").all():
        first = lines.number[links.skipped_lines]
        _check_hashtags(comments, first - (not headings.named_ends(commented)), separator)
    if not columns:
        _check_lists(as_text(links.labels))
    snap = re.search(r"Nodes: *\d+\s+Edges: *(\d+)", remarks)
    declared = int(snap[1] if snap else konect[3] or 0 if konect else 0)
    if declared > links.source.size:
        raise BadInput(
            f"the header declares {declared:,} edges, but {links.source.size:,} follow: cut short?"
        )
    if (konect and konect[1] != "asym") or re.search(r"(?im)^#\s*undirected graph", remarks):
        links = links._replace(undirected=True)
    return links.two_mode("left", "right") if konect and konect[1] == "bip" else links


def _is_matrix(rows: Rows) -> bool:
    """Beyond doubt: where there is any, the user's columns settle it."""
    with suppress(BadInput):
        return len(rows) > 5 and read_matrix(rows) is not None
    return False


def _without_python(lines: Lines) -> tuple[Lines, str, list[str]]:
    """Printed tuples and networkx's attributes as plain rows, with the separator and headings."""
    text, head = lines.text, []
    if matches(text[:SAMPLE], r"^(\([^()]*,[^()]*\)|\[[^][]*,[^][]*\]),?$").all():
        text = pc.replace_substring_regex(text, r"^.(.*)[)\]],?$", r"\1")
        text = pc.replace_substring_regex(text, r"""(^|, ?)'([^'"]*)'""", r'\1"\2"')
    if matches(text[-SAMPLE:], r"[\s,;]\{('.*)?\}$").any():
        weight = r"""([\s,;])\{.*'weight': (?:np\.\w+\()?'?([^,')}]*).*$"""
        text = pc.replace_substring_regex(text, weight, r"\1\2")
        text = pc.replace_substring_regex(text, r"([\s,;])\{.*\}$", r"\11")
        head = ["source", "target", "weight"]
    separator = separator_of(Lines(text, lines.number))
    if separator == "\t" and matches(text, r"^\S+ +\d+$").any():  # Typed in by hand.
        text = pc.replace_substring_regex(text, r"^(\S+) +(\d+)$", "\\1\t\\2")
    return Lines(text, lines.number), separator, head


def _starts_with_sizes(rows: Rows) -> bool:
    """Whether the first row is no edge, but the numbers of nodes and of edges."""
    sizes = [field for field in rows[0] if field]
    if not (len(sizes) in (2, 3) and all(map(str.isdecimal, sizes)) and len(rows) > 4):
        return False
    if len(set(sizes[:-1])) > 1 or int(sizes[-1]) != len(rows) - 1:
        return False
    ids = np.unique([numbers(rows.below(1).column(n)) for n in (0, 1)])
    nodes = int(sizes[0])
    if not ids[-1] <= nodes <= 2 * ids.size:
        return False
    if nodes == ids.size and (len(sizes) == 3 or len(rows) - 1 > nodes):
        return True
    if len(sizes) == 2 and len(rows) - 2 <= ids[-1] and nodes in ids:
        return False  # As in a tree or a ring, whose last ids are near its count of edges.
    raise rows.lines.refuse(
        0,
        "may be an edge or the numbers of nodes and edges: delete it if it is the numbers; "
        "if not, put source,target above it",
    )


def _check_lists(labels: Any) -> None:
    """A field that holds several nodes, or a node and a colon, is part of a list of neighbours."""
    lists = labels.filter(matches(labels, r"[,;|]|:$"))
    if 4 * len(lists) < len(labels):
        return
    parts = pc.split_pattern_regex(pc.ascii_trim(lists[:SAMPLE], "[]():"), "[,;|]").flatten()
    if (pc.mean(pc.is_in(pc.ascii_trim(parts, " '"), labels)).as_py() or 0) > 0.5:
        raise BadInput(f"{lists[0].as_py()!r:.60} is part of a list of nodes: give one edge a line")


def _check_hashtags(comments: Lines, first: int, separator: str) -> None:
    """Where nodes have names, a hashtag cannot be told from a comment."""
    tagged = matches(comments.text, rf"^[#%][^\s#%]+[{separator}]\S") & (comments.number >= first)
    if tagged.any():
        raise comments.refuse(
            int(tagged.argmax()),
            "may be an edge or a comment: quote the id, or put a space after the #",
        )
