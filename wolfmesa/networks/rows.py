"""Splits text into rows and fields, as people save tables: any usual separator, with comments."""

import csv
import re
from collections import Counter
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wolfmesa.errors import BadInput
from wolfmesa.networks.links import Array

SAMPLE = 200
SEPARATORS = "\t;,|"
NUMBER = r"^[-+]?(\d+[.,]?\d*|\.\d+)([eE][-+]?\d+)?$"
_QUOTED = re.compile(r'(?:^|(?<=[,;\t|]))"(?:[^"]|"")*+"(?=[,;\t|]|$)', re.MULTILINE)
_BREAK = "\x1e"  # Stands for a line break within quotation marks.


class Lines(NamedTuple):
    text: Any
    number: Array

    def refuse(self, row: int, problem: str) -> BadInput:
        return BadInput(f"line {self.number[row]:,} ({self.text[row].as_py()!r:.60}) {problem}")


class Rows:
    """Rows may differ in length. A space as the separator stands for any white space."""

    def __init__(self, lines: Lines, fields: Any, separator: str) -> None:
        self.lines, self.fields, self.separator = lines, fields, separator
        self.widths: Array = np.diff(fields.offsets)

    def __len__(self) -> int:
        return len(self.fields)

    def __getitem__(self, row: int) -> list[str]:
        return list(self.fields[row].as_py())

    def below(self, first: int) -> "Rows":
        lines = Lines(self.lines.text[first:], self.lines.number[first:])
        return Rows(lines, self.fields[first:], self.separator)

    def column(self, number: int) -> Any:
        """Null where a row ends before it."""
        places = np.asarray(self.fields.offsets)[:-1] + number
        return self.fields.values.take(pa.array(places, mask=self.widths <= number))

    def filled(self, number: int) -> Array:
        """Which rows have anything in this column."""
        return np.asarray(pc.binary_length(self.column(number)).fill_null(0)) > 0


def matches(text: Any, pattern: str) -> Array:
    return np.asarray(pc.match_substring_regex(text, pattern).fill_null(False))


def numbers(text: Any) -> Array:
    """NaN for what is none. A comma is a decimal one, unless it may set off thousands."""
    plain = matches(text, NUMBER) & ~matches(text, r"^[-+]?[1-9]\d{0,2},\d{3}$")
    dotted = pc.replace_substring(pc.if_else(plain, text, None), ",", ".")
    return np.array(dotted.cast(pa.float64()))


def lines_and_comments(text: str, multiline: bool = True) -> tuple[Lines, Lines]:
    """Without the empty ones. With `multiline`, a quoted field may run over several lines."""
    if "\0" in text:
        raise BadInput("not UTF-8 text: save it as UTF-8")
    lines = _lines(text)
    number = np.arange(1, len(lines) + 1)
    if multiline and '"' in text and _odd_quotes(lines).any():
        lines = _lines(_QUOTED.sub(lambda field: field[0].replace("\n", _BREAK), text))
        breaks = np.asarray(pc.count_substring(lines, _BREAK))
        number, lines = np.cumsum(breaks + 1) - breaks, pc.replace_substring(lines, _BREAK, " ")
    comment = matches(lines, r'^\s*[#%]|^"[#%] ')
    row = ~comment & ~matches(lines, r'^[\s,;|"]*$')
    return Lines(lines.filter(row), number[row]), Lines(lines.filter(comment), number[comment])


def _lines(text: str) -> Any:
    whole = pa.array([text.replace("\xa0", " ")], pa.large_string())
    return pc.ascii_trim(pc.split_pattern(whole, "\n").flatten(), " ")


def _odd_quotes(text: Any) -> Array:
    return np.asarray(np.asarray(pc.count_substring(text, '"')) % 2 == 1)


def separator_of(lines: Lines) -> str:
    """Of those that most rows have, the one under which the same names recur across columns."""
    bare = [re.sub(r'"[^"]*"|\s\{.*', "", row) for row in lines.text[-SAMPLE:].to_pylist()]
    if 2 * sum(bool(re.match(r"\s*\d+ \s*\d+(\s|$)", row)) for row in bare) > len(bare):
        return " "
    rows_with = {mark: sum(mark in row for row in bare) for mark in SEPARATORS}

    def merit(mark: str) -> tuple[bool, bool, int]:
        placed = {(n, f.strip()) for row in bare for n, f in enumerate(row.split(mark)[:3])}
        names = Counter(f for _, f in placed if f and not set(f) & set(SEPARATORS) - {","})
        return mark == "\t", max(names.values(), default=0) > 1, rows_with[mark]

    return max((m for m in SEPARATORS if 2 * rows_with[m] >= len(bare)), key=merit, default=" ")


def split(lines: Lines, separator: str) -> Rows:
    text, mark = lines.text, re.escape(separator)
    # What follows " # " is a remark, unless names such as "Team # 1" have it.
    in_names = rf"^[^{mark}]*\s# |[^\d\s]\s+# \d+\s*({mark}|$)|\s# .*\s# "
    if _has(text, "# ") and (separator == " " or not matches(text, in_names).any()):
        text = pc.replace_substring_regex(text, r'\s+# [^"]*$', "")
    if separator != "\t" and _has(text, "\t"):
        text = pc.ascii_trim(pc.replace_substring_regex(text, r"\t+", " "), " ")
    if separator == " " and _has(text, "  "):
        text = pc.replace_substring_regex(text, " +", " ")
    fields = pc.split_pattern(text, separator)
    values = pc.utf8_trim_whitespace(fields.values)
    if (quoted := np.asarray(pc.starts_with(values, '"'))).any():
        if (matches(values, r'^"[^"]*"$') == quoted).all():
            values = pc.if_else(quoted, pc.ascii_trim(values, '"'), values)
        else:  # Some hold separators or quotation marks, which takes the slower reader.
            fields = _split_quoted(Lines(text, lines.number), separator)
            values = fields.values
        values = pc.utf8_trim_whitespace(values)
    return Rows(lines, type(fields).from_arrays(fields.offsets, values), separator)


def _has(text: Any, needle: str) -> bool:
    return bool(matches(text, re.escape(needle)).any())


def _split_quoted(lines: Lines, separator: str) -> Any:
    mark = re.escape(separator)
    closed = rf'( *"([^"]|"")*"([^"{mark}][^{mark}]*)?| *([^" {mark}][^{mark}]*)?)'
    if not (whole := matches(lines.text, rf"^{closed}({mark}{closed})*$")).all():
        raise lines.refuse(int(whole.argmin()), "has a quotation mark that does not close")
    reader = csv.reader(lines.text.to_pylist(), delimiter=separator, skipinitialspace=True)
    try:
        return pa.array(reader, pa.list_(pa.large_string()))
    except csv.Error as error:
        raise lines.refuse(reader.line_num - 1, f"cannot be split: {error}") from None
