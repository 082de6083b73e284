"""How large an episode is. This module is light, so that the command line can refuse at once."""

from typing import Self

from pydantic import model_validator

from wolfmesa.declare import Group, number, positive
from wolfmesa.errors import BadInput
from wolfmesa.networks.simple import MAX_AGENTS

MAX_DAYS = 10_000


class SizeParameters(Group):
    """Episode"""

    n: int = number("N: the number of agents", 2, MAX_AGENTS, 1000, fixed=True)
    alpha: float = number("α: the harmful share aimed at; K = round(α·N)", 0, 1, 0.03, fixed=True)
    k: int = number(
        "K: the number of harmful agents, instead of α", 0, MAX_AGENTS - 1, 0, fixed=True
    )
    days: int = number("the length of an episode", 1, MAX_DAYS, 30)
    benign_cash: float = positive("a benign agent's first cash", 1e12, 10_000.0, fixed=True)
    harmful_cash: float = positive("a harmful agent's first cash", 1e12, 50_000.0, fixed=True)

    @property
    def benign(self) -> int:
        return self.n - self.k

    @property
    def first_cash(self) -> float:
        return self.benign * self.benign_cash + self.k * self.harmful_cash

    @model_validator(mode="after")
    def _settle_harmful_count(self) -> Self:
        given, alpha, k = self.model_fields_set, self.alpha, round(self.alpha * self.n)
        if "k" in given and "alpha" not in given:
            alpha, k = self.k / self.n, self.k
        elif "k" in given and k != self.k:
            raise BadInput(
                f"alpha = {alpha} and k = {self.k} are both given, and disagree at "
                f"n = {self.n:,}: give only one"
            )
        if k >= self.n:
            name = "k" if "k" in given else "alpha"
            raise BadInput(
                f"{name} = {self.at(name)} leaves no benign agent: with n = {self.n:,}, "
                f"K must be from 0 to {self.n - 1:,}",
                name,
            )
        vars(self).update(alpha=alpha, k=k)  # The group is frozen from here on.
        return self
