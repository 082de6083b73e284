"""The fast elementary functions and draws, as compiled, against SciPy."""

import numba
import numpy as np
import pytest
from scipy import special, stats

from wolfmesa.engine import draws, elementary


def compiled(function, values):
    return numba.vectorize(lambda x: function(x))(values)


@pytest.mark.parametrize(
    ("ours", "theirs", "values", "tolerance"),
    [
        (elementary.exp, np.exp, np.linspace(-30, 30, 9999), {"rtol": 3e-6}),
        (elementary.log, np.log, np.geomspace(1e-20, 1e20, 9999), {"rtol": 1e-6, "atol": 2e-7}),
        (elementary.tanh, np.tanh, np.linspace(-200, 200, 99_999), {"atol": 5e-7}),
        (
            elementary.normal_quantile,
            special.ndtri,
            (np.arange(2**16) + 0.5) / 2**16,
            {"atol": 3e-6},
        ),
    ],
)
def test_elementary_functions(ours, theirs, values, tolerance):
    np.testing.assert_allclose(compiled(ours, values), theirs(values), **tolerance)


def test_no_evidence_is_exactly_none():
    assert compiled(elementary.tanh, np.zeros(1)) == 0


@numba.njit
def sample(keys, day):
    drawn = np.empty((5, keys.size))
    for i, key in enumerate(keys):
        dice = draws.stream(7, draws.STANCE, day, 0) ^ key
        drawn[0, i], drawn[1, i] = draws.uniform(dice, 0), draws.normal(dice, 1, 2.0)
        drawn[2, i], drawn[3, i] = draws.gumbel(dice ^ 1, 2, 0.08), draws.gumbel(dice ^ 1, 3, 0.08)
        drawn[4, i] = draws.chance(dice, 4, 0.3)
    return drawn


def test_draws_have_their_distributions_and_are_independent():
    keys = draws.distinct_bits(7, draws.IDENTITY, 100_000)
    today, tomorrow = sample(keys, 0), sample(keys, 1)
    for drawn, law in zip(
        today, [stats.uniform(), stats.norm(0, 2), stats.gumbel_r(0, 0.08)], strict=False
    ):
        assert stats.kstest(drawn, law.cdf).pvalue > 0.001
    assert today[4].mean() == pytest.approx(0.3, abs=0.006)
    correlations = np.corrcoef([*today, *tomorrow, np.roll(today[0], 1)])
    assert np.abs(correlations - np.eye(11)).max() < 0.05
    assert np.unique(keys).size == keys.size


def test_a_patched_rule_is_never_compiled_into_the_shared_cache(monkeypatch):
    monkeypatch.setattr(draws, "IDENTITY", 99)
    with pytest.raises(ValueError, match=r"draws\.IDENTITY was replaced"):
        draws.distinct_bits(np.int8(1), np.int8(0), np.int8(3))  # Types that are not compiled yet.


@pytest.mark.parametrize("seed", [0, 7, 2**32, 2**63 - 1])
def test_an_agents_generator_is_numpys_default_for_its_key(seed):
    expected = np.random.default_rng([seed, draws.PLUGIN, 3, 40]).random()
    assert draws.own_generator(seed, 3, 40).random() == expected
