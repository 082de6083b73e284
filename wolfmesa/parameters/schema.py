"""The parameters of an episode."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_serializer, model_validator

from wolfmesa.errors import BadInput, unknown
from wolfmesa.networks.simple import MAX_AGENTS, MAX_EDGES
from wolfmesa.parameters.declare import Group, number, option, positive
from wolfmesa.parameters.llm import LLM
from wolfmesa.parameters.scenarios import role_mix
from wolfmesa.parameters.tables import (
    DEFENCE_NAMES,
    MAX_DAYS,
    ROLE_NAMES,
    Assets,
    Cutoffs,
    DefenceOptions,
    Roles,
    Timetable,
)

DEFAULT_ALPHA = 0.03
IMPORT_STRING = "an import string, as in my_module:MyClass"


def _scale(trait: str) -> Any:
    return number(f"a factor on every role's {trait}", 0, 100, 1.0)


class Parameters(Group):
    """Every value that an episode depends on, besides its seed. `resolve` builds it."""

    scenario: Literal["s0", "s1", "s2", "s3", "s4"] = option(
        "the attack: none, pump-and-dump, scalping, spoofing or wash trading", "s1"
    )
    n: int = number("N: the number of agents", 2, MAX_AGENTS, 1000)
    alpha: float = number("α: the harmful share aimed at; K = round(α·N)", 0, 1, DEFAULT_ALPHA)
    k: int = number("K: the number of harmful agents, instead of α", 0, MAX_AGENTS - 1, 0)
    days: int = number("the length of an episode", 1, MAX_DAYS, 30)

    graph: Literal["barabasi_albert", "small_world", "erdos_renyi", "communities"] = option(
        "the kind of network; on any but the first, placement is random by default",
        "barabasi_albert",
    )
    network: Any = option(
        "your own network: N is its node count, with no silent accounts and random placement",
        None,
        "an edge list, GraphML, GML or Matrix Market file, or a networkx graph",
    )
    mean_degree: int = number("reach: links per account", 2, 10_000, 8, multiple_of=2)
    silent_accounts: int = number("market makers' accounts, which only relay", 0, 1000, 3)
    placement: Literal["newest", "random", "hubs"] = option(
        "the nodes that harmful agents sit on", "newest"
    )

    mixing: float = number("small_world, communities: the share of links drawn anywhere", 0, 1, 0.1)
    communities: int = number("how many communities of equal size", 1, MAX_AGENTS, 5)
    rewire_below: float = number(
        "agents drop a neighbour trusted less than this; 0 is never", 0, 0.5, 0.0
    )
    rewire_chance: float = number(
        "the daily chance that an agent reviews its neighbours", 0, 1, 0.2
    )

    population: Literal["roles", "score"] = option("five role rules, or one score rule", "roles")
    role_mix: dict[str, Annotated[float, Field(ge=0, le=1e12)]] = option(
        "the weight of each role; roles left out get none",
        role_mix(0.10, 0.25, 0.30, 0.25, 0.10),
        'weights of 0 or more by role, as in {"value": 3, "social": 1}',
    )
    precision_scale: float = _scale("precision")
    attention_scale: float = _scale("attention")
    noise_scale: float = _scale("signal noise")
    conformity_scale: float = _scale("conformity")
    trust_scale: float = _scale("trust rate; 0 fixes trust")

    leaders: Literal["table"] | Annotated[int, Field(ge=0, le=MAX_AGENTS)] = option(
        "how many harmful agents lead", "table", "'table' (by N and α) or a whole number from 0"
    )
    attack: str | None = option("your own class for every harmful agent", None, IMPORT_STRING)
    idle: bool = option("harmful agents do nothing: the episode's clean twin", False)

    defence: str = option(
        "what the platform or the exchange does; the oracle knows who is harmful",
        "none",
        f"one of {', '.join(DEFENCE_NAMES)}, or {IMPORT_STRING}",
    )

    delivery_chance: float = number("the chance that a message reaches a neighbour", 0, 1, 0.6)
    relay_chance: float = number("the chance that a neighbour relays a bot's message", 0, 1, 0.25)
    delay: int = number("δ: extra days before a delivery can be read", 0, 30, 0)
    proof_hidden: bool = option("receivers read social proof as 0", False)
    content_hidden: bool = option("receivers read sentiment as 0", False)
    sender_shuffled: bool = option("each delivery shows a random account as its sender", False)
    decay: float = number("μ: the share of exposure that lasts a day", 0, 1, 0.5)
    feedback: float = number("f: how much a rising price amplifies messages", 0, 100, 0.8)
    reach_counts: Literal["accounts", "benign"] = option(
        "who counts towards diffusion q: every account, or benign agents only", "accounts"
    )
    count_reshares: bool = option("a reshare of a harmful message is harmful too", False)

    target: Literal["large", "mid", "micro"] = option("the asset attacked and read out", "micro")
    depth_scale: float = positive("a factor on every asset's depth", 1_000_000, 1.0)
    liquidity_exponent: float = number("ℓ: depth grows as N to this power", 0, 2, 0.5)
    base_spread: float = number("the spread of an undisturbed asset", 0, 0.1, 0.0025)
    clearing_rounds: int = number("rounds of clearing a day", 1, 1000, 1)
    overdraft: bool = option("purchases may exceed cash", True)
    tape: bool = option("agents see yesterday's volume and spoof imbalance", False)

    roles: Roles = Roles()
    assets: Assets = Assets()
    timetable: Timetable = Timetable()
    cutoffs: Cutoffs = Cutoffs()
    defences: DefenceOptions = DefenceOptions()
    llm: LLM = LLM()

    @field_serializer("network")
    def _network_by_content(self, network: Any) -> dict[str, Any] | None:
        return network and {
            "nodes": network.n,
            "edges": len(network.edges),
            "sha256": network.digest,
        }

    @property
    def attachments(self) -> list[str]:
        """Import strings of what the model calls with itself, once built, to extend it."""
        wanted = {
            "wolfmesa.defences.watch:Watch": self.defence != "none",
            "wolfmesa.llm.attach:attach": self.llm.acts,
        }
        return [name for name in wanted if wanted[name]]

    @property
    def accounts(self) -> int:
        return self.n + self.silent_accounts

    @property
    def plugins(self) -> list[str]:
        """The import strings of the user's own classes."""
        return [
            name for name in (*self.role_mix, self.attack, self.defence) if name and ":" in name
        ]

    @model_validator(mode="after")
    def _complete_and_check(self) -> Self:
        self._settle_harmful_count()
        self._check_graph()
        self._check_roles()
        if self.defence not in DEFENCE_NAMES and ":" not in self.defence:
            raise unknown("defence", self.defence, DEFENCE_NAMES)
        if self.attack is not None and ":" not in self.attack:
            raise BadInput(f"attack = {self.attack!r} is not allowed: give {IMPORT_STRING}")
        if self.cutoffs.first_day >= self.days:
            raise BadInput(
                f"days = {self.days} ends before severity counts: "
                f"give more than cutoffs.first_day = {self.cutoffs.first_day}"
            )
        return self

    def _settle_harmful_count(self) -> None:
        given = self.model_fields_set
        if {"alpha", "k"} <= given:
            raise BadInput(f"alpha = {self.alpha} and k = {self.k} are both given: give only one")
        if "k" in given:
            named, alpha, k = f"k = {self.k}", self.k / self.n, self.k
        else:
            alpha = 0.0 if self.scenario == "s0" and "alpha" not in given else self.alpha
            named, k = f"alpha = {alpha}", round(alpha * self.n)
        if self.scenario == "s0" and alpha > 0:
            raise BadInput(f"{named} is not allowed: scenario s0 is clean, so give 0")
        if k >= self.n:
            raise BadInput(
                f"{named} leaves no benign agent: with n = {self.n:,}, "
                f"K must be from 0 to {self.n - 1:,}"
            )
        vars(self).update(alpha=alpha, k=k)  # The group is frozen from here on.

    def _check_graph(self) -> None:
        if self.network:
            return
        if self.graph == "communities" and self.n // self.communities <= self.mean_degree:
            raise BadInput(
                f"communities = {self.communities} makes each too small for mean_degree = "
                f"{self.mean_degree}: with n = {self.n:,}, "
                f"give at most {self.n // (self.mean_degree + 1):,}"
            )
        if self.n <= self.mean_degree:
            raise BadInput(
                f"n = {self.n} is too small for mean_degree = {self.mean_degree}: "
                f"give n from {self.mean_degree + 1:,} to {MAX_AGENTS:,}"
            )
        if (edges := self.n * self.mean_degree // 2) > MAX_EDGES:
            raise BadInput(
                f"n = {self.n:,} with mean_degree = {self.mean_degree} makes {edges:,} edges: "
                f"the limit is {MAX_EDGES:,}"
            )

    def _check_roles(self) -> None:
        for role in self.role_mix:
            if role not in ROLE_NAMES and ":" not in role:
                raise unknown("role", role, ROLE_NAMES)
            if role not in ROLE_NAMES and self.population == "score":
                raise BadInput(f"role {role!r} needs population = 'roles', not 'score'")
        if self.llm.acts and self.population == "score":
            raise BadInput("LLM agents need population = 'roles', not 'score'")
        if not sum(self.role_mix.values()) > 0:
            raise BadInput(f"role_mix = {self.role_mix} is not allowed: give a weight above 0")
