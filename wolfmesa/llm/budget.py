"""What a command has spent, kept in the cache's file so that its caps hold across workers."""

import math
import platform
import secrets
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from wolfmesa.errors import BadInput, StoppedWithRemedy
from wolfmesa.llm.cache import Cache
from wolfmesa.llm.parameters import LLM


class CapReached(StoppedWithRemedy):
    """The next request could pass a cap, so it was not sent."""


class Usage(NamedTuple):
    """What one request is billed for."""

    prompt_tokens: int = 0
    reply_tokens: int = 0
    cost: float = 0.0  # Where the endpoint names it.


class Spent(NamedTuple):
    requests: int
    tokens: int
    cost: float

    def in_words(self, priced: bool) -> str:
        cost = f", costing {money(max(self.cost, 0))}" * (priced or self.cost > 1e-9)
        return (
            f"{self.requests:,} request{'s' * (self.requests != 1)}, {self.tokens:,} tokens{cost}"
        )


def money(amount: float) -> str:
    return f"{amount:,.2f}" if amount >= 0.1 else f"{amount:.4f}"


def _new_name() -> str:
    return f"{platform.node()}/{secrets.token_hex(8)}"


_payer: ContextVar[str | None] = ContextVar("payer", default=None)
# Episodes outside any command share a budget, so that a loop over seeds is capped as a whole.
_of_this_process: dict[tuple[float | None, ...], str] = defaultdict(_new_name)


def budget_name() -> str:
    """That of the command under way, or a new one."""
    return _payer.get() or _new_name()


@contextmanager
def charged_to(name: str | None) -> Iterator[None]:
    token = _payer.set(name)
    try:
        yield
    finally:
        _payer.reset(token)


def require_same_machine() -> None:
    if budget_name().rpartition("/")[0] != platform.node():
        raise BadInput(
            "LLM episodes run only on the command's own machine, where one file holds the "
            "replies and the cap: give --workers instead of --scheduler"
        )


def spent(cache: Cache, name: str) -> Spent:
    query = "SELECT requests, tokens, cost FROM bills WHERE name = ?"
    return Spent(*cache.database.execute(query, [name]).fetchone() or (0, 0, 0.0))


class Budget:
    def __init__(self, cache: Cache, llm: LLM) -> None:
        self._cache, self._llm = cache, llm
        self._caps = llm.max_requests, llm.max_tokens, llm.max_cost
        self.name = _payer.get() or _of_this_process[self._caps]
        cache.database.execute("INSERT OR IGNORE INTO bills VALUES (?, 0, 0, 0)", [self.name])

    def reserve(self, most: Usage) -> None:
        """Charge one request at the most that it could use, unless that would pass a cap."""
        charge = self._charge(1, most)
        caps = [math.inf if cap is None else cap for cap in self._caps]
        if self._add(charge, caps):
            return
        totals = map(sum, zip(spent(self._cache, self.name), charge, strict=True))
        passed = (
            f"llm.max_{unit} = {cap:,}"
            for unit, total, cap in zip(Spent._fields, totals, caps, strict=True)
            if total > cap
        )
        raise CapReached(
            f"stopped at the cap {next(passed, 'on LLM spending')}. Every reply is kept: "
            "run the same command to spend as much again, or raise the cap"
        )

    def settle(self, reserved: Usage, used: Usage, counted: bool) -> None:
        """Replace a request's reservation by what it used."""
        pairs = zip(self._charge(counted, used), self._charge(1, reserved), strict=True)
        self._add(Spent._make(now - before for now, before in pairs), [math.inf] * 3)

    def close(self) -> None:
        """After a stop at the cap, running again from Python goes on, as a command does."""
        if _of_this_process.get(self._caps) == self.name:
            del _of_this_process[self._caps]

    def _charge(self, requests: int, usage: Usage) -> Spent:
        prompt, reply, named = usage
        return Spent(requests, prompt + reply, max(self._llm.cost(prompt, reply) or 0.0, named))

    def _add(self, charge: Spent, caps: list[float]) -> bool:
        update = self._cache.database.execute(
            "UPDATE bills SET requests = requests + ?, tokens = tokens + ?, cost = cost + ? "
            "WHERE name = ? AND requests + ? <= ? AND tokens + ? <= ? AND cost + ? <= ?",
            [*charge, self.name, *(x for pair in zip(charge, caps, strict=True) for x in pair)],
        )
        return update.rowcount == 1
