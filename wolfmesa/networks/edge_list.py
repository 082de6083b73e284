"""Edge lists as people save them: any common separator, with comments, titles and empty rows."""

import csv
import re
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from wolfmesa.errors import BadInput
from wolfmesa.networks.simple import MAX_EDGES, Array, UserNetwork

_SAMPLE = 200
_MAX_UNNAMED_COLUMNS = 4
_WHOLE = r"-?\d+(\.0*)?"
_ENDS = (
    ("source", "target"), ("from", "to"), ("src", "dst"), ("src", "dest"), ("sender", "receiver"),
    ("source", "destination"), ("node1", "node2"), ("nodea", "nodeb"), ("id1", "id2"),
    ("fromnodeid", "tonodeid"), ("sourceid", "targetid"), ("fromid", "toid"),
    ("nodefrom", "nodeto"), ("fromnode", "tonode"),
)  # fmt: skip
_EDGE_ATTRIBUTES = {
    "", "weight", "rating", "sign", "value", "count", "time", "timestamp", "date", "type", "label",
}  # fmt: skip
_NAME_THEM = "put a header that names the source and target columns right above the edges"


class Layout(NamedTuple):
    first: int  # The first row that is an edge.
    ends: tuple[int, int]  # The columns of its two nodes.
    named: bool  # Whether a header said so.


class Rows(NamedTuple):
    text: Any
    line: Array

    def refuse(self, row: int, problem: str) -> BadInput:
        return BadInput(f"line {self.line[row]:,} ({self.text[row].as_py()!r:.60}) {problem}")


def read_edge_list(text: str, source: str) -> UserNetwork:
    if "\0" in text:
        raise BadInput("not UTF-8 text: save it as UTF-8")
    if text.count("\n") > 2 * MAX_EDGES + _SAMPLE:
        raise BadInput(f"the file has too many lines: the limit is {MAX_EDGES:,} edges")
    rows, comments = _rows_and_comments(text)
    if not len(rows.text):
        raise BadInput("the file has no edges")
    separator = _separator(rows.text[-_SAMPLE:].to_pylist())
    rows = rows._replace(text=_tidied(rows.text, separator))
    layout = _layout(rows, separator)
    edges = Rows(rows.text[layout.first :], rows.line[layout.first :])
    labels, one, other = _nodes(edges, separator, layout)

    if not _all_whole(labels):
        _check_hashtags(edges, comments, separator)
    # pandas numbers its columns, so even 0,1 may be a header.
    doubtful = not _all_whole(labels) or labels.take([one[0], other[0]]).to_pylist() == ["0", "1"]
    if (
        doubtful
        and not layout.named
        and not np.isin([one[1:], other[1:]], [one[0], other[0]]).any()
    ):
        raise edges.refuse(0, f"may be a header or an edge: {_NAME_THEM}")
    declared = re.search(r"Nodes: *\d+\s+Edges: *(\d+)", " ".join(comments.text[:20].to_pylist()))
    if declared and int(declared[1]) > one.size:
        raise BadInput(
            f"the header declares {int(declared[1]):,} edges, but {one.size:,} follow: cut short?"
        )
    return UserNetwork.of(source, labels.to_pandas(), one, other, layout.first)


def _rows_and_comments(text: str) -> tuple[Rows, Rows]:
    whole = pa.array([text], pa.large_string())
    lines = pc.utf8_trim(pc.split_pattern(whole, "\n").flatten(), " \xa0")
    comment = _matches(lines, r'^\s*[#%]|^"[#%] ')
    row = ~comment & ~_matches(lines, r'^[\s,;|"]*$')
    rows, comments = (
        Rows(lines.filter(which), np.flatnonzero(which) + 1) for which in (row, comment)
    )
    return rows, comments


def _matches(text: Any, pattern: str) -> Array:
    return np.asarray(pc.match_substring_regex(text, pattern))


