"""Fetches one day's missing replies, several at a time, and saves each as it arrives."""

from collections import deque
from concurrent.futures import wait
from datetime import UTC, datetime

import anyio
from anyio.from_thread import start_blocking_portal

from wolfmesa.llm.budget import Budget, CapReached
from wolfmesa.llm.cache import Cache, Exchange
from wolfmesa.llm.endpoint import Endpoint
from wolfmesa.llm.parameters import LLM
from wolfmesa.llm.request import Request

_SECONDS_TO_LAND = 5  # After Ctrl-C, for replies that are already paid for.
_STAGGER_SECONDS = 0.001  # Lanes that start together stay in step, and queue for the processor.


class RequestBatch:
    """At the first failure no new request starts, but those under way are awaited and saved."""

    def __init__(self, llm: LLM, cache: Cache, seed: int, day: int) -> None:
        self._llm, self._cache, self._seed, self._day = llm, cache, seed, day
        self._budget = Budget(cache, llm)
        self._endpoint = Endpoint(llm, self._budget)
        self._waiting: deque[Request] = deque()
        self._lanes = 0
        self._stopping = False
        self._failure: Exception | None = None

    def fetch(self, requests: list[Request]) -> Exception | None:
        """Gives what stopped it, unless that was a question with no usable reply."""
        self._waiting.extend(requests)
        # In a thread of its own, since the caller's may already run an event loop.
        with start_blocking_portal() as portal:
            work = portal.start_task_soon(self._run)
            try:
                work.result()
            except KeyboardInterrupt:
                self._stopping = True
                wait([work], _SECONDS_TO_LAND)
                raise
        if isinstance(self._failure, CapReached):
            self._budget.close()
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
                self._stopping, self._failure = True, self._failure or failure
        self._lanes -= 1

    async def _settle(self, request: Request) -> None:
        """An interrupted round of attempts is finished; after a failed one, a new one begins."""
        most = (len(request.attempts) // self._llm.attempts + 1) * self._llm.attempts
        while not (request.answered or self._stopping):
            if len(request.attempts) >= most:
                self._stopping = True
                return
            self._cache.add(await self._exchange(request))
            request.attempts = self._cache.attempts(request.key)

    async def _exchange(self, request: Request) -> Exchange:
        question, situation = request.question, request.next_situation
        reply = await self._endpoint.ask(question.instructions, situation, question.form)
        return Exchange(
            key=request.key,
            received=datetime.now(UTC).isoformat(timespec="seconds"),
            url=str(self._llm.url),
            model=str(self._llm.model),
            served_by=reply.served_by,
            seed=self._seed,
            day=self._day,
            agent=question.account,
            pseudonym=question.pseudonym,
            role=question.role,
            instructions=question.instructions,
            situation=situation,
            reply=reply.text,
            problem=reply.problem or request.problem_with(reply.text),
            prompt_tokens=reply.prompt_tokens,
            reply_tokens=reply.reply_tokens,
            resends=reply.resends,
        )
