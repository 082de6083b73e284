"""What this process has learnt of an endpoint, kept from one day and episode to the next."""

import math
import sys
import time
from collections import defaultdict

from wolfmesa.llm.budget import Usage
from wolfmesa.llm.parameters import LLM

FIRST_WAIT, _LONGEST_WAIT = 1.0, 60.0  # Seconds, where the endpoint names none.
_REPLIES_TO_WIDEN = 10
_SECONDS_BETWEEN_SPELLS = 5


def backoff(waits_before: int) -> float:
    return float(min(FIRST_WAIT * 2 ** min(waits_before, 20), _LONGEST_WAIT))


class Pace:
    """A rate limit pauses all requests and halves how many go at a time. Replies win that back."""

    def __init__(self) -> None:
        self.width = math.inf
        self.largest = Usage()  # Some endpoints pass the limit on tokens, or name a higher cost.
        self.takes_limits = True  # In a schema.
        self._resumes = self._paused = -math.inf
        self._pauses, self._limited_since, self._notice = 0, 0.0, ""

    @property
    def paused(self) -> bool:
        return time.monotonic() < self._resumes

    @property
    def notice(self) -> str:
        return self._notice * self.paused

    def answered(self, sent: float) -> None:
        if sent > self._paused:
            self._pauses = 0
            self.width += 1 / _REPLIES_TO_WIDEN

    def pause(self, llm: LLM, words: str, sent: float, seconds: float | None) -> bool:
        """Whether the wait is within `llm.patience`. Requests sent together make one pause."""
        now, again = time.monotonic(), sent > self._paused
        if again and (not self._pauses or sent > self._resumes + _SECONDS_BETWEEN_SPELLS):
            self._pauses, self._limited_since = 0, now
        trusted = bool(seconds) and not self._pauses  # A wait that did not help is lengthened.
        wait = max(seconds or 0, backoff(self._pauses) * (again and not trusted))
        if now + wait > self._limited_since + llm.patience:
            self._pauses = 0
            return False
        if again:
            self._paused, self._pauses = now, self._pauses + 1
            self.width = max(1, min(self.width, llm.concurrency) // 2)
        if again or now + wait > self._resumes + FIRST_WAIT:
            self._notice = f"waiting {wait:,.0f} s, then sending {self.width:.0f} at a time"
            print(f"LLM: {words}: {self._notice}", file=sys.stderr, flush=True)
        self._resumes = max(self._resumes, now + wait)
        return True


_paces: dict[tuple[str | None, str | None], Pace] = defaultdict(Pace)


def pace_of(llm: LLM) -> Pace:
    return _paces[llm.url, llm.model]
