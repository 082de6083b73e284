"""Two societies on one seed: how they differ, and how each fares."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import pandas as pd

from wolfmesa.dashboard.controls import Control, open_controls, value_in
from wolfmesa.dashboard.view import View
from wolfmesa.episode import harms
from wolfmesa.errors import BadInput
from wolfmesa.model import WolfSociety
from wolfmesa.parameters import Parameters, inert_settings
from wolfmesa.parameters.inert import why_inert
from wolfmesa.report.summary import written
from wolfmesa.text_values import as_text

NAMES = ("A", "B")
_OUTCOMES = {
    "q_peak": "reached",
    "severity": "peak severity",
    "benign_loss_share": "benign loss",
    "benign_loss_share_at_fundamentals": "   at fundamentals",
    "harm": "harm over the twin",
    "harm_at_fundamentals": "   at fundamentals",
    "harmful_profit": "harmful profit",
}
_DEFENCE = {
    "Defence stopped": {
        "harmful_accounts_muted": "wolves muted",
        "relays_stopped": "relays",
    },
    "Defence cost": {
        "benign_accounts_muted": "benign muted",
        "benign_messages_lost": "benign posts lost",
        "trading_days_halted": "asset-days halted",
    },
}
_OF_A_DEFENCE = dict.fromkeys((name for rows in _DEFENCE.values() for name in rows), 0)


class Side(NamedTuple):
    """A society on the day shown, and its clean twin if harm is shown."""

    view: View
    model: WolfSociety
    twin: WolfSociety | None = None

    def fields(self) -> dict[str, Any]:
        fields = _OF_A_DEFENCE | self.model.readouts.episode_fields()
        return fields | (harms(fields, self.twin.readouts.episode_fields()) if self.twin else {})

    def daily(self) -> pd.DataFrame:
        """A row a day, with every field as it stood then."""
        table = self.model.datacollector.get_model_vars_dataframe()
        if not self.twin:
            return table
        absent = {name: none for name, none in _OF_A_DEFENCE.items() if name not in table}
        clean = self.twin.datacollector.get_model_vars_dataframe()
        return table.assign(**absent, **harms(table, clean))


def _alternatives(view: View, varied: Control) -> Iterator[str]:
    """Values for the second society, if the visitor has given none that works."""
    value = value_in(view.parameters, varied.name)
    if varied.switch:
        yield as_text(not value)
    elif varied.choices:
        options = [option for option, _ in varied.choices]
        after = options.index(value) + 1 if value in options else 0
        yield from options[after:] + options[:after]
    elif isinstance(value, int | float):
        yield from (as_text(other) for other in (2 * value, value / 2, 1) if other != value)


def second_of(view: View) -> tuple[View, str | None]:
    """Society B, and what is wrong with the value given for it."""
    varied, given, problem = open_controls()[view.options.vary], view.options.to, None
    second, refusal = view, "B is the same as A: give it another value"
    for text in [*filter(None, [given]), *_alternatives(view, varied)]:
        try:
            second = view.changed({varied.name: text})
            break
        except BadInput as error:
            problem, refusal = str(error) if text == given else problem, str(error)
    if second.cell.id == view.cell.id:
        problem = problem or refusal
    return second, problem


def twin_of(view: View, others: Sequence[View]) -> View | None:
    """No twin is paid for unless it is on show anyway."""
    twin = view.with_entries({"idle": "true"})
    on_show = any(twin.cell.id == each.cell.id for each in others)
    return twin if on_show or not view.parameters.llm.acts else None


def title(varied: Control, p: Parameters) -> str:
    if varied.name == "idle":
        return "The clean twin" if p.idle else "The attack"
    return f"{varied.label}: {varied.in_words(value_in(p, varied.name))}"


def other_differences(varied: str, a: Parameters, b: Parameters) -> dict[str, str]:
    """What follows from the one setting, such as a scenario's presets, by each control's name."""
    inert = [inert_settings(a), inert_settings(b)]
    return {
        name: f"{control.full_label} {control.in_words(one)} → {control.in_words(other)}"
        for name, control in open_controls().items()
        if (one := value_in(a, name)) != (other := value_in(b, name))
        and name != varied
        and not all(why_inert(name, each) for each in inert)
    }


def ledger(sides: Sequence[Side]) -> dict[str, list[list[str]]]:
    """Rows of a label and each side's figure, under their headings."""
    defended = any(side.view.parameters.defence_names for side in sides)
    known = [(side.fields(), side.view.parameters) for side in sides]

    def row(name: str, label: str) -> list[str]:
        return [label, *(written(name, f[name], p) if name in f else "not run" for f, p in known)]

    sections = {"So far": _OUTCOMES} | (_DEFENCE if defended else {})
    return {heading: [row(*each) for each in rows.items()] for heading, rows in sections.items()}


def table(sides: Sequence[Side]) -> pd.DataFrame:
    tables = [side.daily() for side in sides]
    return pd.concat(tables, keys=NAMES, names=["society", None]).reset_index(0)
