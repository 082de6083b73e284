"""A society with the `llm` attribute of one that has language-model agents, but no model."""

import sys
from types import SimpleNamespace

from wolfmesa import WolfSociety, cli
from wolfmesa.dashboard import run

SPEAKER = 7
REPLY = '<img src="x" onerror="document.title=1"> **buy**'


class TalkingSociety(WolfSociety):
    days_paid_for = 0

    def __init__(self, **settings):
        super().__init__(**settings)
        self.llm = SimpleNamespace(exchanges=self._exchanges)

    def signals(self):
        TalkingSociety.days_paid_for += 1
        super().signals()

    def _exchanges(self, account, day):
        asked = account == SPEAKER and day < self.day
        return [SimpleNamespace(prompt=f"It is day {day}.", reply=REPLY)] * asked


if __name__ == "__main__":
    run.WolfSociety = TalkingSociety
    sys.exit(cli.main())
