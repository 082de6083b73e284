"""Run a grid of N, α or K, and seeds, through `mesa.batch_run`, to a results folder and a CSV.

    python batch/run_grid.py --n 100 300 1000 --k 1 3 5 8 --seeds 20 --out results/grid

This is `wolfmesa grid`; `--help` lists its options.
"""

import sys

from wolfmesa.cli import main

if __name__ == "__main__":
    sys.exit(main(["grid", *sys.argv[1:]]))
