"""The parameters of an episode, gathered from where their rules declare them."""

import inspect
import pickle
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any, NoReturn, Self

from pydantic import field_serializer, model_validator
from pydantic.fields import FieldInfo

from wolfmesa.agents.percept import TapeParameters
from wolfmesa.agents.score import ScoreParameters
from wolfmesa.agents.sizing import SizingParameters
from wolfmesa.agents.speech import SpeechParameters
from wolfmesa.agents.traits import TraitParameters
from wolfmesa.declare import Group, catalogue, option
from wolfmesa.defences.builtin import NEEDS_A_LIST, LearnedDefence
from wolfmesa.defences.features import FEATURES
from wolfmesa.engine.decisions import DecisionParameters
from wolfmesa.engine.delivery import DeliveryParameters
from wolfmesa.engine.evidence import EvidenceParameters
from wolfmesa.engine.exposure import ExposureParameters
from wolfmesa.engine.graphs import GraphParameters, nodes_named
from wolfmesa.engine.limits import LimitParameters
from wolfmesa.engine.market import MarketParameters
from wolfmesa.engine.readouts import ReadoutParameters
from wolfmesa.engine.rewiring import RewiringParameters
from wolfmesa.engine.size import SizeParameters
from wolfmesa.engine.trust import TrustParameters
from wolfmesa.errors import BadInput
from wolfmesa.llm.parameters import LLM
from wolfmesa.parameters.accounts import LISTS_OF_ACCOUNTS
from wolfmesa.parameters.classes import (
    OPTION_TABLES,
    AttackParameters,
    DefenceParameters,
    RoleParameters,
)
from wolfmesa.parameters.settings import Settings, completed, flatten, nested, override
from wolfmesa.read_only import ReadOnly
from wolfmesa.scenarios.catalogue import SCENARIOS
from wolfmesa.scenarios.collapse import Cutoffs

_FROZEN = "parameters cannot be changed: build a new society, or call model.fork(…)"

_MAY_NAME_A_FILE = ("network", "llm", *LISTS_OF_ACCOUNTS)
COMMON = (
    "scenario", "n", "alpha", "k", "days", "graph", "network", "mean_degree", "placement",
    "role_mix", "attack", "leaders", "bot_share", "idle", "defence", "delivery_chance",
    "reach_threshold", "depth_scale", "price_impact", "tape",
)  # fmt: skip


class CollapseParameters(Group):
    """Cut-offs for collapse"""

    cutoffs: Cutoffs = Cutoffs()


class LLMParameters(Group):
    """LLM agents"""

    llm: LLM = LLM()


class RecordParameters(Group):
    """Record"""

    record: bool = option(
        "keep every message, delivery and order of the episode", False, fixed=True
    )


