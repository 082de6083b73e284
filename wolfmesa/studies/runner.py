"""Runs a study into a folder, computing only the episodes that are not there yet."""

import math
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd
from tqdm import tqdm

from wolfmesa.errors import BadInput, Stopped
from wolfmesa.estimate.criterion import comparison
from wolfmesa.parameters import DEFAULT_SEED, check_seed
from wolfmesa.studies import tuning
from wolfmesa.studies.arena import Arena, tuned_attacks
from wolfmesa.studies.cells import Cell, Method
from wolfmesa.studies.chunks import CHUNK_SECONDS
from wolfmesa.studies.definition import Study, searching
from wolfmesa.studies.episodes import load_results
from wolfmesa.studies.loading import load_study
from wolfmesa.studies.manifest import Manifest
from wolfmesa.studies.pool import Work, WorkerPool, open_pool
from wolfmesa.studies.question import stored_as
from wolfmesa.studies.refine import missing_cells
from wolfmesa.studies.search import Boundary, Probes, search_boundary, typical_episodes
from wolfmesa.studies.simulator import Row
from wolfmesa.studies.store import Finished, Folder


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
    """Run a study into a results folder. Episodes that the folder already has are not run again.

    `study` is a `Study`, a built-in one's name, or a file. `workers` is the number of processes, by
    default one for each core, and `scheduler` is the address of a Dask cluster to use instead.
    """
    study = study if isinstance(study, Study) else load_study(study)
    with study.own_modules(), open_pool(workers, scheduler) as pool:
        study = study.with_current_code()
        study.point_out_inert_settings()
        fill_folder(study, folder, pool, progress)


def fill_folder(
    study: Study,
    folder: str | Path,
    pool: WorkerPool,
    progress: bool = True,
    neighbours: Iterable[Path] = (),
) -> None:
    """Episodes that any of the neighbouring folders has are copied from there."""
    store = Folder(folder)
    for cell in study.cells:
        cell.parameters.llm.require_endpoint()
    pool.expect(study.cells)
    with store.claimed("cells", tell) as before:
        manifest = Manifest(store, study, before)
        for neighbour in neighbours:
            _copy_missing(study.cells, Folder(neighbour), store)
        with progress_bar(study.title, progress) as bar:
            (_search_each if study.search else _run_grid)(study, store, manifest, pool, bar)


def progress_bar(title: str, shown: bool = True) -> Any:
    # A log file gets a line now and then; a terminal, a live bar.
    interval = 0.2 if sys.stderr.isatty() else 10
    return tqdm(
        desc=title[:40], unit=" episodes", disable=not shown, mininterval=interval, delay=1e-3
    )


def _missing(cells: list[Cell], finished: Finished) -> Work:
    """Cells with one id may stand in several series, but their episodes run once."""
    work: dict[str, tuple[Cell, dict[int, None]]] = {}
    for cell in cells:
        stored = finished.get(cell.id, {})
        if seeds := [seed for seed in cell.seeds if seed not in stored]:
            work.setdefault(cell.id, (cell, {}))[1].update(dict.fromkeys(seeds))
    return [(cell, list(seeds)) for cell, seeds in work.values()]


def _copy_missing(cells: list[Cell], source: Folder, store: Folder) -> None:
    if rows := source.rows_of({cell.id for cell in cells}):
        missing = {(c.id, seed) for c, seeds in _missing(cells, store.finished()) for seed in seeds}
        if rows := [row for row in rows if (row["cell"], row["seed"]) in missing]:
            store.add(rows)


def _count(work: Work) -> int:
    return sum(len(seeds) for _, seeds in work)


def _run_grid(study: Study, store: Folder, manifest: Manifest, pool: WorkerPool, bar: Any) -> None:
    planned = study.cells + _tuned(study, store, manifest, pool, bar)
    cells, new, bar.total = list[Cell](), planned, bar.n
    while new:
        cells += new
        manifest.write(cells, pending=planned if study.refine else [])
        work = _missing(new, store.finished(tell))
        bar.total += _count(work)
        if stored := _count(_missing(new, {})) - _count(work):
            tell(f"{store.path}: {stored:,} episodes are already stored, {_count(work):,} to run")
        for rows in pool.run(work):
            store.add(rows)
            bar.update(len(rows))
            _refuse_unfit_criteria(rows, new)
        if not study.refine:
            return
        new = missing_cells(cells, load_results(store.path, quietly=True), study.search_up_to)
    manifest.write(cells, pending=[])


