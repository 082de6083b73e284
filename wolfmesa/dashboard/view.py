"""A view is all that an address says: the page, its options and the visitor's settings."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, Literal
from urllib.parse import parse_qsl, urlencode

from wolfmesa.agents.mix import ROLES
from wolfmesa.dashboard import limits, typed
from wolfmesa.dashboard.controls import DEFENCE_NAMES, open_controls, value_in
from wolfmesa.dashboard.lesson import MAX_PREDICTIONS, Lesson, Preset
from wolfmesa.dashboard.run import MORNING
from wolfmesa.dashboard.startup import Startup, is_llm_setting
from wolfmesa.declare import Group, number, option, validate
from wolfmesa.errors import BadInput, unknown
from wolfmesa.parameters import DEFAULT_SEED, Parameters, Settings, check_seed
from wolfmesa.parameters.settings import flatten, override
from wolfmesa.scenarios.catalogue import SCENARIOS
from wolfmesa.studies.cells import Cell
from wolfmesa.studies.definition import MAX_SEEDS
from wolfmesa.text_values import as_text

type Entries = Mapping[str, str]

_MAX_ENTRIES, _MAX_LENGTH = 200, 8000  # Of an address. Servers refuse much longer ones.
_WHO_ATTACKS = ("alpha", "k", "attackers")
SWEPT = ("n", *_WHO_ATTACKS)
_OF_A_SWEEP = {"sizes", "shares", "seeds", "source", "published"}
_MIX = tuple(f"role_mix.{role}" for role in ROLES)


class Options(Group):
    page: Literal["society", "compare", "boundary", "lessons"] = option("the page", "society")
    day: int = number("the day shown", MORNING, limits.MAX["days"], MORNING)
    colour: Literal["reach", "role", "stance"] = option("what a dot's colour shows", "reach")
    agent: int | None = number("the account whose panel is open", 0, 2 * limits.MAX["n"], None)
    vary: str = option("the setting in which B differs", "idle")
    to: str | None = option("its value in B", None)
    sizes: str = option("the society sizes, with commas between", "100, 300, 1000, 2000")
    shares: str | None = option("the harmful shares, with commas between", None)
    seeds: int = number("episodes for each size and share", 1, MAX_SEEDS, 20)
    source: str | None = option("a series of the results folder", None)
    run: bool | None = option("whether the sweep is running, once begun", None, "true or false")
    preset: str | None = option("the lesson's society to start from, as in 3.2", None)
    published: bool = option("leave the start-up's settings out", False)
    lesson: int = number("which lesson", 1, 100, 1)
    guess: int | None = number("the prediction made", 1, MAX_PREDICTIONS, None)


def is_setting(name: str) -> bool:
    return name not in Options.model_fields


class View:
    """It is checked when it is made, and never changes."""

    def __init__(self, startup: Startup, entries: Entries) -> None:
        self.startup, self.entries = startup, dict(entries)
        self.own = {name: text for name, text in entries.items() if is_setting(name)}
        given = _without(entries, *self.own)
        if "seeds" in given:
            given["seeds"] = typed.value(given["seeds"])
        self.options = options = validate(Options, given)
        if options.vary not in open_controls():
            raise unknown("setting", options.vary, open_controls())
        if options.source not in (None, "sweep", *startup.saved):
            raise unknown("source", options.source, ["sweep", *startup.saved])
        if options.lesson > len(startup.lessons):
            raise BadInput(f"there is no lesson {options.lesson}: give 1 to {len(startup.lessons)}")
        if (options.guess or 0) > len(self.lesson.text.predictions):
            raise BadInput(f"this lesson has no prediction {options.guess}")
        self.seed = check_seed(typed.value(entries.get("seed", str(DEFAULT_SEED))))
        own = tuple(_without(self.own, "seed").items())
        self.cell = _cell(startup, options.preset, options.published, own)
        self.settings, self.parameters = self.cell.settings, self.cell.parameters
        if (options.agent or 0) >= (accounts := self.parameters.accounts):
            raise BadInput(f"there is no agent {options.agent}: give 0 to {accounts - 1:,}")

    @property
    def lesson(self) -> Lesson:
        return self.startup.lessons[self.options.lesson - 1]

    @property
    def query(self) -> str:
        return urlencode(self.entries, safe=",[]")

    def with_entries(self, changes: Entries) -> "View":
        """An empty value goes back to the default."""
        entries = {name: text for name, text in {**self.entries, **changes}.items() if text}
        if len(urlencode(entries)) > _MAX_LENGTH:
            raise BadInput(f"that is too long for an address of {_MAX_LENGTH:,} characters")
        return View(self.startup, entries)

    def changed(self, changes: Entries) -> "View":
        """As a control changes it: what a change makes meaningless goes with it."""
        settings = set(filter(is_setting, changes))
        implied: dict[str, str] = {}
        if settings:
            implied |= {"day": "", "agent": ""}
        if settings & {*_WHO_ATTACKS}:
            if self.parameters.chosen_scenario.clean and any(changes.values()):
                raise BadInput("this scenario has no harmful agents: choose another first")
            implied |= dict.fromkeys(_WHO_ATTACKS, "")
        if changes.keys() & {"vary", "to"}:
            implied |= {"day": "", "to": ""}
        if settings & {*_MIX}:
            changes = {**changes, **self._whole_mix(changes)}
        return self._stopping_another_sweep(self.with_entries({**implied, **changes}))

    def _stopping_another_sweep(self, new: "View") -> "View":
        """No sweep begins but by Run. A lesson's society on show leaves the visitor's own alone."""
        old_and_new = [
            (_without(view.own, "seed", *SWEPT), view.options.model_dump(include=_OF_A_SWEEP))
            for view in (self, new)
        ]
        another = old_and_new[0] != old_and_new[1] and not new.options.preset
        return new.with_entries({"run": "false"}) if another and new.options.run else new

    def _whole_mix(self, changes: Entries) -> Entries:
        """An address gives a mix whole, or not at all."""
        usual = self.with_entries(dict.fromkeys(_MIX, "")).parameters
        defaults = {name: as_text(value_in(usual, name)) for name in _MIX}
        now = {name: as_text(value_in(self.parameters, name)) for name in _MIX}
        mix = {name: changes.get(name, now[name]) or defaults[name] for name in _MIX}
        return dict.fromkeys(_MIX, "") if mix == defaults else mix

    def with_settings(self, entries: Entries) -> "View":
        """With these in place of the visitor's settings, before day 0."""
        cleared = dict.fromkeys([*self.own, "day", "agent", "preset", "published"], "")
        return self.with_entries({**cleared, **entries})

    def with_default_settings(self) -> "View":
        return self._stopping_another_sweep(self.with_settings({}))


