"""What a results folder keeps so that it can be repeated: the networks and the user's code."""

import hashlib
import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from wolfmesa.errors import BadInput
from wolfmesa.files import write_whole
from wolfmesa.fingerprint import code_of
from wolfmesa.networks.accounts import read_accounts
from wolfmesa.networks.reading import read_network
from wolfmesa.networks.simple import UserNetwork
from wolfmesa.parameters.accounts import ATTACKERS, LISTS_OF_ACCOUNTS
from wolfmesa.parameters.settings import flatten
from wolfmesa.studies.cells import Cell, own_things

type Change = Callable[[str, Any, Any], Any]

_OPTION_TABLES = ("defences", "defence_options")


def _with_settings(study: dict[str, Any], change: Change) -> dict[str, Any]:
    """A study's dump, with each of its settings changed. `change` is also given their columns."""
    base_columns = study["base"].get("columns")

    def within(table: dict[str, Any], swept: bool = False) -> dict[str, Any]:
        columns, new = table.get("columns", base_columns), dict[str, Any]()
        for name, value in table.items():
            if name == "sweep":
                new[name] = within(value, swept=True)
            elif name in _OPTION_TABLES and isinstance(value, dict):
                new |= within({f"{name}.{entry}": each for entry, each in value.items()}, swept)
            elif swept and isinstance(value, list | tuple):
                new[name] = [change(name, each, base_columns) for each in value]
            else:
                new[name] = change(name, value, columns)
        return new

    variants = {name: within(each) for name, each in study["variants"].items()}
    tables = {"base": within(study["base"]), "sweep": within(study["sweep"], swept=True)}
    return study | tables | {"variants": variants}


def _network_file(folder: Path, described: dict[str, Any]) -> Path:
    return folder / "inputs" / f"network-{described['content'][:24]}.parquet"


def keep_inputs(folder: Path, study: dict[str, Any], cells: list[Cell]) -> dict[str, Any]:
    """Stores its networks. Returns the dump with a stand-in for each, and its lists in full."""
    networks = {cell.parameters.network: None for cell in cells if cell.parameters.network}
    if not (networks or any(cell.parameters.attackers for cell in cells)):
        return study
    kept = set()

    def known(text: str) -> bool:
        return any(each.knows(text) for each in networks) if networks else text.isdecimal()

    def keep(name: str, given: Any, columns: Any) -> Any:
        if name in LISTS_OF_ACCOUNTS:
            listed = flatten({name: given}).get(name)
            listed = read_accounts(listed, known) if isinstance(listed, str) else listed
            return listed if name == ATTACKERS or listed is None else list(listed)
        if name != "network" or given is None:
            return given
        network = given if isinstance(given, UserNetwork) else read_network(given, columns)
        if not (path := _network_file(folder, network.description)).exists():
            pq.write_table(network.to_table(), content := io.BytesIO())
            write_whole(path, content.getvalue())
        kept.add(network)
        return network.description

    study = _with_settings(study, keep)
    if networks.keys() - kept:
        raise BadInput("give columns beside the network that they are for, in the same table")
    return study


def with_kept_networks(folder: Path, study: dict[str, Any]) -> dict[str, Any]:
    """A folder that holds no copy names the user's own file."""

    def kept(name: str, described: Any, _columns: Any) -> Any:
        stored = name == "network" and isinstance(described, dict) and "content" in described
        if not (stored and (path := _network_file(folder, described)).exists()):
            return described
        try:
            network = UserNetwork.from_table(described["source"], pq.read_table(path))
        except (pa.ArrowException, OSError, KeyError, TypeError, ValueError):
            network = None
        if not network or network.content_digest != described["content"]:
            raise BadInput(f"{path} is damaged: delete it, and {described['source']} will be read")
        return network

    return _with_settings(study, kept)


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
