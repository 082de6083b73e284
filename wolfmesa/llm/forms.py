"""The form of a reply, declared once: the prompt, the JSON schema and the checks come from it."""

import json
from functools import cache
from typing import Any, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, field_validator

from wolfmesa.errors import EpisodeFailed

type Schema = dict[str, Any]

# Two kinds of unusable reply, as the cache stores them.
CUT_OFF = "it was cut off at the limit on tokens"
NOT_A_COMPLETION = "the endpoint sent something other than a chat completion"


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


def read(reply: str, form: type[Form]) -> Filled:
    """The JSON object in a reply, behind any reasoning and inside any fence."""
    text = reply.strip()
    if not text.startswith("{"):
        text = text.split("</think>", 1)[-1].strip()
    if not text or text.startswith("<think>"):
        raise Unusable("it held no answer")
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


@cache
def schema_of(form: type[Form]) -> Schema:
    """Strict, as OpenAI wants it, and without references, which not every server follows."""
    whole = form.model_json_schema()

    def plain(node: Schema) -> Schema:
        if "$ref" in node:
            return plain(whole["$defs"][node["$ref"].rpartition("/")[2]])
        node = {name: value for name, value in node.items() if name not in ("title", "$defs")}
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
