"""The options that a role, an attack or a defence declares, and where their values come from."""

import inspect
from collections.abc import Iterable, Mapping
from operator import attrgetter
from typing import Any, ClassVar, NamedTuple, cast

from pydantic import ConfigDict, create_model
from pydantic_core import PydanticSerializationError

from wolfmesa import plugins
from wolfmesa.declare import Group, is_ours, redeclared, validate, value_at
from wolfmesa.errors import BadInput, unknown
from wolfmesa.spelling import check_spelling, own_members


class Options(Group):
    """Subclass this inside your class, as `Options`, with a typed field for each option."""

    model_config = ConfigDict(validate_default=True)
    _noun = "option"


class Configurable:
    """A class's `Options` hold its parents' too, so a subclass declares only what differs.

    A built-in class has a short `name`, and takes its values from a `table` of the parameters.
    """

    Options: ClassVar[Any] = Options
    built_in_name: ClassVar[str | None] = None
    options_table: ClassVar[str | None] = None
    _declared_defaults: ClassVar[dict[str, Any]]
    _overridable: ClassVar[tuple[str, ...]] = ("Options",)

    def __init_subclass__(
        cls, name: str | None = None, table: str | None = None, **keywords: Any
    ) -> None:
        super().__init_subclass__(**keywords)
        check_spelling(cls, cls._overridable)
        cls.built_in_name = name
        if table:
            cls.options_table = table
        groups = [vars(each)["Options"] for each in cls.__mro__ if "Options" in vars(each)]
        if not all(isinstance(each, type) and issubclass(each, Options) for each in groups):
            raise BadInput(f"{cls.__name__}.Options must be a subclass of wolfmesa.Options")
        inherited = groups[1:] if "Options" in vars(cls) else groups
        cls._declared_defaults = _defaults_of(vars(cls).get("Options", Options), inherited)
        cls.Options = _merged(cls, groups, cls.defaults_in(cls))
        for shadowing in own_members(cls).keys() & {*cls.reserved(), *cls.Options.model_fields}:
            declared = shadowing in cls.Options.model_fields
            instead = "give it in the class's Options" if declared else "set it in __init__"
            raise BadInput(f"{cls.__name__}.{shadowing} would be ignored: {instead}")

    @classmethod
    def defaults_in(cls, holder: type) -> dict[str, Any]:
        """The values that one class of its ancestry gives, over those of that one's parents."""
        if issubclass(holder, Configurable):
            return dict(vars(holder).get("_declared_defaults", {}))
        return _defaults_of(vars(holder).get("Options", Options), [Options])

    @classmethod
    def reserved(cls) -> set[str]:
        """Names under which a plain class attribute would look like a setting, and be none."""
        return set((built_in_ancestor(cls) or Configurable).Options.model_fields)


def _defaults_of(group: type[Options], inherited: list[type[Options]]) -> dict[str, Any]:
    fields = group.model_fields
    return {
        key: fields[key].get_default(call_default_factory=True)
        for layer in group.__mro__
        if not any(issubclass(parent, layer) for parent in inherited)
        for key in inspect.get_annotations(layer).keys() & fields.keys()
        if not fields[key].is_required()
    }


def _merged(owner: type, groups: list[type[Options]], defaults: dict[str, Any]) -> type[Options]:
    """One group of them all. A built-in option that gets a new default keeps its range."""
    built_in = {
        key: field
        for group in groups
        for layer in group.__mro__
        if issubclass(layer, Options)
        for key, field in layer.model_fields.items()
        if is_ours(field)
    }
    fields: dict[str, Any] = {
        key: (redeclared(built_in[key]), default)
        for key, default in defaults.items()
        if key in built_in
    }
    bases = all_of(groups)
    if len(bases) == 1 and not fields:
        return bases[0]
    merged: Any = create_model("Options", __base__=bases, __module__=owner.__module__, **fields)
    merged.__qualname__ = f"{owner.__qualname__}.Options"  # Where pickle will look for it.
    return cast(type[Options], merged)


def all_of(groups: Iterable[type[Options]]) -> tuple[type[Options], ...]:
    """The bases of a group that holds all of these: those from which no other derives."""
    distinct = list(dict.fromkeys(groups))
    return tuple(one for one in distinct if sum(issubclass(other, one) for other in distinct) == 1)


class Configured[C: Configurable](NamedTuple):
    name: str
    cls: type[C]
    options: Any


def by_name(*built_in: Any) -> dict[str, Any]:
    return {cls.built_in_name: cls for cls in built_in}


