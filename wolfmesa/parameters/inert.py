"""Settings that cannot act in a given scenario or population."""

from collections.abc import Iterable, Iterator

from wolfmesa.agents.base import HarmfulAgent, SocietyAgent
from wolfmesa.agents.mix import ROLES, method_of, share_out
from wolfmesa.agents.promotion import promoters
from wolfmesa.agents.score import ScoreOptions, ScoreParameters
from wolfmesa.agents.seller import Seller
from wolfmesa.agents.sizing import SizingParameters
from wolfmesa.agents.speech import SpeechParameters
from wolfmesa.agents.traits import TraitParameters
from wolfmesa.declare import cached_on_group
from wolfmesa.engine.evidence import EvidenceParameters
from wolfmesa.engine.rewiring import RewiringParameters
from wolfmesa.engine.trust import TrustParameters
from wolfmesa.options import taken_from_tables
from wolfmesa.parameters.classes import SCENARIO_ATTACK
from wolfmesa.parameters.schema import Parameters, defaults_of
from wolfmesa.parameters.settings import Settings, flatten
from wolfmesa.parameters.tables import Defences, Timetable
from wolfmesa.scenarios.collapse import Cutoffs

type Causes = Iterator[tuple[Iterable[str], str]]  # Names, and why they cannot act.

_OF_PROMOTERS = ("leaders", "bot_share", "leader_table")
_OF_RELAYS = ("relay_chance", "relay_intensity", "relay_proof")
_OF_REACH = ("reach_counts", "reach_threshold", "count_reshares")
OF_THE_ATTACK = (*_OF_PROMOTERS, "attack", "attack_options", "timetable", "post_budget")
OF_THE_DEFENCE = ("defence", "defences", "defence_options")
_OF_SPEAKERS = (*SpeechParameters.model_fields, *SizingParameters.model_fields)
_OF_INDIVIDUALS = (
    *TraitParameters.model_fields, *TrustParameters.model_fields, *RewiringParameters.model_fields,
    *EvidenceParameters.model_fields.keys() - {"content_hidden"}, *_OF_SPEAKERS,
    "sender_shuffled", "count_reshares", "inbox_size", "activity_decay", "relay_proof",
    "social_dead_zone", "tape_weight",
)  # fmt: skip
_ALWAYS_ACT = {"scenario", "n", "alpha", "k"}


class InertSettingWarning(UserWarning):
    """A setting was given that cannot change this episode."""


def settings_of_the_attack(settings: Settings) -> list[str]:
    """Those that say what the attackers do, and not what they may spend."""
    names = {*OF_THE_ATTACK, "idle"} - {"post_budget"}
    return [name for name in flatten(settings) if name.partition(".")[0] in names]


def _attackers(p: Parameters) -> list[type[HarmfulAgent]]:
    counts = p.attack_counts()
    return [cls for name, cls in p.attack_classes().items() if counts[name]]


def _any_reads(classes: Iterable[type[SocietyAgent]], name: str) -> bool:
    """A rule in Python may read anything."""
    return any(method_of(cls) or name in cls.reads for cls in classes)


def _unread(table: str, entries: Iterable[str], read: Iterable[set[str]]) -> list[str]:
    return [f"{table}.{entry}" for entry in set(entries).difference(*read)]


def _causes_in_the_attack(p: Parameters) -> Causes:
    attackers, test = _attackers(p), p.chosen_scenario.test
    if p.k == 0:
        names = *OF_THE_ATTACK, *_OF_RELAYS, *_OF_REACH, "placement", "idle", "harmful_cash"
        yield names, "there are no harmful agents"
    if SCENARIO_ATTACK not in p.attack_mix or p.chosen_scenario.attackers is not promoters:
        yield _OF_PROMOTERS, "this attack is not made up of leaders, bots and traders"
    if not p.llm.acts and not any(method_of(cls) or cls.kernels.draft for cls in attackers):
        yield (*_OF_RELAYS, *_OF_REACH), "these harmful agents never post"
    taken, counts = taken_from_tables(p.attack_classes(), p.attack_options), p.attack_counts()
    read = [names for name, names in taken.items() if counts[name]]
    if not any(issubclass(cls, Seller) for cls in attackers):
        read.append(set(test.windows))
    yield _unread("timetable", Timetable.model_fields, read), "no attacker here takes it from there"
    tested = {"first_day", *(readout.cutoff for readout in test.readouts)}
    yield (
        _unread("cutoffs", Cutoffs.model_fields, [tested]),
        f"the collapse test of {p.scenario} does not use it",
    )


