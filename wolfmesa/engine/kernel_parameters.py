"""How declared parameters reach compiled code: as one record, laid out from the declaration.

A rule reads `p.price_impact` alike from that record in a kernel, and from the group in Python.
"""

import inspect
from collections.abc import Callable
from functools import cache
from operator import attrgetter
from typing import Any

import numpy as np
from numba.core import cgutils
from numba.extending import intrinsic

from wolfmesa.declare import Group, cached_on_group
from wolfmesa.engine.state import Array

type KernelParameters = Array  # Of one row. A kernel reads it through `local`.


@cache
def _layout(group: type[Group]) -> tuple[np.dtype[Any], Callable[[Group], Any]]:
    """Its switches, numbers and tuples of numbers, and the properties that give a number."""
    kinds = {name: field.annotation for name, field in group.model_fields.items()}
    for name, member in inspect.getmembers_static(group, lambda each: isinstance(each, property)):
        kinds[name] = member.fget.__annotations__.get("return")
    columns: list[Any] = [
        (name, kinds[name]) for name in kinds if kinds[name] in (bool, int, float)
    ]
    for name, field in group.model_fields.items():
        if isinstance(field.default, tuple):
            columns.append((name, type(field.default[0]), len(field.default)))
    return np.dtype(columns, align=True), attrgetter(*(name for name, *_ in columns))


@cached_on_group
def _packed(values: Group, group: type[Group]) -> bytes:
    layout, read = _layout(group)
    return np.array([read(values)], layout).tobytes()


def pack(group: type[Group], values: Group) -> KernelParameters:
    """The values of what `group` declares. Subclasses' own fields stay out, to spare a compile."""
    return np.frombuffer(bytearray(_packed(values, group)), _layout(group)[0])


@intrinsic  # type: ignore[untyped-decorator]
def local(_context: Any, packed: Any) -> Any:
    """In a kernel, a copy of the record that no write can alias, so that loops still vectorise."""

    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        source = context.make_array(packed)(context, builder, values[0]).data
        copy = cgutils.alloca_once(builder, context.get_data_type(packed.dtype))
        copy.align = 8
        cgutils.raw_memcpy(builder, copy, source, cgutils.intp_t(packed.dtype.size), 1)
        return copy

    return packed.dtype(packed), emit
