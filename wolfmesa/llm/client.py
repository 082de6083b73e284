"""Answers agents' questions from the cache, or else from the endpoint, and keeps count."""

import json
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from wolfmesa.errors import EpisodeFailed, Stopped
from wolfmesa.llm import budget, forms, prompts
from wolfmesa.llm.cache import Cache, Exchange, open_cache
from wolfmesa.llm.prompts import Question
from wolfmesa.llm.request import Request

if TYPE_CHECKING:
    from wolfmesa.model import WolfSociety

# Of the replies that an episode rests on, whenever they were paid for: a replay counts the same.
COUNTS = (
    "llm_replies", "llm_retries", "llm_resends", "llm_prompt_tokens", "llm_reply_tokens",
    "llm_out_of_range",
)  # fmt: skip
_REMEDIES = {
    forms.CUT_OFF: "raise llm.max_reply_tokens",
    forms.NOT_A_COMPLETION: "see what it sent with `wolfmesa transcripts`, and check llm.url",
}


class Client:
    """An LLM society's `model.llm`."""

    def __init__(self, model: "WolfSociety") -> None:
        self._model, self._llm = model, model.parameters.llm
        self._keys: dict[tuple[int, int], str] = {}
        self._instructions: dict[tuple[str, type[forms.Form]], str] = {}
        self.counts = dict.fromkeys(COUNTS, 0)

    def exchanges(self, account: int, day: int) -> list[Exchange]:
        """The prompts and replies of the agent on this node: any unusable, then the one it used."""
        return self._stored([(account, day)]) if (account, day) in self._keys else []

    def transcript(self) -> list[Exchange]:
        """Every exchange of the episode so far."""
        return self._stored(self._keys)

    def _stored(self, asked: Iterable[tuple[int, int]]) -> list[Exchange]:
        with open_cache(self._llm.cache_file) as cache:
            # Another episode may have paid for a reply, with this agent on another node.
            return [
                exchange._replace(agent=account)
                for account, day in asked
                for exchange in cache.attempts(self._keys[account, day])
            ]

    def pseudonym(self, account: int) -> str:
        """A node could give an agent away: the harmful may sit on the newest."""
        return f"{self._model.world.accounts.key[self._model.row_of(account)]:08x}"

    def question(self, account: int, form: type[forms.Form], **facts: Any) -> Question:
        model = self._model
        cohort = model.population.cohort_of(model.row_of(account))
        if (key := (cohort.role, form)) not in self._instructions:
            self._instructions[key] = prompts.instructions(model.parameters, cohort, form)
        situation = prompts.situation(day=model.day, **facts)
        names = account, self.pseudonym(account), cohort.role
        return Question(*names, self._instructions[key], situation, form)

    def ask(self, questions: Sequence[Question]) -> list[Any]:
        """Each question's form, filled in. If any cannot be had, the episode ends here."""
        self._instructions.clear()  # A fork may change them.
        try:
            return self._answers(questions) if questions else []
        except EpisodeFailed as failure:
            failure.fields = dict(self.counts)
            raise

    def _answers(self, questions: Sequence[Question]) -> list[Any]:
        llm, model = self._llm, self._model
        if llm.pays:
            budget.require_same_machine()
        sampling = json.dumps(llm.sampling, sort_keys=True)
        with open_cache(llm.cache_file, create=llm.pays) as cache:
            requests = [Request(each, sampling, model.seed, cache) for each in questions]
            self._keys |= {(each.question.account, model.day): each.key for each in requests}
            missing = [each for each in requests if not each.answered]
            failure = self._fetch(cache, missing) if missing and llm.pays else None
            self._count([exchange for each in requests for exchange in each.attempts])
            if failure:
                raise self._judged(failure)
        if unanswered := [each.attempts for each in missing if not each.answered]:
            raise self._no_usable_reply(max(unanswered, key=len))
        answers = [each.answer for each in requests]
        self.counts["llm_out_of_range"] += sum(each.out_of_range for each in answers)
        return [each.form for each in answers]

    def _fetch(self, cache: Cache, missing: list[Request]) -> Exception | None:
        from wolfmesa.llm.batch import (
            RequestBatch,  # It loads the SDK, which a replay can do without.
        )

        return RequestBatch(self._llm, cache, self._model.seed, self._model.day).fetch(missing)

    def _count(self, exchanges: list[Exchange]) -> None:
        counts = self.counts
        for exchange in exchanges:
            counts["llm_replies"] += 1
            counts["llm_retries"] += bool(exchange.problem)
            counts["llm_resends"] += exchange.resends
            counts["llm_prompt_tokens"] += exchange.prompt_tokens
            counts["llm_reply_tokens"] += exchange.reply_tokens

    def _judged(self, failure: Exception) -> Exception:
        """An endpoint that gave this episode nothing would fail the next too: stop the run."""
        if isinstance(failure, EpisodeFailed) and not self.counts["llm_replies"]:
            return Stopped(str(failure))
        return failure

    def _no_usable_reply(self, attempts: list[Exchange]) -> EpisodeFailed:
        llm, when = self._llm, f"on day {self._model.day} of seed {self._model.seed}"
        if len(attempts) < llm.attempts:
            return EpisodeFailed(
                f"{llm.cache_file} lacks a reply needed {when}: give the settings and the cache "
                "of the first run, or leave out --llm-replay"
            )
        problem = str(attempts[-1].problem)
        remedy = _REMEDIES.get(problem, "try again, or try another llm.response_format or model")
        return EpisodeFailed(
            f"{llm.model} gave no usable reply in {len(attempts)} attempts {when} "
            f"({problem}): {remedy}"
        )
