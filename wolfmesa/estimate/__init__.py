"""Estimators: functions of tables and arrays, whichever simulator made them.

A table has a row an episode, with the columns `n`, `alpha` (or `k`), `seed`, and `collapsed` or
`severity`. An episode whose outcome is missing counts neither as a collapse nor as a survival.
"""

from wolfmesa.estimate.bootstrap import Estimate, mean_of, paired_difference
from wolfmesa.estimate.boundary import (
    boundaries,
    boundary_change,
    boundary_shift,
    collapse_curves,
    logistic_exponent,
    scaling_exponent,
    with_threshold,
)
from wolfmesa.estimate.criterion import with_criterion
from wolfmesa.estimate.information import information_measures
from wolfmesa.estimate.reach import expected_reach
from wolfmesa.estimate.reduction import local_reduction
from wolfmesa.estimate.response import held_out, response_surface
from wolfmesa.estimate.verdict import verdict

__all__ = [
    "Estimate",
    "boundaries",
    "boundary_change",
    "boundary_shift",
    "collapse_curves",
    "expected_reach",
    "held_out",
    "information_measures",
    "local_reduction",
    "logistic_exponent",
    "mean_of",
    "paired_difference",
    "response_surface",
    "scaling_exponent",
    "verdict",
    "with_criterion",
    "with_threshold",
]
