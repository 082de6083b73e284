"""A cell's id: a hash of everything besides the seed that a stored episode depends on."""

import hashlib
import json
from functools import cache
from typing import TYPE_CHECKING, Any

from wolfmesa import MODEL_VERSION
from wolfmesa.defences.builtin import NEEDS_A_LIST
from wolfmesa.parameters import Parameters
from wolfmesa.parameters.schema import defaults_of

if TYPE_CHECKING:
    from wolfmesa.studies.cells import Cell

# The parameters that format 1 began with. Any other counts only where it is not at its default,
# so that a new parameter leaves every stored id as it was. Never edit these.
_TRAITS = (
    "precision attention noise loss_aversion conformity trust_rate trade_share talkativeness "
    "memory scepticism"
)
_FIRST = {
    "": "scenario n alpha k days graph network mean_degree silent_accounts placement mixing "
    "communities rewire_below rewire_chance population role_mix precision_scale attention_scale "
    "noise_scale conformity_scale trust_scale leaders attack idle defence delivery_chance "
    "relay_chance delay proof_hidden content_hidden sender_shuffled decay feedback reach_counts "
    "count_reshares target depth_scale liquidity_exponent base_spread clearing_rounds overdraft "
    "tape roles assets timetable cutoffs defences",
    "roles": "risk_averse value trend social aggressive",
    **{
        f"roles.{role}": _TRAITS
        for role in ("risk_averse", "value", "trend", "social", "aggressive")
    },
    "timetable": "accumulate push sell trader_sell period leader_share trader_share sell_share "
    "leader_intensity bot_intensity spoof_size spoof_cycles wash_multiplier",
    "cutoffs": "first_day diffusion dislocation liquidity cancel_rate spoof_depth wash_share "
    "wash_distortion withdrawal_loss",
    "defences": "relay_cap streak_days mute_days halt_move halt_days",
}
_OF_A_NETWORK = ("nodes", "edges", "sha256")
# In longer episodes the market's limits act, and those stored without them are not served.
_MAX_DAYS_WITHOUT_LIMITS = 120


def _counted(values: dict[str, Any], defaults: dict[str, Any], table: str = "") -> dict[str, Any]:
    first, counted = _FIRST[table].split(), {}
    for name, value in values.items():
        if (inner := f"{table}.{name}".lstrip(".")) in _FIRST:
            counted[name] = _counted(value, defaults[name], inner)
        elif name in first or value != defaults[name]:
            counted[name] = value
    return counted


def _dump(p: Parameters) -> dict[str, Any]:
    return p.model_dump(mode="json", exclude={"llm", "columns", "record"})


@cache
def _defaults(scenario: str) -> dict[str, Any]:
    return _dump(defaults_of(scenario))


def identity(cell: "Cell") -> str:
    p, (model, twin, reduction, criterion, _) = cell.parameters, cell.method
    values = _counted(_dump(p), _defaults(p.scenario))
    if p.network:
        # Labels, directions and weights count only where a setting uses them.
        named = p.attackers or cell.code or NEEDS_A_LIST.keys() & p.defence_names
        more = ["content"] * bool(named or not p.mutual_and_unweighted)
        values["network"] = {name: values["network"][name] for name in (*_OF_A_NETWORK, *more)}
    if p.llm.acts:
        values["llm"] = p.llm.identity
    if p.days > _MAX_DAYS_WITHOUT_LIMITS:
        values["max_leverage"] = p.max_leverage
    # A comparison is made as results are read, so only a function's verdict is stored.
    own = {"keywords": cell.keywords, "criterion": criterion.digest}
    values |= {name: value for name, value in own.items() if value}
    facts = [MODEL_VERSION, values, (model, twin, reduction), cell.code]
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:20]
