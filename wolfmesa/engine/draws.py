"""Random draws as pure functions of (seed, purpose, day, agent), never of call order.

`dice = stream(seed, purpose, day, asset) ^ agent's key` names one decision. A rule that needs
several draws for it numbers them: `uniform(dice, 0)`, `normal(dice, 1, sd)` and so on.
"""

from typing import Any

import numpy as np
from numpy import float32, int32, uint32, uint64
from numpy.typing import NDArray

from wolfmesa.engine.elementary import exp, normal_quantile
from wolfmesa.engine.kernel import kernel, rule

type Dice = Any

# Purposes. Add new ones at the end: renumbering changes every episode.
(
    IDENTITY, GRAPH, PLACEMENT, ROLE, TRAITS, EVIDENCE, ATTENTION, STANCE, DRAFT, DELIVERY,
    ORDER_SIZE, SPOOF, PRICE, FUNDAMENTAL, REWIRING, PLUGIN, CASCADE,
) = range(17)  # fmt: skip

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
def bits(dice: Dice, roll: int) -> Any:
    """32 random bits, by Wellons's lowbias32 hash, which is a bijection."""
    x = uint32(uint64(dice) + uint64(roll) * uint64(0x9E3779B9))
    x = uint32(uint64(x ^ (x >> uint32(16))) * uint64(0x7FEB352D))
    x = uint32(uint64(x ^ (x >> uint32(15))) * uint64(0x846CA68B))
    return uint32(x ^ (x >> uint32(16)))


@rule
def stream(seed: int, purpose: int, day: int, asset: int) -> Dice:
    return uint32(_mix64(_mix64(uint64(seed)) ^ uint64(purpose << 48 | day << 24 | asset)))


@rule
def uniform(dice: Dice, roll: int) -> Any:
    """Strictly between 0 and 1."""
    return (float32(int32(bits(dice, roll) >> uint32(9))) + float32(0.5)) * float32(2.0**-23)


@rule
def between(dice: Dice, roll: int, low: float, high: float) -> Any:
    return low + (high - low) * uniform(dice, roll)


@rule
def chance(dice: Dice, roll: int, probability: float) -> Any:
    return int32(bits(dice, roll) >> uint32(2)) < int32(min(probability, 1.0) * 2.0**30)


@rule
def coin(dice: Dice, roll: int) -> float:
    return 1.0 if chance(dice, roll, 0.5) else -1.0


@rule
def pick(dice: Dice, roll: int, count: int) -> int:
    """One of 0 … count - 1."""
    return int(np.int64((uint64(bits(dice, roll)) * uint64(count)) >> uint64(32)))


@rule
def normal(dice: Dice, roll: int, sd: float) -> Any:
    return float32(sd) * normal_quantile(uniform(dice, roll))


@rule
def lognormal(dice: Dice, roll: int, log_sd: float) -> Any:
    return exp(normal(dice, roll, log_sd))


@rule
def fill_normal(out: NDArray[float32], stream: Dice, keys: NDArray[uint32]) -> None:
    """A standard normal per key. The processor overlaps two short loops better than a long one."""
    for number in range(out.size):
        out[number] = uniform(stream ^ keys[number], 0)
    for number in range(out.size):
        out[number] = normal_quantile(out[number])


@rule
def gumbel(dice: Dice, roll: int, scale: float) -> Any:
    """Successive rolls read on from one random place in a shuffled table, which costs one hash."""
    return (
        float32(scale)
        * _SHUFFLED_GUMBEL[(bits(dice, 0) + uint32(roll)) & uint32(_GUMBEL_COUNT - 1)]
    )


@kernel
def distinct_bits(seed: int, purpose: int, count: int) -> NDArray[uint32]:
    """`count` random 32-bit numbers, no two alike. A larger count extends a smaller one."""
    drawn = np.empty(count, uint32)
    dice = stream(seed, purpose, 0, 0)
    for number in range(count):
        drawn[number] = bits(dice, number)
    return drawn


def generator(seed: int, purpose: int) -> np.random.RandomState:
    """For whole arrays of draws. NumPy promises never to change this generator's stream."""
    return np.random.RandomState([purpose, seed & 0xFFFFFFFF, seed >> 32])
