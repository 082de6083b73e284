"""Sends one request to an OpenAI-compatible endpoint, and charges what it used."""

import json
import os
import re
from http import HTTPStatus
from typing import Any

import anyio
import httpx2
import openai

from wolfmesa.errors import BadInput
from wolfmesa.llm import outcomes
from wolfmesa.llm.budget import Budget, Usage
from wolfmesa.llm.cache import CUT_OFF
from wolfmesa.llm.forms import Form, schema_of
from wolfmesa.llm.outcomes import Outcome, PassingFault, Reply, RequestFault
from wolfmesa.llm.pace import pace_of
from wolfmesa.llm.parameters import LLM
from wolfmesa.llm.prompts import tokens_in
from wolfmesa.llm.transport import UNSENT, Transport

_SHORTEST_SECRET = 16  # Hiding a placeholder such as "anything" would only garble replies.
_KEYS_START = 8


class Endpoint:
    def __init__(self, llm: LLM, budget: Budget) -> None:
        self._llm, self._budget, self._key, self._pace = llm, budget, _key_for(llm), pace_of(llm)
        self.client = openai.AsyncOpenAI(
            base_url=llm.url,
            api_key="set by the transport",
            max_retries=0,  # It would give up on a rate limit within two seconds.
            http_client=Transport(str(llm.url), self._key),
        )

    async def ask(
        self, instructions: str, situation: str, form: type[Form]
    ) -> tuple[Outcome, Usage]:
        """A refused request is tried once without the limits in its schema, which some refuse."""
        llm, pace = self._llm, self._pace
        limits = llm.schema_limits and pace.takes_limits and llm.response_format == "json_schema"
        outcome, usage = await self._charged(instructions, situation, form, limits)
        if (
            limits
            and isinstance(outcome, RequestFault)
            and outcome.status in (400, 422)
            and not outcome.blocked
        ):
            outcome, usage = await self._charged(instructions, situation, form, False)
            pace.takes_limits &= not isinstance(outcome, Reply)
        return outcome, usage

    async def _charged(
        self, instructions: str, situation: str, form: type[Form], limits: bool
    ) -> tuple[Outcome, Usage]:
        body = json.dumps(self._body(instructions, situation, form, limits)).encode()
        llm, largest = self._llm, self._pace.largest
        # No token is shorter than a byte.
        most = Usage(len(body), max(llm.max_reply_tokens, largest.reply_tokens), largest.cost)
        self._budget.reserve(most)
        outcome, usage = await self._sent(body, form)
        if isinstance(outcome, Reply):
            written = tokens_in(outcome.thoughts + outcome.text)
            written = llm.max_reply_tokens if outcome.problem == CUT_OFF else written
            usage = usage or Usage(tokens_in(instructions + situation), written)
            self._pace.largest = Usage._make(map(max, self._pace.largest, usage))
        usage = usage or most  # What may have been billed unseen keeps its charge.
        turned_away = isinstance(outcome, PassingFault) and outcome.turned_away and not any(usage)
        self._budget.settle(most, usage, counted=not turned_away)
        return outcome, usage

    async def _sent(self, body: bytes, form: type[Form]) -> tuple[Outcome, Usage | None]:
        llm = self._llm
        try:
            with anyio.fail_after(llm.timeout):  # The SDK's own time-out is per read.
                # Unparsed, since the SDK lets bad replies through in several shapes.
                response = await self.client.post(
                    f"{llm.url}/chat/completions", content=body, cast_to=httpx2.Response
                )
        except openai.APIStatusError as error:
            response = error.response
        except TimeoutError:
            remedy = "raise llm.timeout, or lower llm.concurrency"
            return PassingFault(f"gave no reply within {llm.timeout:g} s: {remedy}"), None
        except openai.APIConnectionError as error:
            cause = getattr(error.__cause__, "__cause__", None) or error
            unsent = isinstance(cause, UNSENT)
            said = re.sub(r"//[^/ ]*@", "//", str(cause) or type(cause).__name__)  # A proxy's user.
            said = self._without_key(said)[:200]
            words = f"cannot be reached ({said!r}): check llm.url, and that the server is running"
            return PassingFault(words), Usage() if unsent else None
        outcome, usage = outcomes.sort(response.status_code, response.headers, response.text, form)
        if isinstance(outcome, Reply):
            return Reply._make(text and self._fit_to_store(text) for text in outcome), usage
        words = self._without_key(outcome.words)
        if response.status_code == HTTPStatus.UNAUTHORIZED:
            words += f" in {llm.key_variable}" if self._key else ", which --llm-key-variable names"
        return outcome._replace(words=words), usage

    def _body(
        self, instructions: str, situation: str, form: type[Form], limits: bool
    ) -> dict[str, Any]:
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
            schema = {"name": form.__name__, "strict": True, "schema": schema_of(form, limits)}
            body["response_format"]["json_schema"] = schema
        return body | llm.body

    def _fit_to_store(self, text: str) -> str:
        """Without the key, and without halves of characters."""
        text = text.replace(self._key, "[key]") if len(self._key) >= _SHORTEST_SECRET else text
        return text.encode(errors="replace").decode()

    def _without_key(self, fault: str) -> str:
        """An error may quote the whole of it, or its ends around some stars."""
        if len(self._key) < _KEYS_START:
            return fault
        start, end = re.escape(self._key[:_KEYS_START]), re.escape(self._key[-4:])
        return re.sub(rf"{start}[^\s'\"]*|\*\*\*{end}", "[key]", fault)


def _key_for(llm: LLM) -> str:
    if not llm.key_variable:
        return ""
    key = os.environ.get(llm.key_variable, "").strip()
    if not (key and key.isascii() and key.isprintable()):
        raise BadInput(f"{llm.key_variable} holds no key: set it to your key for {llm.url}")
    return key