class Parameters(
    GraphParameters,
    RewiringParameters,
    AttackParameters,
    DefenceParameters,
    RoleParameters,
    TraitParameters,
    TrustParameters,
    EvidenceParameters,
    SpeechParameters,
    DeliveryParameters,
    ExposureParameters,
    SizingParameters,
    LimitParameters,
    MarketParameters,
    TapeParameters,
    ScoreParameters,
    ReadoutParameters,
    CollapseParameters,
    DecisionParameters,
    RecordParameters,
    LLMParameters,
):
    """Every value that an episode depends on, besides its seed.

    It takes the same keywords as `run_episode`. Whatever is not given has the scenario's default.
    Bad input raises a `ValueError` of one line. `model_dump()` gives the values as keywords again.
    """

    def __init__(self, /, **settings: Any) -> None:
        super().__init__(**nested(completed(settings), Parameters))

    def __setattr__(self, name: str, value: Any) -> NoReturn:
        raise BadInput(_FROZEN)

    def model_copy(self, *, update: Any = None, deep: bool = False) -> Self:
        """Checked, which pydantic's own copy is not."""
        if "scenario" in (update or {}):
            raise BadInput("a copy would keep the old presets: give Parameters(scenario=…) instead")
        return type(self)(**override(self.model_dump(), update or {}))

    def __repr_args__(self) -> list[tuple[str, Any]]:
        """Only what differs from the scenario's defaults, of some 260 numbers."""
        usual = defaults_of(self.scenario)
        changed = [name for name in catalogue(Parameters) if self.at(name) != usual.at(name)]
        return [(name, self.at(name)) for name in dict.fromkeys(["scenario", "n", "k", *changed])]

    @field_serializer("network", when_used="json-unless-none")
    def _network_by_content(self, network: Any) -> dict[str, Any]:
        return dict(network.description)

    @property
    def plugins(self) -> list[str]:
        """The import strings of the user's own classes."""
        names = *self.role_mix, *self.attack_mix, *self.defence_names
        kinds = filter(None, (self.attackers or {}).values())
        return [name for name in dict.fromkeys([*names, *kinds]) if ":" in name]

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if self.llm.acts and self.by_score:
            raise BadInput("LLM agents need population = 'roles', not 'score'")
        if self.cutoffs.first_day >= self.days:
            raise BadInput(
                f"days = {self.days} ends before severity counts: "
                f"give more than cutoffs.first_day = {self.cutoffs.first_day}"
            )
        if self.rewire_below and not self.mutual_and_unweighted:
            raise BadInput(
                "an adaptive network has mutual links with no weights: leave out one of them"
            )
        if self.attackers and not self.network:  # On the user's own, they were checked as read.
            nodes_named(self, self.attackers)
        for name, cls, options in self.configured_defences():
            if issubclass(cls, LearnedDefence) and len(options.weights) != len(FEATURES):
                raise BadInput(
                    f"the defence {name} needs {len(FEATURES)} numbers in defences.weights: "
                    "wolfmesa arena fits them itself, and so does wolfmesa.fit_defence"
                )
            if name in NEEDS_A_LIST and not (self.network and options.at(NEEDS_A_LIST[name])):
                raise BadInput(
                    f"the defence {name} needs a network of your own, and accounts of it in "
                    f"defences.{NEEDS_A_LIST[name]}"
                )
        for name in ("attackers", *OPTION_TABLES, *OPTION_TABLES.values()):
            if isinstance(table := getattr(self, name), dict):
                vars(self)[name] = ReadOnly(table, _FROZEN)
        for low, high in _LIMITS:
            if getattr(self, low) > getattr(self, high):
                raise BadInput(
                    f"{low} = {getattr(self, low)} is above {high} = {getattr(self, high)}"
                )
        return self


_LIMITS = [
    (low, high)
    for low in Parameters.model_fields
    if low.startswith("min_") and (high := low.replace("min_", "max_")) in Parameters.model_fields
]


def resolve(settings: Settings) -> Parameters:
    """Settings that name no file and no class of the user's are checked once, not for each seed."""
    flat = flatten(settings)
    if any(name.startswith(_MAY_NAME_A_FILE) for name in flat) or not _plain(flat):
        return Parameters(**settings)
    return _resolved(pickle.dumps(flat))


def _plain(value: Any) -> bool:
    if type(value) is dict:
        return all(map(_plain, value.items()))
    if type(value) in (list, tuple):
        return all(map(_plain, value))
    return type(value) in (bool, int, float) or (type(value) is str and ":" not in value)


@lru_cache(maxsize=64)
def _resolved(flat: bytes) -> Parameters:
    return Parameters(**pickle.loads(flat))


@cache
def defaults_of(scenario: str) -> Parameters:
    return Parameters(scenario=scenario)


@cache  # `batch_run` asks for it with each call.
def signature_with_keywords(function: Callable[..., Any]) -> inspect.Signature:
    """With each parameter spelt out before its `**settings`, for `help` and for completion.

    `None`, which means "not given", stands for a table, or a default that depends on others.
    """
    signature, kind = inspect.signature(function), inspect.Parameter.KEYWORD_ONLY
    *own, dotted = (each for each in signature.parameters.values() if each.name != "self")
    depending = {"k", *(name for each in SCENARIOS.values() for name in each.presets)}
    keywords = []
    groups: Any = Parameters.__bases__
    declared = (name for group in groups for name in group.model_fields)
    for name in dict.fromkeys([*COMMON, *declared]):
        default = Parameters.model_fields[name].default
        plain = isinstance(default, int | float | str) and name not in depending
        keywords.append(inspect.Parameter(name, kind, default=default if plain else None))
    return signature.replace(parameters=[*own, *keywords, dotted])


@cache
def sections() -> dict[str, dict[str, FieldInfo]]:
    """Every parameter by its dotted name, under the heading of the group that declares it."""
    grouped: dict[str, dict[str, FieldInfo]] = {}
    for group in (SizeParameters, *Parameters.__bases__):
        listed = {name for fields in grouped.values() for name in fields}
        fields = {name: each for name, each in catalogue(group).items() if name not in listed}
        grouped.setdefault(str(group.__doc__), {}).update(fields)
    return grouped
