"""What every page gives."""

from abc import ABC, abstractmethod
from typing import Any

import pandas as pd

from wolfmesa.dashboard.background import Job
from wolfmesa.dashboard.recipes import Recipe
from wolfmesa.dashboard.run_cache import RunCache
from wolfmesa.dashboard.view import View

type Parts = dict[str, Any]


class Page(ABC):
    """Made anew for each request. What lasts is in the view and in the run cache."""

    def __init__(self, view: View, run_cache: RunCache) -> None:
        self.view, self.run_cache = view, run_cache
        self.problems: dict[str, str] = {}  # By the name of the control at fault.
        self.busy = False  # Whether the browser should ask again.

    def rows_of(self, job: Job) -> list[dict[str, Any]]:
        """The episodes that have finished."""
        self.busy |= job.running  # Read first, so that no last row is missed.
        if job.failure:
            self.problems["page"] = job.failure
        return job.rows[:]

    @abstractmethod
    def parts(self) -> Parts: ...

    @abstractmethod
    def table(self) -> pd.DataFrame:
        """The page's data, to download."""

    @abstractmethod
    def recipes(self) -> list[Recipe]: ...
