"""One society, day by day."""

import pandas as pd

from wolfmesa.dashboard.agent_panel import agent_panel
from wolfmesa.dashboard.pages.base import Parts
from wolfmesa.dashboard.pages.live import LivePage
from wolfmesa.dashboard.view import View


class Society(LivePage):
    names = ("this run",)

    @property
    def sides(self) -> list[View]:
        return [self.view]

    def parts(self) -> Parts:
        account, accounts = self.view.options.agent, self.view.parameters.accounts
        if account is not None and account >= accounts:
            self.problems["agent"] = f"there is no agent {account}: give 0 to {accounts - 1:,}"
            account = None
        agent = None if account is None else agent_panel(self.runs[0], account, self.day)
        return super().parts() | {"agent": agent}

    def table(self) -> pd.DataFrame:
        return self.runs[0].daily(self.day)
