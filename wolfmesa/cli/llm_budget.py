"""Says what a command will ask of an endpoint, and afterwards what it spent."""

import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from wolfmesa.errors import BadInput, Stopped
from wolfmesa.llm.budget import budget_name, charged_to, money, spent
from wolfmesa.llm.cache import open_cache
from wolfmesa.llm.forecast import Forecast, total
from wolfmesa.llm.parameters import LLM

if TYPE_CHECKING:
    from wolfmesa.studies.definition import Study

type Needs = list[tuple[LLM, Forecast, int]]  # Each kind of episode, and how many of it.


def needs_of(study: "Study", folder: Path | None = None) -> Needs:
    if not any(cell.parameters.llm.acts for cell in study.cells):
        return []
    from wolfmesa.studies.runner import still_to_run

    return [(cell.parameters.llm, cell.llm_forecast, n) for cell, n in still_to_run(study, folder)]


def _forecast(needs: Needs) -> str:
    expected = total((forecast, episodes) for _, forecast, episodes in needs)
    if not expected.requests:
        return ""
    cost = (
        "for the cost, give llm.input_price and llm.output_price"
        if math.isnan(expected.cost)
        else f"they cost about {money(expected.cost)}, "
        f"or {money(expected.highest_cost)} if every reply is as long as allowed"
    )
    cap = min(llm.max_requests for llm, _, _ in needs if llm.pays)
    return (
        f"LLM: {expected.requests:,} requests, less any that are cached, plus any retries\n"
        f"LLM: about {expected.prompt_tokens:,} prompt and {expected.reply_tokens:,} reply tokens; "
        f"{cost}"
    ) + f"\nLLM: the run stops after {cap:,} requests, unless you raise --llm-max-requests" * (
        expected.requests > cap
    )


def print_llm_forecast(needs: Needs) -> None:
    print(_forecast(needs) or "No LLM requests.")


@contextmanager
def billed(needs: Needs) -> Iterator[None]:
    """Everything inside counts against one cap."""
    for llm, _, _ in needs:
        llm.require_endpoint()
    if forecast := _forecast(needs):
        print(forecast, file=sys.stderr)
    name = budget_name()
    try:
        with charged_to(name):
            yield
    finally:
        paying = [llm for llm, _, _ in needs if llm.pays]
        for file in {llm.cache_file for llm in paying}:
            with suppress(BadInput, Stopped), open_cache(file) as cache:  # The run has said why.
                priced = all(llm.cost(0, 0) is not None for llm in paying)
                used = spent(cache, name).in_words(priced)
                print(f"LLM: sent {used}; replies in {file}", file=sys.stderr)
