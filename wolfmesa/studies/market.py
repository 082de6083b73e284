"""The market society, as the runner takes it."""

import math
import multiprocessing
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import mesa
import numpy as np
from scipy import sparse

from wolfmesa.agents.promotion import COUNTED
from wolfmesa.defences.hook import COSTS
from wolfmesa.episode import HARMS, Episode, harm_over_twin, run_episode
from wolfmesa.errors import EpisodeFailed, unknown
from wolfmesa.estimate.criterion import Comparison
from wolfmesa.estimate.information import MEASURES
from wolfmesa.estimate.reduction import local_reduction
from wolfmesa.model import WolfSociety
from wolfmesa.model.collector import Collector
from wolfmesa.model.readouts import DAILY_COLUMNS, FIGURES, SETTING
from wolfmesa.model.seats import days_of_promotion
from wolfmesa.parameters import Settings, notes_on
from wolfmesa.scenarios.catalogue import SCENARIOS
from wolfmesa.scenarios.collapse import PROMOTION
from wolfmesa.studies.simulator import DAILY, Row, Simulator

if TYPE_CHECKING:
    from wolfmesa.studies.cells import Cell

_SAME_IN_TWIN = (*SETTING, "n_edges", *COUNTED)
_FIELDS = (
    *_SAME_IN_TWIN, *FIGURES[len(DAILY_COLUMNS) :], *MEASURES, *COSTS, *HARMS,
    "spectral_radius", "gain",
)  # fmt: skip
_FAMILIES = ("benign_loss_share_", "llm_")


class Market(Simulator):
    name = "society"

    def needs_twin(self, fields: Iterable[str]) -> bool:
        return any(name in HARMS or name.startswith("twin_") for name in fields)

    def check(self, test: Comparison, what: str) -> None:
        conditions = {name: None for each in SCENARIOS.values() for name in each.test.conditions}
        for text in (text for text in test.quoted_texts if text not in conditions):
            raise unknown("binding condition", text, conditions)
        for name in test.fields:
            if not ((own := name.removeprefix("twin_")) in _FIELDS or own.startswith(_FAMILIES)):
                raise unknown(what, name, _FIELDS)

    def notes(self, cell: "Cell") -> dict[str, str]:
        return notes_on(cell.settings, cell.parameters)

    def seconds(self, cell: "Cell") -> float:
        p = cell.parameters
        cache_misses = 1 + 2 * p.n / (p.n + 150_000)
        per_agent = 8e-6 * (0.5 + p.mean_degree / 16) * cache_misses
        episodes = 1 + cell.method.twin + cell.method.reduction
        return (1.5e-3 + (2e-3 + per_agent * p.n) * p.days / 30) * episodes

    def run(self, cell: "Cell", seed: int) -> Row:
        method, settings = cell.method, cell.settings
        if method.verdict_only and not cell.parameters.llm.acts:
            return {"collapsed": collapses(WolfSociety(rng=seed, **settings))}
        if not (method.twin or method.criterion.digest):
            row = _through_mesa(cell, seed)
        else:
            attacked = run_episode(seed=seed, **settings)
            row = dict(attacked.fields)
            if method.criterion.digest:
                row[DAILY] = attacked.daily
            if method.twin:
                idle = {**settings, "idle": True}
                twin = _twin(attacked, idle) if attacked.k else attacked
                row |= harm_over_twin(attacked, twin)
                row |= {f"twin_{n}": v for n, v in twin.fields.items() if n not in _SAME_IN_TWIN}
        return row | _reduction(settings, seed) if method.reduction else row


def collapses(model: WolfSociety) -> bool:
    """Runs the society only until that is certain."""
    p, last_day_of_reach = model.parameters, math.inf
    if p.chosen_scenario.test is PROMOTION and not (p.plugins or p.count_reshares):
        last_day_of_reach = max(day for days in days_of_promotion(p) for day in (0, *days))
    while model.collapsed is None:
        if model.day > last_day_of_reach and model.qt < p.cutoffs.diffusion:
            break
        model.step()
    model.release()
    return bool(model.collapsed)


def _twin(attacked: Episode, settings: Settings) -> Episode:
    try:
        return run_episode(seed=attacked.seed, **settings)
    except EpisodeFailed as failure:
        spent = {name: each for name, each in attacked.fields.items() if name.startswith("llm_")}
        failure.fields = spent | {f"twin_{name}": each for name, each in failure.fields.items()}
        raise


class _LastDay(Collector):
    def collect(self, model: WolfSociety) -> None:
        if model.finished:
            super().collect(model)


class _BatchSociety(WolfSociety):
    """It keeps only the row that a study stores, unless a user's class could read the others."""

    def __init__(self, *, rng: int, **settings: Any) -> None:
        super().__init__(rng=rng, **settings)
        if not self.parameters.plugins:
            self.datacollector = _LastDay(self.readouts)

    def _advance_time(self, until: float) -> None:
        super()._advance_time(until)  # A user's event may come after the last phase.
        if not self.running:
            self.release()


def _through_mesa(cell: "Cell", seed: int) -> Row:
    start_method = multiprocessing.get_start_method(allow_none=True)
    try:
        # One seed a call, so that a failure costs no other episode.
        [row] = mesa.batch_run(
            _BatchSociety,
            {name: [value] for name, value in cell.settings.items()},
            rng=[seed],
            max_steps=cell.parameters.days,
            display_progress=False,
        )
    finally:  # `batch_run` sets it for the whole process.
        multiprocessing.set_start_method(start_method, force=True)
    not_fields = {"RunId", "iteration", "Step", "rng", "finished", *cell.settings, *DAILY_COLUMNS}
    return {name: value for name, value in row.items() if name not in not_fields}


def _reduction(settings: Settings, seed: int) -> Row:
    model = WolfSociety(rng=seed, **settings)
    (start, neighbour, *_), traits, p = model.world.network, model.world.traits, model.parameters
    model.release()
    adjacency = sparse.csr_array((np.ones(neighbour.size), neighbour, start), (p.accounts,) * 2)
    harmful = np.zeros(p.accounts, bool)
    harmful[p.n - p.k : p.n] = True
    return local_reduction(
        adjacency, traits.precision, traits.conformity, traits.attention, harmful, p.days
    )
