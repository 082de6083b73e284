"""Any Mesa model, as the runner takes it."""

import copy
import inspect
import json
import random
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import mesa
import numpy as np

from wolfmesa.errors import BadInput, raised_by_user, unknown
from wolfmesa.parameters import Parameters, Settings
from wolfmesa.societies.cascade import Cascade
from wolfmesa.studies.market import Market
from wolfmesa.studies.simulator import DAILY, Row, Simulator

if TYPE_CHECKING:
    from wolfmesa.studies.cells import Cell

MAX_STEPS = 10_000  # Unless the model has a larger `max_steps`.
AXES = ("n", "alpha", "k")
_GIVEN = ("n", "k", "rng")
_TAKEN = {"alpha", "realised_alpha", "seed", "cell", "error", "series", "variant", "criterion"}
_CASCADE_USES = {
    *AXES, "scenario", "days", "graph", "network", "mean_degree", "silent_accounts", "mixing",
    "communities",
}  # fmt: skip


class MesaModel(Simulator):
    """Its constructor takes `n`, `k` and `rng`, it stops by itself, and it collects an outcome."""

    def __init__(self, name: str, cls: type[mesa.Model]) -> None:
        self.name, self.cls = name, cls
        arguments = inspect.signature(cls).parameters.values()
        self._takes_any = any(each.kind is each.VAR_KEYWORD for each in arguments)
        self.defaults = {
            each.name: each.default
            for each in arguments
            if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)
        }
        self.annotations = {each.name: each.annotation for each in arguments}
        if lacking := [each for each in _GIVEN if not (each in self.defaults or self._takes_any)]:
            raise self._broken(f"its constructor must take n, k and rng, and lacks {lacking[0]}")
        for each in _GIVEN:
            self.defaults.pop(each, None)

    def _broken(self, how: str) -> BadInput:
        return BadInput(f"the model {self.name} cannot be studied: {how}", "model")

    def resolve(self, settings: Settings) -> tuple[Parameters, dict[str, Any]]:
        spellings = {name.lower(): name for name in self.defaults}  # A study file ignores case.
        keywords: dict[str, Any] = {}
        for name, value in settings.items():
            head, *rest = name.split(".")
            head = head if head in self.defaults else spellings.get(head, head)
            if head in AXES:
                continue
            if head == "rng" or not (head in self.defaults or self._takes_any):
                raise unknown(f"keyword of {self.name}", head, self.defaults)
            if not _is_plain(value):
                raise BadInput(f"{name} cannot be stored: give numbers, text, or lists of them")
            usual = None if rest else self.defaults.get(head)
            if isinstance(value, str) and value in ("None", "null") and not isinstance(usual, str):
                value = None  # Settings have no other way to say it.
            elif isinstance(value, str) and isinstance(usual, int | float):
                wanted = "true or false" if isinstance(usual, bool) else "a number"
                raise BadInput(
                    f"{name} = {value!r} is text, but its default is {usual}: give {wanted}"
                )
            *tables, last = head, *rest
            table = keywords
            for each in tables:
                table = table.setdefault(each, {})
            table[last] = value
        for name, default in self.defaults.items():
            if default is inspect.Parameter.empty and name not in keywords:
                raise self._broken(f"its keyword {name} has no default, and is not given")
        size = {name: settings[name] for name in AXES if name in settings}
        return Parameters(**size, mean_degree=2), keywords  # The least that lets N be small.

    def values(self, cell: "Cell") -> dict[str, Any]:
        plain = {name: value for name, value in self.defaults.items() if _is_plain(value)}
        return plain | cell.keywords | {name: cell.parameters.at(name) for name in AXES}

    def classes(self, parameters: Parameters) -> list[str]:
        return [self.name] if ":" in self.name else []

    def notes(self, cell: "Cell") -> dict[str, str]:
        clash = f"alpha is the harmful share K/N, so the alpha of {self.name} keeps its default"
        return {"its alpha": clash} if "alpha" in self.defaults else {}

    def keywords_of(self, cell: "Cell") -> dict[str, Any]:
        return copy.deepcopy(cell.keywords)  # The model may change a list.

    def run(self, cell: "Cell", seed: int) -> Row:
        n, k = cell.parameters.n, cell.parameters.k
        with _seeded(seed), raised_by_user(f"the model {self.name} (n={n}, k={k}, rng={seed})"):
            model = self.cls(n=n, k=k, rng=seed, **self.keywords_of(cell))
            if getattr(model, "_seed", None) != seed:
                raise self._broken("it must pass on its seed, as in super().__init__(rng=rng)")
            self._run_to_its_end(model)
        columns = getattr(getattr(model, "datacollector", None), "model_vars", None)
        if columns is None:
            raise self._broken("it has no datacollector")
        if model.steps and getattr(model.datacollector, "_collection_steps", None) == [0]:
            raise self._broken("it collected only before its first step: collect in step too")
        row = self._last_row(columns)
        return row | {DAILY: columns} if cell.method.criterion.digest else row

    def _run_to_its_end(self, model: mesa.Model) -> None:
        own = getattr(model, "max_steps", None)
        limit = max(MAX_STEPS, own + 1) if isinstance(own, int) else MAX_STEPS
        for _ in range(limit):
            if not model.running:
                return
            model.step()
        if model.running:
            raise self._broken(
                f"running is still true after {limit:,} steps: set it to False at the end, "
                "or give the model a larger max_steps"
            )

    def _last_row(self, columns: dict[str, list[Any]]) -> Row:
        if not columns.keys() & {"collapsed", "severity"}:
            raise self._broken("its datacollector has no model reporter collapsed or severity")
        if not all(columns.values()):
            raise self._broken("it collected nothing: call datacollector.collect(self) in step")
        last = {str(name): _item(values[-1]) for name, values in columns.items()}
        row: Row = {
            f"model_{name}" if name in _TAKEN else name: value
            for name, value in last.items()
            if name not in _GIVEN and isinstance(value, int | float | str | None)
        }
        if "severity" in last:
            if not (
                isinstance(severity := last["severity"], int | float) and np.isfinite(severity)
            ):
                raise self._broken(f"its last severity is {severity!r:.40}, not a finite number")
            row["severity"] = float(severity)
        collapsed = last["collapsed"] if "collapsed" in last else row["severity"] >= 1
        if not (isinstance(collapsed, int | float) and collapsed in (0, 1)):
            raise self._broken(f"its last collapsed is {collapsed!r:.40}, not true or false")
        return row | {"collapsed": bool(collapsed)}


