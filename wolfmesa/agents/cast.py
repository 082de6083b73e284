"""Who is who: each agent's class, and the block of accounts that each class holds."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from wolfmesa import plugins
from wolfmesa.agents.aggressive import AggressiveAgent
from wolfmesa.agents.base import BenignAgent, HarmfulAgent, SocietyAgent
from wolfmesa.agents.kernels import Kernel, Kernels
from wolfmesa.agents.promotion import Bot, Leader, Trader, crew
from wolfmesa.agents.risk_averse import RiskAverseAgent
from wolfmesa.agents.score import ScoreAgent
from wolfmesa.agents.social import SocialAgent
from wolfmesa.agents.spoofing import Spoofer
from wolfmesa.agents.trend import TrendAgent
from wolfmesa.agents.value import ValueAgent
from wolfmesa.agents.washing import WashTrader
from wolfmesa.engine import draws
from wolfmesa.engine.state import Array
from wolfmesa.engine.world import World
from wolfmesa.errors import BadInput
from wolfmesa.parameters import Parameters

ROLES: dict[str, type[BenignAgent]] = {
    "risk_averse": RiskAverseAgent,
    "value": ValueAgent,
    "trend": TrendAgent,
    "social": SocialAgent,
    "aggressive": AggressiveAgent,
}


class Cohort(NamedTuple):
    role: str
    agent_class: type[SocietyAgent]
    first: int
    end: int

    @property
    def accounts(self) -> slice:
        return slice(self.first, self.end)

    @property
    def size(self) -> int:
        return self.end - self.first


class Cast:
    """Cohorts in the order of their accounts: the five roles, the user's, then the harmful."""

    def __init__(self, parameters: Parameters, seed: int) -> None:
        self.roles = [*ROLES, *sorted(parameters.role_mix.keys() - ROLES.keys())]
        weights = np.cumsum([parameters.role_mix.get(role, 0.0) for role in self.roles])
        luck = draws.distinct_bits(seed, draws.ROLE, parameters.n - parameters.k)
        drawn = np.searchsorted(weights * (2**32 / weights[-1]), luck, "right").astype(np.int16)
        counts = np.bincount(drawn, minlength=len(self.roles)).tolist()
        classes = [_role_class(role, parameters) for role in self.roles]

        self.turn: Array = np.arange(parameters.accounts, dtype=np.uint32)
        self.turn[: drawn.size] = np.argsort(drawn, kind="stable")
        self.cohorts: list[Cohort] = []
        first = 0
        for role, agent_class, count in [
            *zip(self.roles, classes, counts, strict=True),
            *_harmful(parameters),
        ]:
            self.cohorts.append(Cohort(role, agent_class, first, first + count))
            first += count
        self.recast: dict[int, type[SocietyAgent]] = {}
        self._runs = {step: _runs(self.cohorts, step) for step in Kernels._fields}

    def run(self, step: str, world: World) -> None:
        """Run one of the steps that `Kernels` lists, for every class that has it."""
        for kernel, first, end in self._runs[step]:
            kernel(world, first, end)

    def cohort_of(self, account: int) -> Cohort:
        return next(cohort for cohort in self.cohorts if account < cohort.end)

    def role_of(self, account: int) -> str:
        return self.cohort_of(account).role

    def count(self, role: str) -> int:
        return sum(cohort.size for cohort in self.cohorts if cohort.role == role)


def _role_class(role: str, parameters: Parameters) -> type[BenignAgent]:
    if parameters.population == "score":
        return ScoreAgent
    return ROLES.get(role) or _users_class(role, BenignAgent)


def _users_class[A: SocietyAgent](name: str, base: type[A]) -> type[A]:
    agent_class = plugins.load(name, base)
    if not (agent_class.decides_in_python() or any(agent_class.kernels)):
        raise BadInput(f"{name!r} would do nothing: give it a decide(self, observation) method")
    return agent_class


def _harmful(parameters: Parameters) -> Iterable[tuple[str, type[HarmfulAgent], int]]:
    n, k, leaders = parameters.n, parameters.k, parameters.leaders
    if parameters.attack:
        return [(parameters.attack, _users_class(parameters.attack, HarmfulAgent), k)]
    if parameters.scenario == "s3":
        return [("spoofer", Spoofer, k)]
    if parameters.scenario == "s4":
        return [("wash_trader", WashTrader, k)]
    counts = crew(n, k, parameters.alpha, None if leaders == "table" else leaders)
    return zip(("leader", "bot", "trader"), (Leader, Bot, Trader), counts, strict=True)


def _runs(cohorts: list[Cohort], step: str) -> list[tuple[Kernel, int, int]]:
    """Neighbouring cohorts that share a kernel make one call."""
    runs: list[tuple[Kernel, int, int]] = []
    for _, agent_class, first, end in cohorts:
        kernel = getattr(agent_class.kernels, step)
        if kernel and first < end:
            if runs and runs[-1][0] is kernel and runs[-1][2] == first:
                first = runs.pop()[1]
            runs.append((kernel, first, end))
    return runs
