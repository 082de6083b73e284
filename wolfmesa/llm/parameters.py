"""The `llm.…` parameters."""

import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

import platformdirs
from pydantic import Field, JsonValue, model_validator

from wolfmesa.declare import Group, number, option, positive
from wolfmesa.errors import BadInput
from wolfmesa.llm.profiles import find_profile, for_model

# What shapes a reply besides its prompt.
_SAMPLING = {
    "url", "model", "temperature", "reasoning_effort", "max_reply_tokens", "token_field",
    "response_format",
}  # fmt: skip
# These count only where they are set, so that what version 0.1.0 stored keeps its keys.
_LATER_SAMPLING = {"body", "schema_limits"}
# What wolfmesa puts into a request itself, or relies on.
_NOT_IN_A_BODY = {
    "model", "messages", "stream", "n", "max_tokens", "max_completion_tokens", "temperature",
    "response_format", "reasoning_effort",
}  # fmt: skip
LLM_DESIGN = {"mode", "quota", "benign_share", "harmful_share", "prompt_version"}
_OF_A_PROFILE = {
    *_SAMPLING, *_LATER_SAMPLING, "key_variable", "input_price", "output_price", "concurrency",
    "timeout", "patience",
}  # fmt: skip
_ENDPOINT = {"llm.url", "llm.profile"}
_A_NAME = "a name; only a study takes several"


class LLM(Group):
    mode: Literal["none", "planner", "direct"] = option(
        "a few agents plan through the model, or any share decides through it daily; "
        "planner once an endpoint is named",
        "none",
    )
    quota: Literal["standard", "increased"] = option(
        "planner: the paper's number of planners, or twice that", "standard"
    )
    benign_share: float = number("direct: the share of benign agents that are LLMs", 0, 1, 1.0)
    harmful_share: float = number("direct: the share of harmful agents that are LLMs", 0, 1, 1.0)
    prompt_version: int = number("the wording of the prompts", 1, 1, 1)

    profile: str | None = option(
        "a provider, such as openai, or a profile of your own; NAME/MODEL gives the model too",
        None,
        _A_NAME,
    )
    profiles: str | None = option("the profiles file, if not your own profiles.toml", None)
    url: str | None = option("an OpenAI-compatible endpoint, as in http://127.0.0.1:8080/v1", None)
    model: str | None = option("the model's name at that endpoint", None, _A_NAME)
    key_variable: str | None = option(
        "the environment variable that holds this endpoint's key; without it, none is sent", None
    )
    temperature: Literal["default"] | Annotated[float, Field(ge=0, le=2)] = option(
        "the sampling temperature", 0.2, "a number from 0 to 2, or 'default' to send none"
    )
    reasoning_effort: str | None = option("sent as it is, to models that take it", None)
    max_reply_tokens: int = number("the longest reply, reasoning included", 1, 1_000_000, 1000)
    token_field: Literal["max_tokens", "max_completion_tokens"] = option(
        "the name under which the endpoint takes that limit", "max_tokens"
    )
    response_format: Literal["json_schema", "json_object", "text"] = option(
        "how JSON is asked for, besides in the prompt", "json_schema"
    )
    schema_limits: bool = option("whether the JSON schema gives ranges and lengths", True)
    body: dict[str, JsonValue] = option("further fields of each request", {}, "a table")
    input_price: float | None = number("the price of a million prompt tokens", 0, 1_000_000, None)
    output_price: float | None = number("the price of a million reply tokens", 0, 1_000_000, None)

    concurrency: int = number("requests at a time, in each worker", 1, 1000, 8)
    timeout: float = positive("seconds for a whole reply to arrive", 86_400, 120.0)
    patience: float = number("seconds for which a rate limit is waited out", 0, 86_400, 600.0)
    attempts: int = number("tries for a usable reply, and for each request", 1, 20, 3)
    cache: str | None = option("the file of replies, if not your own replies.sqlite", None)
    replay: bool = option("use cached replies only, and never the network", False)
    max_requests: int = number("the cap on a command's requests", 0, 10**9, 1000)
    max_tokens: int | None = number("a cap on its tokens", 0, 10**15, None)
    max_cost: float | None = number("a cap on its cost, in the prices' currency", 0, 10**9, None)

    @property
    def acts(self) -> bool:
        return self.mode != "none"

    @property
    def pays(self) -> bool:
        return self.acts and not self.replay

    @property
    def sampling(self) -> dict[str, Any]:
        later = self.model_dump(include=_LATER_SAMPLING, exclude_defaults=True)
        return self.model_dump(include=_SAMPLING) | later

    @property
    def identity(self) -> dict[str, Any]:
        """What an episode's outcome depends on: not caps, prices, paths or keys."""
        return self.sampling | self.model_dump(include=LLM_DESIGN)

    @property
    def cache_file(self) -> Path:
        # Not in the system's cache folder, which cleaners empty: these replies were paid for.
        return Path(self.cache or platformdirs.user_data_path("wolfmesa") / "replies.sqlite")

    def cost(self, prompt_tokens: float, reply_tokens: float) -> float | None:
        if self.input_price is None or self.output_price is None:
            return None
        return (prompt_tokens * self.input_price + reply_tokens * self.output_price) / 1e6

    def require_endpoint(self) -> None:
        """Checked only before a run, since a study file may leave the endpoint to its user."""
        if self.acts and not self.url:
            raise BadInput(
                "LLM agents need an endpoint: give --llm-profile or --llm-url, and --llm-model"
            )
        if self.acts and not self.model:
            raise BadInput(f"no model is named for {self.url}: give --llm-model")
        if self.pays and self.max_cost is not None and self.cost(0, 0) is None:
            raise BadInput("llm.max_cost needs prices: give llm.input_price and llm.output_price")

    @model_validator(mode="after")
    def _check_body(self) -> Self:
        if ours := sorted(self.body.keys() & _NOT_IN_A_BODY):
            raise BadInput(f"llm.body cannot hold {ours[0]!r}, which wolfmesa sets or relies on")
        for name, value in self.body.items():
            if isinstance(value, str) and value.startswith(("{", "[")):
                raise BadInput(f'llm.body.{name} is no JSON: write it as in {{"order": ["a"]}}')
        return self

    @model_validator(mode="after")
    def _keep_keys_out(self) -> Self:
        """Neither refusal repeats the value, which may be a key."""
        if self.key_variable is not None and not re.fullmatch(
            r"[A-Z_][A-Z\d_]*", self.key_variable
        ):
            raise BadInput(
                "llm.key_variable is not allowed: give the name of an environment variable, "
                "in capitals, not the key itself"
            )
        if self.url is not None:
            if not _is_plain_address(self.url):
                raise BadInput(
                    "llm.url is not allowed: give an address like https://host/v1, with no user, "
                    "password or query; a key goes in the variable that llm.key_variable names"
                )
            vars(self).update(url=_base_address(self.url))
        return self