def find[C: Configurable](
    what: str, name: str, built_in: Mapping[str, type[C]], base: type[C]
) -> type[C]:
    """A built-in class by its name, or the user's by its import string."""
    if name not in built_in and ":" not in name:
        raise unknown(what, name, built_in)
    return built_in.get(name) or plugins.load(name, base)


def built_in_ancestor[C: Configurable](cls: type[C]) -> type[C] | None:
    return next((each for each in cls.__mro__ if vars(each).get("built_in_name")), None)


def _read_from_table(cls: type[Configurable]) -> set[str]:
    """The options whose values come from the table of its built-in ancestor."""
    ancestor = built_in_ancestor(cls)
    return set(ancestor.Options.model_fields) - _overrides(cls).keys() if ancestor else set()


def taken_from_tables(
    classes: Mapping[str, type[Configurable]], given: Mapping[str, Any]
) -> dict[str, set[str]]:
    """The same for each class, less the options that `given` sets."""
    read = {name: _read_from_table(cls) for name, cls in classes.items()}
    for names, option in (takers(key, classes) for key in given):
        for name in names:
            read[name].discard(option)
    return read


def _overrides(cls: type[Configurable]) -> dict[str, Any]:
    """The defaults that the user's classes give, down to this one."""
    ancestor = built_in_ancestor(cls) or Configurable
    values: dict[str, Any] = {}
    for each in reversed(cls.__mro__):
        if not issubclass(ancestor, each):
            values |= cls.defaults_in(each)
    return values


def takers(key: str, classes: Mapping[str, type[Configurable]]) -> tuple[list[str], str]:
    """The classes that an entry such as `threshold` or `my:Loud.threshold` is for, and its option.

    A bare name goes to the user's classes that have it, or failing those to the built-in ones.
    """
    for name in classes:
        if key.startswith(f"{name}."):
            return [name], key.removeprefix(f"{name}.")
    option = key.partition(".")[0]
    having = [name for name, cls in classes.items() if option in cls.Options.model_fields]
    return [name for name in having if not classes[name].built_in_name] or having, key


def configure[C: Configurable](
    classes: Mapping[str, type[C]], parameters: Group, given: Mapping[str, Any]
) -> list[Configured[C]]:
    """Values come from a built-in ancestor's table, then the class's defaults, then `given`."""
    chosen: dict[str, dict[str, Any]] = {name: {} for name in classes}
    for key, value in given.items() if classes else ():
        names, option = takers(key, classes)
        if not names:
            known = {each: None for cls in classes.values() for each in cls.Options.model_fields}
            if ":" in key or not known:
                raise BadInput(f"option {key!r} belongs to none of {', '.join(classes)}")
            raise unknown("option", key, known)
        *path, last = option.split(".")
        for name in sorted(names):
            table = chosen[name]
            for part in path:
                table = table.setdefault(part, {})
            if option != key or last not in table:  # An entry for one class beats a bare one.
                table[last] = value
    return [
        Configured(name, cls, _options(name, cls, parameters, chosen[name]))
        for name, cls in classes.items()
    ]


def with_defaults(
    classes: Mapping[str, type[Configurable]], parameters: Group, given: Mapping[str, Any]
) -> dict[str, Any]:
    """`given`, checked and as plain values, with the default of each option of the user's."""
    if not classes or not (given or any(not cls.built_in_name for cls in classes.values())):
        return dict(given)
    configured = {each.name: each.options for each in configure(classes, parameters, given)}
    entries = list(given)
    for name, cls in classes.items():
        for option, field in () if cls.built_in_name else cls.Options.model_fields.items():
            if not is_ours(field):
                bare = takers(option, classes)[0] == [name] and f"{name}.{option}" not in given
                entries.append(option if bare else f"{name}.{option}")
    values = {}
    for key in entries:
        names, option = takers(key, classes)
        taken = [name for name in names if f"{name}.{key}" not in given]
        values[key] = (
            value_at(_plain(taken[0], configured[taken[0]]), option) if taken else given[key]
        )
    return values


def _plain(name: str, options: Options) -> dict[str, Any]:
    try:
        return options.model_dump(mode="json")
    except PydanticSerializationError:
        raise BadInput(
            f"{name}: an option must be a number, a switch, text, or a list of them"
        ) from None


def _options(name: str, cls: type[Configurable], parameters: Group, given: dict[str, Any]) -> Any:
    table = attrgetter(cls.options_table)(parameters) if cls.options_table else None
    if cls.built_in_name and not given:
        return table
    inherited = {key: getattr(table, key) for key in _read_from_table(cls)}
    try:
        return validate(cls.Options, inherited | _overrides(cls) | given)
    except BadInput as error:
        raise BadInput(f"{name}: {error}") from None
