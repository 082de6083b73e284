"""A boundary's interval must cover the truth, whatever the grid."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtr

from wolfmesa import estimate, run_episode
from wolfmesa.estimate.bootstrap import Estimate, resampled_means
from wolfmesa.estimate.boundary import boundary_draws, crossing

GRIDS = {
    "full": lambda k_c, rng: np.arange(2 * k_c + 2),
    "coarse": lambda k_c, rng: [0, k_c * rng.uniform(0.1, 1), 1 + k_c * rng.uniform(1, 4)],
    "cut off above": lambda k_c, rng: np.linspace(0.5, rng.uniform(0.9, 1.1), 4) * k_c + 0.5,
    "cut off below": lambda k_c, rng: np.linspace(rng.uniform(0.9, 1.1), 1.6, 4) * k_c + 0.5,
}


def table(n, counts, collapses):
    """`collapses` has a row a seed, and a column for each of the counts."""
    seed, k = np.meshgrid(np.arange(len(collapses)), counts, indexing="ij")
    columns = {"k": k, "seed": seed, "collapsed": collapses}
    return pd.DataFrame({name: np.ravel(each) for name, each in columns.items()}).assign(n=n)


def staircase(rng, seeds):
    """Its steps, its steepness, and how much of a seed's luck all cells share, are all drawn."""
    n = rng.choice([100, 300, 1000])
    k, middle = np.arange(n), n * rng.uniform(0.02, 0.05)
    step, width = rng.choice([1, 5 / 3, 3]), middle * rng.choice([0.02, 0.1, 0.25])
    p, shared = ndtr((k // step * step - middle) / width), rng.choice([0, 0.8, 1])
    luck = shared * rng.normal(size=(seeds, 1)) + np.sqrt(1 - shared**2) * rng.normal(
        size=(seeds, n)
    )
    return n, crossing(k, p[None])[0], ndtr(luck) < p


@cache
def brute_force():
    """The model at N = 60, for every K that a grid may have."""
    episodes = [
        [run_episode(n=60, k=k, seed=s, days=16).collapsed for k in range(9)] for s in range(120)
    ]
    return np.array(episodes)


def model(rng, seeds):
    every = brute_force()
    truth = crossing(np.arange(9), every.mean(axis=0)[None])[0]
    return 60, truth, every[rng.integers(len(every), size=seeds)]


def coverage(society, grid, trials):
    rng, covered = np.random.default_rng(0), []
    for seeds in np.resize([4, 12, 40], trials):
        n, truth, collapses = society(rng, seeds)
        counts = np.unique(np.minimum(GRIDS[grid](truth, rng), collapses.shape[1] - 1).astype(int))
        [draws] = boundary_draws([table(n, counts, collapses[:, counts])], 400)
        found = Estimate.of(n * draws[n].to_numpy())
        covered += [found.low <= truth <= found.high] if np.isfinite(found.estimate) else []
    assert len(covered) > trials / 4
    return np.mean(covered)


@pytest.mark.parametrize("grid", GRIDS)
def test_coverage_on_staircases(grid):
    assert coverage(staircase, grid, 150) >= 0.9


def test_coverage_on_the_model():
    assert min(coverage(model, grid, 90) for grid in GRIDS) >= 0.9


def test_a_full_grid_gives_about_the_bootstraps_own_width():
    rng, k, ratios = np.random.default_rng(0), np.arange(60), []
    for _ in range(20):
        episodes = table(1000, k, rng.random((100, 1)) < ndtr((k - 27) / 4))
        [row] = estimate.boundaries(episodes, 2000).itertuples()
        [(_, p)] = resampled_means([episodes], "collapsed", 2000)
        plain = Estimate.of(crossing(k, p))
        ratios.append((row.k_c_high - row.k_c_low) / (plain.high - plain.low))
    assert 1 <= np.median(ratios) < 1.25


class TestWhatAGridCannotShow:
    def steps(self, **grids):
        """At each N, given as n100=…, twelve seeds that all collapse from K = 2 on."""
        rows = [(int(n[1:]), np.array(counts)) for n, counts in grids.items()]
        return pd.concat(table(n, k, np.tile(k >= 2, (12, 1))) for n, k in rows)

    def test_a_coarse_grid_is_named_and_its_exponent_is_open(self):
        episodes = self.steps(n100=[0, 1, 10], n2000=[0, 20, 200])
        sizes, nu = estimate.boundaries(episodes), estimate.scaling_exponent(episodes).nu
        assert sizes.status.tolist() == ["grid too coarse"] * 2
        assert sizes.add_k.tolist() == [[2, 4, 6], [1, 4, 9]]
        assert (sizes.k_c_low < 1.5).all() and nu.low < 1 < nu.high

    def test_a_variant_that_looks_the_same_may_differ_between_the_cells(self):
        episodes = self.steps(n1000=[0, 100])
        shift = estimate.boundary_shift(episodes, episodes)
        assert shift.estimate == 0 and shift.low < -0.03 and shift.high > 0.03

    def test_draws_beyond_the_end_are_not_dropped(self):
        episodes = table(300, [6, 8, 9, 10], np.arange(12)[:, None] < [0, 2, 3, 6])
        [row] = estimate.boundaries(episodes).itertuples()
        assert (row.k_c, row.status, row.add_k) == (10, "grid too short", [13, 15, 20])
        assert row.k_c_high > 11

    def test_an_unresolved_size_widens_the_exponent(self):
        resolved = self.steps(n100=[1, 2], n300=[1, 2])
        more = pd.concat([resolved, self.steps(n1000=[0, 1])])
        narrow, wide = (estimate.scaling_exponent(each).nu for each in (resolved, more))
        assert wide.estimate == narrow.estimate and wide.low < 0 < narrow.low

    def test_one_episode_a_cell_gives_no_interval(self):
        episodes = self.steps(n100=[0, 1, 4], n300=[0, 1, 4]).query("seed == 0")
        episodes = episodes.assign(seed=range(6))
        nu = estimate.scaling_exponent(episodes).nu
        assert nu.estimate == pytest.approx(1) and np.isnan([nu.low, nu.high]).all()
        assert np.isnan(estimate.mean_of(episodes, "collapsed").low)

    def test_a_new_severity_is_not_overruled(self):
        episodes = self.steps(n100=[0, 1, 2, 3]).eval("severity = k / 2")
        episodes["collapse_day"] = np.where(episodes.collapsed, 5, np.nan)
        halved = episodes.assign(severity=episodes.severity / 1.5)
        with pytest.raises(ValueError, match="drop the one"):
            estimate.boundaries(halved)
        for meant in (halved.drop(columns="collapsed"), episodes.assign(collapsed=episodes.k > 2)):
            assert estimate.boundaries(meant).k_c[0] == pytest.approx(2.5)
