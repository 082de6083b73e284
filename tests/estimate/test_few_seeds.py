"""Intervals hold the truth about as often as they claim, however few the seeds."""

import numpy as np
import pandas as pd
import pytest

from wolfmesa import estimate

CELLS = pd.MultiIndex.from_product([[100, 400], [2, 8]], names=["n", "k"]).to_frame(index=False)


def episodes(rng, seeds):
    table = CELLS.merge(pd.DataFrame({"seed": range(seeds)}), how="cross")
    return table.assign(severity=table.k / table.n * rng.lognormal(0, 0.2, len(table)))


@pytest.mark.parametrize("seeds", [3, 5])
def test_means_and_slopes_cover_the_truth(seeds):
    rng, mean = np.random.default_rng(0), (CELLS.k / CELLS.n).mean() * np.exp(0.02)
    tables = [episodes(rng, seeds) for _ in range(200)]
    means = [estimate.mean_of(table, "severity", 500) for table in tables]
    slopes = [estimate.response_surface(table, draws=500).b_k for table in tables]
    for found, truth in ((means, mean), (slopes, 1)):
        assert 0.9 <= np.mean([each.low <= truth <= each.high for each in found]) <= 0.99
