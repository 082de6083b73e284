"""Elementary functions in single precision, free of library calls so that loops vectorise."""

import math
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic, overload
from numpy import float32, int32

from wolfmesa.engine.kernel import rule

type Number = float | float32

_ONE = float32(1)
_LN2 = math.log(2)
_MANTISSA_BITS = 23
_SQRT_HALF_BITS = int(float32(math.sqrt(0.5)).view(int32))
_EXP_SERIES = tuple(float32(1 / math.factorial(power)) for power in range(6, -1, -1))
_ATANH_SERIES = tuple(float32(2 / power) for power in (7, 5, 3, 1))
# M. Giles, "Approximating the erfinv function", GPU Computing Gems, 2011.
_ERFINV_CENTRE = tuple(map(float32, (
    2.81022636e-08, 3.43273939e-07, -3.5233877e-06, -4.39150654e-06, 0.00021858087,
    -0.00125372503, -0.00417768164, 0.246640727, 1.50140941,
)))  # fmt: skip
_ERFINV_TAIL = tuple(map(float32, (
    -0.000200214257, 0.000100950558, 0.00134934322, -0.00367342844, 0.00573950773,
    -0.0076224613, 0.00943887047, 1.00167406, 2.83297682,
)))  # fmt: skip


@rule
def larger(one: Any, other: Any) -> Any:
    """One instruction, where `max` spends several on NaN."""
    return one if one > other else other


@rule
def smaller(one: Any, other: Any) -> Any:
    return one if one < other else other


@rule
def clip(value: Any, low: Any, high: Any) -> Any:
    return smaller(larger(value, low), high)


@rule
def sign(value: float) -> float:
    return (1.0 if value > 0 else 0.0) - (1.0 if value < 0 else 0.0)


def _multiply_add(a: Any, b: Any, c: Any) -> Any:
    """Rounded once. Unlike fast-math's, this result is the same on every processor."""
    return float32(float(a) * float(b) + float(c))


@intrinsic  # type: ignore[untyped-decorator]
def _fused(_context: Any, a: Any, b: Any, c: Any) -> Any:
    single = types.float32
    return single(single, single, single), lambda _, builder, __, values: builder.fma(*values)


overload(_multiply_add)(lambda a, b, c: lambda a, b, c: _fused(a, b, c))


@rule
def _polynomial(coefficients: tuple[float32, ...], x: float32) -> Any:
    total = coefficients[0]
    for coefficient in coefficients[1:]:
        total = _multiply_add(total, x, coefficient)
    return total


@rule
def exp(x: Number) -> Any:
    """Saturates beyond ±80, where single precision ends."""
    power = clip(float32(x), float32(-80), float32(80))
    doublings = np.rint(power * float32(1 / _LN2))
    power_of_two = int32((int32(doublings) + 127) << _MANTISSA_BITS).view(float32)
    return _polynomial(_EXP_SERIES, _multiply_add(doublings, -_LN2, power)) * power_of_two


@rule
def log(x: Number) -> Any:
    bits = float32(x).view(int32)
    doublings = int32(int32(bits - _SQRT_HALF_BITS) >> _MANTISSA_BITS)
    near_one = int32(bits - (doublings << _MANTISSA_BITS)).view(float32)
    z = (near_one - _ONE) / (near_one + _ONE)
    return _multiply_add(z, _polynomial(_ATANH_SERIES, z * z), float32(doublings) * float32(_LN2))


@rule
def tanh(x: Number) -> Any:
    return _ONE - float32(2) / (exp(float32(2) * float32(x)) + _ONE)


@rule
def normal_quantile(p: Number) -> Any:
    centred = float32(2) * float32(p) - _ONE
    w = -log((_ONE - centred) * (_ONE + centred))
    if w < float32(5):
        slope = _polynomial(_ERFINV_CENTRE, w - float32(2.5))
    else:
        slope = _polynomial(_ERFINV_TAIL, np.sqrt(w) - float32(3))
    return float32(math.sqrt(2.0)) * centred * slope
