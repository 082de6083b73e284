"""What agents' stances owe to social evidence, to private evidence and to their role."""

import math

import numpy as np

from wolfmesa.engine.kernel import allocating_kernel, rule
from wolfmesa.engine.state import Array

MEASURES = (
    "social_dependence", "social_bits", "private_bits", "role_bits",
    "action_entropy_bits", "participation_gap",
)  # fmt: skip
ROLE, SOCIAL, PRIVATE, TREND, STANCE = range(5)
_NEGLIGIBLE = 1e-9
_X_LOG_X = np.array([count * math.log(count or 1) for count in range(256)])


def information_measures(decisions: Array) -> dict[str, float | None]:
    """Measure how much decisions depend on social evidence, private evidence and role.

    `decisions` is a table of counts, such as `episode.decisions`. Its axes are role, social,
    private, trend and stance. Each but the first has three levels: negative, zero and positive.
    """
    decisions = np.asarray(decisions, np.int64)
    social, private, role = (information(decisions, about) for about in (SOCIAL, PRIVATE, ROLE))
    by_role = [row for row in decisions.sum(axis=(SOCIAL, PRIVATE, TREND)).tolist() if sum(row)]
    trading = [1 - hold / (sell + hold + buy) for sell, hold, buy in by_role]
    by_stance = [sum(column) for column in zip(*by_role, strict=True)]
    shares = [count / sum(by_stance) for count in by_stance if count]
    return {
        "social_dependence": social / (social + private) if social + private > 0 else None,
        "social_bits": social,
        "private_bits": private,
        "role_bits": role,
        "action_entropy_bits": sum(share * math.log2(1 / share) for share in shares) + 0.0,
        "participation_gap": max(trading) - min(trading) if trading else None,
    }


def information(counts: Array, about: int) -> float:
    """Bits that the last axis shares with axis `about`, given all the others.

    This is the plug-in value less its mean under permutation within the strata, and is
    never below 0.
    """
    others = [axis for axis in range(counts.ndim - 1) if axis != about]
    strata = np.ascontiguousarray(counts.transpose(*others, about, counts.ndim - 1), np.int64)
    return _corrected_bits(strata.reshape(-1, counts.shape[about], counts.shape[-1]))


@rule
def _x_log_x(count: float) -> float:
    return count * math.log(count) if count > 0 else 0.0


@rule
def _x_log_x_of_whole(count: float) -> float:
    return _X_LOG_X[int(count)] if 0 <= count < _X_LOG_X.size else _x_log_x(count)


@rule
def _mean_x_log_x(row: int, column: int, total: int) -> float:
    """Of a cell with these margins, which under permutation is hypergeometric."""
    expected = row * (column / total)
    if expected > 100:  # Two terms of the Taylor series are then good to a thousandth of a nat.
        variance = expected * (1 - row / total) * (total - column) / (total - 1)
        return _x_log_x(expected) + variance / (2 * expected)
    rest = total - row - column
    mode = int((row + 1.0) * (column + 1.0) / (total + 2.0))
    mass, mean = 1.0, _x_log_x(mode)
    for step in (1, -1):
        count, weight = float(mode), 1.0
        while weight > _NEGLIGIBLE:
            lower = min(count, count + step)
            rise, fall = (row - lower) * (column - lower), (lower + 1) * (rest + lower + 1)
            weight *= rise / fall if step > 0 else fall / rise
            count += step
            mass, mean = mass + weight, mean + weight * _x_log_x_of_whole(count)
    return mean / mass


@allocating_kernel
def _corrected_bits(strata: Array) -> float:
    # Permutation keeps the margins, so only the cells' own terms differ from their means.
    excess, decisions = 0.0, 0
    _, height, width = strata.shape
    rows, columns = np.empty(height, np.int64), np.empty(width, np.int64)
    for stratum in strata:
        rows[:], columns[:], total = 0, 0, 0
        for row in range(height):
            for column in range(width):
                rows[row] += stratum[row, column]
                columns[column] += stratum[row, column]
                total += stratum[row, column]
        decisions += total
        for row in range(height):
            for column in range(width):
                if 0 < rows[row] < total and 0 < columns[column] < total:
                    expected = _mean_x_log_x(rows[row], columns[column], total)
                    excess += _x_log_x(stratum[row, column]) - expected
    return excess / decisions / math.log(2) if excess > _NEGLIGIBLE else 0.0
