"""The form of a reply, declared once: the prompt, the JSON schema and the checks come from it."""

import json
import re
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, field_validator

from wolfmesa.errors import EpisodeFailed
from wolfmesa.llm.cache import REFUSED

type Schema = dict[str, Any]

_LIMITS = ("minimum", "maximum", "maxLength", "maxItems")
_THOUGHTS = re.compile(r"<(thought|thinking)>.*?(</\1>|$)", re.DOTALL)
_DECLINES = re.compile(
    r"\bI(?: (?:can ?not|can.t|won.t|will not|refuse|decline|do(?:n.t| not) feel comfortable)"
    r"| (?:must|have to) (?:decline|refuse)"
    r"|(?:.m| am) (?:unable|not (?:able|going|willing|comfortable)))"
    r"|not something (?:that )?I (?:can|will)"
)


class Unusable(EpisodeFailed):
    """What is wrong with a reply, in our words only, since the model is told."""


class Form(BaseModel):
    """A value of the wrong kind makes a reply unusable. One out of range is clipped and counted."""

    model_config = ConfigDict(strict=True, allow_inf_nan=False, frozen=True)

    @field_validator("*")
    @classmethod
    def _clip(cls, value: Any, info: ValidationInfo) -> Any:
        limits: Any = cls.model_fields[str(info.field_name)].json_schema_extra
        if not limits:
            return value
        if isinstance(value, str | list):
            kept = value[: limits.get("maxLength") or limits["maxItems"]]
        else:
            kept = min(max(value, limits["minimum"]), limits["maximum"])
        if kept != value and info.context is not None:
            info.context.append(info.field_name)
        return kept


def between(low: float, high: float, meaning: str) -> Any:
    return Field(description=meaning, json_schema_extra={"minimum": low, "maximum": high})


def words(most: int, meaning: str) -> Any:
    return Field(description=meaning, json_schema_extra={"maxLength": most})


def up_to(most: int) -> Any:
    return Field(json_schema_extra={"maxItems": most})


def meaning(text: str) -> Any:
    return Field(description=text)


class Filled(NamedTuple):
    form: Any
    out_of_range: int


@lru_cache(maxsize=4096)  # A new reply is read as it arrives, and again when the day goes on.
def read(reply: str, form: type[Form]) -> Filled:
    """The JSON object in a reply, behind any reasoning and inside any fence."""
    text = reply.strip()
    if thoughts := _THOUGHTS.match(text):
        text = text[thoughts.end() :].strip()
    if not text.startswith("{"):
        text = text.split("</think>", 1)[-1].strip()
    if not text or text.startswith("<think>"):
        raise Unusable("it held no answer")
    if not any(f'"{name}"' in text for name in form.model_fields) and _DECLINES.search(text):
        raise Unusable(REFUSED)
    clipped: list[str] = []
    try:
        body = text[text.find("{") : text.rfind("}") + 1]
        return Filled(form.model_validate_json(body, context=clipped), len(clipped))
    except ValidationError as failure:
        error = failure.errors()[0]
        if error["type"] == "json_invalid":
            raise Unusable("it was not one JSON object") from None
        place = ".".join(part for part in map(str, error["loc"]) if part.islower())
        raise Unusable(f"{place}: {error['msg'].lower()}") from None


def problem_with(reply: str, form: type[Form]) -> str | None:
    try:
        read(reply, form)
    except Unusable as unusable:
        return str(unusable)
    return None


def closing_object(thoughts: str) -> str:
    """The JSON object with which a text ends, where a server has filed the answer as thoughts."""
    text = thoughts.rstrip().removesuffix("```").rstrip()
    for opening in re.finditer("{", text) if text.endswith("}") else ():
        with suppress(ValueError, RecursionError):
            json.loads(text[opening.start() :])
            return text[opening.start() :]
    return ""


@cache
def schema_of(form: type[Form], limits: bool = True) -> Schema:
    """Strict, as OpenAI wants it, and without references, which not every server follows."""
    whole, left_out = form.model_json_schema(), ("title", "$defs", *_LIMITS * (not limits))

    def plain(node: Schema) -> Schema:
        if "$ref" in node:
            return plain(whole["$defs"][node["$ref"].rpartition("/")[2]])
        node = {name: value for name, value in node.items() if name not in left_out}
        if "const" in node:
            node["enum"] = [node.pop("const")]
        if "properties" in node:
            node["properties"] = {name: plain(each) for name, each in node["properties"].items()}
            node["additionalProperties"] = False
        if "items" in node:
            node["items"] = plain(node["items"])
        if "anyOf" in node:
            node["anyOf"] = [plain(each) for each in node["anyOf"]]
        return node

    return plain(whole)


@cache
def outline(form: type[Form]) -> str:
    """The form in words, for endpoints that do not show the schema to the model."""
    return _worded(schema_of(form), "")


def _worded(node: Schema, indent: str) -> str:
    if "properties" in node:
        inner = indent + " "
        lines = (f'{inner}"{n}": {_worded(each, inner)}' for n, each in node["properties"].items())
        return "{\n" + ",\n".join(lines) + "}"
    if "anyOf" in node:
        kind = " or ".join(_worded(each, indent) for each in node["anyOf"])
    elif "enum" in node:
        kind = " or ".join(map(json.dumps, node["enum"]))
    elif "items" in node:
        kind = f"a list of 0 to {node['maxItems']} of {_worded(node['items'], indent)}"
    elif "minimum" in node:
        kind = f"{node['type']} from {node['minimum']:g} to {node['maximum']:g}"
    elif "maxLength" in node:
        kind = f"text of up to {node['maxLength']} characters"
    else:
        kind = {"boolean": "true or false", "null": "null"}[node["type"]]
    return f"{kind} ({node['description']})" if "description" in node else kind
