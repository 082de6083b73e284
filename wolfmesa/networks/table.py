"""Tables with a row a link: where the header is, which columns are the ends, and their nodes."""

import re
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wolfmesa.errors import BadInput, unknown
from wolfmesa.networks import headings
from wolfmesa.networks.columns import (
    Column,
    Pair,
    belie_their_headings,
    ends_of,
    numbered_apart,
    overlap,
    weights_of,
)
from wolfmesa.networks.ids import normalised
from wolfmesa.networks.links import Array, Links
from wolfmesa.networks.rows import NUMBER, SAMPLE, Rows, matches
from wolfmesa.networks.simple import Columns

_WHOLE = r"^-?\d+$"
_MISSING = r"^(|NA|N/A|#N/A|NaN|nan|NULL|null|None|<NA>|\\N)$"
_MAX_COMPARED = 24  # Columns, each with every other.


def read_table(rows: Rows, commented: list[str], given: Columns | None) -> Links:
    """`commented` is the comment right above the rows, which may be their header."""
    first, head = _header(rows, commented, given)
    body = rows.below(first)
    if not len(body):
        raise BadInput("the file has a header but no edges")
    columns = _columns(body, head)
    chosen = [_position(entry, columns) for entry in given or ()]
    named = (
        (chosen[0], chosen[1]) if chosen else headings.named_ends(c.heading or "" for c in columns)
    )
    if named and not chosen and belie_their_headings(columns, named):
        raise ask_for_columns(rows.below(max(first - 1, 0)))
    ends = named or ends_of(columns[:_MAX_COMPARED])
    if not ends or (not named and _has_third_end(body, columns, ends)):
        raise ask_for_columns(rows.below(max(first - 1, 0)))
    if len(set(chosen)) < len(chosen):
        raise BadInput("columns names one column twice")
    if not chosen and headings.is_follower(columns[ends[1]].heading or ""):
        ends = ends[1], ends[0]  # So that `reverse` means the same for every list of followers.
    one, other = (columns[n] for n in ends)
    links = _nodes(body, one, other, named=bool(named), case_matters=bool(given))
    if not head:
        _check_first_row(body, links, indexed=0 not in ends and columns[0].rising)

    usual = headings.plain(one.heading or "") in ("source", "from") and not given
    if not usual and (len(columns) > 2 or one.heading):
        names = (repr(columns[n].heading) if columns[n].heading else n + 1 for n in ends)
        links = links._replace(
            notes=("The source is column {}, and the target {}.".format(*names),)
        )
    kinds = (c.text for c in columns if headings.plain(c.heading or "") == "type")  # Gephi's.
    links = links._replace(
        weights=weights_of(columns, ends, columns[chosen[2]] if chosen[2:] else None),
        undirected=next((matches(kind, "(?i)^undirected$") for kind in kinds), False),
        skipped_lines=first,
    )
    if headings.two_kinds(one.heading or "", other.heading or "") and one.numeric:
        shared = one.distinct + other.distinct > len(links.labels)
        return links.two_mode(str(one.heading), str(other.heading)) if shared else links
    if not named and numbered_apart(one, other):
        raise BadInput(
            "each end counts from the start, as if they were two kinds of node: if so, head the "
            f"columns user,item; if not, give --columns {ends[0] + 1},{ends[1] + 1}"
        )
    return links


def ask_for_columns(rows: Rows) -> BadInput:
    shown = " / ".join(f"{row!r:.60}" for row in rows.lines.text[:3].to_pylist())
    return BadInput(
        f"it is not clear which columns are the ends of a link in {shown}: "
        "give one edge a line, and name its columns, counted from 1, as --columns SOURCE,TARGET"
    )


def _header(rows: Rows, commented: list[str], given: Columns | None) -> tuple[int, list[str]]:
    """The first row that is an edge, and the headings if there are any."""
    opening, closing = rows.fields[:SAMPLE].to_pylist(), rows.fields[-SAMPLE:].to_pylist()
    wanted = {entry.lower() for entry in given or () if isinstance(entry, str)}
    width = max(map(len, closing[-3:]))
    numeric = {
        n for n in range(width) if 2 * _numbers(r[n] for r in closing if r[n:]) >= len(closing)
    }

    for number, row in enumerate(opening):
        ends = headings.named_ends(row)
        # node1,node2 may be an edge among others of its kind.
        if ends and not (row[ends[0]].endswith("1") and _recur(rows, number, ends)):
            if any(_numbers(above[:2]) == 2 for above in opening[:number]):
                raise rows.lines.refuse(
                    number, "is a header in the middle of the edges: keep one list"
                )
            return number + 1, row
        if wanted and wanted <= {field.lower() for field in row}:
            return number + 1, row
    for number, row in enumerate(opening):
        below = rows[number + 1] if number + 1 < len(rows) else []
        words = not _numbers(row[:2] if numeric >= {0, 1} else row)
        lone = sum(map(bool, row)) < 2 and (row[0] or width > 2)
        if lone or (words and numeric >= {0, 1} and not _numbers(below)):
            continue  # A title.
        if not row[0] and any(below) and (words or row[1:3] == ["0", "1"]):
            return number + 1, row  # R and pandas give the row names no heading.
        over_numbers = any(not re.match(_MISSING, row[n]) for n in numeric if row[n:])
        sounds = headings.sound_like_header(row[:_MAX_COMPARED], opening[number + 1 :])
        if words and (over_numbers or sounds) and not _recur(rows, number, (0, 1)):
            return number + 1, row if len(row) >= width - 1 else []
        heads = headings.named_ends(commented) or headings.weight_among(commented[2:]) or wanted
        return number, commented if heads and len(commented) == len(row) else []
    raise BadInput("no edges found: give two node ids a line, as in 1,2")


