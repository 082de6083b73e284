"""How rules are compiled, and where the machine code is kept."""

import hashlib
import math
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

import numba
from llvmlite import ir
from llvmlite.binding import get_host_cpu_name
from numba.core import cgutils, event
from numba.extending import intrinsic, register_jitable
from platformdirs import user_cache_path

from wolfmesa.errors import BadInput

PACKAGE = Path(__file__).parent.parent
_COMPILED = ("engine", "agents", "scenarios")


def _cache_folder() -> Path:
    """Numba misses a changed callee in another file, so the folder is named after them all.

    Its name also has all that Numba checks itself, so that a folder once complete stays so.
    """
    sources = sorted(file for part in _COMPILED for file in PACKAGE.glob(f"{part}/*.py"))
    digest = hashlib.sha256(b"".join(source.read_bytes() for source in sources))
    stamps = [(str(source), source.stat().st_mtime) for source in sources]
    digest.update(repr((stamps, sys.version, numba.__version__, get_host_cpu_name())).encode())
    root = os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("wolfmesa") / "kernels"
    return Path(root, digest.hexdigest()[:16])


CACHE_FOLDER = _cache_folder()
CACHE_BYTES = 2**19  # Of a core. It pays to `prefetch` from a larger array, if read at random.
_kernels: list[Any] = []
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}
_as_written: dict[str, dict[str, Any]] = {}  # The globals of each module that has compiled code.


def _remember_globals(function: Callable[..., Any]) -> None:
    if function.__module__.startswith("wolfmesa."):
        _as_written[function.__module__] = dict(function.__globals__)


def _refuse_patches() -> None:
    """Numba bakes globals into the machine code, which later processes would load as their own."""
    for module, names in _as_written.items():
        now = vars(sys.modules[module])
        for name, value in names.items():
            if not name.startswith("__") and now.get(name) is not value:
                raise BadInput(
                    f"{module}.{name} was replaced, and compiled rules cannot follow that: "
                    "set a parameter, or subclass the role"
                )


def _compiled[F: Callable[..., Any]](function: F, allocates: bool) -> F:
    """There is no fast-math, so that a seed gives the same episode on every processor."""
    _remember_globals(function)
    compiled = numba.njit(function, nogil=True, _nrt=allocates, **_OPTIONS)
    usual_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(CACHE_FOLDER)
    with suppress(RuntimeError):  # Nowhere to write: compile in each process instead.
        compiled.enable_caching()
    numba.config.CACHE_DIR = usual_folder
    _kernels.append(compiled)
    return cast(F, compiled)


def kernel[F: Callable[..., Any]](function: F) -> F:
    """Compile a function that Python calls. It works in the arrays that it is given."""
    return _compiled(function, allocates=False)


def allocating_kernel[F: Callable[..., Any]](function: F) -> F:
    """A kernel that may make arrays of its own, and so takes longer to compile."""
    return _compiled(function, allocates=True)


def rule[F: Callable[..., Any]](function: F) -> F:
    """Let kernels inline a function. Called from Python, it stays plain Python."""
    _remember_globals(function)
    return cast(F, register_jitable(forceinline=True, _nrt=False, **_OPTIONS)(function))


def inlined[F: Callable[..., Any]](function: F) -> F:
    """Compile a function that takes the `World` into each kernel that calls it.

    This spares a call from Python, and a kernel can hand it a rule and still be cached.
    """
    return cast(F, numba.njit(function, inline="always", error_model="numpy"))


@intrinsic(prefer_literal=True)  # type: ignore[untyped-decorator]
def on_stack(_context: Any, kind: Any, *sizes: Any) -> Any:
    """In a kernel, a small array of a constant shape, which no other can alias."""
    if not all(isinstance(size, numba.types.IntegerLiteral) for size in sizes):
        return None
    array = numba.types.Array(kind.dtype, len(sizes), "C")
    shape = [size.literal_value for size in sizes]

    def emit(context: Any, builder: Any, _signature: Any, _values: Any) -> Any:
        item = context.get_data_type(kind.dtype)
        data = cgutils.alloca_once(builder, item, math.prod(shape))
        data.align, step = 64, context.get_abi_sizeof(item)
        strides = [step * math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
        made = context.make_array(array)(context, builder)
        shape_, strides_ = ([cgutils.intp_t(each) for each in row] for row in (shape, strides))
        context.populate_array(
            made, data=data, shape=shape_, strides=strides_, itemsize=step, meminfo=None
        )
        return made._getvalue()

    return array(kind, numba.types.StarArgTuple.from_types(sizes)), emit


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(_context: Any, array: Any, index: Any) -> Any:
    """In a kernel, start loading an entry of an array into the processor's cache."""

    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> None:
        entry = builder.gep(context.make_array(array)(context, builder, values[0]).data, values[1:])
        start, word = builder.bitcast(entry, cgutils.voidptr_t), cgutils.int32_t
        kind = ir.FunctionType(ir.VoidType(), [start.type, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [start, word(0), word(3), word(1)])  # Read, keep, data.
        if (size := context.get_abi_sizeof(entry.type.pointee)) > 16:  # It may span two lines.
            builder.call(
                function, [builder.gep(start, [word(size // 2)]), word(0), word(3), word(1)]
            )

    return numba.void(array, numba.intp), emit


class _PatchGuard(event.Listener):  # type: ignore[misc]
    def on_start(self, compilation: Any) -> None:
        if compilation.data["dispatcher"] in _kernels:
            _refuse_patches()

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _PatchGuard())
