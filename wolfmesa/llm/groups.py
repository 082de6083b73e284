"""Which agents a language model plays, in either mode."""

from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from wolfmesa.agents.population import Cohort, Population
from wolfmesa.engine.state import Array
from wolfmesa.engine.world import World
from wolfmesa.errors import BadInput
from wolfmesa.extension import Extension
from wolfmesa.llm.client import Client
from wolfmesa.llm.forms import Form
from wolfmesa.llm.prompts import Question

if TYPE_CHECKING:
    from wolfmesa.model import WolfSociety
    from wolfmesa.parameters import Parameters


class AgentGroup(NamedTuple):
    """`size` agents, to be picked from the candidates' rows."""

    candidates: Array
    size: int

    @classmethod
    def of(cls, candidates: Array, wanted: int) -> Self:
        return cls(candidates, min(wanted, candidates.size))

    def first_in(self, ranking: Array) -> list[int]:
        picked: list[int] = ranking[np.isin(ranking, self.candidates)][: self.size].tolist()
        return picked


def rows_of(population: Population, classes: Collection[type]) -> Array:
    """Of exactly these classes: agents of a user's own subclass keep their own rule."""
    cohorts = [each for each in population.cohorts if each.agent_class in classes]
    return np.concatenate([np.arange(0), *(np.arange(each.first, each.end) for each in cohorts)])


class LLMAgents(Extension):
    def __init__(self, model: "WolfSociety", client: Client) -> None:
        p, population, ranking = model.parameters, model.population, self.ranking(model.world)
        rows = sorted(
            row for group in self.groups(p, population) for row in group.first_in(ranking)
        )
        self.client, self._idle = client, p.idle
        self.accounts: list[int] = model.world.accounts.node[rows].tolist()
        client.count_by_role(dict.fromkeys(population.cohort_of(row).role for row in rows))

    @staticmethod
    def groups(p: "Parameters", population: Population) -> Iterator[AgentGroup]:
        raise NotImplementedError

    @staticmethod
    def ranking(world: World) -> Array:
        """Every row, in the order in which agents are picked."""
        raise NotImplementedError

    @staticmethod
    def form(p: "Parameters", cohort: Cohort) -> type[Form]:
        raise NotImplementedError

    def sample(self, model: "WolfSociety", account: int) -> dict[str, Question]:
        """Each kind of question that this agent will be asked, by a few words on it."""
        raise NotImplementedError

    def samples(self, model: "WolfSociety") -> dict[str, Question]:
        """Benign agents are all asked alike, and each kind of attacker in its own way."""
        cohorts = {each: model.population.cohort_of(model.row_of(each)) for each in self.accounts}
        kinds = {c.role if c.agent_class.harmful else "benign": each for each, c in cohorts.items()}
        return {
            f"{kind} {about}".strip(): question
            for kind, account in kinds.items()
            for about, question in self.sample(model, account).items()
        }

    def form_of(self, model: "WolfSociety", account: int) -> type[Form]:
        return self.form(model.parameters, model.population.cohort_of(model.row_of(account)))

    def fields(self) -> dict[str, Any]:
        return self.client.fields() | {"llm_agents": len(self.accounts)}

    def after_fork(self, model: "WolfSociety") -> None:
        if self._idle and not model.parameters.idle:
            raise BadInput("no LLM plays the attackers of an idle society: fork the attacked one")
