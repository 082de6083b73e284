"""One handle on the whole state. A kernel call costs a microsecond, however many arrays it uses."""

import hashlib
from functools import cache
from typing import Any, Self

import numba
import numpy as np
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    intrinsic,
    lower_getattr_generic,
    models,
    register_model,
    unbox,
)

from wolfmesa.engine import state
from wolfmesa.engine.kernel import kernel
from wolfmesa.engine.kernel_parameters import KernelParameters


class World:
    """Python and kernels see the same arrays. To swap an array for another, use `replace`.

    A kernel is given only the address of a directory of those arrays, which this object keeps
    alive. So a kernel counts no references, which would double the time to compile it.
    """

    seed: int
    parameters: KernelParameters
    tallies: state.Array
    accounts: state.Accounts
    traits: state.Traits
    plans: state.Plans
    portfolios: state.Portfolios
    beliefs: state.Beliefs
    drafts: state.Drafts
    network: state.Network
    trust: state.Trust
    mail: state.Mail
    inboxes: state.Inboxes
    market: state.Market
    fills: state.Array  # Today's prices, by round, asset and side.
    restrictions: state.Restrictions
    history: state.History
    scratch: state.Scratch

    def __init__(self, groups: dict[str, Any]) -> None:
        listed = tuple(groups[name] for name in _GROUPS)
        if not _list_in.signatures:
            _list_in.compile((numba.typeof(listed), numba.uint8[::1]))
            _list_in.disable_compile()  # Every world has arrays of the same types.
        vars(self).update(groups)
        self.tally: state.Record = self.tallies[0]
        self._directory = np.empty(_DIRECTORY_BYTES, np.uint8)
        self._address, self._numba_type_ = _list_in(listed, self._directory), _world_type()

    def replace(self, **groups: Any) -> Self:
        return type(self)({name: vars(self)[name] for name in _GROUPS} | groups)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), ({name: vars(self)[name] for name in _GROUPS},)


_GROUPS = list(World.__annotations__)
_DIRECTORY_BYTES = 8192


class _WorldType(numba.types.Type):  # type: ignore[misc]
    def __init__(self, groups: Any) -> None:
        self.groups = groups
        super().__init__(f"World_{hashlib.sha256(groups.name.encode()).hexdigest()[:16]}")


register_model(_WorldType)(models.OpaqueModel)


@cache
def _world_type() -> _WorldType:
    return _WorldType(_list_in.signatures[0][0])


@intrinsic  # type: ignore[untyped-decorator]
def _store(_context: Any, groups: Any, directory: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        assert context.get_abi_sizeof(values[0].type) <= _DIRECTORY_BYTES
        start = context.make_array(directory)(context, builder, values[1]).data
        builder.store(values[0], builder.bitcast(start, values[0].type.as_pointer()))
        return builder.ptrtoint(start, cgutils.intp_t)

    return numba.uintp(groups, directory), emit


def _listing(groups: tuple[Any, ...], directory: state.Array) -> Any:
    return _store(groups, directory)


_list_in: Any = kernel(_listing)


@unbox(_WorldType)  # type: ignore[untyped-decorator]
def _address_of(_kind: _WorldType, world: Any, call: Any) -> Any:
    address = call.pyapi.object_getattr_string(world, "_address")
    pointer = call.pyapi.long_as_voidptr(address)
    call.pyapi.decref(address)
    return NativeValue(pointer)


@infer_getattr
class _GroupTypes(AttributeTemplate):  # type: ignore[misc]
    key = _WorldType

    def generic_resolve(self, world: _WorldType, name: str) -> Any:
        return world.groups[_GROUPS.index(name)] if name in _GROUPS else None


@lower_getattr_generic(_WorldType)  # type: ignore[untyped-decorator]
def _load_group(context: Any, builder: Any, world: _WorldType, address: Any, name: str) -> Any:
    directory = builder.bitcast(address, context.get_value_type(world.groups).as_pointer())
    group = builder.load(cgutils.gep_inbounds(builder, directory, 0, _GROUPS.index(name)))
    group.set_metadata("invariant.load", builder.module.add_metadata([]))
    return group
