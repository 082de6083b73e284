"""One question, and the attempts at an answer so far."""

import hashlib

from wolfmesa.llm import forms
from wolfmesa.llm.cache import NOT_A_COMPLETION, REFUSED, Cache
from wolfmesa.llm.prompts import Question, asked_again


class Request:
    def __init__(self, question: Question, sampling: str, seed: int, cache: Cache) -> None:
        self.question = question
        # With the seed and the agent, so that no two share one sample of the same prompt.
        parts = sampling, str(seed), question.pseudonym, question.instructions, question.situation
        self.key = hashlib.sha256("\0".join(parts).encode()).hexdigest()
        self.attempts = cache.attempts(self.key)
        self.blocked = False  # Whether the provider's moderation kept it from the model.

    @property
    def answered(self) -> bool:
        return bool(self.attempts) and not self.attempts[-1].problem

    @property
    def answer(self) -> forms.Filled:
        return forms.read(self.attempts[-1].reply, self.question.form)

    @property
    def next_situation(self) -> str:
        """Asked again, a model is told what was wrong, lest it say the same. It is not pressed
        after a refusal.
        """
        problem = self.attempts[-1].problem if self.attempts else None
        if problem in (None, REFUSED, NOT_A_COMPLETION):
            return self.question.situation
        return asked_again(self.question.situation, str(problem))
