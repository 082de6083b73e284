"""A power law against a power law with a floor, for boundaries over a wide range of sizes."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from wolfmesa.estimate.bootstrap import Estimate

_EXPONENTS = np.linspace(0.02, 1.5, 149)


class Floor(NamedTuple):
    """α_c = floor + prefactor · N^(−exponent)."""

    floor: Estimate
    exponent: Estimate
    prefactor: float


def floor_fit(boundaries: pd.DataFrame) -> Floor:
    """From a row a draw, the estimates first, and a column a size. It needs four sizes.

    Least squares on relative errors. At each exponent that is linear, so the exponent is scanned.
    """
    alpha_c, n = boundaries.to_numpy(), boundaries.columns.to_numpy(float)
    best, least = np.full((len(alpha_c), 3), np.nan), np.full(len(alpha_c), np.inf)
    scale = 1 / alpha_c[0]
    for exponent in _EXPONENTS if n.size >= 4 else ():
        design = np.column_stack([scale, scale * n**-exponent])
        fitted = (alpha_c * scale) @ np.linalg.pinv(design).T
        misfit = ((fitted @ design.T - alpha_c * scale) ** 2).sum(axis=1)
        better = misfit < least
        least[better] = misfit[better]
        best[better] = np.column_stack([fitted, np.full(len(fitted), exponent)])[better]
    floor, prefactor, exponents = best.T
    return Floor(Estimate.of(floor), Estimate.of(exponents), float(prefactor[0]))