def _separator(sample: list[str]) -> str:
    """The first of the usual ones that most rows have. A space stands for any white space."""
    bare = [re.sub(r'"[^"]*"|\s\{.*', "", row) for row in sample]
    if 2 * sum(bool(re.match(r"\s*\d+ \s*\d+(\s|$)", row)) for row in bare) > len(bare):
        return " "
    return next(
        (mark for mark in "\t;,|" if 2 * sum(mark in row for row in bare) >= len(bare)), " "
    )


def _tidied(rows: Any, separator: str) -> Any:
    """Without remarks at the end, networkx's attribute dictionaries, or padding."""
    for needle, pattern, replacement in (
        ("# ", r'\s+# [^"]*$', ""),
        ("{", r'\s\{[^"]*\}$', ""),
        ("\xa0", "\xa0", " "),
        ("\t", r"\t+", " ") if separator != "\t" else (" ", r"^(\S+) +(\d+)$", "\\1\t\\2"),
        ("  ", " +", " ") if separator == " " else (' "', rf'[{separator}] +"', f'{separator}"'),
    ):
        if pc.any(pc.match_substring(rows, needle)).as_py():
            rows = pc.replace_substring_regex(rows, pattern, replacement)
    return pc.utf8_trim(rows, " ")


def _fields(row: str, separator: str) -> list[str]:
    return [field.strip() for field in next(csv.reader([row[:10_000]], delimiter=separator))]


def _is_whole(field: str) -> bool:
    return re.fullmatch(_WHOLE, field) is not None


def _all_whole(labels: Any) -> bool:
    return bool(_matches(labels, f"^{_WHOLE}$").all())


def _layout(rows: Rows, separator: str) -> Layout:
    def fields(part: Any) -> list[list[str]]:
        return [[*_fields(row, separator), ""] for row in part.to_pylist()]

    opening = fields(rows.text[:_SAMPLE])
    for number, row in enumerate(opening):
        names = [re.sub(r"[\W_]", "", field.lower()) for field in row]
        if ends := next((pair for pair in _ENDS if set(pair) <= set(names)), None):
            if any(all(map(_is_whole, above[:2])) for above in opening[:number]):
                raise rows.refuse(number, "is a header in the middle of the edges: keep one list")
            if number + 1 == len(rows.text):
                raise BadInput("the file has a header but no edges")
            return Layout(number + 1, (names.index(ends[0]), names.index(ends[1])), True)

    closing = fields(rows.text[-_SAMPLE:])
    numbered = 2 * sum(all(map(_is_whole, row[:2])) for row in closing) >= len(closing)
    for number, row in enumerate(opening):
        lone, wholes = not row[1], sum(map(_is_whole, row[:2]))
        heads_columns = numbered and not (wholes or lone) and len(row) == len(closing[-1])
        if heads_columns and not set(map(str.lower, row[2:])) <= _EDGE_ATTRIBUTES:
            raise rows.refuse(number, f"does not say which columns are the ends: {_NAME_THEM}")
        if wholes if numbered else not lone:
            return Layout(number, (0, 1), False)
    raise BadInput("no edges found: give two node ids a line, as in 1,2")


