"""How a parameter is declared, and how a declaration is put into words."""

import weakref
from collections.abc import Callable, Mapping
from functools import cache, wraps
from typing import Annotated, Any, ClassVar, Literal, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator
from pydantic.fields import FieldInfo

from wolfmesa.errors import BadInput, unknown


class Group(BaseModel):
    """Parameters that belong together. A group inside another is reached by dotted names."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)
    _noun: ClassVar[str] = "parameter"  # What a message calls one of its values.

    def __init__(self, /, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as failure:
            raise _refusal(type(self), values, failure) from None

    # Or pydantic would call it for an inner group too, whose message would lack the outer names.
    __init__.__pydantic_base_init__ = True  # type: ignore[attr-defined]

    def at(self, name: str) -> Any:
        """The value under a dotted name."""
        return value_at(self, name)

    @field_validator("*", mode="before")
    @classmethod
    def _keep_switches_and_numbers_apart(cls, value: Any, info: Any) -> Any:
        if value is True or value is False:
            kind = cls.model_fields[info.field_name].annotation
            if kind is not Any and bool not in (kind, *get_args(kind)):
                raise ValueError("not a switch")
        return value


def cached_on_group[G: Group, *Keys, R](
    work: Callable[[G, *Keys], R],
) -> Callable[[G, *Keys], R]:
    """Like `cache`, but by the group's identity, and only for as long as it lives.

    A study builds thousands of societies from one group, which is frozen.
    """
    answers: dict[int, tuple[weakref.ref[G], dict[tuple[*Keys], R]]] = {}

    @wraps(work)
    def cached(group: G, *keys: *Keys) -> R:
        if (identity := id(group)) not in answers:
            answers[identity] = weakref.ref(group, lambda _: answers.pop(identity)), {}
        _, known = answers[identity]
        if keys not in known:
            known[keys] = work(group, *keys)
        return known[keys]

    return cached


def value_at(table: Any, name: str) -> Any:
    """What a group, or its dump, holds under a dotted name; None if nothing."""
    entries = vars(table) if isinstance(table, Group) else table
    if not isinstance(entries, Mapping):
        return None
    head, dot, rest = name.partition(".")
    return value_at(entries.get(head), rest) if dot and name not in entries else entries.get(name)


def _field(help: str, default: Any, fixed: bool, allowed: str | None = None, **limits: Any) -> Any:
    """A `fixed` parameter has shaped the society before day 0, so a fork cannot change it."""
    notes: dict[str, Any] = {"allowed": allowed, "fixed": fixed}
    return Field(default, description=help, json_schema_extra=notes, **limits)


def number(
    help: str, low: float, high: float, default: Any = ..., fixed: bool = False, **more: Any
) -> Any:
    return _field(help, default, fixed, ge=low, le=high, **more)


def positive(help: str, high: float, default: Any = ..., fixed: bool = False) -> Any:
    return _field(help, default, fixed, gt=0, le=high)


def weight(help: str, default: float) -> Any:
    """A coefficient of a rule, which may take either sign."""
    return number(help, -100, 100, default)


def option(help: str, default: Any = ..., allowed: str | None = None, fixed: bool = False) -> Any:
    """A switch, a choice, or anything whose allowed values are better said in words."""
    return _field(help, default, fixed, allowed)


def _note(field: FieldInfo, name: str) -> Any:
    notes = field.json_schema_extra
    return notes.get(name) if isinstance(notes, dict) else None


def is_ours(field: FieldInfo) -> bool:
    """Whether it was declared by this module's functions. A user's option may be of any type."""
    return _note(field, "fixed") is not None


def redeclared(field: FieldInfo) -> Any:
    """Its type, range and help as one annotation, to which a new default can be given."""
    notes = Field(description=field.description, json_schema_extra=field.json_schema_extra)
    return Annotated[field.annotation, *field.metadata, notes]


def is_fixed(field: FieldInfo) -> bool:
    return bool(_note(field, "fixed"))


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
    if in_words := _note(field, "allowed"):
        return str(in_words)
    if choices(field):
        return "one of " + ", ".join(choices(field))
    if not (limits := bounds(field)):
        return "true or false" if field.annotation is bool else "text"
    noun = (
        "a whole number" if int in (field.annotation, *get_args(field.annotation)) else "a number"
    )
    if any(hasattr(limit, "multiple_of") for limit in field.metadata):
        noun = "an even number"
    limits = {kind: int(end) if end % 1 == 0 else end for kind, end in limits.items()}
    if "gt" in limits:
        return f"{noun} above {limits['gt']:,} and up to {limits['le']:,}"
    return f"{noun} from {limits['ge']:,} to {limits['le']:,}"


def validate[G: Group](group: type[G], values: Mapping[str, Any]) -> G:
    """Build a group, or refuse with one line that names the value and what is allowed."""
    try:
        return group.model_validate(values)
    except ValidationError as failure:
        raise _refusal(group, values, failure) from None


def _refusal(group: type[Group], values: Mapping[str, Any], failure: ValidationError) -> BadInput:
    fields, errors = catalogue(group), failure.errors()
    # A misspelt key also leaves its right spelling missing; the misspelling is the cause.
    error = next((each for each in errors if each["type"] == "extra_forbidden"), errors[0])
    path = [str(part) for part in error["loc"]]
    if error["type"] == "extra_forbidden":
        return unknown(group._noun, ".".join(path), fields)
    said = error["msg"].removeprefix("Value error, ").replace("Input ", "input ", 1)
    for depth in range(len(path), 0, -1):
        if (name := ".".join(path[:depth])) not in fields:
            continue
        given = error["input"] if depth == len(path) else value_at(values, name)
        missing = error["type"] == "missing" and depth == len(path)
        problem = "is missing" if missing else f"= {given!r:.80} is not allowed"
        reason = f"give {allowed(fields[name])}" if is_ours(fields[name]) else said
        return BadInput(f"{name} {problem}: {reason}", name)
    if error["type"] in ("value_error", "assertion_error"):
        cause = error["ctx"]["error"]
        return cause if isinstance(cause, BadInput) else BadInput(str(cause))
    place = ".".join(path)
    if example := next((name for name in fields if name.startswith(f"{place}.")), None):
        return BadInput(f"{place} is a table: set its entries, such as {example}")
    return BadInput(f"{place}: {said}" if place else said)
