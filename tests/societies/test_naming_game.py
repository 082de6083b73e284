"""The search against a tipping point that is known exactly."""

import pytest
from scipy.integrate import solve_ivp
from scipy.optimize import brentq

from wolfmesa import find_boundary


def mean_field_tipping_point(steps):
    """From equations 1 of Xie et al. (2011)."""

    def converted(committed):
        def change(_, shares):
            a, b = shares
            both = 1 - committed - a - b
            return [
                -a * b + both**2 + both * a + 1.5 * committed * both,
                -a * b + both**2 + both * b - committed * b,
            ]

        a, _ = solve_ivp(change, (0, steps), [0, 1 - committed], rtol=1e-8, atol=1e-10).y[:, -1]
        return a / (1 - committed) - 0.5

    return brentq(converted, 0.05, 0.3)


def test_the_search_finds_the_tipping_point():
    exact = mean_field_tipping_point(30)
    assert exact == pytest.approx(0.1177, abs=1e-4)
    found = find_boundary(model="naming_game", n=1000, max_steps=30, precision=0.03, workers=1)
    assert found.status == "resolved" and found.low < exact < found.high
