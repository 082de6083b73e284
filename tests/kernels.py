"""Compiles the kernels in one process, while any other that needs them waits."""

from contextlib import suppress
from functools import cache

from filelock import FileLock

SOCIETIES = [
    {"rewire_below": 0.5},
    {"scenario": "s3"},
    {"scenario": "s4"},
    {"population": "score"},
]


@cache
def compile_once():
    with suppress(Exception):  # A fault is for the tests to report.
        from wolfmesa import run_episode
        from wolfmesa.engine.kernel import CACHE_FOLDER

        with FileLock(CACHE_FOLDER.with_suffix(".lock")):
            for settings in SOCIETIES:
                run_episode(n=200, **settings)


if __name__ == "__main__":
    compile_once()