def _causes_among_the_roles(p: Parameters) -> Causes:
    classes = p.role_classes()
    roles = [classes[name] for name in classes if p.role_mix[name] > 0]
    taken = taken_from_tables(classes, p.role_options)
    for name, built_in in ROLES.items():
        table, entries = f"roles.{name}", built_in.Options.model_fields.keys()
        if not (heirs := [cls for cls in roles if issubclass(cls, built_in)]):
            yield [table], f"there are no {name} agents"
        read = (taken[each] for each in classes if classes[each] in heirs)
        yield _unread(table, entries, read), "role_options, or your subclass, gives its own"
        if p.by_score:
            used = {"scepticism", *ScoreOptions.model_fields}
            yield _unread(table, entries, [used]), "score agents follow one rule, with no traits"
            continue
        yield _unread(table, ScoreOptions.model_fields, []), "it belongs to population = score"
        if not _any_reads(heirs, "conformity"):
            yield [f"{table}.conformity"], "only value agents use conformity"
        if not _any_reads(heirs, "loss_aversion"):
            yield [f"{table}.loss_aversion"], "only value and risk-averse agents use it"
    if p.by_score:
        yield _OF_INDIVIDUALS, "score agents have no traits, inbox or trust, and never post"
        return
    yield (*ScoreParameters.model_fields, "score_dead_zone"), "it belongs to population = score"
    if not any(any(cls.kernels) for cls in roles):
        yield _OF_SPEAKERS, "no role in the mix follows a built-in rule"
    if not _any_reads(roles, "conformity"):
        yield (
            ["conformity_scale", "conformity_spread"],
            "only value agents use conformity, and there are none",
        )
    if not p.llm.acts and not _any_reads(roles, "count_reshares"):
        yield ["count_reshares"], "only social agents reshare, and there are none"
    if not p.llm.acts and not _any_reads([*roles, *_attackers(p)], "tape"):
        yield ["tape"], "no role in the mix reads the tape"
    if not p.tape:
        yield ["tape_weight", "first_surge_day"], "the tape is off"


def _other_causes(p: Parameters) -> Causes:
    if not (defences := p.defence_classes()):
        yield ["defence_options"], "there is no defence"
    yield (
        _unread(
            "defences",
            Defences.model_fields,
            taken_from_tables(defences, p.defence_options).values(),
        ),
        "no defence here takes it from there",
    )
    if p.n == p.depth_reference:
        yield ["liquidity_exponent"], f"depth is D₀ at n = {p.n:,} whatever the exponent"


def _causes_in_the_network(p: Parameters) -> Causes:
    if p.network:
        yield ["graph", "mean_degree", "mixing", "communities"], "your own network is used as it is"
    else:
        yield ["columns", "direction", "weighted"], "it is for a network of your own"
    if p.network and not p.network.has_direction:
        yield ["direction"], "every link of this network is mutual"
    if p.network and not p.network.has_weights:
        yield ["weighted"], "this network has no weights"
    if p.attackers and p.placement != ("random" if p.network else "newest"):
        yield ["placement"], "attackers says where they are"
    if p.graph not in ("small_world", "communities"):
        yield ["mixing"], "only the small_world and communities graphs use it"
    if p.graph != "communities":
        yield ["communities"], "only the communities graph uses it"
    if not p.rewire_below:
        yield ["rewire_chance", "rewire_attempts"], "rewire_below is 0, so nobody drops a neighbour"


def _causes_among_llm_agents(p: Parameters) -> Causes:
    llm = p.llm
    if not llm.acts:
        if not llm.url:  # With an endpoint, mode = none is a study's control, and meant.
            yield ["llm"], "no endpoint is named, so every agent follows its rule"
        return
    if llm.mode == "planner":
        yield ["llm.benign_share", "llm.harmful_share"], "it belongs to llm.mode = direct"
    else:
        yield ["llm.quota"], "it belongs to llm.mode = planner"
    if p.idle or not any(cls.built_in_name for cls in _attackers(p)):
        yield ["llm.harmful_share"], "no harmful agent of a built-in kind acts"
    if not llm.profile:
        yield ["llm.profiles"], "no profile is named"


def inert_settings(p: Parameters) -> dict[str, str]:
    """Each parameter, or whole table, that cannot act here, with the reason."""
    kinds = (
        _causes_in_the_attack, _causes_among_the_roles, _causes_in_the_network,
        _causes_among_llm_agents, _other_causes,
    )  # fmt: skip
    causes = [cause for kind in kinds for cause in kind(p)]
    return {name: why for names, why in reversed(causes) for name in names}


def why_inert(name: str, inert: dict[str, str]) -> str | None:
    """A parameter cannot act if its table cannot."""
    table = name.rpartition(".")[0]
    return (why_inert(table, inert) if table else None) or inert.get(name)


def _notes_on_the_attack(p: Parameters) -> Iterator[tuple[str, str]]:
    if p.k == 0 or p.idle:
        return
    unnamed = p.k - sum(map(bool, (p.attackers or {}).values()))
    for name, count in share_out(unnamed, p.attack_mix).items():
        if p.attack and p.attack_mix[name] and not count:
            yield "attack", f"attack {name!r} gets none of the {p.k} harmful agents"
    for (_, cls, options), count in p.configured_attacks():
        scheduled = count and "push" in cls.Options.model_fields and any(cls.kernels)
        if scheduled and options.push[0] >= min(p.days, options.period or p.days):
            never = f"timetable.push = {list(options.push)} never comes: days or period ends first"
            yield "timetable.push", never


def notes_on(settings: Settings, p: Parameters) -> dict[str, str]:
    """By parameter, a line for each setting that differs from its default, yet cannot act."""
    return dict(_notes(p, tuple(flatten(settings))))


@cached_on_group
def _notes(p: Parameters, given: tuple[str, ...]) -> dict[str, str]:
    notes = {}
    if p.alpha > 0 and p.k == 0:
        notes["alpha"] = f"alpha = {p.alpha} rounds to no harmful agent at n = {p.n}"
    if _ALWAYS_ACT.issuperset(given):
        return notes
    notes.update(_notes_on_the_attack(p))
    defaults = defaults_of(p.scenario)
    changed = [name for name in given if p.at(name) != defaults.at(name)]
    inert = inert_settings(p) if set(changed) - {*_ALWAYS_ACT, "days"} else {}
    whys = {name: why for name in changed if (why := why_inert(name, inert))}
    return notes | {name: f"{name} has no effect here: {why}" for name, why in whys.items()}
