"""What episodes will ask of an endpoint, worked out without calling it."""

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from wolfmesa.parameters import Parameters

# Typical tokens of a situation and of a reply. A model that reasons writes far more.
_TYPICAL_TOKENS = {"planner": (240, 50), "direct": (750, 150)}
_SECONDS_A_REPLY = 3.0


class Forecast(NamedTuple):
    """With nothing cached, and no retries. A cost is NaN where prices are missing."""

    requests: int = 0
    prompt_tokens: int = 0
    reply_tokens: int = 0
    cost: float = 0.0
    highest_cost: float = 0.0  # If every reply ran to `llm.max_reply_tokens`.
    seconds: float = 0.0


def total(forecasts: Iterable[tuple[Forecast, int]]) -> Forecast:
    """The sum of forecasts, each so many times."""
    scaled = ([times * part for part in forecast] for forecast, times in forecasts if times)
    return Forecast(*map(sum, zip(*scaled, strict=True)))


def forecast_episode(p: "Parameters", twin: bool = False) -> Forecast:
    if not p.llm.pays:
        return Forecast()
    both = [p, p.model_copy(update={"idle": True})] if twin and p.k else [p]
    return total((_forecast(each), 1) for each in both)


def _forecast(p: "Parameters") -> Forecast:
    # Loaded here, so that an all-rule study does not wait for the forms to be built.
    from wolfmesa.agents.population import Population
    from wolfmesa.llm import planner, prompts
    from wolfmesa.llm.attach import MODES

    llm, mode = p.llm, MODES[p.llm.mode]
    population, planning = Population(p, seed=1), llm.mode == "planner"
    groups = [each for each in mode.groups(p, population) if each.size]
    rounds = math.ceil(p.days / planner.PLAN_DAYS) if planning else p.days
    situation, reply = _TYPICAL_TOKENS[llm.mode]
    agents, prompt_tokens = sum(group.size for group in groups), 0
    for candidates, size in groups:
        cohort = population.cohort_of(candidates[0])
        instructions = prompts.instructions(p, cohort, mode.form(p, cohort))
        prompt_tokens += rounds * size * (prompts.tokens_in(instructions) + situation)
    requests = rounds * agents
    reply_tokens = requests * min(reply, llm.max_reply_tokens)
    costs = (llm.cost(prompt_tokens, n) for n in (reply_tokens, requests * llm.max_reply_tokens))
    cost, highest_cost = (math.nan if each is None else each for each in costs)
    seconds = rounds * math.ceil(agents / llm.concurrency) * _SECONDS_A_REPLY
    return Forecast(requests, prompt_tokens, reply_tokens, cost, highest_cost, seconds)
