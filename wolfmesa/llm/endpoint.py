"""One request to an OpenAI-compatible endpoint, and everything that can come back."""

import json
import os
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import anyio
import httpx2
import openai

from wolfmesa import __version__
from wolfmesa.errors import BadInput, EpisodeFailed, Stopped
from wolfmesa.llm.budget import Budget
from wolfmesa.llm.forms import CUT_OFF, NOT_A_COMPLETION, Form, schema_of
from wolfmesa.llm.parameters import LLM
from wolfmesa.llm.prompts import tokens_in

_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
_SECONDS_TO_CONNECT = 10
_SHORTEST_SECRET = 8  # Hiding a placeholder such as "x" would only garble replies.
_HINTS = {
    400: "check llm.response_format, llm.token_field and llm.temperature",
    402: "check your account's credit",
    404: "check llm.model, and that llm.url ends as the server expects, usually in /v1",
    429: "lower llm.concurrency or --workers, or check your account's credit",
}


class NoReply(EpisodeFailed):
    """A failure that may be this one request's, or pass with time."""


class Reply(NamedTuple):
    text: str
    problem: str | None
    served_by: str
    prompt_tokens: int
    reply_tokens: int
    resends: int


@dataclass
class _Call:
    most_tokens: tuple[int, int]  # Of the prompt and of the reply.
    sends: int = 0


_call: ContextVar[_Call] = ContextVar("call")


class _Line(httpx2.AsyncClient):
    """Every request passes here, the SDK's retries too: it is charged, stripped and timed."""

    def __init__(self, llm: LLM, key: str, budget: Budget) -> None:
        self._options: dict[str, Any] = {
            "timeout": httpx2.Timeout(None, connect=_SECONDS_TO_CONNECT),
            "verify": httpx2.create_ssl_context(),
            "trust_env": urlsplit(llm.url or "").hostname not in _THIS_MACHINE,  # No proxy there.
        }
        super().__init__(**self._options)
        # A client for each request under way: one pool would scan all its connections each time.
        self._idle: list[httpx2.AsyncClient] = []
        self._budget, self._seconds = budget, llm.timeout
        self._own_headers = {
            "Content-Type": "application/json",
            "Accept": "application/json",
            "User-Agent": f"wolfmesa/{__version__}",
        } | ({"Authorization": f"Bearer {key}"} if key else {})

    async def send(self, request: httpx2.Request, **_: Any) -> httpx2.Response:
        call = _call.get()
        self._budget.reserve(*call.most_tokens)
        call.sends += 1
        refund = [-tokens for tokens in call.most_tokens]
        # All replaced, since the SDK adds credentials from the environment whatever the endpoint.
        framing = {"Host": request.url.netloc.decode(), "Content-Length": str(len(request.content))}
        request.headers, request.extensions = httpx2.Headers(framing | self._own_headers), {}
        client = self._idle.pop() if self._idle else httpx2.AsyncClient(**self._options)
        try:
            with anyio.fail_after(self._seconds):  # The SDK's own time-out is per read.
                response = await client.send(request, follow_redirects=False)
        except TimeoutError:  # It may be billed all the same, so its charge stands.
            raise httpx2.ReadTimeout("too slow", request=request) from None
        except (httpx2.ConnectError, httpx2.ConnectTimeout) as error:
            self._budget.correct(*refund)
            raise httpx2.ConnectError(str(error) or "no answer", request=request) from None
        finally:
            self._idle.append(client)
        if not response.is_success:
            self._budget.correct(*refund)
        return response

    async def aclose(self) -> None:
        for client in self._idle:
            await client.aclose()
        await super().aclose()


