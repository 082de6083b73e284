"""Intervals hold the truth about as often as they claim, however few the seeds."""

import numpy as np
import pandas as pd
import pytest

from wolfmesa import estimate
from wolfmesa.estimate.bootstrap import Estimate, cell_means

CELLS = pd.MultiIndex.from_product([[100, 400], [2, 8]], names=["n", "k"]).to_frame(index=False)


def episodes(rng, seeds):
    table = CELLS.merge(pd.DataFrame({"seed": range(seeds)}), how="cross")
    return table.assign(severity=table.k / table.n * rng.lognormal(0, 0.2, len(table)))


@pytest.mark.parametrize("seeds", [2, 3, 5])
def test_means_and_slopes_cover_the_truth(seeds):
    rng, mean = np.random.default_rng(0), (CELLS.k / CELLS.n).mean() * np.exp(0.02)
    tables = [episodes(rng, seeds) for _ in range(200)]
    means = [estimate.mean_of(table, "severity", 500) for table in tables]
    slopes = [estimate.response_surface(table, draws=500).b_k for table in tables]
    for found, truth in ((means, mean), (slopes, 1)):
        assert 0.9 <= np.mean([each.low <= truth <= each.high for each in found]) <= 0.99


def test_only_the_seeds_with_a_value_count():
    rng, covered = np.random.default_rng(0), []
    for _ in range(200):
        table = pd.DataFrame({"n": 100, "k": 2, "seed": range(40), "day": np.nan})
        table.loc[:2, "day"] = rng.normal(10, 1, 3)
        mean = estimate.mean_of(table, "day", 500)
        covered.append(mean.low <= 10 <= mean.high)
    assert 0.9 <= np.mean(covered) <= 0.99


def test_a_cell_of_few_seeds_keeps_its_width_beside_one_of_many():
    table = episodes(np.random.default_rng(0), 40).query("n == 100")
    table = table[(table.k == 8) | (table.seed < 3)]
    beside, alone = (
        Estimate.of(cell_means(each, "severity")[:, 0]) for each in (table, table.query("k == 2"))
    )
    assert beside.high - beside.low == pytest.approx(alone.high - alone.low, rel=0.1)


def test_an_interval_stays_within_what_is_possible():
    table = pd.DataFrame({"n": 100, "k": 2, "seed": range(3), "collapsed": [True, False, False]})
    assert estimate.mean_of(table, "collapsed")[1:3] == (0, 1)
    gaps = table.assign(price_gap_max=[0.01, 0.02, 0.3])
    assert estimate.mean_of(gaps, "price_gap_max").low == 0
    none = table.assign(price_gap_max=0.0)
    assert estimate.paired_difference(gaps, none, "price_gap_max")[0].low < 0


def test_a_ratio_to_a_slope_that_may_be_0_has_no_interval():
    rng = np.random.default_rng(0)
    fits = [estimate.response_surface(episodes(rng, 2), draws=500) for _ in range(50)]
    unbounded = [np.isnan(fit.nu_response.low) for fit in fits]
    assert unbounded == [fit.b_k.low <= 0 for fit in fits] and 0 < sum(unbounded) < 50
