"""Lists of accounts, as a user gives them: ids, ids with kinds, or a file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from wolfmesa import plugins
from wolfmesa.agents.mix import ATTACKERS as BUILT_IN_KINDS
from wolfmesa.defences.builtin import NEEDS_A_LIST
from wolfmesa.errors import BadInput, unknown
from wolfmesa.networks.simple import UserNetwork

ATTACKERS = "attackers"
# The settings that take one. Defences' options have two spellings.
LISTS_OF_ACCOUNTS = (
    ATTACKERS,
    *(
        f"{table}.{name}"
        for table in ("defences", "defence_options")
        for name in NEEDS_A_LIST.values()
    ),
)


def _entries(name: str, given: Any, network: UserNetwork | None) -> list[tuple[Any, Any]]:
    if isinstance(given, str):
        if not Path(given).is_file():
            raise BadInput(
                f"{name} = {given!r:.80} is no file: give one, or a list such as ['ann']", name
            )
        from wolfmesa.networks.accounts import read_accounts

        known = network.knows if network else str.isdecimal
        return list(read_accounts(given, known).items())
    if isinstance(given, Mapping):
        return list(given.items())
    if not isinstance(given, list | tuple):
        raise BadInput(
            f"{name} = {given!r:.60} is not allowed: give a list of ids, or a file", name
        )

    def entry(each: Any) -> tuple[Any, Any]:
        if not isinstance(each, list | tuple) or (network and network.knows(each)) or len(each) > 2:
            return each, None
        return (each[0], each[1]) if len(each) == 2 else (next(iter(each), None), None)

    return list(map(entry, given))


def accounts_given(name: str, given: Any, network: UserNetwork | None) -> dict[str, str | None]:
    """Each id as the network spells it, with its kind. On a generated graph, the ids are nodes."""
    entries = _entries(name, given, network)
    if not (ids := [each for each, _ in entries]) and name == ATTACKERS:
        raise BadInput("attackers names no account: for none, give k = 0", name)
    try:
        labels = network.labels.take(network.nodes_of(ids)).tolist() if network else map(str, ids)
    except BadInput as error:
        others = sum(not network.knows(each) for each in ids) - 1 if network else 0
        more = f" ({others:,} more of its {len(ids):,} ids are unknown too)" if others else ""
        raise BadInput(f"{name}: {error}{more}", name) from None
    kinds: dict[str, str | None] = {}
    for label, (_, kind) in zip(labels, entries, strict=True):
        kind = str(plugins.name_of(kind)).strip() if kind and kind == kind else None  # Not NaN.
        kind = kind if not kind or ":" in kind else kind.lower().replace(" ", "_")
        kind = None if kind in ("na", "nan", "none") else kind
        if name == ATTACKERS and kind and ":" not in kind and kind not in BUILT_IN_KINDS:
            raise BadInput(
                f"{name}: beside {label!r}, {unknown('kind', kind, BUILT_IN_KINDS)}", name
            )
        if kinds.setdefault(label, kind) != kind:
            raise BadInput(f"{name}: {label!r} is given twice, with different kinds", name)
    return dict(sorted(kinds.items()))
