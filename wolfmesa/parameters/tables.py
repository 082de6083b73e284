"""The tables that gather the options of the built-in roles, attackers and defences."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from pydantic import create_model

from wolfmesa.agents.mix import ATTACKERS, ROLES
from wolfmesa.agents.traits import Role
from wolfmesa.declare import Group
from wolfmesa.defences.builtin import DEFENCES
from wolfmesa.engine.timetable import Windows
from wolfmesa.options import Configurable, all_of

__all__ = ["Defences", "Role", "Roles", "Timetable"]


def _table(name: str, classes: Iterable[type[Configurable]]) -> Any:
    """One flat table. Pydantic lists the fields of a last base first."""
    return create_model(name, __base__=all_of(each.Options for each in classes)[::-1])


if TYPE_CHECKING:
    Roles = Group
    Timetable = Windows
    Defences = Group
else:
    _each_role = {name: (role.Options, role.Options()) for name, role in ROLES.items()}
    Roles = create_model("Roles", __base__=Group, **_each_role)
    Timetable = _table("Timetable", ATTACKERS.values())
    Defences = _table("Defences", DEFENCES.values())
