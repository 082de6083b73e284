"""What a study is: base parameters, swept parameters, named variants and seeds."""

import warnings
from collections.abc import Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import Field, PrivateAttr, field_validator, model_validator

from wolfmesa import plugins
from wolfmesa.declare import Group, number, option, positive, validate
from wolfmesa.engine.graphs import DroppedWarning, dropped_from
from wolfmesa.errors import BadInput
from wolfmesa.llm.parameters import (
    LLM,
    LLM_DESIGN,
    asks_for_llm,
    displaced_by,
    require_one_endpoint,
)
from wolfmesa.parameters import InertSettingWarning, Parameters, Settings
from wolfmesa.parameters.settings import MAX_SEED, flatten, override
from wolfmesa.sources import reload_edited
from wolfmesa.studies.any_model import AXES
from wolfmesa.studies.arena import Arena
from wolfmesa.studies.built_in import BUILT_IN
from wolfmesa.studies.cells import Cell
from wolfmesa.studies.design import MAX_EPISODES, Design, lists_in, notes_on_cells, without
from wolfmesa.studies.sensitivity import Sensitivity

MAX_SEEDS = 100_000
PAID_SEEDS = 12  # The paper's.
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
    "accounts",
    "arena",
]
Seeds = (
    Annotated[int, Field(ge=1, le=MAX_SEEDS, strict=True)]
    | Annotated[
        list[Annotated[int, Field(ge=0, le=MAX_SEED)]], Field(min_length=1, max_length=MAX_SEEDS)
    ]
)


