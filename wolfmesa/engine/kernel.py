"""How rules are compiled, and where the machine code is kept."""

import hashlib
import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

import numba
from llvmlite import ir
from numba.core import cgutils, event
from numba.extending import intrinsic, register_jitable
from platformdirs import user_cache_path

from wolfmesa.errors import BadInput

PACKAGE = Path(__file__).parent.parent
_COMPILED = ("engine", "agents", "scenarios")


def _cache_folder() -> Path:
    """Numba misses a changed callee in another file, so the folder is named after them all."""
    sources = sorted(file for part in _COMPILED for file in PACKAGE.glob(f"{part}/*.py"))
    digest = hashlib.sha256(b"".join(source.read_bytes() for source in sources))
    root = os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("wolfmesa") / "kernels"
    return Path(root, digest.hexdigest()[:16])


CACHE_FOLDER = _cache_folder()
_kernels: list[Any] = []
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


def kernel[F: Callable[..., Any]](function: F) -> F:
    """Compile a function that Python calls.

    There is no fast-math, so that a seed gives the same episode on every processor.
    """
    _remember_globals(function)
    compiled = numba.njit(function, error_model="numpy", nogil=True, no_cfunc_wrapper=True)
    usual_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(CACHE_FOLDER)
    with suppress(RuntimeError):  # Nowhere to write: compile in each process instead.
        compiled.enable_caching()
    numba.config.CACHE_DIR = usual_folder
    _kernels.append(compiled)
    return cast(F, compiled)


def rule[F: Callable[..., Any]](function: F) -> F:
    """Let kernels inline a function. Called from Python, it stays plain Python.

    A rule counts no references, so it can neither allocate arrays nor take the whole `World`.
    """
    _remember_globals(function)
    return cast(F, register_jitable(error_model="numpy", forceinline=True, _nrt=False)(function))


def inlined[F: Callable[..., Any]](function: F) -> F:
    """Compile a function that takes the `World` into each kernel that calls it.

    This spares a call from Python, and a kernel can hand it a rule and still be cached.
    """
    return cast(F, numba.njit(function, inline="always", error_model="numpy"))


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(_context: Any, row: Any) -> Any:
    """In a kernel, start loading a row of a table into the processor's cache."""

    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> None:
        address, word = builder.bitcast(values[0], cgutils.voidptr_t), cgutils.int32_t
        kind = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, word(0), word(3), word(1)])  # Read, keep, data.

    return numba.void(row), emit


class _CompileListener(event.Listener):  # type: ignore[misc]
    """Explains the long wait, once. A stray kernel or two, as for a new scenario, is no wait."""

    in_a_row, last_ended = 0, 0.0

    def on_start(self, compilation: Any) -> None:
        if compilation.data["dispatcher"] in _kernels:
            _refuse_patches()
            self.in_a_row = self.in_a_row + 1 if time.monotonic() - self.last_ended < 3 else 1
            if self.in_a_row == 4:
                print("Compiling the simulation, once: under half a minute...", file=sys.stderr)

    def on_end(self, compilation: Any) -> None:
        self.last_ended = time.monotonic()


event.register("numba:compile", _CompileListener())
