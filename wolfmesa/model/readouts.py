"""Judges each day, and gives the figures of the day and of the episode as Python values."""

from typing import Any

from wolfmesa.agents.population import Population
from wolfmesa.agents.promotion import COUNTED
from wolfmesa.agents.seller import Seller
from wolfmesa.engine import readouts
from wolfmesa.engine.kernel_parameters import pack
from wolfmesa.engine.timetable import Windows
from wolfmesa.engine.world import World
from wolfmesa.errors import BadInput
from wolfmesa.estimate.information import MEASURES, information_measures
from wolfmesa.extension import Extension
from wolfmesa.parameters import Parameters
from wolfmesa.scenarios.collapse import Cutoffs

FIGURES: tuple[str, ...] = readouts.DAY.names or ()
DAILY_COLUMNS = FIGURES[: FIGURES.index("severity")]
SETTING = ("n", "k", "alpha", "realised_alpha", "seed")


def _tested_windows(p: Parameters, population: Population) -> Windows:
    """Those that the attackers keep to, which their own options may have moved."""
    names, harmful = p.chosen_scenario.test.windows, population.cohorts[len(population.roles) :]
    kept = [each.options for each in harmful if each.size and issubclass(each.agent_class, Seller)]
    if len({tuple(getattr(windows, name) for name in names) for windows in kept}) > 1:
        raise BadInput(
            f"the collapse test of {p.scenario} needs one {' and one '.join(names)}: "
            "give all attackers the same"
        )
    return kept[0] if kept else p.timetable


class Readouts:
    """It holds no large array, so it stays readable once the society is released."""

    def __init__(
        self, p: Parameters, population: Population, world: World, extensions: list[Extension]
    ) -> None:
        self.days_read, self.extensions = 0, extensions
        self._morning = readouts.blank_days(1)[0]
        self._morning["day"] = -1
        for name in ("price", "fundamental", "spread"):
            self._morning[name] = world.market.assets[name][p.target_index]
        self._setting = {
            **dict(zip(SETTING, (p.n, p.k, p.alpha, p.k / p.n, world.seed), strict=True)),
            "n_edges": world.trust.initial.neighbour.size // 2,
            **{name: population.count(cls) for name, cls in COUNTED.items()},
        }
        self.follow(p, population, world)

    def follow(self, p: Parameters, population: Population, world: World) -> None:
        """Take on these parameters, from today."""
        self.days, self.decisions = world.history
        self._test, self._cohorts = p.chosen_scenario.test, population.benign
        self._terms = pack(Cutoffs, p.cutoffs), pack(Windows, _tested_windows(p, population))
        # These need the whole episode, so they are filled in on its last day.
        self._summary: dict[str, Any] = dict.fromkeys(
            (*MEASURES, *(f"benign_loss_share_{role}" for role in population.roles))
        )
        self._sum_up_if_finished(world)

    def read_day(self, world: World) -> None:
        readouts.read_out(world)
        self._test.judge(world, *self._terms)
        self.days_read += 1
        self._sum_up_if_finished(world)

    def _sum_up_if_finished(self, world: World) -> None:
        self.finished = self.days_read == len(self.days)
        if not self.finished:
            return
        self._summary |= information_measures(self.decisions)
        equity, capital = world.portfolios.equity, world.portfolios.capital
        for cohort in self._cohorts:
            if (paid_in := capital[cohort.rows].sum()) > 0:
                kept = equity[cohort.rows].clip(min=0).sum() / (paid_in / cohort.size)
                self._summary[f"benign_loss_share_{cohort.role}"] = float(1 - kept / cohort.size)

    def figures(self, days_read: int) -> dict[str, Any]:
        """As they stood after so many days."""
        today = self.days[days_read - 1] if days_read else self._morning
        row = dict(zip(FIGURES, today.item(), strict=True))
        row["collapse_day"] = row["collapse_day"] if row["collapsed"] else None
        row["binding"] = None if row["binding"] < 0 else [*self._test.conditions][row["binding"]]
        return row

    def other_fields(self) -> dict[str, Any]:
        fields = self._setting | self._summary
        for extension in self.extensions:
            own = extension.fields()
            if taken := [name for name in own if name in fields or name in FIGURES]:
                raise BadInput(f"an episode already has a field {taken[0]!r}: name yours otherwise")
            fields.update(own)
        return fields

    def episode_fields(self) -> dict[str, Any]:
        """The episode's fields so far."""
        figures, others = self.figures(self.days_read), self.other_fields()
        so_far = {name: figures[name] for name in FIGURES[len(DAILY_COLUMNS) :]}
        return {name: others[name] for name in SETTING} | so_far | others
