"""Each command as a whole process, and the machinery of studies."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from timing import process, yardstick

scratch = tempfile.TemporaryDirectory()
folder = Path(scratch.name)


def command(words, label=None, start=("-m", "wolfmesa"), cwd=folder, **options):
    stick = yardstick()
    seconds, megabytes, output = process(*start, *words.split(), cwd=cwd, **options)
    costs = f"{seconds:6.1f} s {seconds / stick:6.0f} yardsticks {megabytes:6.0f} MB"
    print(f"  {label or words:<60} {costs}")
    return seconds, output


print("Commands:")
project = Path(__file__).resolve().parent.parent
subprocess.run(["git", "clone", "--quiet", project, folder / "clone"], check=True)
no_caches = {"UV_CACHE_DIR": str(folder / "wheels"), "NUMBA_CACHE_DIR": str(folder / "kernels")}
fresh = {"python": Path(sys.base_prefix, "bin/python3"), "env": os.environ | no_caches}
command("study scaling", "study scaling, from a fresh clone", ["wolf"], folder / "clone", **fresh)
command("run", "run, compiling first", env=os.environ | {"NUMBA_CACHE_DIR": str(folder / "cold")})
for words in ("--help", "parameters", "run", "run --n 37000 --twin --out one", "study scaling"):
    command(words)
command("study scaling", "study scaling, again")
for words in (
    "report results/scaling",
    "reproduce --seeds 12",
    "boundary --n 2000",
    "boundary --n 100000",
):
    command(words)
script = [project / "batch/run_grid.py"]
command("--n 150 900 --k 2 9 27 --seeds 20", "batch/run_grid.py, 120 episodes", script)

print("Workers:")
grid = "grid --n 2000 --k 50 --seeds 3000"
one, two = (command(f"{grid} --workers {count} --out workers{count}")[0] for count in (1, 2))
print(f"  two workers give {one / two:.2f} times one")

print("The runner's peak memory:")
for seeds in (1000, 10_000):
    study = f"wolfmesa.Study(base=dict(n=20, days=1), sweep=dict(k=range(10)), seeds={seeds})"
    code = f"import wolfmesa; wolfmesa.run_study({study}, 'memory{seeds}', workers=1)"
    print(f"  {10 * seeds:>7,} episodes: {process('-c', code, cwd=folder)[1]:.0f} MB")

# Only now: a child's peak memory starts at its parent's.
import numpy as np  # noqa: E402

import wolfmesa  # noqa: E402
from wolfmesa import estimate  # noqa: E402

scaling = wolfmesa.load_results(folder / "results/scaling")
estimate.scaling_exponent(scaling)
started = time.perf_counter()
estimate.scaling_exponent(scaling)
print(f"10,000 bootstrap draws of ν, on `scaling`: {time.perf_counter() - started:.2f} s")

print("Episodes that the search needs for the interval that the grid of `scaling` gave:")
for size in estimate.boundaries(scaling).itertuples():
    precision = (size.alpha_c_high - size.alpha_c_low) / 2 / size.alpha_c
    found = [
        wolfmesa.find_boundary(n=size.n, precision=precision, seed=10_000 * turn, workers=1)
        for turn in range(5)
    ]
    median, grid = np.median([each.episodes for each in found]), (scaling.n == size.n).sum()
    print(f"  N = {size.n:>5,}, ±{precision:.1%}: {median:.0f} of {grid:,} ({median / grid:.2f})")