def _nodes(edges: Rows, separator: str, layout: Layout) -> tuple[Any, Array, Array]:
    """The distinct labels, and each edge's two positions among them."""
    ends = _two_columns(edges, separator, layout)
    encoded = pc.dictionary_encode(pa.chunked_array(ends).combine_chunks())
    # An accent has two encodings, and a spreadsheet may write 7 as 7.0.
    composed = (
        pa.array(encoded.dictionary.to_pandas().str.normalize("NFC"))
        if not pc.all(pc.string_is_ascii(encoded.dictionary)).as_py()
        else encoded.dictionary
    )
    merged = pc.dictionary_encode(pc.replace_substring_regex(composed, r"^(-?\d+)\.0*$", r"\1"))
    labels = merged.dictionary
    one, other = np.asarray(merged.indices)[np.asarray(encoded.indices)].reshape(2, -1)

    def refuse_any(flagged: Array, problem: str) -> None:
        if flagged.any():
            raise edges.refuse(int((flagged[one] | flagged[other]).argmax()), problem)

    refuse_any(
        _matches(labels, r"^(|NA|N/A|#N/A|NaN|nan|NULL|null)$"), "lacks a node: an edge needs two"
    )
    refuse_any(_matches(labels, r"^\d[.,]\d+[eE]\+\d\d$"), "has an id that a spreadsheet rounded")
    whole = _matches(labels, f"^{_WHOLE}$")
    numbered = (whole[one] & whole[other]).mean()
    if numbered >= (0.9 if layout.named else 0.5):
        refuse_any(~whole, "has a name among numbered nodes: remove it, or give it a number")
    headings = _matches(labels, f"(?i)^({'|'.join(name for pair in _ENDS for name in pair)})$")
    if (repeated := headings[one] & headings[other]).any():
        raise edges.refuse(int(repeated.argmax()), "is a second header: keep one list")
    if not whole.all():
        respelt = pc.utf8_lower(labels).to_pandas().duplicated().to_numpy()
        refuse_any(
            respelt,
            "has a name that differs from another only in letter case: spell it one way",
        )
    return labels, one, other


def _two_columns(edges: Rows, separator: str, layout: Layout) -> list[Any]:
    width = len(_fields(edges.text[0].as_py(), separator))
    if width <= max(layout.ends):
        raise edges.refuse(0, "lacks a node: an edge needs two")
    if (unclosed := np.asarray(pc.count_substring(edges.text, '"')) % 2).any():
        raise edges.refuse(int(unclosed.argmax()), "has a quotation mark that does not close")
    uneven: list[Any] = []

    def note(row: Any) -> str:
        uneven.append(row)
        return "error"

    names = [f"f{column}" for column in layout.ends]
    joined = pc.binary_join(
        pa.LargeListArray.from_arrays([0, len(edges.text)], edges.text),
        pa.scalar("\n", pa.large_string()),
    )
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(joined[0].as_buffer()),
            arrow_csv.ReadOptions(
                column_names=[f"f{column}" for column in range(width)], use_threads=False
            ),
            arrow_csv.ParseOptions(delimiter=separator, invalid_row_handler=note),
            arrow_csv.ConvertOptions(
                include_columns=names, column_types=dict.fromkeys(names, pa.large_string())
            ),
        )
    except pa.ArrowInvalid as error:
        if not uneven:
            raise BadInput(f"not an edge list: {error!s:.200}") from None
        found = uneven[0].actual_columns
        raise edges.refuse(
            uneven[0].number - 1,
            f"has {found} fields where line {edges.line[0]:,} has {width}: give one edge a line",
        ) from None
    if table.num_rows != len(edges.text):
        raise BadInput("a quoted field runs over several lines: give one edge a line")
    ends = [pc.utf8_trim_whitespace(table[name]).combine_chunks() for name in names]
    if not layout.named and width > 2:
        matrix = (
            all(_matches(end, r"^[01](\.0*)?$").all() for end in ends) and table.num_rows == width
        )
        if matrix or width > _MAX_UNNAMED_COLUMNS:
            raise edges.refuse(
                0, f"has {width} fields, like a matrix: give one edge a line, and {_NAME_THEM}"
            )
    return ends


def _check_hashtags(edges: Rows, comments: Rows, separator: str) -> None:
    """Where nodes have names, a hashtag cannot be told from a comment."""
    tagged = _matches(comments.text, rf"^[#%][^\s#%]+[{separator}]\S")
    if (tagged := tagged & (comments.line >= edges.line[0] - 1)).any():
        raise comments.refuse(
            int(tagged.argmax()),
            "may be an edge or a comment: quote the id, or put a space after the #",
        )
