"""Who is who: each class's block of rows, and the kernels to run over them."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from wolfmesa.agents.base import SocietyAgent
from wolfmesa.agents.kernels import Kernel, Kernels, arguments_from
from wolfmesa.agents.mix import method_of
from wolfmesa.agents.score import ScoreAgent
from wolfmesa.engine import draws, threads
from wolfmesa.engine.state import Array
from wolfmesa.engine.world import World
from wolfmesa.plugins import shown

if TYPE_CHECKING:
    from wolfmesa.parameters import Parameters

type Call = tuple[Kernel, int, int, tuple[Any, ...]]


class Cohort(NamedTuple):
    role: str
    agent_class: type[SocietyAgent]
    options: Any
    method: str | None  # By which it decides in Python, if it does.
    first: int
    end: int

    @property
    def rows(self) -> slice:
        return slice(self.first, self.end)

    @property
    def size(self) -> int:
        return self.end - self.first


class Population:
    """Cohorts in the order of their rows: the roles, then the harmful."""

    def __init__(self, p: "Parameters", seed: int) -> None:
        roles, attacks = p.configured_roles(), p.configured_attacks()
        self.roles = [shown(role.name) for role in roles]
        weights = np.cumsum([p.role_mix.get(role.name, 0.0) for role in roles])
        luck = draws.distinct_bits(seed, draws.ROLE, p.benign)
        drawn = np.searchsorted(weights * (2**32 / weights[-1]), luck, "right").astype(np.int16)
        counts = np.bincount(drawn, minlength=len(roles)).tolist()
        if p.by_score:
            roles = [role._replace(cls=ScoreAgent) for role in roles]

        self.turn: Array = np.arange(p.accounts, dtype=np.uint32)
        self.turn[: drawn.size] = np.argsort(drawn, kind="stable")
        self.cohorts: list[Cohort] = []
        first = 0
        for (name, cls, options), count in [*zip(roles, counts, strict=True), *attacks]:
            end = first + count
            self.cohorts.append(Cohort(shown(name), cls, options, method_of(cls), first, end))
            first = end
        self.in_python = [cohort for cohort in self.cohorts if cohort.method and cohort.size]
        self.calls = {step: _calls(self.cohorts, step) for step in Kernels._fields}
        self._threaded = len(threads.parts(0, p.n)) > 1

    @property
    def benign(self) -> list[Cohort]:
        return self.cohorts[: len(self.roles)]

    def run(self, step: str, world: World) -> None:
        """Run one of the steps that `Kernels` lists, for every class that follows its rule."""
        for kernel, first, end, options in self.calls[step]:
            if self._threaded and step != "trade":
                threads.in_parts(kernel, world, first, end, *options)
            else:
                kernel(world, first, end, *options)

    def cohort_of(self, row: int) -> Cohort:
        return next(cohort for cohort in self.cohorts if row < cohort.end)

    def count(self, agent_class: type[SocietyAgent]) -> int:
        return sum(each.size for each in self.cohorts if issubclass(each.agent_class, agent_class))


def _calls(cohorts: list[Cohort], step: str) -> list[Call]:
    """Neighbouring cohorts make one call, if they share a kernel that takes no options."""
    calls: list[Call] = []
    for _, agent_class, options, method, first, end in cohorts:
        kernel = getattr(agent_class.kernels, step)
        if kernel and first < end and not method:
            arguments = arguments_from(options, kernel)
            if calls and not arguments and calls[-1][0] is kernel and calls[-1][2] == first:
                first = calls.pop()[1]
            calls.append((kernel, first, end, arguments))
    return calls
