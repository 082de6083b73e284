"""An agent's attributes that live in the society's arrays, so that writing one acts."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from wolfmesa.engine.state import Array
from wolfmesa.engine.world import World
from wolfmesa.errors import BadInput
from wolfmesa.read_only import ReadOnly

if TYPE_CHECKING:
    from wolfmesa.agents.base import SocietyAgent

MAX_AMOUNT = 1e15  # Of cash or shares. Sums of such amounts stay far from overflow.


def checked(name: str, values: Any, low: float, high: float, whole: bool = False) -> Array:
    """A number or an array of numbers, all within range."""
    given = np.asarray(values)
    if given.dtype.kind not in "biuf":
        raise _no_number(name, values)
    allowed = (low <= given) & (given <= high)
    if whole:
        allowed &= given == np.rint(given)
    if not allowed.all():
        noun = "a whole number" if whole else "a number"
        wrong = given[~allowed].flat[0]
        raise BadInput(f"{name} = {wrong} is not allowed: give {noun} from {low:g} to {high:g}")
    return given


def _no_number(name: str, value: Any) -> BadInput:
    return BadInput(f"{name} is a number of the model's: keep {value!r:.40} under another name")


def _require_one(name: str, value: Any) -> None:
    if np.ndim(value):
        raise _no_number(name, value)


def checked_number(name: str, value: Any, low: float, high: float) -> float:
    _require_one(name, value)
    return float(checked(name, value, low, high))


class Attribute:
    """The agent's entry of an array in one of the world's groups, by default its namesake."""

    def __init__(self, group: str, low: float, high: float, array: str = "") -> None:
        self._group, self._range, self._array = group, (low, high), array

    def __set_name__(self, owner: type, name: str) -> None:
        self.name, self._array = name, self._array or name

    def column(self, world: World) -> Array:
        column: Array = getattr(getattr(world, self._group), self._array)
        return column

    def write(self, world: World, rows: int | slice, values: Any) -> None:
        whole = self.column(world).dtype.kind != "f"
        self._store(world, rows, checked(self.name, values, *self._range, whole))

    def _store(self, world: World, rows: int | slice, values: Array) -> None:
        self.column(world)[rows] = values

    def __get__(self, agent: "SocietyAgent | None", owner: type) -> Any:
        return self if agent is None else self.column(agent.model.world).item(agent._row)

    def __set__(self, agent: "SocietyAgent", value: float) -> None:
        _require_one(self.name, value)
        self.write(agent.model.world, agent._row, value)
        agent._changed()


class Cash(Attribute):
    def _store(self, world: World, rows: int | slice, values: Array) -> None:
        pay_in(world, rows, values - self.column(world)[rows])
        super()._store(world, rows, values)


def pay_in(world: World, rows: int | slice, amount: Any) -> None:
    """What a user gives or takes is no gain or loss of the agent's."""
    world.portfolios.equity[rows] += amount
    world.portfolios.capital[rows] += amount


class Entries[K](ReadOnly[K, float]):
    """A dict of an agent's, in which setting an entry changes the agent."""

    def __init__(self, entries: Mapping[K, float], write: Callable[[K, float], None]) -> None:
        super().__init__(entries, "set one entry at a time, as in agent.holdings['micro'] = 10")
        self._write = write

    def __setitem__(self, key: K, value: float) -> None:
        self._write(key, value)
        dict.__setitem__(self, key, value)
