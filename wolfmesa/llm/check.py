"""Sends one question of each kind that an episode will ask, to see whether a setting works."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from wolfmesa.errors import EpisodeFailed
from wolfmesa.llm.batch import RequestBatch
from wolfmesa.llm.budget import Spent, budget_name, charged_to, spent
from wolfmesa.llm.cache import Exchange, open_cache
from wolfmesa.llm.groups import LLMAgents
from wolfmesa.llm.prompts import Question
from wolfmesa.llm.request import Request

if TYPE_CHECKING:
    from wolfmesa.model import WolfSociety

_PATIENCE = 30.0


class Trial(NamedTuple):
    kind: str
    exchange: Exchange | None  # If a model replied.
    failure: Exception | None
    spent: Spent  # By all trials so far.


def sample_questions(model: "WolfSociety") -> dict[str, Question]:
    """By kind. The model is of no use afterwards."""
    [agents] = (each for each in model.extensions if isinstance(each, LLMAgents))
    return agents.samples(model)


def trials(model: "WolfSociety") -> Iterator[Trial]:
    """They go round the user's cache, which could answer for a broken endpoint."""
    given, name = model.parameters.llm, budget_name()
    llm = given.model_copy(update={"attempts": 1, "patience": min(given.patience, _PATIENCE)})
    with (
        tempfile.TemporaryDirectory() as folder,
        open_cache(Path(folder, "check.sqlite"), create=True) as cache,
    ):
        for kind, question in sample_questions(model).items():
            request = Request(question, "", model.seed, cache)
            with charged_to(name):
                failure = RequestBatch(llm, cache, model.seed, 0).fetch([request], proven=True)
            yield Trial(kind, next(iter(request.attempts), None), failure, spent(cache, name))
            if failure and not isinstance(failure, EpisodeFailed):
                return
