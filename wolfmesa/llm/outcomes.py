"""Sorts whatever an endpoint sends into the kinds of outcome. `batch.py` responds to each."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple

from wolfmesa.llm import forms
from wolfmesa.llm.budget import Usage
from wolfmesa.llm.cache import CUT_OFF, REFUSED


class Reply(NamedTuple):
    """A model's own. It is usable, bad or a refusal, by its `problem`."""

    text: str
    problem: str | None
    model: str = ""  # As the endpoint names them.
    provider: str = ""
    thoughts: str = ""


class PassingFault(NamedTuple):
    """The same request may succeed later."""

    words: str
    busy: bool = False  # Whether the endpoint asks everyone to slow down.
    seconds: float | None = None  # How long it asks to be left alone.
    turned_away: bool = False  # Whether it surely did no work.


class RequestFault(NamedTuple):
    """This request will not succeed, though others may."""

    words: str
    status: int = 0
    blocked: bool = False  # Whether by the provider's moderation.


class SetupFault(NamedTuple):
    """No request will succeed until the user changes something."""

    words: str


type Outcome = Reply | PassingFault | RequestFault | SetupFault

_BUSY = (429, 503, 529)
_FAILED_UPSTREAM = ("error", "insufficient_system_resource")  # OpenRouter's, and DeepSeek's.
_TIMED_OUT_UPSTREAM = (504, 524)
# As OpenAI, Gemini, Anthropic and OpenRouter say it, under statuses that mean other things too.
_NO_QUOTA = re.compile(r"insufficient_quota|PerDay|credit balance|Key limit exceeded")
_MODERATED = re.compile(r"flagged|moderation|content_(filter|policy)|invalid_prompt", re.I)
_MAX_WORDS = 300
_CREDIT = "check your account's credit and quota"
_BY_STATUS = {
    401: "check the key",
    402: _CREDIT,
    404: "check llm.model, and that llm.url ends as the server expects, usually in /v1",
    405: "check that llm.url ends as the server expects, usually in /v1",
}
# What to change when a refused request's error names one of its fields.
_BY_FIELD = {
    "context.(length|size|window)": "lower llm.max_reply_tokens, or give the model more context",
    "temperature": "set llm.temperature=default",
    "max_completion_tokens|max_tokens": "change llm.token_field, or lower llm.max_reply_tokens",
    "response_format|json_schema|schema": "set llm.response_format=json_object, or text",
    "reasoning_effort": "change llm.reasoning_effort, or leave it out",
    "api.key": "check the key",
    "model": "check llm.model",
}


def _at(value: Any, *path: str | int) -> Any:
    """What lies at a path in parsed JSON of any shape, or None."""
    with suppress(LookupError, TypeError):
        for step in path:
            value = value[step]
        return value


def _text(value: Any) -> str:
    return value if isinstance(value, str) else ""


def _quoted(words: str) -> str:
    return repr(" ".join(words.split())[:_MAX_WORDS])


def _count(value: Any) -> int | None:
    return int(value) if type(value) in (int, float) and 0 <= value < 10**9 else None


def _usage(answer: Any) -> Usage | None:
    """Thoughts are billed as reply tokens, though Gemini counts them only in the total."""
    parts = ("prompt", "completion", "total")
    prompt, reply, total = (_count(_at(answer, "usage", f"{part}_tokens")) for part in parts)
    if not total and (None in (prompt, reply) or not prompt):
        return None
    cost = _at(answer, "usage", "cost")  # OpenRouter's.
    prompt = prompt or 0
    reply = max(reply or 0, (total or 0) - prompt)
    return Usage(prompt, reply, cost if _count(cost) is not None else 0.0)


def _seconds_to_wait(headers: Mapping[str, str], body: str) -> float | None:
    asked = headers.get("retry-after", "").strip()
    if in_body := re.search(r'"retryDelay":\s*"(\d+\.?\d*)s"', body):  # Gemini's.
        asked = asked or in_body[1]
    if re.fullmatch(r"\d+\.?\d*", asked):
        return float(asked)
    with suppress(ValueError, TypeError):
        return max(0.0, (parsedate_to_datetime(asked) - datetime.now(UTC)).total_seconds())
    return None


