"""How a parameter is declared, and how a declaration is put into words."""

from collections.abc import Mapping
from functools import cache
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator
from pydantic.fields import FieldInfo

from wolfmesa.errors import BadInput, unknown


class Group(BaseModel):
    """Parameters that belong together. A group inside another is reached by dotted names."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def at(self, name: str) -> Any:
        """The value under a dotted name."""
        value: Any = self
        for part in name.split("."):
            value = None if value is None else getattr(value, part)
        return value

    @field_validator("*", mode="before")
    @classmethod
    def _keep_switches_and_numbers_apart(cls, value: Any, info: Any) -> Any:
        if value is True or value is False:
            kind = cls.model_fields[info.field_name].annotation
            if bool not in (kind, *get_args(kind)):
                raise ValueError("not a switch")
        return value


def number(help: str, low: float, high: float, default: Any = ..., **more: Any) -> Any:
    return Field(default, description=help, ge=low, le=high, **more)


def positive(help: str, high: float, default: Any = ...) -> Any:
    return Field(default, description=help, gt=0, le=high)


def option(help: str, default: Any = ..., allowed: str | None = None) -> Any:
    """A switch, a choice, or anything whose allowed values are better said in words."""
    return Field(default, description=help, json_schema_extra={"allowed": allowed})


@cache
def catalogue(group: type[Group]) -> dict[str, FieldInfo]:
    """Each parameter of a group by its dotted name."""
    fields: dict[str, FieldInfo] = {}
    for name, field in group.model_fields.items():
        kinds = [field.annotation, *get_args(field.annotation)]
        inner = [kind for kind in kinds if isinstance(kind, type) and issubclass(kind, Group)]
        if inner:
            fields |= {f"{name}.{part}": each for part, each in catalogue(inner[0]).items()}
        else:
            fields[name] = field
    return fields


def bounds(field: FieldInfo) -> dict[str, float]:
    """Whichever of `ge`, `gt` and `le` the field has."""
    return {
        kind: getattr(limit, kind)
        for limit in field.metadata
        for kind in ("ge", "gt", "le")
        if hasattr(limit, kind)
    }


def choices(field: FieldInfo) -> tuple[str, ...]:
    return get_args(field.annotation) if get_origin(field.annotation) is Literal else ()


def allowed(field: FieldInfo) -> str:
    """The values that a field takes, to follow the word "give"."""
    if isinstance(field.json_schema_extra, dict) and field.json_schema_extra["allowed"]:
        return str(field.json_schema_extra["allowed"])
    if choices(field):
        return "one of " + ", ".join(choices(field))
    if not (limits := bounds(field)):
        return "true or false" if field.annotation is bool else "text"
    noun = (
        "a whole number" if int in (field.annotation, *get_args(field.annotation)) else "a number"
    )
    if any(hasattr(limit, "multiple_of") for limit in field.metadata):
        noun = "an even number"
    if "gt" in limits:
        return f"{noun} above {limits['gt']:,} and up to {limits['le']:,}"
    return f"{noun} from {limits['ge']:,} to {limits['le']:,}"


def validate[G: Group](group: type[G], values: Mapping[str, Any], what: str = "parameter") -> G:
    """Build a group, or refuse with one line that names the value and what is allowed."""
    try:
        return group.model_validate(values)
    except ValidationError as failure:
        fields, errors = catalogue(group), failure.errors()
        # A misspelt key also leaves its right spelling missing; the misspelling is the cause.
        error = next((each for each in errors if each["type"] == "extra_forbidden"), errors[0])
        path = [str(part) for part in error["loc"]]
        if error["type"] == "extra_forbidden":
            raise unknown(what, ".".join(path), fields) from None
        for depth in range(len(path), 0, -1):
            if (name := ".".join(path[:depth])) not in fields:
                continue
            given: Any = values
            for part in path[:depth]:
                given = given.get(part)
            problem = "is missing" if given is None else f"= {given!r:.80} is not allowed"
            raise BadInput(f"{name} {problem}: give {allowed(fields[name])}") from None
        if error["type"] == "value_error":
            raise BadInput(str(error["ctx"]["error"])) from None
        example = next(name for name in fields if name.startswith(".".join(path)))
        raise BadInput(f"{'.'.join(path)} is a table: set its entries, such as {example}") from None