def _base_address(url: str) -> str:
    return url.rstrip("/").removesuffix("/chat/completions")


def _is_plain_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        whole = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        return False
    return bool(whole) and url.isprintable() and not re.search(r"[@?#\s]", url)


def displaced_by(names: Collection[str]) -> set[str]:
    """A key is named for one endpoint, so a new endpoint takes the place of both."""
    return set() if _ENDPOINT.isdisjoint(names) else _ENDPOINT | {"llm.key_variable"}


def require_one_endpoint(names: Collection[str]) -> None:
    if _ENDPOINT.issubset(names):
        raise BadInput("llm.profile and llm.url are both given: give only one")


def asks_for_llm(flat: Mapping[str, Any]) -> bool:
    if "llm.mode" in flat:
        return bool(flat["llm.mode"] != "none")
    return any(flat.get(name) for name in (*_ENDPOINT, "llm.model", "llm.replay"))


def with_endpoint(flat: dict[str, Any]) -> dict[str, Any]:
    """Flat settings, completed by their profile, and with a cache path that holds anywhere."""
    implied: dict[str, Any] = {"llm.mode": "planner"} if asks_for_llm(flat) else {}
    if isinstance(name := flat.get("llm.profile"), str):
        profile = find_profile(name, flat.get("llm.profiles"), _OF_A_PROFILE)
        profile = for_model(profile, flat["llm.model"]) if "llm.model" in flat else profile
        implied |= {f"llm.{key}": value for key, value in profile.items()}
        if _base_address(str(implied["llm.url"])) != flat.get("llm.url"):  # A dump has both.
            require_one_endpoint(flat)
    if isinstance(cache := flat.get("llm.cache"), str | Path):
        flat = flat | {"llm.cache": str(Path(cache).expanduser().absolute())}
    if isinstance(profiles := flat.get("llm.profiles"), Path):
        flat = flat | {"llm.profiles": str(profiles)}
    return implied | flat
