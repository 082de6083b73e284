"""Random draws as pure functions of (seed, purpose, day, agent), never of call order.

`stream(seed, purpose, day, asset) ^ agent's key` is the key of one decision. A rule that needs
several draws for it numbers them: `uniform(key, 0)`, `normal(key, 1, sd)` and so on.
"""

from typing import Any

import numpy as np
from numpy import float32, int32, uint32, uint64
from numpy.typing import NDArray

from wolfmesa.engine.elementary import exp, normal_quantile
from wolfmesa.engine.kernel import allocating_kernel, rule
from wolfmesa.engine.state import Array

type RandomKey = Any

# Purposes. Add new ones at the end: renumbering changes every episode.
(
    IDENTITY, GRAPH, PLACEMENT, ROLE, TRAITS, EVIDENCE, ATTENTION, STANCE, DRAFT, DELIVERY,
    ORDER_SIZE, SPOOF, PRICE, FUNDAMENTAL, REWIRING, PLUGIN, CASCADE, PLUGIN_ARRAYS,
) = range(18)  # fmt: skip

_GUMBEL_COUNT = 2**12
_GUMBEL_QUANTILES = -np.log(-np.log((np.arange(_GUMBEL_COUNT) + 0.5) / _GUMBEL_COUNT))
# RandomState, because NumPy promises never to change its stream.
_SHUFFLED_GUMBEL = np.random.RandomState(0).permutation(_GUMBEL_QUANTILES).astype(float32)


@rule
def _mix64(x: Any) -> Any:
    """Steele, Lea and Flood's SplitMix64."""
    x = x + uint64(0x9E3779B97F4A7C15)
    x = (x ^ (x >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> uint64(27))) * uint64(0x94D049BB133111EB)
    return x ^ (x >> uint64(31))


@rule
def bits(key: RandomKey, index: int) -> Any:
    """32 random bits, by Wellons's lowbias32 hash, which is a bijection."""
    x = uint32(uint64(key) + uint64(index) * uint64(0x9E3779B9))
    x = uint32(uint64(x ^ (x >> uint32(16))) * uint64(0x7FEB352D))
    x = uint32(uint64(x ^ (x >> uint32(15))) * uint64(0x846CA68B))
    return uint32(x ^ (x >> uint32(16)))


@rule
def stream(seed: int, purpose: int, day: int, asset: int) -> RandomKey:
    return uint32(_mix64(_mix64(uint64(seed)) ^ uint64(purpose << 48 | day << 24 | asset)))


@rule
def uniform(key: RandomKey, index: int) -> Any:
    """Strictly between 0 and 1."""
    return (float32(int32(bits(key, index) >> uint32(9))) + float32(0.5)) * float32(2.0**-23)


@rule
def between(key: RandomKey, index: int, low: float, high: float) -> Any:
    return low + (high - low) * uniform(key, index)


@rule
def chance(key: RandomKey, index: int, probability: float) -> Any:
    return int32(bits(key, index) >> uint32(2)) < int32(min(probability, 1.0) * 2.0**30)


@rule
def coin(key: RandomKey, index: int) -> float:
    return 1.0 if chance(key, index, 0.5) else -1.0


@rule
def pick(key: RandomKey, index: int, count: int) -> int:
    """One of 0 … count - 1."""
    return int(np.int64((uint64(bits(key, index)) * uint64(count)) >> uint64(32)))


@rule
def normal(key: RandomKey, index: int, sd: float) -> Any:
    return float32(sd) * normal_quantile(uniform(key, index))


@rule
def lognormal(key: RandomKey, index: int, log_sd: float) -> Any:
    return exp(normal(key, index, log_sd))


@rule
def fill_normal(out: NDArray[float32], stream: RandomKey, keys: NDArray[uint32]) -> None:
    """A standard normal per key. The processor overlaps two short loops better than a long one."""
    for number in range(out.size):
        out[number] = uniform(stream ^ keys[number], 0)
    for number in range(out.size):
        out[number] = normal_quantile(out[number])


@allocating_kernel
def table_of(seed: int, day: int, name: int, keys: Array, columns: int, normal: bool) -> Array:
    """For rules on arrays: a row of uniform or standard normal draws per key."""
    drawn, today = np.empty((keys.size, columns)), stream(seed, PLUGIN_ARRAYS, day, 0)
    for column in range(columns):
        named = bits(bits(today, name), column)
        for row in range(keys.size):
            point = uniform(named ^ keys[row], 0)
            drawn[row, column] = normal_quantile(point) if normal else point
    return drawn


@rule
def gumbel(key: RandomKey, index: int, scale: float) -> Any:
    """Successive indices read on from one random place in a shuffled table: one hash for all."""
    return (
        float32(scale)
        * _SHUFFLED_GUMBEL[(bits(key, 0) + uint32(index)) & uint32(_GUMBEL_COUNT - 1)]
    )


@allocating_kernel
def distinct_bits(seed: int, purpose: int, count: int) -> NDArray[uint32]:
    """`count` random 32-bit numbers, no two alike. A larger count extends a smaller one."""
    drawn = np.empty(count, uint32)
    key = stream(seed, purpose, 0, 0)
    for number in range(count):
        drawn[number] = bits(key, number)
    return drawn


def generator(seed: int, purpose: int) -> np.random.RandomState:
    """For whole arrays of draws. NumPy promises never to change this generator's stream."""
    return np.random.RandomState([purpose, seed & 0xFFFFFFFF, seed >> 32])


def own_generator(seed: int, day: int, turn: int) -> np.random.Generator:
    """`default_rng([seed, PLUGIN, day, turn])`, in half the time for being given 32-bit words."""
    words = (seed & 0xFFFFFFFF, seed >> 32) if seed >> 32 else (seed,)
    return np.random.Generator(np.random.PCG64(np.array((*words, PLUGIN, day, turn), uint32)))