def _tuned(
    study: Study, store: Folder, manifest: Manifest, pool: WorkerPool, bar: Any
) -> list[Cell]:
    """The cells that an arena adds. Its trials are stored, but are no part of the study's table."""
    if not study.arena:
        return []
    manifest.write(study.cells, pending=study.cells)
    finished = store.finished(tell, tuning.FIELDS)
    if stored := sum(map(len, finished.values())):
        tell(f"{store.path}: the search starts again, and reuses any of {stored:,} stored episodes")

    def run(work: Work) -> list[list[Row]]:
        missing = _missing([cell._replace(seeds=seeds) for cell, seeds in work], finished)
        _keep(_without_failures(pool.run(missing)), store, finished, bar)
        return [[finished[cell.id][seed] for seed in seeds] for cell, seeds in work]

    # An attack that breaks its budget is refused now, and not after the search.
    run([(cell, cell.seeds) for cell in study.cells if cell.parameters.attack])
    cells, options = tuned_attacks(study.arena, study.cells, run)
    manifest.add(tuned=options)
    return cells


def _keep(chunks: Iterator[list[Row]], store: Folder, finished: Finished, bar: Any) -> None:
    for rows in _gathered(chunks):
        store.add(rows)
        bar.update(len(rows))
        for row in rows:
            finished[row["cell"]][row["seed"]] = row


def _refuse_unfit_criteria(rows: list[Row], cells: list[Cell]) -> None:
    """With the first episodes, and not only in the report."""
    for cell in cells:
        if cell.id == rows[0]["cell"]:
            _collapses(rows[:1], cell)


def _collapses(rows: list[Row], cell: Cell) -> list[bool]:
    test = comparison(stored_as(cell.method.criterion.text))
    if test.text == "collapsed" or any(row.get("error") for row in rows):
        return [row["collapsed"] for row in rows]
    return list(test.met_by(pd.DataFrame(rows)))


def _search_each(
    study: Study, store: Folder, manifest: Manifest, pool: WorkerPool, bar: Any
) -> None:
    """A search is the same every time, so a rerun finds its episodes stored."""
    probed: dict[tuple[str, str], tuple[Cell, list[int]]] = {}
    tests = (comparison(stored_as(cell.method.criterion.text)) for cell in study.cells)
    finished = store.finished(tell, {field for test in tests for field in test.fields})
    pending = list(study.cells)

    def run(probes: Probes) -> list[bool]:
        for cell, seed in probes:
            probed.setdefault((cell.series, cell.id), (cell, []))[1].append(seed)
        new = [(cell, seed) for cell, seed in probes if seed not in finished[cell.id]]
        _keep(run_probes(new, pool), store, finished, bar)
        rows = [finished[cell.id][seed] for cell, seed in probes]
        return _collapses(rows, probes[0][0])

    def describe() -> None:
        manifest.write([cell._replace(seeds=seeds) for cell, seeds in probed.values()], pending)

    describe()
    while pending:
        try:
            search_boundary(pending[0], run, study)
            del pending[0]
        finally:
            describe()


def _gathered(chunks: Iterator[list[Row]]) -> Iterator[list[Row]]:
    """About a second's rows at a time: a file costs as much as a small episode."""
    waiting, since = list[Row](), time.monotonic()
    try:
        for rows in chunks:
            waiting += rows
            if time.monotonic() - since > CHUNK_SECONDS:
                yield waiting
                waiting, since = [], time.monotonic()
    except (Stopped, BadInput, KeyboardInterrupt):
        yield from [waiting] if waiting else []
        raise
    yield from [waiting] if waiting else []


