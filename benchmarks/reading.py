"""Loading a million edges in each format, imports included, and the memory of a small file."""

import json
import tempfile
from pathlib import Path

import numpy as np
from timing import process

NODES, EDGES = 250_000, 1_000_000
LOAD = "import sys, wolfmesa; wolfmesa.read_network(sys.argv[1]).facts"

random = np.random.default_rng(0)
ends, weights = random.integers(1, NODES + 1, (2, EDGES)), random.integers(1, 9, EDGES)


def rows(form, nodes=False):
    if nodes:
        return (form.format(node) for node in range(1, NODES + 1))
    links = zip(*ends.tolist(), weights.tolist(), strict=True)
    return (
        form.format(a=a, b=b, w=w, i=i + 1, t=1_600_000_000 + i)
        for i, (a, b, w) in enumerate(links)
    )


def files():
    yield "small.csv", ["1,2\n2,3\n"]
    yield "numbers.txt", rows("{a}\t{b}\n")
    yield "names.csv", ["from,to\n"], rows("user{a},user{b}\n")
    yield "weights.csv", ["source,target,weight\n"], rows("user{a},user{b},{w}.5\n")
    yield "time_first.dat", rows("{t} {a} {b} {w}\n")
    yield "r.csv", ['"","A","B"\n'], rows('"{i}","user{a}","user{b}"\n')
    yield "commas.csv", ["from,to\n"], rows('"Fox, {a}","Fox, {b}"\n')
    yield "networkx.txt", rows("{a} {b} {{'weight': {w}}}\n")
    banner = f"%%MatrixMarket matrix coordinate integer general\n{NODES} {NODES} {EDGES}\n"
    yield "matrix.mtx", [banner], rows("{a} {b} {w}\n")
    vertices = rows('{0} "user{0}"\n', nodes=True)
    yield "pajek.net", [f"*Vertices {NODES}\n"], vertices, ["*Arcs\n"], rows("{a} {b} {w}\n")
    nodes, edges = (
        rows('<node id="{}"/>\n', nodes=True),
        rows('<edge source="{a}" target="{b}"/>\n'),
    )
    yield "graph.graphml", ["<graphml><graph>"], nodes, edges, ["</graph></graphml>"]
    nodes = json.dumps([{"id": node} for node in range(1, NODES + 1)])
    links = ",".join(rows('{{"source":{a},"target":{b}}}'))
    yield "node_link.json", [f'{{"nodes":{nodes},"links":[{links}]}}']


with tempfile.TemporaryDirectory() as folder:
    for name, *parts in files():
        with (path := Path(folder, name)).open("w") as file:
            for part in parts:
                file.writelines(part)
        seconds, megabytes, _ = min(process("-c", LOAD, path) for _ in range(2))
        print(f"{name:<16}{seconds:5.1f} s {megabytes:6,.0f} MB", flush=True)
