"""The compiled steps that an Agent subclass can hold."""

from collections.abc import Callable
from typing import Any, NamedTuple

from wolfmesa.declare import Group, cached_on_group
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


@cached_on_group
def arguments_from(options: Group, kernel: Any) -> tuple[Any, ...]:
    """Those of the kernel that come after `end`."""
    group = kernel.py_func.__annotations__.get("options")
    return (pack(group, options),) if group else ()
