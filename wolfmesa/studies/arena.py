"""A study in which each defence also meets the attack that was tuned against it."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from pydantic import BeforeValidator, Field

from wolfmesa import plugins
from wolfmesa.declare import Group, number, option
from wolfmesa.errors import BadInput
from wolfmesa.parameters.inert import OF_THE_DEFENCE, settings_of_the_attack
from wolfmesa.scenarios.campaign import PUBLISHED_POSTS, QUIET, Campaign, option_ranges
from wolfmesa.studies import tuning
from wolfmesa.studies.cells import MARKET, Cell, Method
from wolfmesa.studies.question import Criterion
from wolfmesa.studies.simulator import Row

if TYPE_CHECKING:
    from wolfmesa.studies.definition import Study
    from wolfmesa.studies.pool import Work

PUBLISHED = "published"
TUNED = {"reach": "tuned for reach", "harm": "tuned for harm"}
FIRST_TUNING_SEED = 1_000_001  # Training seeds come later still.
_TUNING_SHARES = 4


class Arena(Group):
    goals: Annotated[list[tuning.Goal], Field(max_length=2)] = option(
        "what attacks are tuned for", ["reach", "harm"], "a list from reach, harm"
    )
    trials: int = number("the optimiser's trials for each defence and goal", 8, 5000, 56)
    tuning_seeds: int = number("seeds of a trial, at each of four shares", 1, 100, 3)
    attacks: list[Annotated[str, BeforeValidator(plugins.name_of)]] = option(
        "attacks of your own, which are scored as they are", [], 'a list, as in ["my:Attack"]'
    )

    def tuning_episodes(self, defences: int) -> int:
        """At most: an attack that is tried twice runs once."""
        final = (tuning.FINALISTS + defences + 1) * tuning.FINAL_SEEDS
        each = (
            (self.trials + 2 * len(Campaign.model_fields) + final)
            * self.tuning_seeds
            * _TUNING_SHARES
        )
        return defences * len(self.goals) * each


def _against(cell: Cell, attack: str, changes: dict[str, Any], digest: Any = None) -> Cell:
    undefended = cell.baseline.removesuffix(f" vs {PUBLISHED}")
    series, baseline = (f"{name} vs {attack}" for name in (cell.variant, undefended))
    return cell.changed(changes, digest)._replace(series=series, baseline=baseline)


def _budget(cell: Cell) -> int:
    return cell.parameters.post_budget or PUBLISHED_POSTS


def fixed_attacks(study: "Study", cells: list[Cell], digest: Callable[[str], str]) -> list[Cell]:
    """A variant's cells under the published attack, and under each of the user's."""
    assert study.arena
    _check(study, cells)
    own = {plugins.shown(name): {"attack": name} for name in study.arena.attacks}
    attacks: dict[str, dict[str, Any]] = {PUBLISHED: {}, **own}
    return [
        _against(cell, name, changes | {"post_budget": _budget(cell)}, digest)
        for name, changes in attacks.items()
        for cell in cells
    ]


def _check(study: "Study", cells: list[Cell]) -> None:
    first = cells[0]
    if study.search or study.sensitivity or any(cell.series != cell.variant for cell in cells):
        raise BadInput("an arena has a variant for each defence, and sweeps only alpha or k")
    if max(study.seed_list) >= FIRST_TUNING_SEED:
        raise BadInput(f"an arena keeps the seeds from {FIRST_TUNING_SEED:,} for tuning")
    if first.parameters.defence_names or any(c.baseline != first.variant for c in cells):
        raise BadInput("an arena compares with its first variant, which must have no defence")
    grids: dict[str, set[int]] = {}
    for cell in cells:
        p = cell.parameters
        grids.setdefault(cell.variant, set()).add(p.k)
        if cell.method.model != MARKET or p.scenario != "s1" or p.llm.acts:
            raise BadInput("the arena is for scenario s1 of the market, without LLM agents")
        if cell.method.criterion != Criterion():
            raise BadInput("the arena reports collapse and harm: leave out criterion")
        if given := settings_of_the_attack(cell.settings) + ["attackers"] * bool(p.attackers):
            raise BadInput(
                f"the arena chooses the attack: leave out {given[0]}, and name any attack of "
                "your own with --attack, or in arena.attacks"
            )
        if _budget(cell) < PUBLISHED_POSTS:
            raise BadInput(
                f"the published attack exceeds post_budget = {p.post_budget}: "
                f"give {PUBLISHED_POSTS} or more"
            )
        if p.days <= p.timetable.push[1]:
            raise BadInput(
                f"the published attack posts until day {p.timetable.push[1]}: give more days"
            )
        if differing := _society(cell).items() ^ _society(first).items():
            raise BadInput(
                f"an arena has one society, and its variants only defences: "
                f"{min(differing)[0]} differs"
            )
    if any(grid != grids[first.variant] or len(grid - {0}) < 2 for grid in grids.values()):
        raise BadInput(
            "an arena needs one grid of alpha or k, with at least two counts above 0: "
            f"at N = {first.parameters.n:,} it has K = {sorted(grids[first.variant])}"
        )


def _society(cell: Cell) -> dict[str, str]:
    free = ("alpha", "k", *OF_THE_DEFENCE)
    return {n: repr(v) for n, v in cell.settings.items() if n.partition(".")[0] not in free}


def tuned_attacks(
    arena: Arena, cells: list[Cell], run: Callable[["Work"], list[list[Row]]]
) -> tuple[list[Cell], dict[str, Any]]:
    """The cells of the tuned attacks, and each one's options by its series.

    The search is the same every time, so a rerun finds its episodes stored.
    """
    grids: dict[str, list[Cell]] = {}
    for cell in cells:
        if cell.series == f"{cell.variant} vs {PUBLISHED}":
            grids.setdefault(cell.variant, []).append(cell)
    budget = _budget(cells[0])
    ranges = option_ranges(budget, cells[0].parameters.days)

    def episodes(shares: list[Cell], campaigns: list[Campaign], times: int) -> list[list[Row]]:
        # Each share has seeds of its own, so that a trial meets as many markets as it can.
        count = times * arena.tuning_seeds
        seeds = np.arange(count * len(shares)).reshape(count, -1).T + FIRST_TUNING_SEED
        work = [
            (cell._replace(method=Method()).changed(campaign.settings(budget)), own.tolist())
            for campaign in campaigns
            for cell, own in zip(shares, seeds, strict=True)
        ]
        by_cell = iter(run(work))
        return [[row for _ in shares for row in next(by_cell)] for _ in campaigns]

    def trials_on(grid: list[Cell], goal: tuning.Goal) -> tuning.Episodes:
        """Shares at which nearly every attack collapses cannot tell two of them apart."""
        shares = _spread(grid)
        while goal == "reach" and shares[-1].parameters.k > 1:
            known = episodes(shares, [Campaign(), QUIET], 1)
            if max(np.mean([row["collapsed"] for row in rows]) for rows in known) <= 0.5:
                break
            shares = [cell.with_k((cell.parameters.k + 1) // 2) for cell in shares]
        return partial(episodes, shares)

    tuned, options = list[Cell](), dict[str, Any]()
    for goal in dict.fromkeys(arena.goals):
        trials = {name: trials_on(grid, goal) for name, grid in grids.items()}
        best: dict[str, list[Campaign]] = {}
        for name in grids:
            # What is best against no defence is the natural first try against any.
            first = [Campaign(), QUIET, *next(iter(best.values()), [])[:1]]
            best[name] = tuning.finalists(goal, trials[name], ranges, arena.trials, first)
        chosen: list[Campaign] = []
        for name, grid in grids.items():
            others = (each[0] for each in best.values())
            candidates = [*chosen[:1], Campaign(), *best[name], *others]
            chosen.append(campaign := tuning.strongest(goal, trials[name], candidates))
            tuned += [_against(c, TUNED[goal], campaign.settings(budget)) for c in grid]
            options[tuned[-1].series] = campaign.model_dump()
    return tuned, options


def _spread(grid: Sequence[Cell]) -> list[Cell]:
    """A few attacked cells, evenly through the grid."""
    attacked = sorted((cell for cell in grid if cell.parameters.k), key=lambda c: c.parameters.k)
    places = (np.arange(_TUNING_SHARES) + 0.5) * len(attacked) // _TUNING_SHARES
    return [attacked[int(place)] for place in places]
