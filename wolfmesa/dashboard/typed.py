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
# In a list, a comma parts two numbers unless one of them would be no size: 1,500 and 20,000.
_THOUSANDS_IN_A_LIST = re.compile(r"(?<=\d),(?=0\d\d\b)|(?<=(?<![\d.])[1-9]),(?=\d{3}\b)")


def value(text: str) -> Any:
    if _THOUSANDS.fullmatch(text):
        return int(text.replace(",", ""))
    if percent := _PERCENT.fullmatch(text):
        return float(Decimal(percent[1]) / 100)
    read = value_of(text)
    return text if isinstance(read, dict) else read  # A table could bring in other names.


def numbers(text: str) -> list[Any]:
    words = re.split(r"[,;\s]+", _THOUSANDS_IN_A_LIST.sub("", text).replace(" %", "%"))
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
