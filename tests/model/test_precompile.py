import os
import subprocess
import sys

import pytest

EPISODE = """
from wolfmesa import run_episode
from wolfmesa.engine import kernel

print(run_episode(n=200).severity, sum(len(k.stats.cache_misses) for k in kernel._kernels))
"""


@pytest.mark.slow
def test_processes_that_start_together_compile_once(tmp_path):
    cold = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "not there yet")}
    piped = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    both = [subprocess.Popen([sys.executable, "-c", EPISODE], env=cold, **piped) for _ in range(2)]
    (waited, silence), (compiled, notice) = sorted(
        (each.communicate() for each in both), key=lambda said: said[1]
    )
    assert silence == "" and notice.startswith("Compiling")
    assert waited.split()[0] == compiled.split()[0]
    assert int(waited.split()[1]) <= 1 < int(compiled.split()[1])  # All but the collapse test.
