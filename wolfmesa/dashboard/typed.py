"""Values as a visitor types them, which is as the page itself writes them."""

import csv
import io
import re
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from wolfmesa.errors import BadInput
from wolfmesa.text_values import value_of

_THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+")
_PERCENT = re.compile(r"(\d+\.?\d*|\.\d+) ?%")
_IN_THOUSANDS = re.compile(r"(?<![\d.])[1-9]\d?,\d{3}(?![\d.])")


def value(text: str) -> Any:
    if _THOUSANDS.fullmatch(text):
        return int(text.replace(",", ""))
    if percent := _PERCENT.fullmatch(text):
        return float(Decimal(percent[1]) / 100)
    read = value_of(text)
    return text if isinstance(read, dict) else read  # A table could bring in other names.


def numbers(text: str) -> list[Any]:
    """Where commas alone part them, as in 50,100, only 2,500 or 20,000 can be one number."""
    spaced = re.search(r"[;\s]", text.replace(" %", "%"))

    def joined(match: re.Match[str]) -> str:
        one_number = spaced or ",0" in match[0] or re.fullmatch(r"\d,\d{3}", text)
        return match[0].replace(",", "") if one_number else match[0]

    words = re.split(r"[,;\s]+", _IN_THOUSANDS.sub(joined, text).replace(" %", "%"))
    values = (value(word) for word in words if word)
    return [each if isinstance(each, int | float) else str(each) for each in values]


def names(text: str) -> list[str]:
    """With commas between them. A name that has a comma is in double quotes."""
    try:
        return [name for name in next(csv.reader([text], skipinitialspace=True)) if name]
    except csv.Error:
        raise BadInput("give the names on one line, with commas between them") from None


def as_names(labels: Iterable[str]) -> str:
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(labels)
    return line.getvalue()
