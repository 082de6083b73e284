"""Asks the classes that decide in Python, each morning."""

from collections import defaultdict
from collections.abc import Iterable
from types import SimpleNamespace
from typing import TYPE_CHECKING

import numpy as np

from wolfmesa.agents.actions import Action
from wolfmesa.agents.arrays import AgentArrays
from wolfmesa.agents.base import SocietyAgent
from wolfmesa.agents.built_in_rule import Proposals
from wolfmesa.agents.observation import Observation, observe
from wolfmesa.agents.population import Cohort
from wolfmesa.engine.state import Array
from wolfmesa.errors import BadInput

if TYPE_CHECKING:
    from wolfmesa.model import WolfSociety


class PythonRules:
    def __init__(self, model: "WolfSociety") -> None:
        self._model = model
        self.taken_over: set[int] = set()  # Rows for which an extension decides.
        self._states: dict[str, SimpleNamespace] = defaultdict(SimpleNamespace)
        self._asked: dict[int, Observation] = {}  # By row, while that agent is deciding.
        self._proposals: Proposals | None = None
        self._changed: set[int] = set()

    def ask(self, cohorts: Iterable[Cohort]) -> None:
        for cohort in cohorts:
            self._proposals = None
            try:
                if cohort.method == "decide_arrays":
                    self._ask_together(cohort)
                else:
                    self._ask_each(cohort)
            finally:
                self._asked.clear()

    def _acting(self, cohort: Cohort) -> Array:
        acting = self._model.world.accounts.active.copy()
        acting[list(self.taken_over)] = False
        return acting[cohort.rows]

    def _ask_together(self, cohort: Cohort) -> None:
        model = self._model
        if not (acting := self._acting(cohort)).any():
            return
        group = AgentArrays(model.world, cohort, acting, model.queue, self._states[cohort.role])
        if cohort.agent_class.decide_arrays(group) is not None:
            raise BadInput(
                f"{cohort.role}: decide_arrays must neither return nor yield: "
                "call group.order and group.message"
            )

    def _ask_each(self, cohort: Cohort) -> None:
        model, asked, add = self._model, self._asked, self._model.queue.add
        if not (rows := (cohort.first + np.flatnonzero(self._acting(cohort))).tolist()):
            return
        agents = list(map(model.agent_in_row, rows))
        observations = observe(model.world, np.array(rows), model.queue.texts)
        if cohort.method == "decide":
            for row, agent, observation in zip(rows, agents, observations, strict=True):
                asked[row] = observation
                add(row, agent.decide(observation))
                del asked[row]
            return
        asked.update(zip(rows, observations, strict=True))
        answers = list(cohort.agent_class.decide_all(agents, list(asked.values())) or ())
        if len(answers) != len(rows):
            raise BadInput(f"{cohort.role}: decide_all must give a list of actions for each agent")
        for row, actions in zip(rows, answers, strict=True):
            add(row, actions)

    def built_in_actions(self, agent: SocietyAgent, observation: Observation) -> list[Action]:
        row = agent._row
        if row not in self._asked:
            raise BadInput(
                "the built-in rule can be called only inside decide, as super().decide(…): "
                "to change part of what an agent does, subclass its role"
            )
        if self._asked[row] is not observation:
            raise BadInput(
                "the built-in rule decides on the agent's own state, so pass it the observation "
                "that decide was just given: to sway it, change the agent's traits or its Options"
            )
        if self._proposals is None:
            self._proposals = self._propose(agent)
            self._changed.clear()
        proposals = self._propose(agent, alone=True) if row in self._changed else self._proposals
        return proposals.of(row)

    def _propose(self, agent: SocietyAgent, alone: bool = False) -> Proposals:
        model, cohort = self._model, self._model.population.cohorts[agent._cohort]
        rows = range(agent._row, agent._row + 1) if alone else range(cohort.first, cohort.end)
        return Proposals(model.world, cohort, rows, model.queue.texts)

    def reconsider(self, row: int) -> None:
        """The agent has changed, so what the rule has proposed for it may no longer hold."""
        self._changed.add(row)
