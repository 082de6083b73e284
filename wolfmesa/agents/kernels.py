"""The compiled steps that an Agent subclass can hold."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from wolfmesa.declare import Group
from wolfmesa.engine.kernel_parameters import pack

type Kernel = Callable[..., None]


class Kernels(NamedTuple):
    """In the order of a day. Each is `kernel(world, first, end)`, over those rows.

    One that takes `options` as well is given the class's values of the group that it names.
    All but `trade` write only to their own rows, so threads may share those.
    """

    take_stances: Kernel | None = None
    draft: Kernel | None = None
    size_orders: Kernel | None = None
    trade: Kernel | None = None


@cache
def _options_of(kernel: Any) -> type[Group] | None:
    group: type[Group] | None = kernel.py_func.__annotations__.get("options")
    return group


def options_for(kernel: Kernel, options: Group) -> tuple[Any, ...]:
    """Its arguments after `end`."""
    group = _options_of(kernel)
    return (pack(group, options),) if group else ()
