"""What every page gives."""

from abc import ABC, abstractmethod
from typing import Any

import pandas as pd

from wolfmesa.dashboard.background import Job
from wolfmesa.dashboard.recipes import Recipe
from wolfmesa.dashboard.stage import Stage
from wolfmesa.dashboard.view import View

type Parts = dict[str, Any]


class Page(ABC):
    """Made anew for each request. What lasts is in the view and on the stage."""

    def __init__(self, view: View, stage: Stage) -> None:
        self.view, self.stage = view, stage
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
