"""The user's ids: one spelling for each, and finding their nodes."""

import difflib
import re
import unicodedata
from collections import Counter
from decimal import Decimal
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from wolfmesa.errors import BadInput

_RESPELT = r"^-?\d+\.0*$|^\d(\.\d+)?[eE]\+\d\d$|[^\x00-\x7f]"
_MAX_COMPARED = 20_000


def normalised(text: str) -> str:
    """An accent has two encodings, a spreadsheet may write 7 as 7.0, and NumPy as 7.000e+00."""
    if text.isascii() and "." not in text and "+" not in text:
        return text
    if whole := re.fullmatch(r"(-?[0-9]+)\.0*", text):
        return whole[1]
    if power := re.fullmatch(r"\d(?:\.(\d+)[eE]|e)\+(0\d|1[0-5])", text):
        # With fewer digits than places it was rounded. R writes 100000 as 1e+05.
        exact = not power[1] or len(power[1]) >= int(power[2])
        if exact and Decimal(text) % 1 == 0:
            return str(int(Decimal(text)))
    return unicodedata.normalize("NFC", text)


def all_normalised(ids: Any) -> Any:
    odd = pc.match_substring_regex(ids, _RESPELT)
    respelt = [normalised(text) for text in ids.filter(odd).to_pylist()]
    return pc.replace_with_mask(ids, odd, pa.array(respelt, ids.type)) if respelt else ids


def as_text(ids: Any) -> Any:
    text = pa.array(ids).cast(pa.large_string())
    return text.combine_chunks() if isinstance(text, pa.ChunkedArray) else text


class Directory:
    """Finds a node by its label, or else by an alias that no other node has."""

    def __init__(self, labels: Any, aliases: Any) -> None:
        self._nodes: dict[str, int] = {}
        if aliases is not None:
            names = all_normalised(as_text(aliases).fill_null("")).to_pylist()
            uses = Counter(names)
            self._nodes = {
                name: node for node, name in enumerate(names) if name and uses[name] == 1
            }
        exact = as_text(labels)
        plain = all_normalised(exact)
        for spelling in [exact] if plain is exact else [plain, exact]:
            self._nodes.update(zip(spelling.to_pylist(), range(len(exact)), strict=True))

    def get(self, given: object) -> int | None:
        node = self._nodes.get(str(given))
        plain = normalised(str(given).strip())
        # Our CSV files put an apostrophe before an id such as @ann.
        found = (node, self._nodes.get(plain), self._nodes.get(plain.removeprefix("'")))
        return next((each for each in found if each is not None), None)

    def node(self, given: object, source: str) -> int:
        if (node := self.get(given)) is not None:
            return node
        near = self._near(str(given).strip().lower())
        advice = f": did you mean {near!r}?" if near else ""
        raise BadInput(f"unknown id {str(given)!r:.80} in {source}{advice}")

    def _near(self, text: str) -> str | None:
        # One slip leaves half of an id as it was, and comparing with a million takes long.
        half, ids = len(text) // 2, list(self._nodes)
        if len(ids) > _MAX_COMPARED:
            halves = (each for each in ids if abs(len(each) - len(text)) <= 2)
            ids = [e for e in halves if text[:half] in e.lower() or text[half:] in e.lower()]
        spellings = {each.lower(): each for each in ids}
        if text in spellings:
            return spellings[text]
        near = difflib.get_close_matches(text, list(spellings)[:_MAX_COMPARED], 1, 0.65)
        return spellings[near[0]] if near else None
