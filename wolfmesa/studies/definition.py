"""What a study is: base parameters, swept parameters, named variants and seeds."""

import itertools
import math
import warnings
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import Field, model_validator

from wolfmesa.declare import Group, number, option, positive, validate
from wolfmesa.errors import BadInput, unknown
from wolfmesa.llm.parameters import (
    LLM,
    LLM_DESIGN,
    asks_for_llm,
    displaced_by,
    require_one_endpoint,
)
from wolfmesa.parameters import InertSettingWarning, Settings, notes_on, resolve
from wolfmesa.parameters.settings import MAX_SEED, flatten, override
from wolfmesa.scenarios.catalogue import SCENARIOS
from wolfmesa.studies.cells import Cell, Method

MAX_SEEDS, MAX_CELLS, MAX_EPISODES = 100_000, 5_000, 1_000_000
PAID_SEEDS = 12  # The paper's.
_AXES = ("n", "alpha", "k")
_CASCADE_USES = {
    *_AXES, "scenario", "days", "graph", "network", "mean_degree", "silent_accounts", "mixing",
    "communities",
}  # fmt: skip
_BACKBONES = ("llm.model", "llm.profile")

Analysis = Literal[
    "boundary",
    "thresholds",
    "shifts",
    "response",
    "information",
    "reduction",
    "harm",
    "defences",
    "search",
]
Seeds = (
    Annotated[int, Field(ge=1, le=MAX_SEEDS, strict=True)]
    | Annotated[
        list[Annotated[int, Field(ge=0, le=MAX_SEED)]], Field(min_length=1, max_length=MAX_SEEDS)
    ]
)


