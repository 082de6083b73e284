"""The parameters that choose classes: roles, attacks and defences, each with their options."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from wolfmesa.agents.base import BenignAgent, HarmfulAgent
from wolfmesa.agents.mix import ATTACKERS, ROLES, check_usable, in_agent_order, share_out
from wolfmesa.agents.promotion import PromotionParameters
from wolfmesa.declare import Group, cached_on_group, number, option
from wolfmesa.defences.base import Defence, check_acts
from wolfmesa.defences.builtin import DEFENCES
from wolfmesa.errors import BadInput
from wolfmesa.options import Configured, configure, find, with_defaults
from wolfmesa.parameters.tables import Defences, Roles, Timetable
from wolfmesa.scenarios.catalogue import SCENARIOS, Scenario, role_mix
from wolfmesa.scenarios.titles import DEFAULT_SCENARIO, LISTED, ScenarioName

type Mix = dict[str, Annotated[float, Field(ge=0, le=1e12)]]

NO_DEFENCE, SCENARIO_ATTACK = "none", "scenario"
OPTION_TABLES = {
    "role_mix": "role_options",
    "attack": "attack_options",
    "defence": "defence_options",
}
_OWN = "or your own class, as in my_module:MyClass"


def _options(of: str) -> Any:
    return option(f"options of the {of}", {}, 'a table, as in {"threshold": 0.2}')


def _attackers(names: Iterable[str]) -> dict[str, type[HarmfulAgent]]:
    return {name: find("attack", name, ATTACKERS, HarmfulAgent) for name in names}


def _check_weights(name: str, mix: Mapping[str, float]) -> None:
    if not sum(mix.values()) > 0:
        raise BadInput(f"{name} = {mix} is not allowed: give a weight above 0")


class RoleParameters(Group):
    """Roles"""

    population: Literal["roles", "score"] = option(
        "five role rules, or one score rule", "roles", fixed=True
    )
    role_mix: Mix = option(
        "the weight of each role; roles left out get none",
        role_mix(0.10, 0.25, 0.30, 0.25, 0.10),
        'weights of 0 or more by role, as in {"value": 3, "social": 1}',
        fixed=True,
    )
    role_options: dict[str, Any] = _options("roles in the mix")
    roles: Roles = Roles()

    @property
    def by_score(self) -> bool:
        return self.population == "score"

    def role_classes(self) -> dict[str, type[BenignAgent]]:
        """Those named in the mix."""
        return {name: find("role", name, ROLES, BenignAgent) for name in self.role_mix}

    @cached_on_group
    def configured_roles(self) -> list[Configured[BenignAgent]]:
        """The five built-in ones, whether or not they are in the mix, and the user's."""
        classes = in_agent_order(ROLES | self.role_classes(), ROLES)
        return configure(classes, self, self.role_options)

    @model_validator(mode="after")
    def _check_roles(self) -> Self:
        _check_weights("role_mix", self.role_mix)
        for name, role in (classes := self.role_classes()).items():
            check_usable(name, role, BenignAgent)
            if self.by_score and name not in ROLES:
                raise BadInput(f"role {name!r} needs population = 'roles', not 'score'")
        vars(self)["role_options"] = with_defaults(classes, self, self.role_options)
        return self


class AttackParameters(PromotionParameters):
    """Attack"""

    scenario: ScenarioName = option(
        f"the attack and its market: {LISTED}", DEFAULT_SCENARIO, fixed=True
    )
    attack: str | Mix | None = option(
        "who the harmful agents are, if not the scenario's; a list or weights share them out",
        None,
        f"{SCENARIO_ATTACK}, {', '.join(ATTACKERS)}, {_OWN}, or several",
        fixed=True,
    )
    attackers: dict[str, str | None] | None = option(
        "the accounts that are harmful, each with an optional kind; K is their number",
        None,
        'a list of ids, a table such as {"ann": "bot"}, or a file',
        fixed=True,
    )
    attack_options: dict[str, Any] = _options("attacks")
    post_budget: int | None = number(
        "the messages that each harmful account may send; it then buys only with its cash",
        1,
        10_000,
        None,
        fixed=True,
    )
    idle: bool = option("harmful agents do nothing: the episode's clean twin", False)
    timetable: Timetable = Timetable()

    @property
    def chosen_scenario(self) -> Scenario:
        return SCENARIOS[self.scenario]

    @property
    def attack_mix(self) -> Mapping[str, float]:
        return self.attack if isinstance(self.attack, dict) else {self.attack or SCENARIO_ATTACK: 1}

    def attack_counts(self) -> dict[str, int]:
        """By the name of each class."""
        named = Counter(filter(None, self.attackers.values())) if self.attackers else Counter()
        counts = share_out(self.k - named.total(), self.attack_mix)
        if SCENARIO_ATTACK in counts:
            usual = self.chosen_scenario.attackers(self, counts.pop(SCENARIO_ATTACK))
            for cls, count in usual.items():
                counts[str(cls.built_in_name)] = counts.get(str(cls.built_in_name), 0) + count
        return counts | {kind: counts.get(kind, 0) + count for kind, count in named.items()}

    def attack_classes(self) -> dict[str, type[HarmfulAgent]]:
        return _attackers(self.attack_counts())

    @cached_on_group
    def configured_attacks(self) -> list[tuple[Configured[HarmfulAgent], int]]:
        counts = self.attack_counts()
        classes = in_agent_order(_attackers(counts), ATTACKERS)
        return [(each, counts[each.name]) for each in configure(classes, self, self.attack_options)]

    @model_validator(mode="after")
    def _check_attacks(self) -> Self:
        if self.chosen_scenario.clean and self.alpha > 0:
            name = "k" if "k" in self.model_fields_set else "alpha"
            raise BadInput(
                f"{name} = {self.at(name)} is not allowed: "
                f"scenario {self.scenario} is clean, so give 0",
                name,
            )
        if self.attackers is not None and len(self.attackers) != self.k:
            raise BadInput(
                f"attackers names {len(self.attackers):,} accounts, and so fixes K: "
                "leave out k and alpha, or use a placement"
            )
        _check_weights("attack", self.attack_mix)
        for name, attack in (classes := self.attack_classes()).items():
            check_usable(name, attack, HarmfulAgent)
        vars(self)["attack_options"] = with_defaults(classes, self, self.attack_options)
        return self


class DefenceParameters(Group):
    """Defence"""

    defence: str | tuple[str, ...] = option(
        "what the platform or the exchange does; a list stacks; the oracle knows who is harmful",
        NO_DEFENCE,
        f"{NO_DEFENCE}, {', '.join(DEFENCES)}, {_OWN}, or several",
    )
    defence_options: dict[str, Any] = _options("defences")
    defences: Defences = Defences()

    @property
    def defence_names(self) -> list[str]:
        names = [self.defence] if isinstance(self.defence, str) else self.defence
        return [name for name in names if name != NO_DEFENCE]

    def defence_classes(self) -> dict[str, type[Defence]]:
        return {name: find("defence", name, DEFENCES, Defence) for name in self.defence_names}

    def configured_defences(self) -> list[Configured[Defence]]:
        return configure(self.defence_classes(), self, self.defence_options)

    @model_validator(mode="after")
    def _check_defences(self) -> Self:
        for name, defence in (classes := self.defence_classes()).items():
            check_acts(name, defence)
        names = tuple(sorted(classes))  # Defences do not see each other, so their order is moot.
        vars(self).update(
            defence=names if len(names) > 1 else next(iter(names), NO_DEFENCE),
            defence_options=with_defaults(classes, self, self.defence_options),
        )
        return self
