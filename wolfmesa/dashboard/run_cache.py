"""What one visitor has running: a few societies, and the jobs behind the page."""

from wolfmesa.dashboard.background import Jobs
from wolfmesa.dashboard.run import Run
from wolfmesa.dashboard.view import View

_RUNS_KEPT = 3


class RunCache:
    def __init__(self) -> None:
        self.jobs = Jobs()
        self._runs: dict[tuple[str, int], Run] = {}

    def run_of(self, view: View) -> Run:
        key = view.cell.id, view.seed
        self._runs[key] = self._runs.pop(key) if key in self._runs else Run(view.cell, view.seed)
        for unused in list(self._runs)[:-_RUNS_KEPT]:
            del self._runs[unused]
        return self._runs[key]

    def forget(self, views: list[View]) -> None:
        for view in views:
            self._runs.pop((view.cell.id, view.seed), None)

    def close(self) -> None:
        self.jobs.close()
        self._runs.clear()