class NullModel(MesaModel):
    """The cascade, which takes the market's parameters so as to have the same graphs."""

    resolve, values = Simulator.resolve, Simulator.values

    def __init__(self) -> None:
        super().__init__(Cascade.built_in_name, Cascade)

    def keywords_of(self, cell: "Cell") -> dict[str, Any]:
        return {name: value for name, value in cell.settings.items() if name not in AXES}

    def notes(self, cell: "Cell") -> dict[str, str]:
        unused = sorted(cell.settings.keys() - _CASCADE_USES)
        return {name: f"{name} has no effect on the cascade" for name in unused}

    def seconds(self, cell: "Cell") -> float:
        return 6e-4 + 5e-7 * cell.parameters.n


class OwnMarket(MesaModel):
    """A subclass of `WolfSociety`. What it does not take itself are the market's parameters."""

    def resolve(self, settings: Settings) -> tuple[Parameters, dict[str, Any]]:
        own = {name: settings[name] for name in settings if name.split(".")[0] in self.defaults}
        others = {name: value for name, value in settings.items() if name not in own}
        return Parameters(**others), super().resolve(own)[1]

    def values(self, cell: "Cell") -> dict[str, Any]:
        return Simulator.values(self, cell) | super().values(cell)

    def needs_twin(self, fields: Iterable[str]) -> bool:
        return Market().needs_twin(fields)

    def classes(self, parameters: Parameters) -> list[str]:
        return [self.name, *parameters.plugins]

    def keywords_of(self, cell: "Cell") -> dict[str, Any]:
        taken = {*AXES, *self.defaults}
        others = {n: value for n, value in cell.settings.items() if n.split(".")[0] not in taken}
        return others | super().keywords_of(cell)


def _item(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def _is_plain(value: Any) -> bool:
    try:
        json.dumps(value, allow_nan=False)
    except (TypeError, ValueError):
        return False
    return True


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    """Many models draw from the global generators, as networkx does unless it is given a seed."""
    before = random.getstate(), np.random.get_state()
    # Not the seed itself, which would repeat the draws of `model.random`.
    words = np.random.SeedSequence(seed).generate_state(2)
    random.seed(words.tobytes())
    np.random.seed(words)
    try:
        yield
    finally:
        random.setstate(before[0])
        np.random.set_state(before[1])
