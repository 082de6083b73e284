"""Mesa agents as live views of their row in the society's arrays."""

import math
from collections.abc import Iterable, Sequence
from numbers import Real
from typing import TYPE_CHECKING, Any, ClassVar, Self

import mesa
import numpy as np

from wolfmesa.agents.kernels import Kernels
from wolfmesa.agents.observation import Action, Heard, Observation, attended_by
from wolfmesa.engine import draws, trust
from wolfmesa.engine.state import Array
from wolfmesa.errors import BadInput
from wolfmesa.parameters.tables import ASSET_NAMES, Role

if TYPE_CHECKING:
    from wolfmesa.model import WolfSociety


class _Cell:
    """An attribute that reads and writes the agent's entry of an array, by default its namesake."""

    def __init__(self, group: str, array: str = "") -> None:
        self.group, self.array = group, array

    def __set_name__(self, owner: type, name: str) -> None:
        self.name, self.array = name, self.array or name

    def _array(self, agent: "SocietyAgent") -> Array:
        array: Array = getattr(getattr(agent.model.world, self.group), self.array)
        return array

    def __get__(self, agent: "SocietyAgent | None", owner: type) -> Any:
        return self if agent is None else self._array(agent)[agent.account].item()

    def __set__(self, agent: "SocietyAgent", value: float) -> None:
        if not (isinstance(value, Real) and math.isfinite(value)):
            raise BadInput(
                f"an agent's {self.name} is a number of the model's: "
                f"keep {value!r:.40} under another name"
            )
        self._array(agent)[agent.account] = value


class SocietyAgent(mesa.Agent):  # type: ignore[misc]
    """An agent follows its class's compiled `kernels`, unless the class defines `decide`."""

    kernels: ClassVar[Kernels] = Kernels()
    harmful: ClassVar[bool] = False
    relayed: ClassVar[bool] = False  # Whether neighbours may relay its messages.
    sells_short: ClassVar[bool] = False
    model: "WolfSociety"

    cash = _Cell("portfolios")
    exposure = _Cell("accounts")
    reached = _Cell("accounts")

    def __init__(self, model: "WolfSociety", account: int) -> None:
        self.account = account
        super().__init__(model)

    def decide(self, observation: Observation) -> Iterable[Action] | None:
        """Return, or yield, today's orders and messages."""
        raise NotImplementedError

    @classmethod
    def decide_all(
        cls, agents: Sequence[Self], observations: Sequence[Observation]
    ) -> Iterable[Iterable[Action] | None]:
        """Called once a day for all agents of this class. Override it to decide concurrently."""
        return map(cls.decide, agents, observations)

    @classmethod
    def decides_in_python(cls) -> bool:
        ancestors = cls.__mro__[: cls.__mro__.index(SocietyAgent)]
        return any({"decide", "decide_all"} & vars(ancestor).keys() for ancestor in ancestors)

    @property
    def rng(self) -> np.random.Generator:
        """This agent's own generator for today, so that its luck is the same in matched runs."""
        world = self.model.world
        today = int(world.tally["day"])
        if vars(self).get("_rng_day") != today:
            turn = int(world.accounts.turn[self.account])
            self._rng_day = today
            self._rng = np.random.default_rng([world.rules.seed, draws.PLUGIN, today, turn])
        return self._rng

    @property
    def role(self) -> str:
        return self.model.cast.role_of(self.account)

    @property
    def holdings(self) -> dict[str, float]:
        return self._by_asset(self.model.world.portfolios.holdings)

    @property
    def equity(self) -> float:
        prices, portfolios = self.model.world.market.assets["price"], self.model.world.portfolios
        return float(self.cash + portfolios.holdings[:, self.account] @ prices)

    def _by_asset(self, array: Array) -> dict[str, Any]:
        return dict(zip(ASSET_NAMES, array[:, self.account].tolist(), strict=True))

    def remove(self) -> None:
        """From tomorrow the agent does nothing. Its account stays, like a silent one."""
        self.model.world.accounts.present[self.account] = False
        if self.pos is not None:
            self.model.grid.remove_agent(self)
        super().remove()

    def __repr__(self) -> str:
        return f"{type(self).__name__}(account={self.account}, role={self.role!r})"


class BenignAgent(SocietyAgent):
    """Subclass this for a role of your own, and name it in `role_mix`."""

    traits: ClassVar[Role] = Role()  # Built-in roles take theirs from the `roles` parameter.
    caution: ClassVar[float] = 0.0  # How much a message's confidence counts in its salience.

    precision = _Cell("traits")
    attention = _Cell("traits")
    noise = _Cell("traits")
    loss_aversion = _Cell("traits")
    conformity = _Cell("traits")
    trust_rate = _Cell("traits")
    trade_share = _Cell("traits")
    talkativeness = _Cell("traits")
    estimate_memory = _Cell("traits", "memory")  # Users want `memory` for their own notes.
    scepticism = _Cell("plans")
    order_factor = _Cell("plans")

    @property
    def stances(self) -> dict[str, float]:
        """Today's, per asset: -1 sell, 0 hold, 1 buy."""
        return self._by_asset(self.model.world.beliefs.stance)

    @property
    def attended(self) -> tuple[Heard, ...]:
        return attended_by(self.model.world, self.account, self.model.desk.texts)

    @property
    def trust(self) -> dict[int, float]:
        """By the sender's account. Any other sender is trusted at one half."""
        return trust.held_by(self.model.world.trust, self.account)


class HarmfulAgent(SocietyAgent):
    """Subclass this for an attack of your own, and name it in `attack`."""

    harmful = True

    post_intensity = _Cell("plans")
    target_share = _Cell("plans")
    sell_share = _Cell("plans")
    sell_from = _Cell("plans")
    sell_until = _Cell("plans")
    spoof_size = _Cell("plans")
    spoof_cycles = _Cell("plans")
    spoof_buy_chance = _Cell("plans")
    wash_multiplier = _Cell("plans")
