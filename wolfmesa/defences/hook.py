"""Runs a society's defences each morning, and keeps account of what they cost."""

from functools import reduce
from typing import TYPE_CHECKING, Any

import numpy as np

from wolfmesa.defences.base import Controls, Defence, Surveillance
from wolfmesa.defences.builtin import Oracle
from wolfmesa.engine.state import Array, Restrictions, no_restrictions
from wolfmesa.errors import BadInput
from wolfmesa.extension import Extension

if TYPE_CHECKING:
    from wolfmesa.model import WolfSociety

COSTS = ("benign_accounts_muted", "harmful_accounts_muted", "trading_days_halted")


def _stacked(one: Restrictions, other: Restrictions) -> Restrictions:
    return Restrictions(
        muted=one.muted | other.muted,
        relay_cap=np.minimum(one.relay_cap, other.relay_cap),
        label=one.label * other.label,
        halted=one.halted | other.halted,
    )


class DefenceHook(Extension):
    """Each defence has controls of its own, so that none can lift what another imposes."""

    def __init__(self, model: "WolfSociety") -> None:
        p = model.parameters
        self._row_of = np.argsort(model.world.accounts.key)  # By shuffled number.
        self._number_of = np.argsort(self._row_of)
        self._benign, self._harmful = slice(p.benign), slice(p.benign, p.n)
        self.harmful = self._number_of[self._harmful]  # Their numbers, which no defence is told.
        self._ever_muted = np.zeros(p.accounts, bool)
        self._costs = dict.fromkeys(COSTS, 0)
        self.defences: dict[str, Defence] = {}
        self._controls: dict[str, Controls] = {}
        self._named: dict[tuple[Any, ...], Array] = {}
        self.after_fork(model)

    def after_fork(self, model: "WolfSociety") -> None:
        """A defence that stays keeps its state. What a dropped one imposed ends with it."""
        before, self.defences = self.defences, {}
        for name, cls, options in model.parameters.configured_defences():
            stays = type(before.get(name)) is cls
            defence = self.defences[name] = before[name] if stays else cls.__new__(cls)
            defence.options = options  # First, so that its `__init__` can read them.
            if not stays:
                cls.__init__(defence)
                self._controls[name] = Controls(self._row_of, model.day)
            if isinstance(defence, Oracle):
                defence.harmful = self.harmful

    def fields(self) -> dict[str, int]:
        return self._costs

    def surveillance(self, model: "WolfSociety") -> Surveillance:
        """What a defence sees this morning."""

        def nodes_of(ids: tuple[Any, ...]) -> Array:
            if not (network := model.parameters.network):  # Nodes could give the attackers away.
                raise BadInput("a defence can name accounts only on a network of your own")
            if ids not in self._named:
                self._named[ids] = np.asarray(network.nodes_of(list(ids)), int)
            return self._named[ids]

        return Surveillance(model.world, self._number_of, model.day, nodes_of)

    def start_of_day(self, model: "WolfSociety") -> None:
        imposed = []
        for name, defence in self.defences.items():
            controls = self._controls[name]
            defence.act(self.surveillance(model), controls)
            imposed.append(controls._end_morning())
        today = reduce(_stacked, imposed or [no_restrictions(self._row_of.size)])
        model.restrict(today)
        self._ever_muted |= today.muted
        costs = self._costs
        costs["benign_accounts_muted"] = int(np.count_nonzero(self._ever_muted[self._benign]))
        costs["harmful_accounts_muted"] = int(np.count_nonzero(self._ever_muted[self._harmful]))
        costs["trading_days_halted"] += int(np.count_nonzero(today.halted))
