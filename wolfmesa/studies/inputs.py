"""What a results folder keeps so that it can be repeated: the networks and the user's code."""

import hashlib
import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from wolfmesa.errors import BadInput
from wolfmesa.files import write_whole
from wolfmesa.fingerprint import code_of
from wolfmesa.networks.reading import read_network
from wolfmesa.networks.simple import UserNetwork, edge_codes
from wolfmesa.studies.cells import Cell, own_things


def with_networks(study: dict[str, Any], change: Callable[[Any], Any]) -> dict[str, Any]:
    """A study's dump, with each of its networks changed."""

    def within(table: dict[str, Any]) -> dict[str, Any]:
        new: dict[str, Any] = {
            name: within(table[name]) for name in ("base", "sweep") if name in table
        }
        if isinstance(network := table.get("network"), list | tuple):
            new["network"] = list(map(change, network))
        elif network is not None:
            new["network"] = change(network)
        return table | new

    return within(study) | {"variants": {n: within(each) for n, each in study["variants"].items()}}


def _network_file(folder: Path, digest: str) -> Path:
    return folder / "inputs" / f"network-{digest[:24]}.parquet"


def keep_network(folder: Path, given: Any) -> dict[str, Any]:
    """Stores a row a node: its label, and its higher neighbours. Returns what stands for it."""
    network = read_network(given)
    if not (path := _network_file(folder, network.digest)).exists():
        low, high = network.edges.T
        starts = np.searchsorted(low, np.arange(network.n + 1)).astype(np.int32)
        table = {"label": network.labels, "neighbours": pa.ListArray.from_arrays(starts, high)}
        pq.write_table(pa.table(table), content := io.BytesIO())
        write_whole(path, content.getvalue())
    return network.description


def kept_network(folder: Path, described: Any) -> Any:
    """A folder that holds no copy names the user's own file."""
    if (
        not isinstance(described, dict)
        or not (path := _network_file(folder, described["sha256"])).exists()
    ):
        return described
    try:
        table = pq.read_table(path)
        lists = table["neighbours"].combine_chunks()
        codes = edge_codes(lists.value_parent_indices().to_numpy(), lists.flatten().to_numpy())
        network = UserNetwork(described["source"], table["label"].to_pandas().array, codes, 0, 0, 0)
    except (pa.ArrowException, OSError, KeyError):
        network = None
    if not network or network.digest != described["sha256"]:
        raise BadInput(f"{path} is damaged: delete it, and {described['source']} will be read")
    return network


def keep_code(folder: Path, cells: list[Cell]) -> dict[str, Any]:
    """Stores the source files. Returns, by import string, the code's digest and its files."""
    listed = {}
    for name, digest, thing in own_things(cells):
        code = code_of(thing)
        files = {file: hashlib.sha256(content).hexdigest() for file, content in code.files.items()}
        for file, content in code.files.items():
            if not (path := code_file(folder, file, files[file])).exists():
                write_whole(path, content)
        listed[name] = {"digest": digest, "files": files, "module": code.module_file}
    return listed


def code_file(folder: Path, file: str, sha256: str) -> Path:
    return folder / "inputs" / f"code-{sha256[:24]}" / Path(file).name
