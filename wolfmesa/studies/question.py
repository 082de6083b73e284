"""What counts as a collapse: the model's own verdict, a comparison of fields, or a function."""

from collections.abc import Callable
from functools import cached_property
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from wolfmesa import plugins
from wolfmesa.episode import HARMS
from wolfmesa.errors import BadInput, raised_by_user
from wolfmesa.estimate.criterion import comparison
from wolfmesa.functions import code_in
from wolfmesa.studies.own_code import digest_of

VERDICT = "criterion_met"  # The field in which a function's answer is stored.


class Criterion(NamedTuple):
    text: str = "collapsed"  # A comparison, or a function's import string.
    digest: str | None = None  # Of the function's code.
    function: Callable[[Any], Any] | None = None

    @classmethod
    def of(cls, given: Any) -> "Criterion":
        if given is None:
            return cls()
        if isinstance(given, str) and not plugins.IMPORT_STRING.fullmatch(given):
            return cls(comparison(given).text)
        function = plugins.resolve(given) if isinstance(given, str) else given
        if not callable(function) or isinstance(function, type):
            raise BadInput(
                f"criterion = {given!r:.80} is not allowed: give a comparison, such as "
                "'harm > 0.01', or a function of the episode"
            )
        name = given if isinstance(given, str) else plugins.import_string(given)
        return cls(name, digest_of(function), function)

    @property
    def names(self) -> list[str]:
        """The fields that it reads; for a function, every word that may be one."""
        if not self.digest:
            return comparison(self.text).fields
        codes = code_in(self.function.__code__) if isinstance(self.function, FunctionType) else ()
        words = (word for code in codes for word in (*code.co_names, *code.co_consts))
        return [word for word in words if isinstance(word, str)]


def stored_as(text: str) -> str:
    """The comparison that gives a criterion's verdict from stored fields."""
    return VERDICT if plugins.IMPORT_STRING.fullmatch(text) else text


class Outcome:
    """What a criterion function is given. Each field is an attribute, and a key too."""

    def __init__(self, fields: dict[str, Any], daily: Any, parameters: Any) -> None:
        self.fields, self._daily, self.parameters = fields, daily, parameters

    @cached_property
    def daily(self) -> pd.DataFrame:
        return pd.DataFrame(self._daily)

    def __getattr__(self, name: str) -> Any:
        if name not in vars(self)["fields"]:
            if name in HARMS or name.startswith("twin_"):
                raise BadInput(
                    f"the criterion reads {name}, which needs a clean twin: set twin to true"
                )
            raise AttributeError(f"an episode has no field {name!r}")
        return self.fields[name]

    def __getitem__(self, name: str) -> Any:
        return self.fields[name]


def verdict(criterion: Criterion, outcome: Outcome) -> bool:
    assert criterion.function
    with raised_by_user(f"the criterion {criterion.text}"):
        answer = criterion.function(outcome)
    if not isinstance(answer, bool | np.bool_):
        raise BadInput(f"the criterion {criterion.text} gave {answer!r:.40}, not true or false")
    return bool(answer)