def _numbers(fields: Iterable[str]) -> int:
    return sum(bool(re.match(NUMBER, field)) for field in fields)


def _recur(rows: Rows, number: int, ends: Pair) -> bool:
    """Whether a row's two names are nodes further down, and not just the same header again."""
    names = pa.array([rows[number][n] for n in ends], pa.large_string())
    one, other = (np.asarray(pc.is_in(rows.below(number + 1).column(n), names)) for n in ends)
    return bool((one != other).any())


def _columns(body: Rows, head: list[str]) -> list[Column]:
    width = max(len(head), min(int(body.widths.max()), 4 * _MAX_COMPARED), 2)
    columns = [Column(body.column(n)) for n in range(width)]
    left = columns[0]
    # R's write.table leaves out the heading of the row names. Others leave out the weight's.
    short = head and (body.widths == len(head) + 1).all() and not columns[-1].empty
    if short and left.distinct == len(body):
        quoted = body.lines.text[0].as_py().startswith('"')
        if quoted or (width > 2 and overlap(*columns[1:3]).score > overlap(*columns[:2]).score):
            head = ["", *head]
        elif left.counts_rows:
            return columns
    for column, heading in zip(columns, head, strict=False):
        column.heading = heading
    return columns


def _position(entry: int | str, columns: list[Column]) -> int:
    if isinstance(entry, int):
        if entry > len(columns):
            raise BadInput(f"there is no column {entry}: the table has {len(columns)}")
        return entry - 1
    names = [(column.heading or "").lower() for column in columns]
    if not any(names):
        raise BadInput(f"no column is headed {entry!r}: count the columns from 1")
    if entry.lower() not in names:
        raise unknown("column", entry, (column.heading for column in columns if column.heading))
    return names.index(entry.lower())


def _has_third_end(body: Rows, columns: list[Column], ends: Pair) -> bool:
    """As in lists of neighbours. Weights look like numbered nodes, but every row has one."""
    if len(columns) <= (after := max(ends) + 1):
        return False
    names = columns[after].coded[0]
    names = names.filter(~matches(names, "^$"))
    known = pc.is_in(names, pa.concat_arrays([columns[n].coded[0] for n in ends]))
    ragged = len(names) < columns[after].distinct or body.widths.min() < body.widths.max()
    return (pc.mean(known).as_py() or 0) >= 0.5 and (ragged or not columns[after].numeric)


def _nodes(body: Rows, one: Column, other: Column, named: bool, case_matters: bool) -> Links:
    merged = pc.dictionary_encode(pa.concat_arrays([one.coded[0], other.coded[0]]))
    labels, place = merged.dictionary, np.asarray(merged.indices)
    source, target = place[one.coded[1]], place[one.distinct + other.coded[1]]

    def refuse_any(flagged: Array, problem: str) -> None:
        if flagged.any():
            raise body.lines.refuse(int((flagged[source] | flagged[target]).argmax()), problem)

    lacking = matches(labels, _MISSING)
    for node in np.flatnonzero(lacking):  # A quoted NA is a name.
        lines = body.lines.text.filter((source == node) | (target == node))
        lacking[node] = not (name := labels[node].as_py()) or not matches(lines, f'"{name}"').all()
    refuse_any(lacking, "lacks a node: an edge needs two")
    refuse_any(matches(labels, r"^\d[.,]\d+[eE]\+\d\d$"), "has an id that a spreadsheet rounded")
    whole = matches(labels, _WHOLE)
    heading = pa.array([one.heading, other.heading], labels.type)
    again = np.asarray(pc.is_in(labels, heading)) | matches(labels, "(?i)^(source|target|from|to)$")
    if (repeated := again[source] & again[target] & (source != target)).any():
        raise body.lines.refuse(int(repeated.argmax()), "is a second header: keep one list")
    if (whole[source] & whole[target]).mean() >= (0.9 if named else 0.5):
        refuse_any(~whole, "has a name among numbered nodes: remove it, or give it a number")
    if not whole.all() and not case_matters:
        lower = np.asarray(pc.dictionary_encode(pc.utf8_lower(labels)).indices)
        if (twice := np.flatnonzero(lower != np.arange(lower.size))).size:
            spellings = " and ".join(repr(labels[n].as_py()) for n in (lower[twice[0]], twice[0]))
            refuse_any(
                np.arange(lower.size) == twice[0],
                f"has one of {spellings}, which differ only in letter case: spell the name one "
                "way, or keep the two apart by giving --columns",
            )
    return Links(labels, source, target)


def _check_first_row(body: Rows, links: Links, indexed: bool) -> None:
    """Under no header, a first row may be one if its names appear nowhere else."""
    ends = links.source[0], links.target[0]
    names = [links.labels[node].as_py() for node in ends]
    recurs = [node in links.source[1:] or node in links.target[1:] for node in ends]
    row = list(map(normalised, body[0]))
    if row == [str(n) for n in range(len(row))]:  # pandas numbers its columns.
        alone = not recurs[0] if names[0] == "0" else not indexed
        doubtful = not (any(recurs) or indexed) or (alone and body.separator in ",;")
        advice = "delete it if it is a header"
    else:
        words = all(map(headings.kind_of_node, names))
        # One name of a header may be a node's by accident.
        worded = any(not re.match(NUMBER, f) and headings.weight_among([f]) for f in row)
        doubtful = _numbers(names) < 2 and (words or worded or not any(recurs))
        advice = f"if it is a header, give --columns {','.join(names)!r:.60}"
    if doubtful:
        raise body.lines.refuse(
            0, f"may be a header or an edge: {advice}; if not, put source,target above it"
        )
