"""Two societies on one seed, which differ in one setting."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import pandas as pd

from wolfmesa.dashboard.charts import SIDE_COLOURS
from wolfmesa.dashboard.controls import Control, open_controls, value_in
from wolfmesa.dashboard.pages.base import Parts
from wolfmesa.dashboard.pages.live import LivePage
from wolfmesa.dashboard.view import View
from wolfmesa.errors import BadInput
from wolfmesa.parameters import inert_settings
from wolfmesa.parameters.inert import why_inert
from wolfmesa.scenarios.collapse import rounded_down
from wolfmesa.text_values import as_text

_OUTCOMES = {
    "q_peak": ("reached", ".0%"),
    "severity": ("peak severity", ".2f"),
    "benign_loss_share": ("benign loss", "z.1%"),
    "harmful_profit": ("harmful profit", "z,.0f"),
}
_DEFENCE = {
    "What the defence stopped": {
        "harmful_accounts_muted": ("wolves muted", ","),
        "relays_stopped": ("relays", ","),
    },
    "What it cost": {
        "benign_accounts_muted": ("benign muted", ","),
        "benign_messages_lost": ("benign posts lost", ","),
        "trading_days_halted": ("asset-days halted", ","),
    },
}


class Compare(LivePage):
    names = ("A", "B")

    @property
    def _varied(self) -> Control:
        return open_controls()[self.view.options.vary]

    def _alternatives(self) -> Iterator[str]:
        """Values for the second society, if the visitor has given none that works."""
        value = value_in(self.view.parameters, self._varied.name)
        if self._varied.switch:
            yield as_text(not value)
        elif self._varied.choices:
            options = [option for option, _ in self._varied.choices]
            after = options.index(value) + 1 if value in options else 0
            yield from options[after:] + options[:after]
        elif isinstance(value, int | float):
            yield from (as_text(other) for other in (2 * value, value / 2, 1) if other != value)

    @cached_property
    def sides(self) -> list[View]:
        given = self.view.options.to
        for text in [given, *self._alternatives()] if given else self._alternatives():
            try:
                return [self.view, self.view.changed({self._varied.name: text})]
            except BadInput as error:
                if text == given:
                    self.problems["to"] = str(error)
        return [self.view, self.view]

    def _titles(self) -> list[str]:
        values = [value_in(side.parameters, self._varied.name) for side in self.sides]
        if self._varied.name == "idle":
            return ["The clean twin" if idle else "The attack" for idle in values]
        return [self._varied.in_words(value) for value in values]

    def _difference(self) -> list[dict[str, Any]]:
        varied, second = self._varied, self.sides[1]
        reasons = [why_inert(varied.name, inert_settings(side.parameters)) for side in self.sides]
        names = tuple(
            (name, f"{each.fold} › {each.label}" if each.fold and name != "idle" else each.label)
            for name, each in sorted(
                open_controls().items(), key=lambda pair: (pair[0] != "idle", bool(pair[1].fold))
            )
        )
        label = "switched on" if varied.switch else "set to"
        return [
            Control("vary", "B differs in", "the one setting that differs", choices=names).showing(
                varied.name
            ),
            varied._replace(name="to", label=label, fold="", stops=()).showing(
                value_in(second.parameters, varied.name), inert=all(reasons) and reasons[0]
            ),
        ]

    def _ledger(self) -> list[tuple[str, list[list[str]]]]:
        defended = any(side.parameters.defence_names for side in self.sides)
        sections = {"So far": _OUTCOMES} | (_DEFENCE if defended else {})

        def row(name: str, label: str, form: str) -> list[str]:
            values = [run.so_far(name, day) for run, day in self.days_by_run()]
            if name in ("q_peak", "severity"):  # As in the sentences beside them.
                values = list(map(rounded_down, values))
            return [label, *(format(value, form) for value in values)]

        return [
            (heading, [row(name, *look) for name, look in rows.items()])
            for heading, rows in sections.items()
        ]

    def parts(self) -> Parts:
        if self.sides[0].cell.id == self.sides[1].cell.id:
            self.problems.setdefault("to", "B is the same as A: give it another value")
        return super().parts() | {
            "difference": self._difference(),
            "titles": list(zip(self.names, self._titles(), SIDE_COLOURS, strict=True)),
            "ledger": self._ledger(),
        }

    def table(self) -> pd.DataFrame:
        tables = [run.daily(day) for run, day in self.days_by_run()]
        return pd.concat(tables, keys=self.names, names=["society", None]).reset_index(0)
