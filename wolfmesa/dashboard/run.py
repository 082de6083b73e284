"""One society on show, which can be had as it stood after any day."""

import threading
from collections import defaultdict

from wolfmesa.llm.budget import budget_name, charged_to
from wolfmesa.model import WolfSociety
from wolfmesa.studies.cells import Cell

MORNING = -1  # The day shown before any has run.
BUDGET = budget_name()  # One LLM allowance for all tabs, which no visitor can renew.
# Societies on one seed share prompts, so they take turns: the first pays, and the rest read.
_paying: dict[int, threading.Lock] = defaultdict(threading.Lock)


def free_model(cell: Cell, seed: int) -> WolfSociety:
    """Its LLM agents, if it has any, use only replies that have been paid for already."""
    replay = {"llm.replay": True} if cell.parameters.llm.acts else {}
    return WolfSociety(rng=seed, **{**cell.settings, **replay})


class Run:
    """A past day is simulated again, which costs less than keeping every inbox of every day."""

    def __init__(self, cell: Cell, seed: int) -> None:
        self.cell, self.seed = cell, seed
        self.pays = cell.parameters.llm.pays
        self.failure: str | None = None  # Why the day last asked for could not be had.
        self._shown = free_model(cell, seed)
        self._payer: WolfSociety | None = None

    def model_on(self, day: int) -> WolfSociety:
        """After this day, or after the last before it that can be had at no cost."""
        self.failure = None
        days = min(day + 1, self.cell.parameters.days)
        if self._shown.day > days:
            self._shown = free_model(self.cell, self.seed)
        while (done := self._shown.day) < days:
            try:
                self._shown.step()
            except Exception as error:  # The user's own classes may raise anything.
                self.failure = self.failure or f"day {done} failed: {error}"
                self._shown, days = free_model(self.cell, self.seed), done
        return self._shown

    def pay_for(self, day: int) -> None:
        """Fetches the replies up to this day, on a society of its own that no page reads."""
        model, self._payer = self._payer, None  # One that has failed mid-day is of no more use.
        with _paying[self.seed], charged_to(BUDGET):
            model = model or WolfSociety(rng=self.seed, **self.cell.settings)
            while model.day <= day and not model.finished:
                model.step()
        self._payer = model
