"""What a change of parameters does to a society that is under way."""

from types import FunctionType
from typing import TYPE_CHECKING, Any

import mesa
import numpy as np
from mesa.experimental.data_collection import BaseDataRecorder

from wolfmesa.agents.population import Population
from wolfmesa.declare import catalogue, is_fixed
from wolfmesa.engine import evidence, market, messages, readouts
from wolfmesa.engine.kernel_parameters import pack
from wolfmesa.engine.state import Array
from wolfmesa.engine.world import World
from wolfmesa.errors import BadInput
from wolfmesa.functions import values_read_by
from wolfmesa.model.grid import SocietyGrid
from wolfmesa.model.initialise import first_plans, first_traits
from wolfmesa.options import takers
from wolfmesa.parameters import Parameters, Settings
from wolfmesa.parameters.accounts import LISTS_OF_ACCOUNTS
from wolfmesa.parameters.classes import OPTION_TABLES
from wolfmesa.parameters.settings import flatten, override

if TYPE_CHECKING:
    from wolfmesa.model import WolfSociety


def check_copyable(model: "WolfSociety") -> None:
    """A copy shares its functions with the original, and so whatever they refer to."""

    def belongs(value: Any) -> bool:
        if isinstance(value, mesa.agentset.AbstractAgentSet | list | tuple):
            return belongs(next(iter(value), None))
        if isinstance(value, mesa.Agent | SocietyGrid):
            return value is model._built_grid or getattr(value, "model", None) is model
        return any(value is part for part in (model, *model.extensions))

    observers = filter(None, (each() for signal in model.subscribers.values() for each in signal))
    for kind, calls in (("event", model.pending_calls()), ("observer", observers)):
        for call in calls:
            owner = getattr(call, "__self__", None)
            if not (belongs(owner) or isinstance(owner, BaseDataRecorder)):  # It changes nothing.
                raise BadInput(
                    f"the {kind} {getattr(call, '__name__', call)} cannot be copied to a fork: "
                    "add it afterwards, or make it a method of the model or of an extension"
                )
    collector = model.datacollector
    by_type = collector.agenttype_reporters.values()
    for reporters in (collector.model_reporters, collector.agent_reporters, *by_type):
        for name, reporter in reporters.items():
            read = values_read_by(reporter) if isinstance(reporter, FunctionType) else {}
            if any(map(belongs, read.values())):
                raise BadInput(
                    f"in a fork, the reporter {name!r} would still read this society: "
                    "let it read its argument alone"
                )


def changed_settings(settings: Settings, old: Parameters, changes: Settings) -> dict[str, Any]:
    """`None` goes back to the default, and the options of a dropped defence go with it."""
    given = flatten(changes)
    reset = {name for name, value in changes.items() if value is None}
    names = given.get("defence", [] if "defence" in reset else old.defence_names)
    staying = {
        name: cls
        for name, cls in old.defence_classes().items()
        if name in (names if isinstance(names, list | tuple) else [names])
    }

    def lapses(name: str) -> bool:
        table, _, entry = name.partition(".")
        if table in OPTION_TABLES.values() and f"{table}.{name.rpartition('.')[2]}" in given:
            return True  # A bare name is for every class, whatever each was given before.
        orphaned = table == "defence_options" and not takers(entry, staying)[0]
        return orphaned or not reset.isdisjoint((name, table))

    # As they were read, since their files may have changed.
    read = {name: old.at(name) for name in settings.keys() & LISTS_OF_ACCOUNTS}
    kept = {**settings, **read, "network": old.network}
    return override({name: value for name, value in kept.items() if not lapses(name)}, given)


def check_changes(old: Parameters, new: Parameters, changes: Settings, day: int) -> None:
    fields = catalogue(Parameters)
    for name in (*flatten(changes), *fields):
        fixed = name in fields and (is_fixed(fields[name]) or name.startswith("llm."))
        if fixed and old.at(name) != new.at(name):
            instead = "edit the branch's grid, or " * (name in ("network", "graph", "mean_degree"))
            raise BadInput(
                f"a fork cannot change {name}, which is settled before day 0: "
                f"{instead}build a new society"
            )
    if day and new.cutoffs != old.cutoffs:
        raise BadInput(
            "a fork cannot change cutoffs, by which its past was judged: build a new society"
        )
    if new.days != old.days and new.days <= day:
        raise BadInput(f"days = {new.days} is not allowed: {day} have run, so give more")


def changed_world(
    world: World, old: Parameters, new: Parameters, before: Population, after: Population
) -> World:
    """Only what follows from a changed parameter is redone, so a user's own edits stay."""
    for was, now in zip(before.cohorts, after.cohorts, strict=True):
        if was.agent_class is not now.agent_class:
            raise BadInput(f"{was.role!r} has been redefined since day 0: build a new society")
    seed, keys = world.seed, world.accounts.key
    for arrays in zip(
        (*world.traits, *world.plans),
        (*first_traits(old, seed, before, keys), *first_plans(old, before)),
        (*first_traits(new, seed, after, keys), *first_plans(new, after)),
        strict=True,
    ):
        current, usual, changed = arrays
        np.copyto(current, changed, where=usual != changed)
    world.accounts.present[new.benign : new.n] = not new.idle
    market.set_terms(world.market.assets, new.n, world.tally.maker_loss, new)
    if (old.proof_hidden, old.salience_proof) != (new.proof_hidden, new.salience_proof):
        ring = world.mail.messages
        ring["pull"] = evidence.pull(ring["intensity"], ring["proof"], new)

    days, sessions = world.history.days, world.market.sessions
    world = world.replace(
        parameters=pack(Parameters, new),
        history=world.history._replace(days=_carried(days, readouts.blank_days(new.days))),
        market=world.market._replace(sessions=_resized(sessions, new.days)),
        mail=world.mail._replace(first_id=_resized(world.mail.first_id, new.days)),
    )
    return _with_longer_memory(world, new.days_kept)


def _carried(old: Array, new: Array) -> Array:
    new[: len(old)] = old[: len(new)]
    return new


def _resized(old: Array, length: int) -> Array:
    return _carried(old, np.zeros((length, *old.shape[1:]), old.dtype))


def _with_longer_memory(world: World, days_kept: int) -> World:
    """For a longer delay. Deliveries that have expired already stay so."""
    old = world.inboxes.received_by_morning
    if days_kept <= len(old):
        return world
    today = world.tally.day + 1
    mornings = np.arange(today - days_kept + 1, today + 1)
    new = np.empty((days_kept, old.shape[1]), old.dtype)
    new[mornings % days_kept] = old[mornings.clip(min=today - len(old) + 1) % len(old)]
    world = world.replace(inboxes=world.inboxes._replace(received_by_morning=new))
    return messages.with_room_for(world, np.arange(0))
