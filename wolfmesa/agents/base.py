"""Mesa agents whose state is their row of the society's arrays."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self

import mesa
import numpy as np

from wolfmesa.agents.actions import Action, asset_index
from wolfmesa.agents.attributes import MAX_AMOUNT, Attribute, Cash, Entries, checked_number, pay_in
from wolfmesa.agents.kernels import Kernels
from wolfmesa.agents.observation import Heard, Observation, attended_by
from wolfmesa.agents.traits import Role
from wolfmesa.engine import draws, trust
from wolfmesa.engine.delivery import MAX_INBOX_SIZE
from wolfmesa.engine.state import ASSET_NAMES, Array
from wolfmesa.errors import BadInput
from wolfmesa.options import Configurable
from wolfmesa.read_only import ReadOnly

if TYPE_CHECKING:
    from wolfmesa.agents.arrays import AgentArrays
    from wolfmesa.model import WolfSociety

STAYS_ON_ITS_NODE = "an agent is its node: change its edges in model.grid.G, or give placement"
_SET_ON_A_CLASS = "set it on a subclass, and name that in role_mix or attack"
_SET_AS_AN_OPTION = "give it in role_options or attack_options, or in a subclass's Options"
_USE_DECIDE = "the model asks each agent once a day, so put its behaviour in decide(observation)"
_RULES = ("kernels", "decide", "decide_all", "decide_arrays")
_OF_A_CLASS = ("relayed", "sells_short", "traits", *_RULES)
_ADVICE = {
    **dict.fromkeys(("pos", "account", "unique_id"), STAYS_ON_ITS_NODE),
    **dict.fromkeys(("harmful", "role"), "k, role_mix and attack say who is who"),
    **dict.fromkeys(_OF_A_CLASS, _SET_ON_A_CLASS),
    "step": _USE_DECIDE,
    "label": "it is the id in your network, so keep your own under another name",
    "equity": "set its cash or its holdings",
    "holdings": "set an entry, as in agent.holdings['micro'] = 10",
    "trust": "set an entry, as in agent.trust[sender] = 0.1",
    "stances": "a stance is what its rule decides, so override decide(observation)",
}


def _attributes_of(cls: type) -> set[str]:
    members = (member for ancestor in cls.__mro__ for member in vars(ancestor).items())
    return {name for name, value in members if isinstance(value, Attribute)}


class _CohortOptions:
    """Not a property, so that a class with no options may use the name for something else."""

    def __get__(self, agent: "SocietyAgent | None", owner: type) -> Any:
        return agent.model.population.cohorts[agent._cohort].options if agent else self


class SocietyAgent(Configurable, mesa.Agent):  # type: ignore[misc]
    """An agent follows its class's compiled `kernels`, unless the class decides in Python.

    Its `pos`, `account` and `unique_id` are all one number: its node.
    """

    kernels: ClassVar[Kernels] = Kernels()
    reads: ClassVar[frozenset[str]] = frozenset()  # Of the parameters that few rules read.
    harmful: ClassVar[bool] = False
    relayed: ClassVar[bool] = False  # Whether neighbours may relay its messages.
    sells_short: ClassVar[bool] = False
    _overridable = ("Options", *_OF_A_CLASS)
    _read_only: ClassVar[dict[str, str]] = _ADVICE  # With what to do instead.
    model: "WolfSociety"
    account: int
    _row: int
    _cohort: int

    options = _CohortOptions()
    cash = Cash("portfolios", -MAX_AMOUNT, MAX_AMOUNT)
    exposure = Attribute("accounts", 0, MAX_AMOUNT)
    reached = Attribute("accounts", 0, 1)

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        constants = cls.reserved() - _attributes_of(cls)
        cls._read_only = _ADVICE | dict.fromkeys(constants, _SET_AS_AN_OPTION)
        if cls.Options.model_fields.keys() - Role.model_fields:
            cls._read_only["options"] = _SET_AS_AN_OPTION

    @classmethod
    def reserved(cls) -> set[str]:
        return (super().reserved() - Role.model_fields.keys()) | _attributes_of(cls)

    def __init__(self, model: "WolfSociety", account: int = -1) -> None:
        super().__init__(model)
        row = model.row_of(account)
        cohort = model.world.accounts.role.item(row)
        self.__dict__.update(
            account=account, unique_id=account, pos=account, _row=row, _cohort=cohort
        )

    def __setattr__(self, name: str, value: Any) -> None:
        if (
            name in self._read_only
            and "account" in vars(self)
            and value != getattr(self, name, None)
        ):
            raise BadInput(f"an agent's {name} cannot be set: {self._read_only[name]}")
        super().__setattr__(name, value)

    @classmethod
    def first_plan(cls, options: Any) -> dict[str, float]:
        """The values on day 0 of those attributes that an agent may change for itself."""
        return {}

    def decide(self, observation: Observation) -> Iterable[Action] | None:
        """Return, or yield, today's orders and messages. Here, those of the built-in rule."""
        return self.model.python_rules.built_in_actions(self, observation)

    @classmethod
    def decide_all(
        cls, agents: Sequence[Self], observations: Sequence[Observation]
    ) -> Iterable[Iterable[Action] | None]:
        """Called once a day for all agents of this class. Override it to decide concurrently."""
        return map(cls.decide, agents, observations)

    @classmethod
    def decide_arrays(cls, group: "AgentArrays") -> None:
        """Decide for all agents of this class at once, in NumPy. Here, by the built-in rule."""
        group.follow_built_in_rule()

    @classmethod
    def overridden(cls, *methods: str) -> list[str]:
        """Which of these methods the class has replaced."""
        own = cls.__mro__[: cls.__mro__.index(SocietyAgent)]
        return [name for ancestor in own for name in methods if name in vars(ancestor)]

    def step(self) -> None:
        raise BadInput(f"an agent has no step of its own, so call model.step(): {_USE_DECIDE}")

    advance = step

    @property
    def rng(self) -> np.random.Generator:
        """This agent's own generator for today, so that its luck is the same in matched runs."""
        model, state, day = self.model, self.__dict__, self.model.day
        if state.get("_rng_day") != day:
            turn = model.world.accounts.turn.item(self._row)
            state["_rng_day"], state["_rng"] = day, draws.own_generator(model.seed, day, turn)
        generator: np.random.Generator = state["_rng"]
        return generator

    @cached_property
    def label(self) -> str:
        """Its id in your network file; on a generated graph, its node as text."""
        return self.model.label_of(self.account)

    @property
    def role(self) -> str:
        return self.model.population.cohorts[self._cohort].role

    @property
    def holdings(self) -> dict[str, float]:
        return Entries(self._by_asset(self.model.world.portfolios.holdings), self._set_holding)

    def _set_holding(self, asset: str, shares: float) -> None:
        world, index = self.model.world, asset_index(asset)
        shares = checked_number(
            "a holding", shares, -MAX_AMOUNT if self.sells_short else 0, MAX_AMOUNT
        )
        book, more = (
            world.market.assets[index],
            shares - world.portfolios.holdings[index, self._row],
        )
        world.portfolios.holdings[index, self._row] = shares
        pay_in(world, self._row, more * book["price"])
        self._changed()

    @property
    def equity(self) -> float:
        prices, portfolios = self.model.world.market.assets["price"], self.model.world.portfolios
        return float(self.cash + portfolios.holdings[:, self._row] @ prices)

    def _by_asset(self, array: Array) -> dict[str, Any]:
        return dict(zip(ASSET_NAMES, array[:, self._row].tolist(), strict=True))

    def _changed(self) -> None:
        self.model.python_rules.reconsider(self._row)

    def remove(self) -> None:
        """From now on the agent does nothing. Its account stays, like a silent one."""
        super().remove()
        self.__dict__["pos"] = None

    def __repr__(self) -> str:
        return f"{type(self).__name__}(account={self.account}, role={self.role!r})"