def _fault(status: int, error: Any, headers: Mapping[str, str], body: str) -> Outcome:
    # OpenRouter puts its provider's own words, or its moderator's reasons, beside its message.
    more = _at(error, "metadata", "raw") or _at(error, "metadata", "reasons") or ""
    said = f"{_text(_at(error, 'message')) or _text(error) or body} {more}"
    words, seconds = f"answered {status} ({_quoted(said)})", _seconds_to_wait(headers, body)
    if status < 500 and _NO_QUOTA.search(body):
        return SetupFault(f"{words}: {_CREDIT}")
    passing = status in (408, 409, 429) or status >= 500 or (status == 402 and seconds is not None)
    if passing:
        busy = status in _BUSY or seconds is not None
        return PassingFault(words, busy, seconds, turned_away=status in (402, *_BUSY))
    if status in (400, 403) and _MODERATED.search(body):
        return RequestFault(f"{words}: its moderation blocked the prompt", status, blocked=True)
    if status in _BY_STATUS:
        return SetupFault(f"{words}: {_BY_STATUS[status]}")
    if status < 400:
        return SetupFault(f"redirects ({status}): give llm.url the new address")
    remedies = (f": {fix}" for field, fix in _BY_FIELD.items() if re.search(field, said, re.I))
    return RequestFault(words + next(remedies, "") * (status != 403), status)


def _content(message: Any) -> str:
    content = _at(message, "content")
    if isinstance(content, list):  # Mistral's, whose thoughts are parts of another type.
        return "".join(_text(_at(part, "text")) for part in content if _at(part, "type") == "text")
    return _text(content)


def _reply(answer: Any, choice: Any, form: type[forms.Form]) -> Reply:
    message, ending = _at(choice, "message"), _text(_at(choice, "finish_reason"))
    text, refusal = _content(message), _text(_at(message, "refusal"))
    thoughts = _text(_at(message, "reasoning_content")) or _text(_at(message, "reasoning"))
    if refusal or ending.startswith(("content_filter", "refusal")):
        text, problem = refusal or text or f"[{ending}]", REFUSED
    elif ending == "length":
        problem = CUT_OFF
    else:
        text = text if text.strip() else forms.closing_object(thoughts)
        problem = forms.problem_with(text, form)  # type: ignore[assignment]
    return Reply(
        text, problem, _text(_at(answer, "model")), _text(_at(answer, "provider")), thoughts
    )


def sort(
    status: int, headers: Mapping[str, str], body: str, form: type[forms.Form]
) -> tuple[Outcome, Usage | None]:
    """The outcome, and what was billed for it. That is None where the endpoint does not say."""
    try:
        answer = json.loads(body)
    except (ValueError, RecursionError):
        answer = None
    answer = _at(answer, 0) if isinstance(answer, list) else answer  # Gemini's errors.
    choice, usage = _at(answer, "choices", 0), _usage(answer)
    error = _at(answer, "error") or _at(choice, "error")
    if not 200 <= status < 300:
        unbilled = None if status in _TIMED_OUT_UPSTREAM else Usage()
        return _fault(status, error or answer, headers, body), usage or unbilled
    if error or _at(choice, "finish_reason") in _FAILED_UPSTREAM:
        code = _count(_at(error, "code")) or 0
        said = error or f"finish_reason: {_at(choice, 'finish_reason')}"
        unbilled = None if _content(_at(choice, "message")) else Usage()
        return _fault(code if code >= 400 else 502, said, headers, body), usage or unbilled
    if isinstance(choice, dict):
        return _reply(answer, choice, form), usage
    if body.lstrip().startswith("<"):
        return SetupFault(f"sent a web page ({_quoted(body)}): check llm.url"), Usage()
    return PassingFault(f"sent no chat completion ({_quoted(body)})"), usage
