"""The estimators on synthetic tables whose answers are known."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, special

from wolfmesa import estimate
from wolfmesa.estimate import Estimate
from wolfmesa.estimate.floor import floor_fit
from wolfmesa.estimate.information import information

SIZES = (100, 200, 300, 500, 1000, 2000)


def curve(*p, n=100):
    """Ten seeds a cell, at K = 0, 1, 2…"""
    cells = [(k, seed, seed < 10 * share) for k, share in enumerate(p) for seed in range(10)]
    return pd.DataFrame(cells, columns=["k", "seed", "collapsed"]).assign(n=n)


def logistic_society(rng, seeds, nu=0.25):
    n, alpha, seed = (a.ravel() for a in np.meshgrid(SIZES, np.arange(0, 0.1, 0.005), range(seeds)))
    luck = 0.7 * rng.normal(size=seeds)[seed] + 0.7 * rng.normal(
        size=n.size
    )  # Shared across cells.
    collapsed = alpha > 0.05 * (n / 100.0) ** -nu + 0.006 * luck
    return pd.DataFrame({"n": n, "alpha": alpha, "seed": seed, "collapsed": collapsed})


def test_the_boundary_interpolates_the_first_crossing():
    [row] = estimate.boundaries(curve(0, 0.2, 0.8, 0.3, 1)).itertuples()
    assert (row.alpha_c, row.k_c, row.k_below, row.k_above) == pytest.approx((0.015, 1.5, 1, 2))
    assert row.second_crossing and row.width == pytest.approx((3 + 6 / 7 - 0.5) / 100)


@pytest.mark.parametrize(
    ("p", "side"), [((0, 0.1, 0.4), "above"), ((0.6, 0.2, 1), "no harmful agent")]
)
def test_a_boundary_off_the_grid_stays_unresolved(p, side):
    [row] = estimate.boundaries(curve(*p)).itertuples()
    assert (
        np.isnan([row.alpha_c, row.alpha_c_low, row.logistic_midpoint]).all() and side in row.status
    )


def test_logistic_midpoint():
    midpoints = [
        estimate.boundaries(curve(*p)).logistic_midpoint[0]
        for p in [(0, 0, 1, 1), (0, 0.1, 0.5, 0.9, 1)]
    ]
    assert midpoints == pytest.approx([0.015, 0.02])


def test_wilson_interval():
    row = estimate.collapse_curves(curve(0.2)).iloc[0]
    assert (row.p_low, row.p_high) == pytest.approx((0.0567, 0.5098), abs=1e-4)


def test_two_sizes_give_the_two_point_exponent_and_an_unresolved_one_is_left_out():
    table = pd.concat([curve(0, 1), curve(0, 0, 0, 1, n=1000), curve(0, 0, n=5000)])
    fit = estimate.scaling_exponent(table)
    assert (fit.nu.estimate, fit.sizes) == (pytest.approx(np.log10(2)), [100, 1000])


def test_the_bootstrap_covers_a_known_exponent():
    rng = np.random.default_rng(1)
    fits = [estimate.scaling_exponent(logistic_society(rng, 40), draws=500).nu for _ in range(100)]
    assert 0.90 <= np.mean([fit.low <= 0.25 <= fit.high for fit in fits]) <= 0.99
    assert np.mean([fit.estimate for fit in fits]) == pytest.approx(0.25, abs=0.005)


def test_a_shift_is_paired():
    base = logistic_society(np.random.default_rng(2), 60)
    moved = base.assign(alpha=base.alpha + 0.01)
    shift = estimate.boundary_shift(moved, base)
    unpaired = estimate.boundary_shift(moved.assign(seed=moved.seed + 100), base)
    assert shift.estimate == pytest.approx(0.01) and shift.low < 0.01 < shift.high
    assert shift.high - shift.low < 0.7 * (unpaired.high - unpaired.low)  # Shared luck cancels.


def test_a_failed_episode_is_neither_collapse_nor_survival():
    table = curve(0, 0.5).astype({"collapsed": "boolean"})
    table.loc[(table.k == 1) & (table.seed >= 5), "collapsed"] = pd.NA
    assert estimate.collapse_curves(table).p.tolist() == [0, 1]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (pd.concat([curve(0, 1)] * 2), "one variant at a time"),
        (curve(0, 1).assign(alpha=10), "not percentages"),
        (curve(0, 1).assign(collapsed=2), "true or false"),
        (curve(0, 1).drop(columns="seed"), "lacks the columns seed"),
    ],
)
def test_a_table_that_would_mislead_is_refused(table, cause):
    with pytest.raises(ValueError, match=cause):
        estimate.boundaries(table)


def test_response_surface_and_held_out_prediction():
    n, k, seed = (a.ravel() for a in np.meshgrid(SIZES, [0, 1, 3, 5, 8, 12], range(3)))
    table = pd.DataFrame({"n": n, "k": k, "seed": seed, "severity": 4 * n**-0.8 * k**1.6})
    fit = estimate.response_surface(table)
    assert (fit.b_n.estimate, fit.b_k.low, fit.nu_response.high) == pytest.approx((-0.8, 1.6, 0.5))
    assert (fit.cells, fit.cells_of_zero_severity) == (30, 6)
    subcritical = ((table.severity > 0) & (table.severity < 1)).sum() / 3
    assert estimate.response_surface(table, "subcritical").cells == subcritical
    predicted = estimate.held_out(table).predicted_alpha_c
    assert predicted.tolist() == pytest.approx([4 ** (-1 / 1.6) * size**-0.5 for size in SIZES])
    assert estimate.with_threshold(table, 0.8).collapsed.equals(table.severity >= 0.8)


def test_floor_fit():
    n = np.array([100, 1000, 10_000, 100_000, 1_000_000])
    fit = floor_fit(pd.DataFrame([0.02 + 0.3 * n**-0.5] * 3, columns=n))
    assert (fit.floor.estimate, fit.exponent.high, fit.prefactor) == pytest.approx((0.02, 0.5, 0.3))


def decisions(stance_of, count=2000):
    table = np.zeros((5, 3, 3, 3, 3), int)
    for role, social, gap, trend in np.ndindex(5, 3, 3, 3):
        table[role, social, gap, trend, stance_of(role, social, gap)] = count
    return estimate.information_measures(table)


def test_information_of_known_tables():
    trit = pytest.approx(np.log2(3), abs=1e-3)
    follower = decisions(lambda role, social, gap: social)
    assert (follower["social_bits"], follower["private_bits"], follower["social_dependence"]) == (
        trit,
        0,
        1,
    )
    assert (follower["role_bits"], follower["action_entropy_bits"]) == (0, trit)
    assert decisions(lambda role, social, gap: gap)["social_dependence"] == 0
    assert decisions(lambda role, social, gap: (social + gap) % 3)[
        "social_dependence"
    ] == pytest.approx(0.5)
    by_role = decisions(lambda role, social, gap: int(role == 0))
    assert (by_role["social_dependence"], by_role["participation_gap"]) == (None, 1)
    assert by_role["role_bits"] == pytest.approx(0.7219, abs=1e-3)


@pytest.mark.parametrize("scale", [1, 150])
def test_the_correction_is_the_mean_over_permutations(scale):
    counts = np.array([[6, 1, 0], [2, 5, 3], [1, 2, 9]]) * scale

    def plug_in(table):
        p = table / table.sum()
        return special.rel_entr(p, np.outer(p.sum(1), p.sum(0))).sum() / np.log(2)

    rng = np.random.default_rng(0)
    evidence, stance = np.divmod(np.repeat(np.arange(9), counts.ravel()), 3)
    null = [
        plug_in(np.bincount(3 * evidence + rng.permutation(stance), minlength=9).reshape(3, 3))
        for _ in range(3000)
    ]
    assert plug_in(counts) - information(counts, about=0) == pytest.approx(np.mean(null), rel=0.05)


@pytest.mark.parametrize("nodes", [11, 200])
def test_local_reduction_on_a_complete_graph(nodes):
    # One harmful node. J = .5 · (nodes - 2)/(nodes - 1) on the uniform vector, and β/2 = 1.
    traits = [np.full(nodes - 1, trait) for trait in (2.0, 1.0, 3)]
    adjacency = sparse.csr_array(1 - np.eye(nodes))
    found = estimate.local_reduction(adjacency, *traits, np.arange(nodes) == nodes - 1, horizon=3)
    radius = 0.5 * (nodes - 2) / (nodes - 1)
    assert found == pytest.approx({"spectral_radius": radius, "gain": 1 + radius + radius**2})


@pytest.mark.parametrize(
    ("ours", "direction", "interval", "expected"),
    [
        ((0.1, 0.3), "positive", (0.25, 0.4), ("agrees", "compatible")),
        ((0.1, 0.3), "negative", (0.35, 0.4), ("differs", "differs")),
        ((-0.1, 0.3), "positive", None, ("unresolved", "")),
        ((0.001, 0.009), "no effect", None, ("agrees", "")),
        ((-0.02, 0.005), "no effect", None, ("unresolved", "")),
        ((0.005, 0.02), "no effect", None, ("differs", "")),
        ((np.nan, np.nan), "positive", (0, 1), ("unresolved", "unresolved")),
    ],
)
def test_verdict(ours, direction, interval, expected):
    assert estimate.verdict(Estimate(np.mean(ours), *ours, 100), direction, interval) == expected
