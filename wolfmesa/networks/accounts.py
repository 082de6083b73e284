"""A user's list of accounts: an id a line, and optionally its kind."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from wolfmesa.errors import BadInput
from wolfmesa.networks import headings
from wolfmesa.networks.ids import normalised
from wolfmesa.networks.opening import bytes_of, naming, text_of
from wolfmesa.networks.rows import SAMPLE, SEPARATORS, Lines, lines_and_comments, matches, split

type Known = Callable[[str], bool]

_ID = (
    r"((suspect|suspicious|attacker|account|agent|user|node|screen|bot|twitter)s?)*"
    r"(id|name|label|handle)?s?"
)
_KIND = r"(attack(er)?)?(kind|type|role|attack)s?"


def read_accounts(path: str | os.PathLike[str], known: Known) -> dict[str, str | None]:
    """Each id's kind, in the file's order. `known` says whether a text is an id of the network.

    An unknown id is returned like any other, for the caller to name.
    """
    with naming(path):
        lines, _ = lines_and_comments(_with_hashtags(text_of(bytes_of(Path(path))), known))
        rows = _rows(lines, known) if len(lines.text) else []
        first, id_column, kind_column = _header(rows, known)
        accounts: dict[str, str | None] = {}
        for number, row in enumerate(rows[first:], first):
            fields = dict(enumerate(row))
            if not (account := normalised(fields.get(id_column, ""))):
                raise lines.refuse(number, "lacks an id")
            if not first and any(row[2:]):
                raise lines.refuse(number, "has more than an id and a kind: give one id a line")
            kind = fields.get(kind_column) or None
            if accounts.setdefault(account, kind) != kind:
                raise lines.refuse(number, f"gives {account!r} again, with another kind: keep one")
        if not accounts:
            raise BadInput("the file has no accounts: give one id a line")
        return accounts


def _with_hashtags(text: str, known: Known) -> str:
    """Quotes the ids that would pass for comments."""
    tag = re.compile(r"^[#%][^\s,;|]+", re.MULTILINE)
    return tag.sub(lambda found: f'"{found[0]}"' if known(found[0]) else found[0], text)


def _rows(lines: Lines, known: Known) -> list[list[str]]:
    """Few rows may have a kind, and ids may hold any mark, so the ids decide the separator."""
    sample = Lines(lines.text[:SAMPLE], lines.number[:SAMPLE])

    def merit(mark: str) -> tuple[int, int]:
        try:
            rows = split(sample, mark).fields.to_pylist()
        except BadInput:
            return -1, 0
        found = sum(any(map(known, filter(None, row[:2]))) for row in rows)
        return found, sum(len(row) > 1 for row in rows)

    marks = [mark for mark in SEPARATORS if matches(lines.text, re.escape(mark)).any()]
    mark = max(marks or "\t", key=merit)
    rows = split(lines, mark).fields.to_pylist()
    return [_mended(*each, known) for each in zip(rows, lines.text.to_pylist(), strict=True)]


def _mended(row: list[str], line: str, known: Known) -> list[str]:
    """An id may hold the separator unquoted, and a space may be all that sets off the kind."""
    if row == [line] and " " not in line:
        return row
    for text in (line.strip(), line := re.sub(r"\s+# .*", "", line).strip()):
        if known(text):
            return [text]
    if parts := re.fullmatch(r"(.*?)\s*[\s,;|]\s*([^\s,;|]+)", line):
        spaced_header = len(row) == 1 and _heads(parts[1], _ID) and _heads(parts[2], _KIND)
        if spaced_header or (not known(row[0]) and known(parts[1].strip('"'))):
            return [parts[1].strip('"'), parts[2].strip('"')]
    return row


def _heads(field: str, pattern: str) -> bool:
    return bool(name := headings.plain(field)) and re.fullmatch(pattern, name) is not None


def _header(rows: list[list[str]], known: Known) -> tuple[int, int, int]:
    """The first row that is an account, and the columns of the id and the kind.

    A row is a header only by its words: an unknown id that is mistyped must not vanish as one.
    """
    for number, row in enumerate(rows[:SAMPLE]):
        kinds = [n for n, field in enumerate(row) if _heads(field, _KIND)]
        if row[0] and known(row[0]) and not (kinds and _heads(row[0], _ID)):
            break
        ids = [
            n for n, field in enumerate(row) if _heads(field, _ID) or headings.kind_of_node(field)
        ]
        below = rows[number + 1] if number + 1 < len(rows) else []
        if not any(row[1:]) and any(_heads(f, _ID) and not known(f) for f in below[:1]):
            continue  # A title above the header.
        if ids and (ids[0] == 0 or kinds or not row[0]):
            found = (n for n in ids if n < len(below) and known(below[n]))
            column = next(found, ids[0])
            return (
                number + 1,
                column,
                kinds[0] if kinds else 1 if len(row) < 3 and not column else -1,
            )
        if len(row) == len(below) == 2 and not row[0] and not known(row[1]) and known(below[1]):
            return number + 1, 1, -1  # R and pandas give the row numbers no heading.
        if kinds == [1]:
            return number + 1, 0, 1
    return 0, 0, 1
