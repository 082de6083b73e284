"""`wolfmesa llm-check`"""

from argparse import Namespace
from statistics import fmean

import wolfmesa
from wolfmesa.cli.parser import settings_from
from wolfmesa.errors import BadInput, StoppedWithRemedy
from wolfmesa.llm.budget import money
from wolfmesa.llm.check import Trial, trials
from wolfmesa.llm.forecast import forecast_episode
from wolfmesa.parameters import Parameters, resolve

_NEAR_THE_LIMIT = 0.7


def main(options: Namespace) -> None:
    settings = settings_from(options)
    p = resolve(settings)
    if not p.llm.pays:
        raise BadInput(
            "there is nothing to check: give --llm-profile or --llm-url, with no --llm-replay"
        )
    p.llm.require_endpoint()
    print(f"Checking {p.llm.model} at {p.llm.url}, in {p.llm.mode} mode.", flush=True)
    done = []
    for trial in trials(wolfmesa.WolfSociety(**settings)):
        done.append(trial)
        print(f"  {trial.kind}: {_verdict(trial)}", flush=True)
    if not done:
        raise BadInput("no agent of this society is played by the model")
    print(*_summary(p, done), sep="\n")
    if failed := sum(not trial.exchange or bool(trial.exchange.problem) for trial in done):
        raise StoppedWithRemedy(f"the check failed for {failed} of {len(done)}")


def _verdict(trial: Trial) -> str:
    if not (exchange := trial.exchange):
        return f"failed: {trial.failure}"
    tokens = f"{exchange.prompt_tokens:,} prompt and {exchange.reply_tokens:,} reply tokens"
    if not exchange.problem:
        return f"works ({tokens}, from {exchange.source!r})"
    return f"failed ({tokens}): {exchange.complaint}"


def _summary(p: Parameters, done: list[Trial]) -> list[str]:
    llm, used = p.llm, done[-1].spent
    priced = llm.cost(0, 0) is not None
    lines = [f"Sent {used.in_words(priced)}."]
    if not (usable := [e for trial in done if (e := trial.exchange) and not e.problem]):
        return lines
    requests = forecast_episode(p).requests
    tokens = requests * fmean(each.prompt_tokens + each.reply_tokens for each in usable)
    cost = (
        f", costing {money(tokens * used.cost / max(used.tokens, 1))}"
        if priced or used.cost
        else "; for its cost, set llm.input_price and llm.output_price"
    )
    takes = f"{requests:,} requests, {tokens:,.0f} tokens{cost}"
    lines.append(f"At this rate an episode of {p.n:,} agents takes {takes}.")
    if requests > llm.max_requests:
        lines.append(f"That is above the cap of {llm.max_requests:,}: raise --llm-max-requests.")
    if max(each.reply_tokens for each in usable) > _NEAR_THE_LIMIT * llm.max_reply_tokens:
        lines.append("A reply came near its limit on tokens: raise llm.max_reply_tokens.")
    return lines
