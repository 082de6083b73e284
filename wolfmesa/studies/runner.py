"""Runs a study into a folder, computing only the episodes that are not there yet."""

import itertools
import math
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from tqdm import tqdm

from wolfmesa.errors import Stopped
from wolfmesa.parameters import DEFAULT_SEED, check_seed
from wolfmesa.studies.cells import Cell
from wolfmesa.studies.chunks import Row
from wolfmesa.studies.definition import Study, searching
from wolfmesa.studies.loading import load_study
from wolfmesa.studies.pool import Work, WorkerPool, open_pool
from wolfmesa.studies.search import Boundary, search_boundary, typical_episodes
from wolfmesa.studies.store import Folder, cell_entry


def tell(line: str) -> None:
    tqdm.write(line, file=sys.stderr)


def run_study(
    study: Study | str | Path,
    folder: str | Path,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = True,
) -> None:
    """Bring a results folder up to date with a study, given by name, by file or as a `Study`."""
    study = study if isinstance(study, Study) else load_study(study)
    study.point_out_inert_settings()
    with open_pool(workers, scheduler) as pool:
        fill_folder(study, folder, pool, progress)


def fill_folder(study: Study, folder: str | Path, pool: WorkerPool, progress: bool = True) -> None:
    store, cells = Folder(folder), study.cells
    for cell in cells:
        cell.parameters.llm.require_endpoint()
    with store.claimed("cells") as before:
        known: dict[str, Any] = before.get("parameters", {})

        def describe(listed: list[tuple[Cell, dict[str, Any]]]) -> None:
            known.update({cell.id: cell.parameters.model_dump(mode="json") for cell, _ in listed})
            store.describe(
                study=study.model_dump(),
                seeds=[] if study.search else list(study.seed_list),
                varied=sorted({name for cell in cells for name in cell.settings}),
                cells=[cell_entry(cell) | more for cell, more in listed],
                parameters=known,
            )

        describe([] if study.search else [(cell, {}) for cell in cells])
        finished = store.finished(tell)
        with progress_bar(study.title, progress) as bar:
            if study.search:
                _search_each(study, store, finished, pool, bar, describe)
            else:
                _run_grid(study, store, finished, pool, bar)


def progress_bar(title: str, shown: bool = True) -> Any:
    # A log file gets a line now and then; a terminal, a live bar.
    interval = 0.2 if sys.stderr.isatty() else 10
    return tqdm(
        desc=title[:40], unit=" episodes", disable=not shown, mininterval=interval, delay=1e-3
    )


def _missing(study: Study, finished: dict[str, dict[int, bool]]) -> tuple[Work, int, float]:
    """The work left, how many episodes that is, and roughly how many seconds of one core."""
    work: Work = []
    episodes, seconds, seeds = 0, 0.0, study.seed_list
    for cell in {cell.id: cell for cell in study.cells}.values():
        stored = finished.get(cell.id, {})
        if count := sum(seed not in stored for seed in seeds):
            work.append((cell, itertools.filterfalse(stored.__contains__, seeds)))
            episodes, seconds = episodes + count, seconds + count * cell.seconds
    return work, episodes, seconds


def _run_grid(study: Study, store: Folder, finished: Any, pool: WorkerPool, bar: Any) -> None:
    work, bar.total, seconds = _missing(study, finished)
    if stored := len({cell.id for cell in study.cells}) * len(study.seed_list) - bar.total:
        tell(f"{store.path}: {stored:,} episodes are already stored, {bar.total:,} to run")
    for rows in pool.run(work, seconds):
        store.add(rows)
        bar.update(len(rows))


def _search_each(
    study: Study,
    store: Folder,
    finished: Any,
    pool: WorkerPool,
    bar: Any,
    describe: Callable[..., None],
) -> None:
    """A search is the same every time, so a rerun finds its episodes stored."""
    probed: dict[tuple[str, str], tuple[Cell, dict[str, list[int]]]] = {}

    def run(probes: list[tuple[Cell, int]]) -> list[bool]:
        for cell, seed in probes:
            _, listed = probed.setdefault((cell.series, cell.id), (cell, {"seeds": []}))
            listed["seeds"].append(seed)
        new = [(cell, seed) for cell, seed in probes if seed not in finished[cell.id]]
        for rows in run_probes(new, pool):
            store.add(rows)
            bar.update(len(rows))
            for row in rows:
                finished[row["cell"]][row["seed"]] = row["collapsed"]
        return [finished[cell.id][seed] for cell, seed in probes]

    try:
        for cell in study.cells:
            search_boundary(cell, run, study)
    finally:
        describe(list(probed.values()))


def run_probes(probes: list[tuple[Cell, int]], pool: WorkerPool) -> Iterator[list[Row]]:
    seconds = sum(cell.seconds for cell, _ in probes)
    errors: list[str] = []  # The round is finished first: its replies may be paid for.
    for rows in pool.run([(cell, [seed]) for cell, seed in probes], seconds):
        yield rows
        errors += [row["error"] for row in rows if row["error"]]
    if errors:
        raise Stopped(f"an episode failed, so the search cannot go on: {errors[0]}")


def find_boundary(
    *,
    precision: float = 0.05,
    largest_alpha: float | None = None,
    most_episodes: int | None = None,
    seed: int = DEFAULT_SEED,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
    **settings: Any,
) -> Boundary:
    """Find α_c for one setting, to ±`precision` of its value. Seeds count up from `seed`."""
    study = searching(settings, precision, largest_alpha, most_episodes)
    [cell], first_seed = study.cells, check_seed(seed)
    study.point_out_inert_settings()
    with open_pool(workers, scheduler) as pool, progress_bar("Searching", progress) as bar:

        def run(probes: list[tuple[Cell, int]]) -> list[bool]:
            outcomes = {
                row["seed"]: row["collapsed"] for rows in run_probes(probes, pool) for row in rows
            }
            bar.update(len(probes))
            return [outcomes[seed] for _, seed in probes]

        return search_boundary(cell, run, study, first_seed)


def still_to_run(study: Study, folder: str | Path | None = None) -> list[tuple[Cell, int]]:
    """Each cell with its number of episodes; for a search, a typical number."""
    if study.search:
        return [(cell, typical_episodes(cell.parameters.n, study)) for cell in study.cells]
    work, _, _ = _missing(study, Folder(folder).finished() if folder else {})
    return [(cell, sum(1 for _ in seeds)) for cell, seeds in work]


def forecast(study: Study, folder: str | Path) -> tuple[int, int, float]:
    """A study's episodes, how many are not stored yet, and their seconds on one core here."""
    needs = still_to_run(study, folder)
    total = sum(count for _, count in still_to_run(study))
    episodes = sum(count for _, count in needs)
    seconds = sum(count * cell.simulation_seconds for cell, count in needs)
    waiting = sum(count * cell.llm_forecast.seconds for cell, count in needs)
    started = time.process_time()
    sum(math.tanh(i * 1e-6) for i in range(200_000))
    slowness = (time.process_time() - started) / 0.02
    return total, episodes, seconds * slowness + waiting
