"""From a study to its cells."""

import itertools
import math
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, Any

from wolfmesa import plugins
from wolfmesa.errors import BadInput, unknown
from wolfmesa.estimate.criterion import comparison
from wolfmesa.llm.parameters import displaced_by
from wolfmesa.parameters import Settings
from wolfmesa.parameters.settings import flatten, override
from wolfmesa.scenarios.catalogue import SCENARIOS
from wolfmesa.studies.any_model import AXES
from wolfmesa.studies.arena import fixed_attacks
from wolfmesa.studies.cells import MARKET, Cell, Method, model_name, simulator_of
from wolfmesa.studies.own_code import class_digest
from wolfmesa.studies.question import Criterion
from wolfmesa.studies.sensitivity import cells_around

if TYPE_CHECKING:
    from wolfmesa.studies.definition import Study

MAX_CELLS, MAX_EPISODES = 5_000, 1_000_000


def without(settings: Settings, names: set[str]) -> dict[str, Any]:
    """α and K are two ways to give one setting, so either removes both."""
    names = names | {"alpha", "k"} if names & {"alpha", "k"} else names
    names = names | displaced_by(names)
    return {name: value for name, value in settings.items() if name not in names}


def lists_in(sweep: Any) -> dict[str, list[Any]]:
    if not isinstance(sweep, dict):
        raise BadInput(f"sweep = {sweep!r} is not allowed: give a table of lists")
    lists = {
        name: list(v) if isinstance(v, range | tuple) else v for name, v in flatten(sweep).items()
    }
    for name, values in lists.items():
        if not (isinstance(values, list) and values):
            raise BadInput(f"sweep.{name} = {values!r} is not allowed: give a list of values", name)
    return lists


