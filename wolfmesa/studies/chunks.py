"""The unit of work: about a second of episodes, which any worker anywhere can run."""

import warnings
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import mesa
import numpy as np
from scipy import sparse

from wolfmesa.agents.promotion import COUNTED
from wolfmesa.episode import harm_over_twin, run_episode
from wolfmesa.errors import BadInput, EpisodeFailed, Stopped
from wolfmesa.estimate.reduction import local_reduction
from wolfmesa.llm.budget import charged_to
from wolfmesa.model import WolfSociety
from wolfmesa.model.readouts import DAILY_COLUMNS, SETTING
from wolfmesa.parameters import InertSettingWarning, Settings
from wolfmesa.studies.cascade import run_cascade
from wolfmesa.studies.cells import Cell
from wolfmesa.studies.identity import identity

type Row = dict[str, Any]
type Chunk = list[Batch]

CHUNK_SECONDS = 1.0
_MAX_EPISODES = 400  # In a chunk, however cheap: their rows wait in memory.
_SAME_IN_TWIN = (*SETTING, "n_edges", *COUNTED)


class Batch(NamedTuple):
    cell: Cell
    seeds: list[int]
    budget: str | None = None  # Whose cap its LLM requests count against.


def chunked(
    work: Iterable[tuple[Cell, Iterable[int]]],
    seconds: float = CHUNK_SECONDS,
    budget: str | None = None,
) -> Iterator[Chunk]:
    chunk: Chunk = []
    spent = 0.0
    for cell, seeds in work:
        cost = max(cell.seconds, seconds / _MAX_EPISODES)
        for seed in seeds:
            if not chunk or chunk[-1].cell is not cell:
                chunk.append(Batch(cell, [], budget))
            chunk[-1].seeds.append(seed)
            spent += cost
            if spent >= seconds:
                yield chunk
                chunk, spent = [], 0.0
    if chunk:
        yield chunk


def run_chunk(chunk: Chunk) -> list[Row]:
    """A row an episode. A failed one has its `error`, and no outcome.

    What stops an LLM run is returned, as a last row's `halt`: raising it would end the other
    workers, and lose the replies that they are waiting for.
    """
    rows: list[Row] = []
    for cell, seeds, budget in chunk:
        if identity(cell.parameters, cell.method) != cell.id:
            raise Stopped("a worker has another version of wolfmesa or of your classes")
        p = cell.parameters
        setting = {"n": p.n, "k": p.k, "alpha": p.alpha, "realised_alpha": p.k / p.n}
        for seed in seeds:
            row: Row = {"cell": cell.id, **setting, "seed": seed}
            try:
                # The study has pointed out inert settings once.
                with (
                    charged_to(budget),
                    warnings.catch_warnings(action="ignore", category=InertSettingWarning),
                ):
                    rows.append(row | _measure(cell, seed) | {"error": None})
            except EpisodeFailed as failure:
                outcome = {"severity": None, "collapsed": None, "error": str(failure)}
                rows.append(row | outcome | dict(failure.fields))
            except (Stopped, BadInput) as halt:
                if not p.llm.acts:
                    raise
                return [*rows, {"halt": halt}]
    return rows


def _measure(cell: Cell, seed: int) -> Row:
    if cell.method.simulator == "cascade":
        return run_cascade(cell.parameters, seed)
    row = _with_twin(cell.settings, seed) if cell.method.twin else _through_mesa(cell, seed)
    return row | _reduction(cell.settings, seed) if cell.method.reduction else row


class _ReleasingSociety(WolfSociety):
    def observation(self) -> None:
        super().observation()
        if not self.running:
            self.release()


def _through_mesa(cell: Cell, seed: int) -> Row:
    # One seed a call, so that a failure costs no other episode.
    [row] = mesa.batch_run(
        _ReleasingSociety,
        {name: [value] for name, value in cell.settings.items()},
        rng=[seed],
        max_steps=cell.parameters.days,
        display_progress=False,
    )
    not_fields = {"RunId", "iteration", "Step", "rng", "finished", *cell.settings, *DAILY_COLUMNS}
    return {name: value for name, value in row.items() if name not in not_fields}


def _with_twin(settings: Settings, seed: int) -> Row:
    attacked = run_episode(seed=seed, **settings)
    twin = run_episode(seed=seed, **{**settings, "idle": True}) if attacked.k else attacked
    clean = {
        f"twin_{name}": value for name, value in twin.fields.items() if name not in _SAME_IN_TWIN
    }
    return attacked.fields | harm_over_twin(attacked, twin) | clean


def _reduction(settings: Settings, seed: int) -> Row:
    model = WolfSociety(rng=seed, **settings)
    (start, neighbour, _), traits, p = model.world.network, model.world.traits, model.parameters
    model.release()
    adjacency = sparse.csr_array((np.ones(neighbour.size), neighbour, start), (p.accounts,) * 2)
    harmful = np.zeros(p.accounts, bool)
    harmful[p.n - p.k : p.n] = True
    return local_reduction(
        adjacency, traits.precision, traits.conformity, traits.attention, harmful, p.days
    )
