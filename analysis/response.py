"""From a results folder to b_N and b_K: python analysis/response.py results/fixed-count"""

import sys

from wolfmesa import estimate, load_results

for series, episodes in load_results(sys.argv[1]).groupby("series", sort=False):
    for cells in ("all", "subcritical", "no collapse"):
        fit = estimate.response_surface(episodes, cells)
        slopes = {"b_N": fit.b_n, "b_K": fit.b_k, "nu_response": fit.nu_response}
        figures = (
            f"{name} = {slope.estimate:.3f} [{slope.low:.3f}, {slope.high:.3f}]"
            for name, slope in slopes.items()
        )
        print(f"{series}, {cells} ({fit.cells} cells):", *figures, sep="  ")
