"""From a results folder to the boundaries and ν: python analysis/exponent.py results/scaling"""

import sys

from wolfmesa import estimate, load_results

for series, episodes in load_results(sys.argv[1]).groupby("series", sort=False):
    columns = ["n", "alpha_c", "alpha_c_low", "alpha_c_high", "k_c", "status"]
    print(estimate.boundaries(episodes)[columns].to_string(index=False))
    nu = estimate.scaling_exponent(episodes).nu
    print(f"{series}: nu = {nu.estimate:.3f} [{nu.low:.3f}, {nu.high:.3f}]\n")