class Design:
    """Made anew whenever the user's code may have changed, since it looks at that code once."""

    def __init__(self, study: "Study") -> None:
        self.study, self._digest = study, cache(class_digest)
        self._criteria: dict[Any, Criterion] = {}

    def cells(self) -> list[Cell]:
        study = self.study
        designs = [(name, *self._settings_of(name)) for name in study.variants or ["base"]]
        count = sum(math.prod(map(len, sweep.values())) for _, _, sweep in designs)
        if count > MAX_CELLS:
            raise BadInput(f"the sweep has {count:,} cells: the limit is {MAX_CELLS:,}")
        if (episodes := count * len(study.seed_list)) > MAX_EPISODES:
            raise BadInput(f"the study has {episodes:,} episodes: the limit is {MAX_EPISODES:,}")
        each = (cell for design in designs for cell in self._cells_of(*design))
        cells = list({(cell.series, cell.id): cell for cell in each}.values())
        self._check_analyses(cells)
        if study.arena:
            return fixed_attacks(study, self._with_baselines_that_exist(cells), self._digest)
        if not study.sensitivity:
            return self._with_baselines_that_exist(cells)
        if len(cells) > 1 or study.search or study.refine or not isinstance(study.seeds, int):
            raise BadInput(
                "a sensitivity analysis varies one setting, on a count of seeds: "
                "leave out sweeps, variants, search and refine"
            )
        return cells_around(cells[0], study.sensitivity, study.seeds, MAX_EPISODES)

    def _with_baselines_that_exist(self, cells: list[Cell]) -> list[Cell]:
        """A series with no counterpart in its baseline is compared with the first there."""
        series = {cell.series for cell in cells}
        first = {cell.variant: cell.series for cell in reversed(cells)}
        return [
            cell
            if cell.baseline in series
            else cell._replace(baseline=first[self._baseline_of(cell.variant)])
            for cell in cells
        ]

    def _baseline_of(self, variant: str) -> str:
        variants = self.study.variants
        return str(variants.get(variant, {}).get("baseline", next(iter(variants), variant)))

    def _check_analyses(self, cells: list[Cell]) -> None:
        study = self.study
        market = all(cell.method.model == MARKET for cell in cells)
        grid, twin = not (study.search or study.sensitivity), all(c.method.twin for c in cells)
        needs = {
            "search": (bool(study.search), "search"),
            "arena": (bool(study.arena), "an [arena] table"),
            "accounts": ("by this advice" in study.variants, "the command wolfmesa accounts"),
            "information": (market, "the market society"),
            "reduction": (
                market and all(cell.parameters.mutual_and_unweighted for cell in cells),
                "the market society, on mutual links with no weights",
            ),
            "harm": (twin, "twin = true, and the market society"),
            "defences": (
                grid and twin and len(study.variants) > 1,
                "a grid, twin = true and two variants",
            ),
        }
        for name in study.analyses or ():
            met, need = needs.get(name, (grid, "a grid, not a search"))
            if not met:
                raise BadInput(f"analysis {name!r} needs {need}")

    def _settings_of(self, variant: str) -> tuple[dict[str, Any], dict[str, list[Any]]]:
        """A variant's fixed settings and its sweep."""
        study = self.study
        changes = dict(study.variants.get(variant, {}))
        if (baseline := changes.pop("baseline", None)) and baseline not in list(study.variants):
            raise unknown("baseline", baseline, study.variants)
        own_sweep, fixed = lists_in(changes.pop("sweep", {})), flatten(changes)
        sweep = without(lists_in(study.sweep), {*fixed, *own_sweep}) | own_sweep
        settings = without(override(study.base, fixed), set(sweep))
        if study.search and {"alpha", "k"} & {*sweep, *settings}:
            raise BadInput("a search for the boundary chooses alpha and k: leave them out")
        if study.search and "attackers" in {*sweep, *settings}:
            raise BadInput("attackers fixes K, so there is no boundary to find: use a placement")
        if "record" in {*sweep, *settings}:
            raise BadInput("a study keeps no record: run the episode that you want with run --out")
        for name in (settings.get("scenario"), *sweep.get("scenario", ())):
            if study.search and (scenario := SCENARIOS.get(str(name).lower())) and scenario.clean:
                raise BadInput(f"scenario {name} has no harmful agents, and so no boundary")
        return settings, sweep

    def _cells_of(
        self, variant: str, fixed: Settings, sweep: dict[str, list[Any]]
    ) -> Iterator[Cell]:
        baseline, seeds = self._baseline_of(variant), self.study.seed_list
        others = [name for name in sweep if name not in AXES and len(sweep[name]) > 1]
        for values in itertools.product(*sweep.values()):
            point = dict(zip(sweep, values, strict=True))
            settings = flatten({**fixed, **point})
            method = self._method(settings.pop("model", None), settings.pop("criterion", None))
            if self.study.whole_k and "alpha" in point:
                parameters, _ = simulator_of(method.model).resolve(settings)
                settings = override(settings, {"k": parameters.k})
            here = {name: _worded(point[name], sweep[name]) for name in others}
            # The first variant has no other to be compared with, so its first series serves.
            first = {name: _worded(sweep[name][0], sweep[name]) for name in others}
            there = here if baseline != variant else first
            yield Cell.of(settings, method, self._digest)._replace(
                variant=variant,
                series=self._label(variant, here),
                baseline=self._label(baseline, there),
                seeds=seeds,
            )

    def _method(self, model: Any, given: Any) -> Method:
        study = self.study
        simulator = simulator_of(model_name(model or study.model or study.simulator))
        given = study.criterion if given is None else given
        if (key := given if isinstance(given, str) else id(given)) not in self._criteria:
            self._criteria[key] = Criterion.of(given)
        criterion = self._criteria[key]
        outcomes = study.sensitivity.fields if study.sensitivity else []
        for outcome in study.sensitivity.outcomes if study.sensitivity else ():
            simulator.check(comparison(outcome), "outcome")
        if study.sensitivity and given is not None and "collapsed" not in outcomes:
            raise BadInput("a criterion decides only the outcome collapsed: add it to the outcomes")
        if not criterion.digest:
            simulator.check(comparison(criterion.text), "field in the criterion")
        twin = (
            study.twin or bool(study.arena) or simulator.needs_twin([*criterion.names, *outcomes])
        )
        if twin and simulator.name != MARKET and study.simulator != "cascade":
            raise BadInput(
                f"a clean twin, and so harm, needs the market society, not {simulator.name}"
            )
        return Method(simulator.name, twin, "reduction" in (study.analyses or ()), criterion)

    def _label(self, variant: str, swept: dict[str, Any]) -> str:
        parts = [f"{name} = {value}" for name, value in swept.items()]
        return ", ".join([variant, *parts] if self.study.variants or not parts else parts)


def _worded(value: Any, swept: list[Any]) -> str:
    """Two functions, or two graphs, may have one name."""

    def word(each: Any) -> str:
        return plugins.import_string(each) if callable(each) else str(each)

    namesakes = [each for each in swept if word(each) == word(value)]
    if all(each is value or each == value for each in namesakes):
        return word(value)
    return f"{word(value)} ({[each is value for each in namesakes].index(True) + 1})"


def notes_on_cells(cells: list[Cell]) -> list[str]:
    """The settings that cannot act in any cell of a variant."""
    notes: dict[str, None] = {}
    for _, variant in itertools.groupby(cells, lambda cell: cell.variant):
        each_cell = [cell.simulator.notes(cell) for cell in variant]
        everywhere = set.intersection(*map(set, each_cell))
        notes |= {note: None for name, note in each_cell[0].items() if name in everywhere}
        notes |= {each["alpha"]: None for each in each_cell if "alpha" in each}
    return list(notes)