class Endpoint:
    def __init__(self, llm: LLM, budget: Budget) -> None:
        self._llm, self._budget, self._key = llm, budget, _key_for(llm)
        self.client = openai.AsyncOpenAI(
            base_url=llm.url,
            api_key="set by the line",
            max_retries=llm.attempts - 1,
            http_client=_Line(llm, self._key, budget),
        )

    async def ask(self, instructions: str, situation: str, form: type[Form]) -> Reply:
        llm, body = self._llm, json.dumps(self._body(instructions, situation, form)).encode()
        call = _Call((len(body), llm.max_reply_tokens))  # No token is shorter than a byte.
        _call.set(call)
        try:
            # Unparsed, since the SDK lets bad replies through in several shapes.
            response = await self.client.post(
                f"{llm.url}/chat/completions", content=body, cast_to=httpx2.Response
            )
        except openai.APIStatusError as error:
            raise self._refusal(error.response) from None
        except openai.APITimeoutError:
            raise NoReply(
                f"{llm.url} gave no reply within {llm.timeout:g} s: "
                "raise llm.timeout, or lower llm.concurrency"
            ) from None
        except openai.APIConnectionError as error:
            raise NoReply(
                f"cannot reach {llm.url} ({self._quoted(str(error.__cause__ or error))}): "
                "check llm.url, and that the server is running"
            ) from None
        return self._settled(response.text, instructions + situation, call)

    def _body(self, instructions: str, situation: str, form: type[Form]) -> dict[str, Any]:
        llm = self._llm
        body: dict[str, Any] = {
            "model": llm.model,
            "messages": [
                {"role": "system", "content": instructions},
                {"role": "user", "content": situation},
            ],
            llm.token_field: llm.max_reply_tokens,
        }
        if llm.temperature != "default":
            body["temperature"] = llm.temperature
        if llm.reasoning_effort:
            body["reasoning_effort"] = llm.reasoning_effort
        if llm.response_format != "text":
            body["response_format"] = {"type": llm.response_format}
        if llm.response_format == "json_schema":
            schema = {"name": form.__name__, "strict": True, "schema": schema_of(form)}
            body["response_format"]["json_schema"] = schema
        return body

    def _settled(self, body: str, prompt: str, call: _Call) -> Reply:
        """Read a successful response, and charge what it used."""
        completion = _parsed(body)
        choice = _at(completion, "choices", 0)
        content = _at(choice, "message", "content")
        text, problem = content if isinstance(content, str) else "", None
        if not isinstance(choice, dict):
            text, problem = body, NOT_A_COMPLETION
        elif choice.get("finish_reason") == "length":
            problem = CUT_OFF
        usage = (_at(completion, "usage", f"{part}_tokens") for part in ("prompt", "completion"))
        used = [
            count if isinstance(count, int) and 0 <= count < 10**9 else tokens_in(part)
            for count, part in zip(usage, (prompt, text), strict=True)
        ]
        self._budget.correct(used[0] - call.most_tokens[0], used[1] - call.most_tokens[1])
        served_by = self._safe(str(_at(completion, "model") or ""))
        return Reply(self._safe(text), problem, served_by, used[0], used[1], call.sends - 1)

    def _refusal(self, response: httpx2.Response) -> Stopped:
        llm, status = self._llm, response.status_code
        if status in (401, 403):  # Their bodies quote parts of the key.
            remedy = (
                f"check the key in {llm.key_variable}"
                if llm.key_variable
                else "no key was sent, so name its variable with --llm-key-variable"
            )
            return Stopped(f"{llm.url} refused access (HTTP {status}): {remedy}")
        if response.is_redirect:
            return Stopped(f"{llm.url} redirects (HTTP {status}): give llm.url the new address")
        said = _at(_parsed(response.text), "error", "message") or response.text
        hint = _HINTS.get(status, "try again later")
        kind = Stopped if status in (402, 404) else NoReply
        return kind(f"{llm.url} answered HTTP {status} ({self._quoted(str(said))}): {hint}")

    def _safe(self, text: str) -> str:
        """Fit to store: without the key, and without halves of characters."""
        if len(self._key) >= _SHORTEST_SECRET:
            text = text.replace(self._key, "[key]")
        return text.encode(errors="replace").decode()

    def _quoted(self, text: str) -> str:
        return repr(self._safe(text)[:200])


def _key_for(llm: LLM) -> str:
    if not llm.key_variable:
        return ""
    key = os.environ.get(llm.key_variable, "").strip()
    if not (key and key.isascii() and key.isprintable()):
        raise BadInput(f"{llm.key_variable} holds no key: set it to your key for {llm.url}")
    return key


def _parsed(body: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(body)


def _at(value: Any, *path: str | int) -> Any:
    """What lies at a path in parsed JSON of any shape, or None."""
    with suppress(LookupError, TypeError):
        for step in path:
            value = value[step]
        return value
