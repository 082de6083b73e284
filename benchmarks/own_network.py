"""The closed form, the worst placement, the ranking of accounts, and recording."""

import tempfile
import time
import warnings
from pathlib import Path

import networkx as nx
import numpy as np
from timing import per_seed, process, ratio, yardstick

import wolfmesa
from wolfmesa.engine.graphs import barabasi_albert
from wolfmesa.estimate import expected_reach
from wolfmesa.model.seats import seats_of

warnings.simplefilter("ignore")
scratch = tempfile.TemporaryDirectory()
folder = Path(scratch.name)


def saved(name, edges, weights=None):
    rows = edges if weights is None else np.column_stack([edges, weights])
    header = "source,target" + ",weight" * (weights is not None)
    np.savetxt(folder / name, rows, "%d", ",", header=header, comments="")
    return folder / name


def say(what, seconds):
    print(f"  {what:<58} {seconds:6.2f} s {seconds / yardstick():6.1f} yardsticks", flush=True)


def timed(what, work):
    started = time.perf_counter()
    work()
    say(what, time.perf_counter() - started)


def episodes(seeds, tables=False, **settings):
    def run(seed):
        episode = wolfmesa.run_episode(seed=seed, **settings)
        return tables and (episode.agents, episode.messages, episode.deliveries, episode.orders)

    return lambda: per_seed(run, seeds)


wolfmesa.rank_accounts(network=nx.karate_club_graph(), placement="worst")  # Compile first.
rng = np.random.default_rng(0)
print("Expected reach of 1,000 bots, on a million edges:")
edges = barabasi_albert(250_000, 8, 1)
large = wolfmesa.read_network(saved("large.csv", edges, rng.integers(1, 5, len(edges))))
for terms in ({}, {"direction": "reverse", "weighted": True}):
    timed(f"{terms}", lambda terms=terms: expected_reach(large, bots=range(5000, 6000), **terms))

print("The worst 1,000 of 100,000 nodes:")
star = np.column_stack([np.zeros(99_999, int), np.arange(1, 100_000)])
kinds = {name: {"n": 100_000, "graph": name} for name in ("barabasi_albert", "small_world")}
for name, settings in (kinds | {"a star": {"network": saved("star.csv", star)}}).items():
    p = wolfmesa.Parameters(k=1000, placement="worst", **settings)
    graph = wolfmesa.engine.graphs.graph_of(p, 1)
    timed(name, lambda p=p, graph=graph: seats_of(p, 1, graph))

print("Commands:")
for nodes, degree in ((300, 6), (5000, 8), (5000, 24)):
    path = saved(f"{nodes}-{degree}.csv", barabasi_albert(nodes, degree, 2))
    words = "-m", "wolfmesa", "accounts", "--network", path, "--out", folder / path.stem
    say(f"accounts, {nodes:,} nodes of mean degree {degree}", process(*words)[0])
for n in (2000, 37_000):
    words = "-m", "wolfmesa", "run", "--n", n, "--out", folder / f"run{n}"
    say(f"run --n {n} --out", process(*words)[0])

print("An episode's time over a plain one's, at N = 130, 2,700 and 40,000:")
networks = {}
for n in (130, 2700, 40_000):
    edges = barabasi_albert(n, 8, 3)
    path = saved(f"{n}.csv", edges, rng.integers(1, 4, len(edges)))
    networks[n] = {"network": wolfmesa.read_network(path), "k": n // 40}
changes = {
    "recorded": lambda n: {"record": True},
    "recorded, with all four tables built": lambda n: {"record": True, "tables": True},
    "directed": lambda n: {"direction": "forward"},
    "weighted": lambda n: {"weighted": True},
    "named attackers": lambda n: {"attackers": list(range(0, n, 40))[: n // 40]},
    "1 in 100 protected": lambda n: {
        "defence": "protection",
        "defences.protected": list(range(n // 100)),
    },
}
for name, change in changes.items():
    costs = (
        ratio(episodes(seeds, **plain | change(n)), episodes(seeds, **plain), 3)
        for n, plain in networks.items()
        for seeds in [max(1, 6000 // n)]
    )
    print(f"  {name:<40}", *(f"{cost:5.2f}" for cost in costs), flush=True)