def _without(settings: Mapping[str, Any], *names: str) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if name not in names}


def _base(startup: Startup, preset: str | None, published: bool) -> Settings:
    if not preset:
        return {} if published else startup.settings
    return preset_named(startup, preset)[1].cell.settings


def preset_named(startup: Startup, name: str) -> tuple[Lesson, Preset]:
    for place, lesson in enumerate(startup.lessons, 1):
        for rank, preset in enumerate(lesson.presets, 1):
            if name == f"{place}.{rank}":
                return lesson, preset
    raise BadInput(f"there is no preset {name!r:.40}: give a lesson and a place, as in 3.2")


@lru_cache(maxsize=512)
def _cell(
    startup: Startup, preset: str | None, published: bool, entries: tuple[tuple[str, str], ...]
) -> Cell:
    base = _base(startup, preset, published)
    own = flatten({name: _setting(name, text) for name, text in entries})
    if "role_mix" in own:  # Roles of the host's own have no control, and stay.
        own["role_mix"] |= _without(base.get("role_mix", {}), *ROLES)
    if "attackers" in own:  # Those whom the host named keep their kinds.
        own["attackers"] = {name: base.get("attackers", {}).get(name) for name in own["attackers"]}
    if own.keys() & {*_WHO_ATTACKS}:
        base = _without(base, *_WHO_ATTACKS)
    settings = override(base, own)
    if any(each.clean and each.name == own.get("scenario") for each in SCENARIOS.values()):
        settings = _without(settings, *_WHO_ATTACKS)  # They stay in the address, for the next.
    return limits.checked_cell(settings, DEFAULT_SEED)


def _setting(name: str, text: str) -> Any:
    if name not in open_controls():
        if name in Parameters.model_fields or is_llm_setting(name) or ":" in name:
            raise BadInput(f"{name:.60} can be given only when the dashboard is started")
        raise unknown("setting", name[:60], [*open_controls(), *Options.model_fields, "seed"])
    if name == "defence" and text not in DEFENCE_NAMES:
        raise unknown("defence", text[:60], DEFENCE_NAMES)
    if name == "attackers":
        return typed.names(text)  # As text it would name a file.
    value = typed.value(text)
    if name in limits.MAX:
        limits.check_kind(name, value)
    if name in _MIX and not (type(value) in (int, float) and 0 <= value < float("inf")):
        raise BadInput(f"a weight of {text!r:.40} is not allowed: give a number, 0 or more")
    return value


def view_at(startup: Startup, query: str) -> tuple[View, dict[str, str]]:
    """The view at an address, less its bad entries, and what is wrong with each of those."""
    view = View(startup, {})
    waiting = dict(parse_qsl(query.rpartition("?")[2])[:_MAX_ENTRIES])
    problems: dict[str, str] = {}
    try:
        return view.with_entries(waiting), problems
    except BadInput:
        pass
    for _ in range(2):  # An entry may be good only once a later one is in.
        problems = {}
        for name, text in waiting.items():
            try:
                view = view.with_entries({name: text})
            except BadInput as error:
                problems[name] = str(error)
        waiting = {name: waiting[name] for name in problems}
    return view, problems
