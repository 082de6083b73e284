"""Answers agents' questions from the cache, or else from the endpoint, and keeps count."""

import json
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from wolfmesa.errors import BadInput, EpisodeFailed
from wolfmesa.llm import budget, forms, prompts
from wolfmesa.llm.cache import REFUSED, Cache, Exchange, open_cache
from wolfmesa.llm.prompts import Question
from wolfmesa.llm.request import Request

if TYPE_CHECKING:
    from wolfmesa.model import WolfSociety

# Of the replies that an episode rests on, whenever they were paid for: a replay counts the same.
COUNTS = (
    "llm_replies", "llm_retries", "llm_resends", "llm_prompt_tokens", "llm_reply_tokens",
    "llm_out_of_range", "llm_refusals", "llm_blocked",
)  # fmt: skip
BY_ROLE = ("llm_replies", "llm_retries", "llm_refusals", "llm_blocked")  # Also as NAME_ROLE.


class Client:
    """An LLM society's `model.llm`."""

    def __init__(self, model: "WolfSociety") -> None:
        self._model, self._llm = model, model.parameters.llm
        self._keys: dict[tuple[int, int], str] = {}
        self._instructions: dict[tuple[str, type[forms.Form]], str] = {}
        self.counts = dict.fromkeys(COUNTS, 0)
        self._sources: set[str] = set()

    def count_by_role(self, roles: Iterable[str]) -> None:
        self.counts |= {f"{name}_{role}": 0 for role in roles for name in BY_ROLE}

    def fields(self) -> dict[str, Any]:
        return self.counts | {"llm_served_by": "; ".join(sorted(self._sources))}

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
            failure.fields = self.fields()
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
            proven = bool(model.day) or len(missing) < len(requests)
            failure = self._fetch(cache, missing, proven) if missing and llm.pays else None
            self._count([exchange for each in requests for exchange in each.attempts])
            for role in (each.question.role for each in missing if each.blocked):
                self.counts["llm_blocked"] += 1
                self.counts[f"llm_blocked_{role}"] += 1
            if failure:
                raise failure
        if unanswered := [each.attempts for each in missing if not each.answered]:
            raise self._no_usable_reply(max(unanswered, key=len))
        answers = [each.answer for each in requests]
        self.counts["llm_out_of_range"] += sum(each.out_of_range for each in answers)
        return [each.form for each in answers]

    def _fetch(self, cache: Cache, missing: list[Request], proven: bool) -> Exception | None:
        from wolfmesa.llm.batch import RequestBatch  # It loads the SDK, which a replay never needs.

        if not cache.writable:
            raise BadInput(f"{self._llm.cache_file} lacks a reply, and is read-only: use a copy")
        batch = RequestBatch(self._llm, cache, self._model.seed, self._model.day)
        return batch.fetch(missing, proven)

    def _count(self, exchanges: list[Exchange]) -> None:
        counts = self.counts
        for exchange in exchanges:
            for role in ("", f"_{exchange.role}"):
                counts[f"llm_replies{role}"] += 1
                counts[f"llm_retries{role}"] += bool(exchange.problem)
                counts[f"llm_refusals{role}"] += exchange.problem == REFUSED
            self._sources.add(exchange.source)
            counts["llm_resends"] += exchange.resends
            counts["llm_prompt_tokens"] += exchange.prompt_tokens
            counts["llm_reply_tokens"] += exchange.reply_tokens

    def _no_usable_reply(self, attempts: list[Exchange]) -> EpisodeFailed:
        llm, when = self._llm, f"on day {self._model.day} of seed {self._model.seed}"
        if len(attempts) < llm.attempts:
            return EpisodeFailed(
                f"{llm.cache_file} lacks a reply needed {when}: give the settings and the cache "
                "of the run that paid for it"
            )
        return EpisodeFailed(
            f"{llm.model} gave no usable reply in {len(attempts)} attempts for the role "
            f"{attempts[-1].role} {when}: {attempts[-1].complaint}"
        )