def run_probes(probes: Probes, pool: WorkerPool) -> Iterator[list[Row]]:
    return _without_failures(pool.run([(cell, [seed]) for cell, seed in probes]))


def _without_failures(chunks: Iterator[list[Row]]) -> Iterator[list[Row]]:
    errors: list[str] = []  # The round is finished first: its replies may be paid for.
    for rows in chunks:
        yield rows
        errors += [row["error"] for row in rows if row["error"]]
    if errors:
        raise Stopped(f"an episode failed, so the search cannot go on: {errors[0]}")


def find_boundary(
    *,
    precision: float = 0.05,
    max_alpha: float | None = None,
    max_episodes: int | None = None,
    seed: int = DEFAULT_SEED,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
    **settings: Any,
) -> Boundary:
    """Find the harmful share at which half of the episodes collapse, to ±`precision` of its value.

    `settings` are those of `run_episode`, and may also name a `model`, a `criterion`, and
    `twin=True`. Seeds count up from `seed`. The result has `alpha_c` with its 95% interval from
    `low` to `high`, the count `k_c`, the number of `episodes` that were run, and a `status`.
    """
    study = searching(settings, precision, max_alpha, max_episodes)
    return boundary_of(study, check_seed(seed), workers, scheduler, progress)


def boundary_of(
    study: Study, first_seed: int, workers: int | None, scheduler: str | None, progress: bool
) -> Boundary:
    [cell] = study.cells
    if cell.method == Method():
        cell = cell._replace(method=Method(verdict_only=True))
    study.point_out_inert_settings()
    with open_pool(workers, scheduler) as pool, progress_bar("Searching", progress) as bar:
        pool.expect([cell])

        def run(probes: Probes) -> list[bool]:
            of_seed = {row["seed"]: row for rows in run_probes(probes, pool) for row in rows}
            bar.update(len(probes))
            rows = [of_seed[seed] for _, seed in probes]
            return _collapses(rows, probes[0][0])

        return search_boundary(cell, run, study, first_seed)


def still_to_run(study: Study, folder: str | Path | None = None) -> list[tuple[Cell, int]]:
    """Each cell with its number of episodes; for a search, a typical number."""
    if study.search:
        return [(cell, typical_episodes(cell.parameters.n, study)) for cell in study.cells]
    finished = Folder(folder).finished() if folder else {}
    needs = [(cell, len(seeds)) for cell, seeds in _missing(study.cells, finished)]
    if study.arena and (needs or not (folder and _has_tuned(study.arena, Folder(folder)))):
        # The tuned attacks are not known yet, so any other stored episode is taken for theirs.
        grid = len(study.cells) // (1 + len(study.arena.attacks)) * len(study.seed_list)
        tuned = study.arena.tuning_episodes(len(study.variants)) + len(study.arena.goals) * grid
        fixed = {cell.id for cell in study.cells}
        stored = sum(len(seeds) for cell, seeds in finished.items() if cell not in fixed)
        needs.append((study.cells[-1], max(tuned - stored, grid)))
    return needs


def _has_tuned(arena: Arena, store: Folder) -> bool:
    with suppress(BadInput, KeyError):
        manifest = store.manifest()
        same = manifest["study"]["arena"] == arena.model_dump()
        return same and "tuned" in manifest and not manifest["pending"]
    return False


def forecast(study: Study, folder: str | Path) -> tuple[int, int, float]:
    """A study's episodes, how many are not stored yet, and their seconds on one core here.

    The seconds are NaN where only running the model can tell.
    """
    needs = still_to_run(study, folder)
    total = sum(count for _, count in still_to_run(study))
    episodes = sum(count for _, count in needs)
    with study.own_modules():
        seconds = sum(count * (cell.simulation_seconds or math.nan) for cell, count in needs)
    waiting = sum(count * cell.llm_forecast.seconds for cell, count in needs)
    started = time.process_time()
    sum(math.tanh(i * 1e-6) for i in range(200_000))
    slowness = (time.process_time() - started) / 0.02
    return total, episodes, seconds * slowness + waiting
