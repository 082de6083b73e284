"""The cells that a grid lacks to settle its boundaries."""

import pandas as pd

from wolfmesa.estimate import boundaries
from wolfmesa.studies.cells import Cell


def missing_cells(cells: list[Cell], episodes: pd.DataFrame, max_alpha: float) -> list[Cell]:
    """The next few for each boundary, given the episodes of `cells`, with their `series`."""
    one_of = {(cell.series, cell.parameters.n): cell for cell in cells}
    have = {(cell.series, cell.parameters.n, cell.parameters.k) for cell in cells}
    missing = []
    for series, rows in episodes.dropna(subset="collapsed").groupby("series", sort=False):
        for n, counts in boundaries(rows)[["n", "add_k"]].itertuples(index=False):
            highest = max(round(max_alpha * n), rows["k"][rows["n"] == n].max())
            wanted = sorted({min(k, highest) for k in counts})
            missing += [one_of[series, n].with_k(k) for k in wanted if (series, n, k) not in have]
    return missing
