"""Which agents a language model plays."""

from collections.abc import Collection
from typing import NamedTuple, Self

import numpy as np

from wolfmesa.agents.cast import Cast
from wolfmesa.engine.state import Array
from wolfmesa.llm.forms import Form


class AgentGroup(NamedTuple):
    """Agents who are asked alike: `size` of them, to be picked from the candidates."""

    candidates: Array
    size: int
    form: type[Form]

    @classmethod
    def of(cls, candidates: Array, wanted: int, form: type[Form]) -> Self:
        return cls(candidates, min(wanted, candidates.size), form)

    def first_in(self, ranking: Array) -> list[int]:
        picked: list[int] = ranking[np.isin(ranking, self.candidates)][: self.size].tolist()
        return picked


def accounts_of(cast: Cast, roles: Collection[str]) -> Array:
    """Built-in roles only are ever named: agents of a user's own class keep their own rule."""
    blocks = [np.arange(each.first, each.end) for each in cast.cohorts if each.role in roles]
    return np.concatenate([np.arange(0), *blocks])
