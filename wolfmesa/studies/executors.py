"""Where work runs: in this process, in a local pool, or on a Dask cluster."""

import itertools
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import (
    FIRST_COMPLETED,
    CancelledError,
    Executor,
    Future,
    ProcessPoolExecutor,
    wait,
)
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from tqdm.auto import tqdm

from wolfmesa.engine import threads
from wolfmesa.errors import BadInput, Stopped
from wolfmesa.garbage import collect_seldom

type Runner = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]

MAX_WORKERS = 61 if sys.platform == "win32" else 1024  # The most that Python's pool takes there.


def worker_count(asked: int | None = None) -> int:
    """By default, the cores that this process may use."""
    if asked is None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        return min(cores or 1, MAX_WORKERS)
    if not 1 <= asked <= MAX_WORKERS:
        raise BadInput(f"workers = {asked} is not allowed: give a number from 1 to {MAX_WORKERS:,}")
    return asked


@contextmanager
def open_runner(workers: int | None = None, scheduler: str | None = None) -> Iterator[Runner]:
    """Gives a `map` that yields its results as they are finished."""
    workers = worker_count(workers)
    if scheduler:
        with _cluster(scheduler) as runner:
            yield runner
    elif workers == 1:
        yield map
    else:
        with _processes(workers) as runner:
            yield runner


def _on_one_core[T, R](work: Callable[[T], R], item: T) -> R:
    threads.limit = 1  # The other cores have workers of their own.
    return work(item)


def _stream[T, R](
    executor: Executor, width: Callable[[], int], work: Callable[[T], R], items: Iterable[T]
) -> Iterator[R]:
    """Only a few items are in flight, so memory does not grow with the study."""
    waiting = iter(items)
    flying: set[Future[Any]] = set()
    while True:
        more = itertools.islice(waiting, max(0, 2 * width() - len(flying)))
        with _interrupts_held():
            flying |= {executor.submit(_on_one_core, work, item) for item in more}
        if not flying:
            return
        done, flying = wait(flying, timeout=5, return_when=FIRST_COMPLETED)
        # Results first, so that they are stored before a failure stops the run.
        for future in sorted(done, key=lambda future: future.exception() is not None):
            yield future.result()


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Workers started meanwhile inherit the mask, so Ctrl-C is the parent's alone to handle."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


@contextmanager
def _processes(workers: int) -> Iterator[Runner]:
    spawn = multiprocessing.get_context("spawn")
    workers_end, our_end = spawn.Pipe(duplex=False)
    executor = ProcessPoolExecutor(workers, spawn, _follow_parent, (workers_end,))
    try:
        yield partial(_stream, executor, lambda: workers)
    except BrokenProcessPool:
        raise Stopped(
            "a worker process died (out of memory, or a script without a __main__ guard?)"
        ) from None
    finally:
        our_end.close()
        executor.shutdown(cancel_futures=True)


def _follow_parent(lifeline: Any) -> None:
    """Exit when the pipe closes, which it does however the parent ends."""

    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(1)

    collect_seldom()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    tqdm.set_lock(threading.RLock())  # `batch_run` would make a semaphore, and exiting leak it.
    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[Runner]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise BadInput('a scheduler needs Dask: pip install ".[cluster]" in the project') from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise Stopped(f"no Dask scheduler answers at {address}: {error}") from None

    def width() -> int:
        if client.status != "running":
            raise Stopped(f"the Dask scheduler at {address} has gone")
        return max(1, sum(client.nthreads().values()))

    try:
        if not client.nthreads():
            print(f"Waiting for workers to join {address}...", file=sys.stderr)
        yield partial(_stream, client.get_executor(pure=False), width)
    except (KilledWorker, CancelledError) as error:
        raise Stopped(f"the Dask cluster lost a chunk ({type(error).__name__})") from None
    finally:
        client.close()
