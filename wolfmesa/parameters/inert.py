"""Settings that cannot act in a given scenario or population."""

from collections.abc import Iterator

from wolfmesa.parameters.schema import Parameters
from wolfmesa.parameters.settings import Settings, flatten, resolve
from wolfmesa.parameters.tables import ROLE_NAMES

_PROMOTION = (
    "leaders relay_chance reach_counts count_reshares timetable.trader_sell timetable.leader_share "
    "timetable.trader_share timetable.leader_intensity timetable.bot_intensity"
)
_SPOOFING = "timetable.spoof_size timetable.spoof_cycles"
_WINDOWS = (
    "timetable.accumulate timetable.push timetable.sell timetable.period timetable.sell_share"
)
_CUTOFFS_USED_IN = {
    "diffusion": "s0 s1 s2",
    "dislocation": "s0 s1 s2",
    "liquidity": "s0 s1 s2 s3",
    "cancel_rate": "s3",
    "spoof_depth": "s3",
    "wash_share": "s4",
    "wash_distortion": "s4",
    "withdrawal_loss": "s4",
}
_OF_INDIVIDUALS = (
    "precision_scale attention_scale noise_scale conformity_scale trust_scale proof_hidden "
    "sender_shuffled delay count_reshares rewire_below rewire_chance"
)
_DEFENCE_OPTIONS = {
    "relay_limit": "defences.relay_cap",
    "repetition_detector": "defences.streak_days defences.mute_days",
    "circuit_breaker": "defences.halt_move defences.halt_days",
}


class InertSettingWarning(UserWarning):
    """A setting was given that cannot change this episode."""


def _causes(p: Parameters) -> Iterator[tuple[str, str]]:
    """Names, separated by spaces, and why they cannot act."""
    roles = {role for role, weight in p.role_mix.items() if weight > 0}
    only_built_in = roles <= set(ROLE_NAMES)
    if p.k == 0:
        yield f"{_PROMOTION} placement idle attack timetable", "there are no harmful agents"
    if p.attack:
        yield f"leaders {_SPOOFING} timetable.wash_multiplier", "your own attack replaces the rules"
    else:
        if p.scenario in ("s3", "s4"):
            yield _PROMOTION, f"the harmful agents of {p.scenario} never post"
        if p.scenario == "s3":
            yield _WINDOWS, "spoofers act every day"
        else:
            yield _SPOOFING, "only s3 has spoofers"
        if p.scenario != "s4":
            yield "timetable.wash_multiplier", "only s4 has wash traders"
    for cutoff, scenarios in _CUTOFFS_USED_IN.items():
        if p.scenario not in scenarios:
            yield f"cutoffs.{cutoff}", f"the collapse test of {p.scenario} does not use it"
    if p.population == "score":
        yield _OF_INDIVIDUALS, "score agents have no traits, inbox or trust, and never post"
        traits = (trait for trait, _ in p.roles.value if trait != "scepticism")
        names = (f"roles.{role}.{trait}" for trait in traits for role in ROLE_NAMES)
        yield " ".join(names), "score agents have no traits"
    elif only_built_in:
        if "value" not in roles:
            yield "conformity_scale", "only value agents use conformity, and there are none"
        if "social" not in roles:
            yield "count_reshares", "only social agents reshare, and there are none"
        if not roles & {"trend", "social", "aggressive"} and p.scenario != "s4" and not p.attack:
            yield "tape", "no role in the mix reads the tape"
    for role in ROLE_NAMES:
        if role not in roles:
            yield f"roles.{role}", f"there are no {role} agents"
        elif role != "value":
            yield f"roles.{role}.conformity", "only value agents use conformity"
    yield from _causes_in_the_network(p)
    yield from _causes_among_llm_agents(p)
    for defence, options in _DEFENCE_OPTIONS.items():
        if p.defence != defence and ":" not in p.defence:
            yield options, f"it belongs to defence = {defence}"
    if p.n == 1000:
        yield "liquidity_exponent", "depth is D₀ at n = 1,000 whatever the exponent"


def _causes_in_the_network(p: Parameters) -> Iterator[tuple[str, str]]:
    if p.network:
        yield "graph mean_degree mixing communities", "your own network is used as it is"
    if p.graph not in ("small_world", "communities"):
        yield "mixing", "only the small_world and communities graphs use it"
    if p.graph != "communities":
        yield "communities", "only the communities graph uses it"
    if not p.rewire_below:
        yield "rewire_chance", "rewire_below is 0, so nobody drops a neighbour"


def _causes_among_llm_agents(p: Parameters) -> Iterator[tuple[str, str]]:
    llm = p.llm
    if not llm.acts:
        if not llm.url:  # With an endpoint, mode = none is a study's control, and meant.
            yield "llm", "no endpoint is named, so every agent follows its rule"
        return
    if llm.mode == "planner":
        yield "llm.benign_share llm.harmful_share", "it belongs to llm.mode = direct"
    else:
        yield "llm.quota", "it belongs to llm.mode = planner"
    if p.k == 0 or p.idle or p.attack:
        yield "llm.harmful_share", "no harmful agent of a built-in kind acts"
    if not llm.profile:
        yield "llm.profiles", "no profile is named"


def inert_settings(parameters: Parameters) -> dict[str, str]:
    """Each parameter, or whole table, that cannot act here, with the reason."""
    causes = reversed(list(_causes(parameters)))
    return {name: why for names, why in causes for name in names.split()}


_ALWAYS_ACT = {"scenario", "n", "alpha", "k", "days"}


def notes_on(settings: Settings, parameters: Parameters) -> list[str]:
    """A line for each setting that differs from its default, yet cannot act."""
    notes = []
    if parameters.alpha > 0 and parameters.k == 0:
        notes.append(f"alpha = {parameters.alpha} rounds to no harmful agent at n = {parameters.n}")
    if settings.keys() <= _ALWAYS_ACT:
        return notes
    inert, defaults = inert_settings(parameters), resolve({"scenario": parameters.scenario})
    given = flatten(settings)
    timetable, scheduled = parameters.timetable, parameters.k and "timetable.push" not in inert
    moved = given.keys() & {"timetable.push", "timetable.period"} and not parameters.attack
    if (
        scheduled
        and moved
        and timetable.push[0] >= min(parameters.days, timetable.period or parameters.days)
    ):
        notes.append(
            f"timetable.push = {list(timetable.push)} never comes: days or period ends first"
        )
    for name in given:
        path = name.split(".")
        tables = (".".join(path[:depth]) for depth in range(len(path), 0, -1))
        why = next((inert[table] for table in tables if table in inert), None)
        if why and parameters.at(name) != defaults.at(name):
            notes.append(f"{name} has no effect here: {why}")
    return notes