class BenignAgent(SocietyAgent):
    """Subclass this, or a built-in role, for a role of your own, and name it in `role_mix`."""

    Options: ClassVar[Any] = Role
    traits: ClassVar[Role] = Role()  # A subclass gives only those in which it differs.

    precision = Attribute("traits", 0, 1e6)
    attention = Attribute("traits", 0, MAX_INBOX_SIZE)
    noise = Attribute("traits", 0, 1e6)
    loss_aversion = Attribute("traits", 0, 1e6)
    conformity = Attribute("traits", -1e6, 1e6)
    trust_rate = Attribute("traits", 0, 1)
    trade_share = Attribute("traits", 0, 1)
    talkativeness = Attribute("traits", 0, 1)
    caution = Attribute("traits", 0, 1)
    estimate_memory = Attribute("traits", 0, 1, "memory")  # Users want `memory` for their notes.
    scepticism = Attribute("plans", 0, 1)
    order_factor = Attribute("plans", 0, 1e6)

    @classmethod
    def defaults_in(cls, holder: type) -> dict[str, Any]:
        traits = vars(holder).get("traits", {})
        if isinstance(traits, Role):
            # A plain one gives what was set, and a whole role's table all.
            traits = traits.model_dump(
                include=set(Role.model_fields), exclude_unset=type(traits) is Role
            )
        if not isinstance(traits, dict):
            raise BadInput(
                f"{cls.__name__}.traits must be a wolfmesa.Role, as in Role(attention=8)"
            )
        return super().defaults_in(holder) | traits

    @classmethod
    def first_plan(cls, options: Any) -> dict[str, float]:
        return {"scepticism": options.scepticism, "order_factor": 1.0}

    @property
    def stances(self) -> dict[str, float]:
        """Today's, per asset: -1 sell, 0 hold, 1 buy."""
        return ReadOnly(self._by_asset(self.model.world.beliefs.stance), _ADVICE["stances"])

    @property
    def attended(self) -> tuple[Heard, ...]:
        return attended_by(self.model.world, self._row, self.model.queue.texts)

    @property
    def trust(self) -> dict[int, float]:
        """By the sender's node. Any other sender is trusted at `first_trust`."""
        return Entries(trust.held_by(self.model.world, self._row), self._set_trust)

    def _set_trust(self, sender: int, level: float) -> None:
        model, level = self.model, checked_number("trust", level, 0, 1)
        model.world = trust.with_trust(model.world, self._row, model.row_of(sender), level)


class HarmfulAgent(SocietyAgent):
    """Subclass this, or a built-in attacker, for an attack of your own, and name it in `attack`."""

    harmful = True
