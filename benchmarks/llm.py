"""Prints what LLM agents cost besides the endpoint's own time: python benchmarks/llm.py"""

import math
import multiprocessing
import statistics
import sys
import tempfile
import time
from pathlib import Path

import wolfmesa

sys.path.append(str(Path(__file__).parent.parent / "tests" / "llm"))
from stub_endpoint import Stub

LATENCY, AT_A_TIME, AGENTS = 0.1, 64, 1000


def serve(pipe):
    """In a process of its own, as a real endpoint is."""
    with Stub() as stub:
        stub.delay = LATENCY
        pipe.send(stub.url)
        pipe.recv()


def seconds(work, *arguments, **keywords):
    started = time.perf_counter()
    work(*arguments, **keywords)
    return time.perf_counter() - started


def direct_day(llm):
    llm = llm | {"mode": "direct", "concurrency": AT_A_TIME, "max_requests": 10 * AGENTS}
    model = wolfmesa.WolfSociety(n=AGENTS, llm=llm)
    model.step()  # Loads the SDK and the kernels.
    days, before = 7, time.process_time()
    day = statistics.median(seconds(model.step) for _ in range(days))
    busy = (time.process_time() - before) / days
    ideal = math.ceil(AGENTS / AT_A_TIME) * LATENCY
    print(
        f"A direct day of {AGENTS:,} agents: {day:.2f} s, {day / ideal:.2f} times the ideal (1.3); "
        f"{busy:.2f} s of processor time"
    )


def planner_replay(llm):
    wolfmesa.run_episode(n=2000, llm=llm)
    pairs = [
        [seconds(wolfmesa.run_episode, n=2000, llm=each) for each in ({}, llm | {"replay": True})]
        for _ in range(30)
    ]
    by_rule, replayed = map(statistics.median, zip(*pairs, strict=True))
    print(
        f"A replayed planner episode of 2,000: {1000 * replayed:.0f} ms, "
        f"{replayed / by_rule:.2f} times an all-rule one (3)"
    )


if __name__ == "__main__":
    ours, theirs = multiprocessing.Pipe()
    multiprocessing.Process(target=serve, args=[theirs], daemon=True).start()
    with tempfile.TemporaryDirectory() as folder:
        llm = {"url": ours.recv(), "model": "stub", "cache": Path(folder, "replies.sqlite")}
        print("Medians; the most that is acceptable is in brackets.")
        direct_day(llm)
        planner_replay(llm)