class Study(Group):
    """The design of an experiment: which settings to run, and on which seeds.

    Its keywords are the keys of a study file. Give it to `run_study`.
    """

    _noun = "key"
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
    model: Any = option("the Mesa model, if not the market society", None)
    criterion: Any = option("what counts as a collapse, if not the model's own verdict", None)
    whole_k: bool = option("round each swept α to a whole K, so that α = K/N", False)
    twin: bool = option("run each episode's clean twin too, and record the harm", False)
    refine: bool = option("add cells where the grid is too coarse or too short", False)
    search: float | None = number(
        "find each boundary to this relative precision, with no grid of α",
        0.005,
        0.5,
        None,
    )
    search_up_to: float = positive("the largest α that a search or a refinement tries", 1, 0.25)
    search_episodes: int = number(
        "the most episodes that one search may run", 4, MAX_EPISODES, 3000
    )
    simulator: Literal["society", "cascade"] = option("cascade is the market-free null", "society")
    sensitivity: Sensitivity | None = None
    arena: Arena | None = None
    episodes_csv: bool = option("write every episode to episodes.csv too", False)
    analyses: list[Analysis] | None = option(
        "the report's sections; by default, those that the design allows",
        None,
        f"a list from {', '.join(get_args(Analysis))}",
    )

    _folder: Path | None = PrivateAttr(None)  # Of its file.

    @model_validator(mode="before")
    @classmethod
    def _refuse_parameters(cls, keys: Any) -> Any:
        if stray := [key for key in keys if key in Parameters.model_fields]:
            raise BadInput(f"{stray[0]} is a parameter, and not a key: put it in base or sweep")
        return keys

    @field_validator("seeds", mode="before")
    @classmethod
    def _from_numpy(cls, seeds: Any) -> Any:
        return seeds.tolist() if hasattr(seeds, "tolist") else seeds

    @model_validator(mode="after")
    def _settle_the_seeds(self) -> Self:
        own_sweeps = (variant.get("sweep") for variant in self.variants.values())
        tables = self.base, self.sweep, *self.variants.values(), *own_sweeps
        paid = any(asks_for_llm(flatten(each)) for each in tables if isinstance(each, dict))
        if (paid or self.sensitivity) and "seeds" not in self.model_fields_set:
            vars(self).update(seeds=1 if self.sensitivity else PAID_SEEDS)
        if self.model and self.simulator != "society":
            raise BadInput("model and simulator are both given: give only model")
        if self.search and self.refine:
            raise BadInput("a search has no grid to refine")
        return self

    @property
    def design(self) -> dict[str, Any]:
        """The study, less what its user may choose: seeds, added cells, endpoints and caps."""
        values = self.model_dump(exclude={"seeds", "refine", "search_up_to"})
        free = {f"llm.{name}" for name in LLM.model_fields.keys() - LLM_DESIGN}
        for table in ("base", "sweep"):
            values[table] = without(flatten(values[table]), free)
        if any(asks_for_llm(flatten(each)) for each in (self.base, self.sweep)):
            values["base"].setdefault("llm.mode", "planner")
        return values

    @property
    def seed_list(self) -> Sequence[int]:
        return range(1, self.seeds + 1) if isinstance(self.seeds, int) else sorted(set(self.seeds))

    def in_folder(self, folder: Path | None) -> Self:
        """Where its import strings are looked for first."""
        self._folder = folder
        return self

    @property
    def modules_in(self) -> Path | None:
        return None if self._folder in (None, BUILT_IN) else Path(str(self._folder)).resolve()

    def own_modules(self) -> AbstractContextManager[None]:
        """A context in which its import strings mean the modules beside its file."""
        names_any = self.modules_in and ":" in repr(
            [self.model, self.criterion, self.arena, *self._texts()]
        )
        return plugins.looking_first_in(self.modules_in if names_any else None)

    def _texts(self) -> list[str]:
        tables = self.base, self.sweep, self.variants
        return [str(each) for table in tables for item in flatten(table).items() for each in item]

    @cached_property
    def cells(self) -> list[Cell]:
        """Every distinct setting, checked. With `search`, those whose boundary is to be found."""
        with self.own_modules():
            reload_edited()
            cells = Design(self).cells()
            # Making them may have come upon a module that was edited after its import.
            return Design(self).cells() if reload_edited() else cells

    @property
    def centre(self) -> Cell:
        """The setting that a sensitivity analysis varies."""
        return self._with(self.model_dump() | {"sensitivity": None}).cells[0]

    def with_current_code(self) -> Self:
        """A copy if it names the user's code, which may have changed since its cells were made."""
        cells = vars(self).get("cells", ())
        stale = any(cell.code or cell.method.criterion.digest for cell in cells)
        return self._with(self.model_dump()) if stale else self

    def _with(self, values: dict[str, Any]) -> Self:
        return validate(type(self), values).in_folder(self._folder)

    def notes(self) -> list[str]:
        """The settings that cannot act in any cell of a variant."""
        with self.own_modules():
            if not self.sensitivity:
                return notes_on_cells(self.cells)
            # Of all constants many cannot act, and the report shows which.
            return notes_on_cells(self.cells[:50] if self.sensitivity.vary else [self.centre])

    def point_out_inert_settings(self) -> None:
        for note in self.notes():
            warnings.warn(note, InertSettingWarning, stacklevel=3)
        dropped = (dropped_from(cell.parameters.network, cell.settings) for cell in self.cells)
        for note in dict.fromkeys(note for notes in dropped for note in notes):
            warnings.warn(note, DroppedWarning, stacklevel=3)

    def changed(
        self, settings: Settings | None = None, seeds: int | None = None, **keys: Any
    ) -> Self:
        """With other seeds, keys or base parameters. A swept parameter takes one value or a list.

        `sweep.NAME` sweeps another. A built-in study's grid was made for its own setting, so in
        any other it is refined, unless LLM agents would have to be paid for that.
        """
        if seeds is not None and self.search:
            raise BadInput("this study finds its boundaries adaptively, so it takes no seeds")
        values, given = self.model_dump() | keys, flatten(settings or {})
        values["twin"] = given.pop("twin", values["twin"])
        changes = {name.removeprefix("sweep."): value for name, value in given.items()}
        require_one_endpoint(changes)
        fitted = self.arena and any(
            "defences.weights" in flatten(v) for v in self.variants.values()
        )
        if fitted and changes.keys() - {"alpha", "k"}:
            raise BadInput(
                "the learned defence was fitted to this society: run wolfmesa arena anew"
            )
        swept = {
            name: value if isinstance(value, list) else [value]
            for name, value in changes.items()
            if name in (*AXES, *lists_in(self.sweep))
            or f"sweep.{name}" in given
            or (name in _BACKBONES and isinstance(value, list))
        }
        unswept = set(swept) | displaced_by(changes) | ({"n"} if "network" in changes else set())
        for name, variant in values["variants"].items():
            own = flatten(without(variant, {"sweep"})).keys()
            if clash := sorted(own & {*changes, *displaced_by(changes)}):
                raise BadInput(f"variant {name!r} sets {clash[0]}: change it in a study file")
            if "sweep" in variant:
                variant["sweep"] = without(lists_in(variant["sweep"]), unswept)
        values["sweep"] = without(lists_in(self.sweep), unswept) | swept
        values["base"] = override(self.base, without(changes, set(swept)))
        if seeds is not None:
            values["seeds"] = seeds
        elif "seeds" not in self.model_fields_set:
            del values["seeds"]  # The default depends on the settings.
        study = self._with(values)
        if self._folder == BUILT_IN and "boundary" in (self.analyses or ()) and changes:
            paid = any(cell.parameters.llm.acts for cell in study.cells)
            if not (paid or study.refine or study.design == self.design):
                return self._with(values | {"refine": True})
        return study


def searching(
    settings: Settings, precision: float, max_alpha: float | None, max_episodes: int | None
) -> Study:
    """The study of one setting's boundary."""
    base = flatten(settings)
    keys = {"search": precision, "search_up_to": max_alpha, "search_episodes": max_episodes}
    given = {key: value for key, value in keys.items() if value is not None}
    return validate(Study, {"twin": base.pop("twin", False), "base": base} | given)
