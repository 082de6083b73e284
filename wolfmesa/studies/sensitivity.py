"""The design of a sensitivity analysis: which settings are run, by SALib's samplers."""

from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from wolfmesa.declare import Group, bounds, catalogue, number, option, value_at
from wolfmesa.errors import BadInput, unknown
from wolfmesa.estimate.criterion import comparison
from wolfmesa.parameters import Parameters
from wolfmesa.parameters.settings import flatten, override
from wolfmesa.studies.any_model import AXES
from wolfmesa.studies.cells import Cell

MAX_POINTS = 20_000
LEVELS = 4  # Of Morris's grid.
_USUAL_SAMPLES = {"morris": 10, "sobol": 256}
_DIGITS = 6

type Range = Annotated[list[int | float], Field(min_length=2, max_length=2)]


class Sensitivity(Group):
    vary: dict[str, Range] = option(
        "each parameter's lowest and highest value; by default, every constant",
        {},
        "a table of ranges, as in {bot_share = [0.4, 0.8]}",
    )
    spread: float = number(
        "by default, the share by which each constant goes up and down", 0.001, 1, 0.2
    )
    method: Literal["morris", "sobol"] = option("a screen, or shares of the variance", "morris")
    samples: int | None = number("trajectories (10), or base samples (256)", 4, MAX_POINTS, None)
    outcomes: list[str] = option("fields, or comparisons of them", ["severity"], "a list of fields")

    @field_validator("vary", mode="before")
    @classmethod
    def _by_dotted_names(cls, vary: Any) -> Any:
        return flatten(vary) if isinstance(vary, dict) else vary

    @model_validator(mode="after")
    def _check(self) -> Self:
        for name, (low, high) in self.vary.items():
            if not low < high:
                raise BadInput(f"{name} = {low}:{high} is no range: give the lower end first")
        if {"alpha", "k"} <= self.vary.keys():
            raise BadInput("vary alpha or k, not both")
        if self.method == "sobol" and self.count & (self.count - 1):
            raise BadInput(f"samples = {self.count} is not allowed: Sobol needs a power of 2")
        if not self.outcomes:
            raise BadInput("a sensitivity analysis needs an outcome, such as severity")
        return self

    @property
    def count(self) -> int:
        return self.samples or _USUAL_SAMPLES[self.method]

    @property
    def fields(self) -> list[str]:
        """Those that the outcomes read."""
        return [field for outcome in self.outcomes for field in comparison(outcome).fields]

    def ranges(self, cell: Cell) -> dict[str, list[float]]:
        return self.vary or _around_each_constant(cell, self.spread)


def _declared(cell: Cell, name: str) -> Any:
    """The declaration of one of the market's parameters."""
    return (
        None if name in getattr(cell.simulator, "defaults", ()) else catalogue(Parameters).get(name)
    )


def _step(cell: Cell, name: str, values: dict[str, Any], ends: list[float]) -> int:
    """1 for a whole number, 2 for an even one, and 0 for any number."""
    if field := _declared(cell, name):
        whole = int in (field.annotation, *getattr(field.annotation, "__args__", ()))
        return max((getattr(each, "multiple_of", 1) for each in field.metadata), default=1) * whole
    usual = value_at(values, name)
    if getattr(cell.simulator, "annotations", {}).get(name) in (float, "float"):
        return 0
    return int(not isinstance(usual, float) and all(isinstance(end, int) for end in ends))


def _around_each_constant(cell: Cell, spread: float) -> dict[str, list[float]]:
    """Every number that is not 0, within what is allowed. A whole one moves by at least a step."""
    values, ranges = cell.simulator.values(cell), {}
    for name, value in flatten(values).items():
        if type(value) not in (int, float) or not value or name in AXES or name.startswith("llm."):
            continue
        reach: float = spread * abs(value)
        if step := _step(cell, name, values, [value]):
            reach = max(1, round(reach / step)) * step
        limits = bounds(field) if (field := _declared(cell, name)) else {}
        low = max(value - reach, limits.get("ge", value / 100 if "gt" in limits else -np.inf))
        high = min(value + reach, limits.get("le", np.inf))
        ranges[name] = [int(end) if step else _rounded(end) for end in (low, high)]
    if not ranges:
        raise BadInput("this model has no constant to vary: name its keywords in --vary")
    return ranges


def _rounded(value: float) -> float:
    return float(f"{value:.{_DIGITS}g}")


def _unit_points(design: Sensitivity, factors: int) -> Any:
    from SALib.sample import morris, sobol

    problem = {"num_vars": factors, "names": list(range(factors)), "bounds": [[0, 1]] * factors}
    if design.method == "morris":
        return morris.sample(problem, design.count, LEVELS, seed=1)
    return sobol.sample(problem, design.count, calc_second_order=False, seed=1)


def cells_around(base: Cell, design: Sensitivity, seeds: int, max_episodes: int) -> list[Cell]:
    """The points of one trajectory or base sample share their seeds, so that luck cancels.

    Each has other seeds than the next, so that the intervals allow for luck.
    """
    ranges, values = design.ranges(base), base.simulator.values(base)
    together = len(ranges) + (1 if design.method == "morris" else 2)
    if (points := together * design.count) > MAX_POINTS or points * seeds > max_episodes:
        raise BadInput(
            f"the analysis has {points:,} points and {points * seeds:,} episodes: the limits are "
            f"{MAX_POINTS:,} and {max_episodes:,}, so vary fewer parameters or take fewer samples"
        )
    columns: list[list[float]] = []
    for (name, ends), unit in zip(ranges.items(), _unit_points(design, len(ranges)).T, strict=True):
        if name in ("model", "criterion", "rng"):
            raise unknown("parameter", name, ())
        for end in ends if design.vary else ():  # So that a refusal names the user's own number.
            base.simulator.resolve(override(base.settings, {name: end}))
        low, high = ends
        if step := _step(base, name, values, ends):
            count = (high - low) // step
            # Morris needs moves of one size, and Sobol an equal share of samples for each value.
            steps = np.rint(unit * count) if design.method == "morris" else unit * (count + 1)
            columns.append((low + step * steps.clip(max=count).astype(int)).astype(int).tolist())
        else:
            columns.append([min(max(_rounded(x), low), high) for x in low + unit * (high - low)])
    cells = []
    for rank, point in enumerate(zip(*columns, strict=True)):
        settings = override(base.settings, dict(zip(ranges, point, strict=True)))
        first = 1 + rank // together * seeds
        cell = Cell.of(settings, base.method, base.code.__getitem__)
        cells.append(cell._replace(seeds=range(first, first + seeds), point=point))
    return cells
