"""What episodes will ask of an endpoint, worked out without calling it."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from wolfmesa.parameters import DEFAULT_SEED, Parameters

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


def forecast_episode(p: Parameters, twin: bool = False) -> Forecast:
    if not p.llm.pays:
        return Forecast()
    both = [p, p.model_copy(update={"idle": True})] if twin and p.k else [p]
    return total((_forecast(each), 1) for each in both)


def _forecast(p: Parameters) -> Forecast:
    # Loaded here, so that checking an all-rule study waits for neither Mesa nor Numba.
    from wolfmesa.agents.cast import Cast
    from wolfmesa.llm import direct, planner, prompts

    llm = p.llm
    cast, planning = Cast(p, DEFAULT_SEED), llm.mode == "planner"
    groups = [each for each in (planner if planning else direct).groups(p, cast) if each.size]
    rounds = math.ceil(p.days / planner.PLAN_DAYS) if planning else p.days
    situation, reply = _TYPICAL_TOKENS[llm.mode]
    agents, prompt_tokens = sum(group.size for group in groups), 0
    for candidates, size, form in groups:
        instructions = prompts.instructions(p, cast.role_of(candidates[0]), form)
        prompt_tokens += rounds * size * (prompts.tokens_in(instructions) + situation)
    requests = rounds * agents
    reply_tokens = requests * min(reply, llm.max_reply_tokens)
    costs = (llm.cost(prompt_tokens, n) for n in (reply_tokens, requests * llm.max_reply_tokens))
    cost, highest_cost = (math.nan if each is None else each for each in costs)
    seconds = rounds * math.ceil(agents / llm.concurrency) * _SECONDS_A_REPLY
    return Forecast(requests, prompt_tokens, reply_tokens, cost, highest_cost, seconds)
