"""The parts of a report, and how a table is worded for people."""

import math
import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pandas as pd
from matplotlib.figure import Figure

HEADINGS = {
    "n": "N", "k": "K", "alpha": "α", "alpha_c": "α_c", "k_c": "K_c", "nu": "ν",
    "paper_alpha_c": "paper's α_c", "k_below": "K below", "k_above": "K above",
    "mu_star": "μ*", "mu": "μ", "sigma": "σ", "nu_logistic": "ν, logistic",
    "count_exponent": "1 − ν", "b_n": "b_N", "b_k": "b_K", "nu_response": "ν_response",
    "predicted_alpha_c": "predicted α_c", "shift": "Δα_c", "social_dependence": "D_N",
    "reach_relayed": "relayed reach", "q_peak": "peak q",
    "trading_days_halted": "asset-days halted",
    "gain": "χ⁺", "zeta": "ζ",
}  # fmt: skip
SUBSCRIPT = re.compile(r"(?<![A-Za-z_])([αKbDν])_(c|N|K|response)\b")


class Table(NamedTuple):
    name: str  # Of its CSV file.
    caption: str
    rows: pd.DataFrame
    shown: list[str] | None = None  # The columns that people see, if not all.
    headline: bool = False  # Printed in the terminal too.
    folded: bool = False


class Picture(NamedTuple):
    name: str  # Of its files.
    caption: str
    figure: Figure


class Image(NamedTuple):
    """A picture once it is drawn, as a page shows it."""

    caption: str
    svg: str  # In base 64.
    width: int


type Part = Table | Picture | Image


@dataclass
class Section:
    title: str
    text: str
    parts: list[Part] = field(default_factory=list)
    summary: dict[str, Any] = field(default_factory=dict)
    files: dict[str, pd.DataFrame] = field(default_factory=dict)  # Tables too long to show.
    notes: list[str] = field(default_factory=list)  # What its figures must be read with.
    answer: str = ""  # In one sentence. The first section that has one opens the report with it.


def number(value: Any) -> str:
    if value is None or value is pd.NA or (isinstance(value, float) and math.isnan(value)):
        return "–"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int) or (isinstance(value, float) and abs(value) >= 999.5):
        return f"{value:,.0f}"
    if isinstance(value, float):
        rounded = round(value, 8)
        return f"{rounded:#.3g}".rstrip(".") if abs(rounded) >= 1e-4 else f"{rounded + 0.0:.1g}"
    return str(value)


def with_interval(value: Any, low: Any, high: Any) -> str:
    if number(low) == number(high) == "–":
        return number(value)
    return f"{number(value)} [{number(low)}, {number(high)}]".removeprefix("– ")


def worded(table: Table) -> pd.DataFrame:
    """Text cells, in which `x`, `x_low` and `x_high` become one column."""
    rows, columns = table.rows.to_dict("list"), {}
    names = [name for name in rows if not name.endswith(("_low", "_high"))]
    for name in table.shown or names:
        if name not in rows or (name == "series" and set(rows[name]) == {"base"}):
            continue
        blank = [None] * len(table.rows)
        ends = rows.get(f"{name}_low", blank), rows.get(f"{name}_high", blank)
        heading = HEADINGS.get(name, name.replace("_", " "))
        columns[heading] = list(map(with_interval, rows[name], *ends))
    return pd.DataFrame(columns)
