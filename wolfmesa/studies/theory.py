"""What the closed form of diffusion says of a setting: its boundary, and its accounts."""

import warnings
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from wolfmesa.engine import reach
from wolfmesa.engine.graphs import DroppedWarning, dropped_from, graph_of
from wolfmesa.engine.state import Array
from wolfmesa.errors import BadInput
from wolfmesa.model.seats import posters, promotion_days, routes_in, seats_of
from wolfmesa.parameters import Parameters, Settings
from wolfmesa.parameters.settings import flatten, override
from wolfmesa.scenarios.collapse import PROMOTION

_ACCOUNTS_AT_ONCE = 500_000  # Over all the generated graphs of one estimate.
_SEEDS, _PLACEMENTS = 40, 400
_ARCS_VISITED = 100_000_000  # Over all placements, which bounds the time on a large network.


def _require_closed_form(p: Parameters) -> None:
    faults = {
        "a defence": p.defence_names,
        "an adaptive network": p.rewire_below,
        "count_reshares": p.count_reshares,
        f"scenario {p.scenario}, where diffusion does not decide": p.chosen_scenario.test
        != PROMOTION,
        "an attack of your own": any(":" in name for name in p.attack_counts()),
        "attack_options": p.attack_options,
        "idle attackers": p.idle,
        "no day of promotion": not promotion_days(p),
        "messages too quiet to pass reach_threshold": p.reach_threshold
        >= min(
            p.timetable.at("leader_intensity"),
            p.timetable.at("bot_intensity") * min(1, p.relay_intensity),
        ),
    }
    for name in (name for name, present in faults.items() if present):
        raise BadInput(f"the closed form of diffusion does not hold with {name}: simulate that")


class Diffusion:
    """One setting, for any K."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self.p = flatten(settings), Parameters(**settings)
        _require_closed_form(self.p)
        if self.p.network:
            self._settings["network"] = self.p.network
        self._graph = cache(self._graph_and_routes)

    def _graph_and_routes(self, seed: int) -> tuple[Array, reach.Routes]:
        edges = graph_of(self.p, seed)
        return edges, routes_in(self.p, edges)

    def routes(self, seed: int = 1) -> reach.Routes:
        return self._graph(1 if self.p.network else seed)[1]

    def attacks(self, k: int, seeds: int) -> Iterator[tuple[Array, Array, Array]]:
        """For each seed: the hazards, what each account passes on, and which accounts count."""
        p = Parameters(**override(self._settings, {"k": k}))
        leading, relayed = posters(p)
        for seed in range(1, seeds + 1):
            edges, routes = self._graph(1 if p.network else seed)
            seats, counted = seats_of(p, seed, edges), np.ones(p.accounts)
            if not p.counts_everyone:
                counted[seats] = 0
            yield *reach.hazards(routes, seats[leading], seats[relayed]), counted

    def q(self, k: int) -> float:
        """The median over seeds of the expected peak."""
        p = self.p
        seeds = _SEEDS if p.network else int(np.clip(_ACCOUNTS_AT_ONCE // p.n, 1, _SEEDS))
        reached = [-np.expm1(-hazard) @ counted for hazard, _, counted in self.attacks(k, seeds)]
        return min(1.0, float(np.median(reached)) / (p.n - k))

    def critical_count(self, max_alpha: float = 0.25) -> float:
        """The K at which q passes its cut-off; NaN if none up to `max_alpha` does."""
        q, cutoff, top = cache(self.q), self.p.cutoffs.diffusion, round(max_alpha * self.p.n)
        k = bisect_left(range(min(top + 1, self.p.n)), cutoff, key=q)
        if k > min(top, self.p.n - 1):
            return np.nan
        return k - (q(k) - cutoff) / (q(k) - q(k - 1))


def rank_accounts(**settings: Any) -> pd.DataFrame:
    """Rank the accounts of the `network` by what each could reach as a bot, and adds as a relay.

    Both are shares of all accounts. Its relays are those of the named `attackers`, or of `k` by the
    placement, or else of attacks just large enough for a collapse.
    """
    diffusion = Diffusion(settings)
    if not (p := diffusion.p).network:
        raise BadInput("accounts are ranked on a network of your own: give network")
    for note in dropped_from(p.network, settings):
        warnings.warn(note, DroppedWarning, stacklevel=2)
    routes, k = diffusion.routes(), p.k
    if not settings.keys() & {"attackers", "k", "alpha"}:
        critical = diffusion.critical_count()
        k = max(1, round(p.n / 4 if np.isnan(critical) else critical))
        while k + 1 < p.n / 2 and not posters(Parameters(**override(settings, {"k": k})))[1].any():
            k += 1  # Without a bot, nothing is relayed.
    placements = int(np.clip(_ARCS_VISITED // routes.sender.size, _SEEDS, _PLACEMENTS))
    lost = np.zeros(p.n)
    for hazard, passed_on, counted in diffusion.attacks(k, placements):
        lost += reach.owed_to_relays(routes, hazard, passed_on, counted) / placements
    table = pd.DataFrame(
        {
            "label": p.network.labels,
            "followers": np.diff(routes.start),
            "reach": reach.own_reach(routes, True, np.ones(p.n)) / p.n,
            "reach_relayed": lost / p.n,
        }
    )
    for rank, measure in (("watch_rank", "reach"), ("protect_rank", "reach_relayed")):
        table = table.sort_values([measure, "followers"], ascending=False, kind="stable")
        table[rank] = np.arange(1, p.n + 1)
    return table.sort_values("watch_rank", ignore_index=True)
