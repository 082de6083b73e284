"""Attaches a defence to a society, and keeps account of what it costs."""

import inspect

import numpy as np
from mesa.time import Schedule

from wolfmesa import plugins
from wolfmesa.defences.base import Controls, Defence, Surveillance
from wolfmesa.defences.builtin import BUILT_IN, Oracle
from wolfmesa.errors import BadInput
from wolfmesa.model import WolfSociety

COSTS = ("benign_accounts_muted", "harmful_accounts_muted", "trading_days_halted")


class Watch:
    def __init__(self, model: WolfSociety) -> None:
        self.model, parameters, world = model, model.parameters, model.world
        self.defence = (
            BUILT_IN.get(parameters.defence) or plugins.load(parameters.defence, Defence)
        )()
        if type(self.defence).act is Defence.act or inspect.isgeneratorfunction(self.defence.act):
            raise BadInput(
                f"{parameters.defence!r} would do nothing: "
                "give it an act(self, seen, controls) that does not yield"
            )
        self.defence.options = parameters.defences
        account_of = np.argsort(world.accounts.key)
        self._number_of = np.argsort(account_of)
        self._benign, self._harmful = (
            slice(world.rules.benign),
            slice(world.rules.benign, parameters.n),
        )
        if isinstance(self.defence, Oracle):
            self.defence.harmful = self._number_of[self._harmful]
        self._controls = Controls(world.levers, account_of)
        self._first_prices = world.market.assets["price"].copy()
        self._ever_muted = np.zeros(parameters.accounts, bool)
        model.readouts.extra |= dict.fromkeys(COSTS, 0)
        model.schedule_recurring(
            self.patrol, Schedule(interval=1.0, start=1 / 8, count=parameters.days)
        )

    def patrol(self) -> None:
        world, costs = self.model.world, self.model.readouts.extra
        seen = Surveillance(world, self._number_of, self.model.day, self._first_prices)
        self.defence.act(seen, self._controls)
        self._controls.take_effect()
        self._ever_muted |= world.levers.muted
        costs["benign_accounts_muted"] = int(np.count_nonzero(self._ever_muted[self._benign]))
        costs["harmful_accounts_muted"] = int(np.count_nonzero(self._ever_muted[self._harmful]))
        costs["trading_days_halted"] += int(np.count_nonzero(world.levers.halted))
