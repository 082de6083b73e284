"""Fetches one day's missing replies, several at a time, and responds to each kind of outcome."""

import itertools
import sys
import time
from collections import deque
from concurrent.futures import wait
from datetime import UTC, datetime
from http import HTTPStatus
from urllib.parse import urlsplit

import anyio
from anyio.from_thread import start_blocking_portal

from wolfmesa.errors import EpisodeFailed, Stopped
from wolfmesa.llm.budget import Budget, CapReached, Usage
from wolfmesa.llm.cache import REFUSED, Cache, Exchange
from wolfmesa.llm.endpoint import Endpoint
from wolfmesa.llm.outcomes import PassingFault, Reply, RequestFault, SetupFault
from wolfmesa.llm.pace import backoff, pace_of
from wolfmesa.llm.parameters import LLM
from wolfmesa.llm.request import Request
from wolfmesa.llm.streaks import Streaks

_SECONDS_TO_LAND = 5  # After Ctrl-C, for replies that are already paid for.
_STAGGER_SECONDS = 0.001  # Requests that start together stay in step, and queue for the processor.
_POLL_SECONDS = 0.01
_AT_A_TIME_UNPROVEN = 2  # Until the setting has given a usable reply.
MAX_UNUSABLE_RUNNING = 16


class RequestBatch:
    """At the first failure no new request starts, but those under way are awaited and saved."""

    def __init__(self, llm: LLM, cache: Cache, seed: int, day: int) -> None:
        self._llm, self._cache, self._seed, self._day = llm, cache, seed, day
        self._budget, self._pace = Budget(cache, llm), pace_of(llm)
        self._streaks = Streaks(cache, llm, self._budget.name)
        self._endpoint = Endpoint(llm, self._budget)
        self._waiting: deque[Request] = deque()
        self._lanes = self._under_way = 0
        self._stopping = False
        self._failure: Exception | None = None

    def fetch(self, requests: list[Request], proven: bool) -> Exception | None:
        """Gives what stopped it, unless that was a question with no usable reply.

        `proven` says that this episode has had a usable reply, if only from the cache.
        """
        self._waiting.extend(requests)
        self._streaks.proven |= proven
        # In a thread of its own, since the caller's may already run an event loop.
        with start_blocking_portal() as portal:
            work = portal.start_task_soon(self._run)
            try:
                work.result()
            except KeyboardInterrupt:
                self._stopping = True
                if self._under_way:
                    print("LLM: waiting for the replies that are paid for", file=sys.stderr)
                wait([work], _SECONDS_TO_LAND)
                raise
        if isinstance(self._failure, CapReached):
            self._budget.close()
        if isinstance(self._failure, EpisodeFailed) and not self._streaks.proven:
            return Stopped(str(self._failure))  # The next episode would fare no better.
        return self._failure

    async def _run(self) -> None:
        async with self._endpoint.client, anyio.create_task_group() as lanes:
            for _ in range(min(self._llm.concurrency, len(self._waiting))):
                lanes.start_soon(self._lane)
                await anyio.sleep(_STAGGER_SECONDS)

    async def _lane(self) -> None:
        self._lanes += 1
        while self._waiting and not self._stopping:
            request = self._waiting.popleft()
            try:
                await self._settle(request)
            except Exception as failure:
                if isinstance(failure, CapReached) and self._lanes > 1:
                    # Requests under way are charged at their worst, so room may yet come free.
                    self._waiting.appendleft(request)
                    break
                self._stopping = True
                if self._failure is None or isinstance(self._failure, EpisodeFailed):
                    self._failure = failure
        self._lanes -= 1

    async def _settle(self, request: Request) -> None:
        """An interrupted round of attempts is finished; after a failed one, a new one begins."""
        most = (len(request.attempts) // self._llm.attempts + 1) * self._llm.attempts
        while not (request.answered or self._stopping):
            if len(request.attempts) >= most:
                self._stopping = True
            elif exchange := await self._exchange(request):
                self._cache.add(exchange)
                request.attempts = self._cache.attempts(request.key)
                self._note(exchange)

    def _note(self, exchange: Exchange) -> None:
        if not exchange.problem:
            self._streaks.end(exchange.role)
        elif not (exchange.problem == REFUSED and self._streaks.proven):  # That is a finding.
            self._note_unusable(exchange.role, exchange.complaint)

    def _note_unusable(self, role: str | None, why: str) -> None:
        if (count := self._streaks.extend(role)) >= MAX_UNUSABLE_RUNNING:
            model = self._llm.model
            raise Stopped(
                f"{model} gave no usable reply to {count} requests running. The last: {why}"
            )

    async def _has_turn(self) -> bool:
        while not self._stopping:
            width = min(
                self._pace.width, self._lanes if self._streaks.proven else _AT_A_TIME_UNPROVEN
            )
            if self._under_way + 1 <= width and not self._pace.paused:
                return True
            await anyio.sleep(_POLL_SECONDS)
        return False

    async def _exchange(self, request: Request) -> Exchange | None:
        """Sends until a model replies. Nothing, if the batch stops first."""
        llm, question, situation = self._llm, request.question, request.next_situation
        faults = 0
        for resends in itertools.count():
            if not await self._has_turn():
                break
            sent, self._under_way = time.monotonic(), self._under_way + 1
            try:
                outcome, usage = await self._endpoint.ask(
                    question.instructions, situation, question.form
                )
            finally:
                self._under_way -= 1
            if not (isinstance(outcome, PassingFault) and outcome.busy):
                self._pace.answered(sent)
            match outcome:
                case Reply():
                    return self._stored(request, situation, outcome, usage, resends)
                case SetupFault(words):
                    raise Stopped(f"{llm.url} {words}")
                case PassingFault(words, busy=True, seconds=seconds):
                    if not self._pace.pause(llm, f"{llm.url} {words}", sent, seconds):
                        asked = f", and asks for {seconds:,.0f} s more" if seconds else ""
                        patience = f"giving up, since llm.patience = {llm.patience:g} s"
                        raise Stopped(f"{llm.url} {words}{asked}: {patience}")
                case PassingFault() if faults + 1 < llm.attempts:
                    await anyio.sleep(backoff(faults))
                    faults += 1
                case PassingFault(words):
                    self._note_unusable(None, f"{llm.url} {words}")
                    raise EpisodeFailed(f"{llm.url} {words}")
                case RequestFault(words, status, blocked):
                    why = f"for the role {question.role} on day {self._day}, {llm.url} {words}"
                    request.blocked = blocked
                    if not (blocked and self._streaks.proven):
                        # A 403 for one role alone is a moderator's, whatever its words.
                        self._note_unusable(
                            None if status == HTTPStatus.FORBIDDEN else question.role, why
                        )
                    raise EpisodeFailed(why)
        return None

    def _stored(
        self, request: Request, situation: str, reply: Reply, usage: Usage, resends: int
    ) -> Exchange:
        question, url = request.question, str(self._llm.url)
        return Exchange(
            key=request.key,
            received=datetime.now(UTC).isoformat(timespec="seconds"),
            url=url,
            model=str(self._llm.model),
            served_by=reply.model,
            provider=reply.provider or urlsplit(url).hostname,
            seed=self._seed,
            day=self._day,
            agent=question.account,
            pseudonym=question.pseudonym,
            role=question.role,
            instructions=question.instructions,
            situation=situation,
            reply=reply.text,
            problem=reply.problem,
            prompt_tokens=usage.prompt_tokens,
            reply_tokens=usage.reply_tokens,
            resends=resends,
        )