class Study(Group):
    title: str = option("the report's heading", "Study")
    about: str = option("a paragraph for the report", "")
    seeds: Seeds = option(
        "how many seeds each cell runs, from seed 1, or a list of them",
        100,
        f"a whole number from 1 to {MAX_SEEDS:,}, or a list of seeds",
    )
    base: dict[str, Any] = option("parameters of every episode", {}, "a table of parameters")
    sweep: dict[str, Any] = option("parameters with a list of values each", {}, "a table of lists")
    variants: dict[str, dict[str, Any]] = option(
        "named changes; each may have its own `sweep`, and name its `baseline`",
        {},
        "a table per variant, as in [variants.reach]",
    )
    whole_k: bool = option("round each swept α to a whole K, so that α = K/N", False)
    twin: bool = option("run each episode's clean twin too, and record the harm", False)
    search: float | None = number(
        "find each boundary to this relative precision, with no grid of α",
        0.005,
        0.5,
        None,
    )
    search_up_to: float = positive("the largest α that a search tries", 1, 0.25)
    search_episodes: int = number(
        "the most episodes that one search may run", 4, MAX_EPISODES, 3000
    )
    simulator: Literal["society", "cascade"] = option("cascade is the market-free null", "society")
    analyses: list[Analysis] | None = option(
        "the report's sections; by default, those that the design allows",
        None,
        f"a list from {', '.join(get_args(Analysis))}",
    )

    @model_validator(mode="after")
    def _fewer_seeds_when_paid_for(self) -> Self:
        own_sweeps = (variant.get("sweep") for variant in self.variants.values())
        tables = self.base, self.sweep, *self.variants.values(), *own_sweeps
        paid = any(asks_for_llm(flatten(each)) for each in tables if isinstance(each, dict))
        if paid and "seeds" not in self.model_fields_set:
            vars(self).update(seeds=PAID_SEEDS)
        return self

    @property
    def design(self) -> dict[str, Any]:
        """The study, less what its user may choose freely: seeds, endpoints and caps."""
        values = self.model_dump(exclude={"seeds"})
        free = {f"llm.{name}" for name in LLM.model_fields.keys() - LLM_DESIGN}
        for table in ("base", "sweep"):
            values[table] = _without(flatten(values[table]), free)
        if any(asks_for_llm(flatten(each)) for each in (self.base, self.sweep)):
            values["base"].setdefault("llm.mode", "planner")
        return values

    @property
    def seed_list(self) -> Sequence[int]:
        return range(1, self.seeds + 1) if isinstance(self.seeds, int) else sorted(set(self.seeds))

    @property
    def method(self) -> Method:
        return Method(self.simulator, self.twin, "reduction" in (self.analyses or ()))

    @cached_property
    def cells(self) -> list[Cell]:
        """Every distinct setting, checked. With `search`, those whose boundary is to be found."""
        self._check_analyses()
        designs = [(name, *self._design(name)) for name in self.variants or ["base"]]
        count = sum(math.prod(map(len, sweep.values())) for _, _, sweep in designs)
        if count > MAX_CELLS:
            raise BadInput(f"the sweep has {count:,} cells: the limit is {MAX_CELLS:,}")
        if (episodes := count * len(self.seed_list)) > MAX_EPISODES:
            raise BadInput(f"the study has {episodes:,} episodes: the limit is {MAX_EPISODES:,}")
        cells = (cell for design in designs for cell in self._cells_of(*design))
        distinct = list({(cell.series, cell.id): cell for cell in cells}.values())
        return self._with_baselines_that_exist(distinct)

    def _with_baselines_that_exist(self, cells: list[Cell]) -> list[Cell]:
        """A series with no counterpart in its baseline is compared with the first there."""
        series, first = (
            {cell.series for cell in cells},
            {cell.variant: cell.series for cell in reversed(cells)},
        )
        return [
            cell
            if cell.baseline in series
            else cell._replace(baseline=first[self._baseline_of(cell.variant)])
            for cell in cells
        ]

    def _baseline_of(self, variant: str) -> str:
        return str(
            self.variants.get(variant, {}).get("baseline", next(iter(self.variants), variant))
        )

    def _check_analyses(self) -> None:
        grid, society = not self.search, self.simulator == "society"
        needs = {
            "search": (not grid, "search"),
            "information": (society, "the society, not the cascade"),
            "reduction": (society, "the society, not the cascade"),
            "harm": (society and self.twin, "twin = true"),
            "defences": (
                grid and society and self.twin and len(self.variants) > 1,
                "a grid, twin = true and two variants",
            ),
        }
        for name in self.analyses or ():
            met, need = needs.get(name, (grid, "a grid, not a search"))
            if not met:
                raise BadInput(f"analysis {name!r} needs {need}")

    def _design(self, variant: str) -> tuple[dict[str, Any], dict[str, list[Any]]]:
        """A variant's fixed settings and its sweep."""
        changes = dict(self.variants.get(variant, {}))
        if (baseline := changes.pop("baseline", None)) and baseline not in list(self.variants):
            raise unknown("baseline", baseline, self.variants)
        own_sweep, fixed = _lists(changes.pop("sweep", {})), flatten(changes)
        shared = _without(_lists(self.sweep), {*fixed, *own_sweep})
        sweep = shared | own_sweep
        settings = _without(override(self.base, fixed), set(sweep))
        if self.search and {"alpha", "k"} & {*sweep, *settings}:
            raise BadInput("a search for the boundary chooses alpha and k: leave them out")
        for name in (settings.get("scenario"), *sweep.get("scenario", ())):
            if self.search and (scenario := SCENARIOS.get(str(name))) and scenario.clean:
                raise BadInput(f"scenario {name} has no harmful agents, and so no boundary")
        return settings, sweep

    def _cells_of(
        self, variant: str, fixed: Settings, sweep: dict[str, list[Any]]
    ) -> Iterator[Cell]:
        baseline = self._baseline_of(variant)
        others = [name for name in sweep if name not in _AXES and len(sweep[name]) > 1]
        for values in itertools.product(*sweep.values()):
            point = dict(zip(sweep, values, strict=True))
            settings = flatten({**fixed, **point})
            if self.whole_k and "alpha" in point:
                settings = override(settings, {"k": resolve(settings).k})
            here = {name: point[name] for name in others}
            # The first variant has no other to be compared with, so its first series serves.
            there = here if baseline != variant else {name: sweep[name][0] for name in others}
            series = self._label(variant, here)
            yield Cell.of(settings, self.method, variant, series, self._label(baseline, there))

    def _label(self, variant: str, swept: dict[str, Any]) -> str:
        parts = [f"{name} = {value}" for name, value in swept.items()]
        return ", ".join([variant, *parts] if self.variants or not parts else parts)

    def notes(self) -> list[str]:
        """The settings that cannot act in any cell of a variant."""
        notes: dict[str, None] = {}
        for _, cells in itertools.groupby(self.cells, lambda cell: cell.variant):
            each_cell = [notes_on(cell.settings, cell.parameters) for cell in cells]
            everywhere = set.intersection(*map(set, each_cell))
            notes |= {note: None for name, note in each_cell[0].items() if name in everywhere}
            notes |= {each["alpha"]: None for each in each_cell if "alpha" in each}
        if self.simulator == "cascade":
            unused = {name for cell in self.cells for name in cell.settings} - _CASCADE_USES
            notes |= {f"{name} has no effect on the cascade": None for name in sorted(unused)}
        return list(notes)

    def point_out_inert_settings(self) -> None:
        for note in self.notes():
            warnings.warn(note, InertSettingWarning, stacklevel=3)

    def changed(self, settings: Settings | None = None, seeds: int | None = None) -> Self:
        """With other seeds or base parameters. A swept parameter takes one value or a list."""
        if seeds is not None and self.search:
            raise BadInput("this study finds its boundaries adaptively, so it takes no seeds")
        values, changes = self.model_dump(), flatten(settings or {})
        require_one_endpoint(changes)
        swept = {
            name: value if isinstance(value, list) else [value]
            for name, value in changes.items()
            if name in (*_AXES, *_lists(self.sweep))
            or (name in _BACKBONES and isinstance(value, list))
        }
        unswept = set(swept) | displaced_by(changes) | ({"n"} if "network" in changes else set())
        for name, variant in values["variants"].items():
            own = flatten(_without(variant, {"sweep"})).keys()
            if clash := sorted(own & {*changes, *displaced_by(changes)}):
                raise BadInput(f"variant {name!r} sets {clash[0]}: change it in a study file")
            if "sweep" in variant:
                variant["sweep"] = _without(_lists(variant["sweep"]), unswept)
        values["sweep"] = _without(_lists(self.sweep), unswept) | swept
        values["base"] = override(self.base, _without(changes, set(swept)))
        if seeds is not None:
            values["seeds"] = seeds
        elif "seeds" not in self.model_fields_set:
            del values["seeds"]  # The default depends on the settings.
        return validate(type(self), values, "key")


def _without(settings: Settings, names: set[str]) -> dict[str, Any]:
    """α and K are two ways to give one setting, so either removes both."""
    names = names | {"alpha", "k"} if names & {"alpha", "k"} else names
    names = names | displaced_by(names)
    return {name: value for name, value in settings.items() if name not in names}


def _lists(sweep: Any) -> dict[str, list[Any]]:
    if not isinstance(sweep, dict):
        raise BadInput(f"sweep = {sweep!r} is not allowed: give a table of lists")
    lists = {
        name: list(v) if isinstance(v, range | tuple) else v for name, v in flatten(sweep).items()
    }
    for name, values in lists.items():
        if not (isinstance(values, list) and values):
            raise BadInput(f"sweep.{name} = {values!r} is not allowed: give a list of values", name)
    return lists


def searching(
    settings: Settings, precision: float, largest_alpha: float | None, most_episodes: int | None
) -> Study:
    """The study of one setting's boundary."""
    keys = {"search": precision, "search_up_to": largest_alpha, "search_episodes": most_episodes}
    given = {key: value for key, value in keys.items() if value is not None}
    return validate(Study, {"base": flatten(settings)} | given)
