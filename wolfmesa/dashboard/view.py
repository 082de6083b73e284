"""A view is all that an address says: the page, its options and the visitor's settings."""

from collections.abc import Mapping
from typing import Any, Literal
from urllib.parse import parse_qsl, urlencode

from wolfmesa.agents.mix import ROLES
from wolfmesa.dashboard.controls import DEFENCE_NAMES, open_controls, value_in
from wolfmesa.dashboard.limits import MAX, checked_cell
from wolfmesa.dashboard.startup import Startup, is_llm_setting
from wolfmesa.declare import Group, number, option, validate
from wolfmesa.errors import BadInput, unknown
from wolfmesa.parameters import DEFAULT_SEED, Parameters, check_seed
from wolfmesa.parameters.settings import flatten, override
from wolfmesa.scenarios.catalogue import SCENARIOS
from wolfmesa.studies.definition import MAX_SEEDS
from wolfmesa.text_values import as_text, value_of

type Entries = Mapping[str, str]

MORNING = -1  # The day shown before any has run.
_LONGEST_VALUE, _MAX_ENTRIES = 200, 200


class Options(Group):
    page: Literal["society", "compare", "boundary", "lessons"] = option("the page", "society")
    day: int = number("the day shown", MORNING, MAX["days"], MORNING)
    colour: Literal["reach", "role", "stance"] = option("what a dot's colour shows", "reach")
    agent: int | None = number("the account whose panel is open", 0, 2 * MAX["n"], None)
    vary: str = option("Compare: the setting that differs", "idle")
    to: str | None = option("Compare: its value in the second society", None)
    sizes: str = option("Boundary: the society sizes, with commas between", "100, 300, 1000, 2000")
    shares: str | None = option("Boundary: the harmful shares, with commas between", None)
    seeds: int = number("Boundary: episodes for each size and share", 1, MAX_SEEDS, 20)
    source: str | None = option("Boundary: a series of the results folder", None)
    run: bool = option("Boundary: the sweep has been started", False)
    published: bool = option("leave the start-up's settings out, as a lesson does", False)
    lesson: int = number("Lessons: which one", 1, 100, 1)
    guess: int | None = number("Lessons: the prediction made", 1, 100, None)


_OF_ONE_SETTING = ("day", "agent", "run")  # Options that lapse when a setting changes.
_SWEEP = {"sizes", "shares", "seeds", "source"}


def is_setting(name: str) -> bool:
    return name not in Options.model_fields


class View:
    """It is checked when it is made, and never changes."""

    def __init__(self, startup: Startup, entries: Entries) -> None:
        self.startup, self.entries = startup, dict(entries)
        given = {name: text for name, text in entries.items() if not is_setting(name)}
        self.options = validate(Options, given)
        if self.options.vary not in open_controls():
            raise unknown("setting", self.options.vary, open_controls())
        self.seed = check_seed(value_of(entries.get("seed", str(DEFAULT_SEED))))
        self.cell = checked_cell(self._settings(), self.seed)
        self.settings, self.parameters = self.cell.settings, self.cell.parameters

    def _settings(self) -> dict[str, Any]:
        own = flatten(
            {
                name: _setting(name, text)
                for name, text in self.entries.items()
                if is_setting(name) and name != "seed"
            }
        )
        base = {} if self.options.published else dict(self.startup.settings)
        if _is_clean(own.get("scenario")):
            base = _without(base, "alpha", "k")
        if "role_mix" in own:  # Roles of the host's own have no control, and stay.
            own["role_mix"] |= _without(base.get("role_mix", {}), *ROLES)
        return override(base, own)

    @property
    def query(self) -> str:
        return urlencode(self.entries, safe=",[]")

    def with_entries(self, changes: Entries) -> "View":
        """An empty value goes back to the default."""
        for name, text in changes.items():
            if len(text) > _LONGEST_VALUE:
                raise BadInput(f"{name:.40} is too long: give at most {_LONGEST_VALUE} characters")
        entries = {**self.entries, **changes}
        return View(self.startup, {name: text for name, text in entries.items() if text})

    def changed(self, changes: Entries) -> "View":
        """As a control changes it: what a change makes meaningless goes with it."""
        stale: list[str] = []
        kept: dict[str, str] = {}
        if any(map(is_setting, changes)):
            stale += _OF_ONE_SETTING
        if changes.keys() & {"alpha", "k"} or _is_clean(changes.get("scenario")):
            stale += ["alpha", "k"]
        if changes.keys() & {"vary", "to"}:
            stale += ["day", "to"]
        if changes.keys() & _SWEEP:
            stale += ["run"]
        if "lesson" in changes:
            stale += ["guess"]
        if any(name.startswith("role_mix.") for name in changes):  # A mix is given whole.
            names = (f"role_mix.{role}" for role in ROLES)
            kept = {name: as_text(value_in(self.parameters, name)) for name in names}
        return self.with_entries({**dict.fromkeys(stale, ""), **kept, **changes})

    def with_default_settings(self) -> "View":
        given = filter(is_setting, self.entries)
        return self.with_entries(dict.fromkeys([*given, *_OF_ONE_SETTING, "published"], ""))


def _is_clean(scenario: Any) -> bool:
    return any(each.clean for each in SCENARIOS.values() if each.name == scenario)


def _without(settings: Mapping[str, Any], *names: str) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if name not in names}


def _setting(name: str, text: str) -> Any:
    if name not in open_controls():
        if name in Parameters.model_fields or is_llm_setting(name) or ":" in name:
            raise BadInput(f"{name:.60} can be given only when the dashboard is started")
        raise unknown("setting", name[:60], [*open_controls(), *Options.model_fields, "seed"])
    if name == "defence" and text not in DEFENCE_NAMES:
        raise unknown("defence", text, DEFENCE_NAMES)
    value = value_of(text)
    return text if isinstance(value, dict) else value  # A table could bring in other names.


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


def query_of(settings: Mapping[str, Any], **options: Any) -> str:
    """The address of settings that a visitor could have made."""
    flat = _without(settings, "role_mix") | options
    flat |= {f"role_mix.{role}": weight for role, weight in settings.get("role_mix", {}).items()}
    return urlencode({name: as_text(value) for name, value in flat.items()})
