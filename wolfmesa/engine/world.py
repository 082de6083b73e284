"""One handle on the whole state. A kernel call costs a microsecond, however many arrays it uses."""

import ctypes
import hashlib
import threading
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
    typeof_impl,
    unbox,
)

from wolfmesa.engine import state
from wolfmesa.engine.kernel import kernel
from wolfmesa.engine.kernel_parameters import KernelParameters

_DIRECTORY_BYTES = 8192
_compiling = threading.Lock()
_Tally: Any = np.ctypeslib.as_ctypes_type(state.TALLY)  # Ten times as quick to read as NumPy's row.


class World(ctypes.Structure):
    """Python and kernels see the same arrays. To swap an array for another, use `replace`.

    Its own bytes are a directory of those arrays, and a kernel is given only their address. So a
    kernel counts no references, which is slow to compile, and a call costs half a microsecond.
    """

    _fields_ = (("_directory", ctypes.c_uint64 * (_DIRECTORY_BYTES // 8)),)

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
    tally: state.Record  # The one row of `tallies`, for Python.

    def __init__(self, groups: dict[str, Any]) -> None:
        listed = tuple(groups[name] for name in _GROUPS)
        with _compiling:
            if not _list_in.overloads:
                _list_in.compile((numba.typeof(listed), numba.uintp))
                _list_in.disable_compile()  # Every world has arrays of the same types.
        vars(self).update(groups, tally=_Tally.from_buffer(groups["tallies"]))
        _list_in(listed, ctypes.addressof(self))

    def __setattr__(self, name: str, _value: Any = None) -> None:
        """Kernels would go on writing to the old array, after it had been freed."""
        raise AttributeError(f"world.{name} cannot be replaced: write into it, or use `replace`")

    __delattr__ = __setattr__

    def replace(self, **groups: Any) -> Self:
        return type(self)({name: vars(self)[name] for name in _GROUPS} | groups)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), ({name: vars(self)[name] for name in _GROUPS},)


_GROUPS = [name for name in World.__annotations__ if name != "tally"]


class _WorldType(numba.types.Type):  # type: ignore[misc]
    def __init__(self, groups: Any) -> None:
        self.groups = groups
        super().__init__(f"World_{hashlib.sha256(groups.name.encode()).hexdigest()[:16]}")


register_model(_WorldType)(models.OpaqueModel)


@typeof_impl.register(World)  # type: ignore[untyped-decorator]
def _type_of(_world: World, _context: Any) -> _WorldType:
    return _WorldType(_list_in.signatures[0][0])


@intrinsic  # type: ignore[untyped-decorator]
def _store(_context: Any, groups: Any, address: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> None:
        assert context.get_abi_sizeof(values[0].type) <= _DIRECTORY_BYTES
        builder.store(values[0], builder.inttoptr(values[1], values[0].type.as_pointer()))

    return numba.void(groups, address), emit


def _listing(groups: tuple[Any, ...], address: int) -> None:
    _store(groups, address)


_list_in: Any = kernel(_listing)


@unbox(_WorldType)  # type: ignore[untyped-decorator]
def _address_of(_kind: _WorldType, world: Any, call: Any) -> Any:
    view = call.pyapi.alloca_buffer()
    call.pyapi.get_buffer(world, view)
    address = call.builder.load(call.builder.bitcast(view, cgutils.voidptr_t.as_pointer()))
    call.pyapi.release_buffer(view)
    return NativeValue(address)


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
