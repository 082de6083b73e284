"""The yardstick, and how the benchmarks time things against it."""

import math
import os
import statistics
import subprocess
import sys
import time

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# One S1 episode of the authors' simulator, WolfBench, in yardsticks.
BASELINE = {100: 6.7, 1000: 79, 2000: 171}


def cpu_seconds(work):
    started = time.process_time()
    work()
    return time.process_time() - started


def yardstick():
    return cpu_seconds(lambda: sum(math.tanh(i * 1e-6) for i in range(1_000_000)))


def per_seed(run, seeds):
    """The mean CPU time of `run(seed)`."""
    return cpu_seconds(lambda: [run(seed) for seed in range(seeds)]) / seeds


def ratio(one, other, turns=7):
    """The median of `one() / other()`, timed in turn so that both meet the same machine."""
    one(), other()
    return statistics.median(one() / other() for _ in range(turns))


def process(*arguments, python=sys.executable, **options):
    """Wall seconds, peak megabytes of its largest process, and the output of a fresh Python."""
    started = time.perf_counter()
    quiet = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    with subprocess.Popen([python, *map(str, arguments)], **quiet, **options) as child:
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"failed: {arguments}")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return time.perf_counter() - started, megabytes, output


def episode_in_a_process(settings, seconds=1.0):
    """Wall seconds per warm episode, and peak megabytes. `settings` is Python source for a dict."""
    code = f"""
import time, warnings, networkx as nx, wolfmesa
warnings.simplefilter("ignore")
settings = {settings}
large = ("network", "days", "mean_degree")
small = {{name: value for name, value in settings.items() if name not in large}}
wolfmesa.run_episode(**small | {{"n": 400}})
started, done = time.perf_counter(), 0
while time.perf_counter() - started < {seconds}:
    wolfmesa.run_episode(seed=done, **settings)
    done += 1
print((time.perf_counter() - started) / done)
"""
    _, megabytes, output = process("-c", code)
    return float(output), megabytes
