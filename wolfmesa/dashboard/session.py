"""One browser tab's dashboard: its state, and each thing that a visitor can do to it."""

import threading
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import solara
from mesa.visualization.utils import force_update
from reacton.core import get_render_context

from wolfmesa.dashboard import comparison, typed
from wolfmesa.dashboard.comparison import Side
from wolfmesa.dashboard.run import MORNING, Run
from wolfmesa.dashboard.startup import Startup
from wolfmesa.dashboard.view import View, view_at
from wolfmesa.errors import BadInput
from wolfmesa.parameters import InertSettingWarning

SPEEDS = (0.5, 1, 2, 4)
_SECONDS_A_DAY, _SHORTEST_REST = 0.65, 0.02
_RUNS_KEPT = 5  # Compare's two societies, their twins, and the one before.


@dataclass(frozen=True, eq=False)
class Purchase:
    """A day whose LLM replies are being fetched."""

    runs: list[Run]
    day: int


@dataclass(frozen=True, eq=False)
class State:
    view: View
    sides: tuple[Side, ...] = ()
    problems: dict[str, str] = field(default_factory=dict)  # By the name of the control at fault.
    playing: bool = False
    speed: float = 1
    purchase: Purchase | None = None
    set_aside: View | None = None  # The visitor's own, while a lesson's society is on show.

    @property
    def day(self) -> int:
        return self.view.options.day

    @property
    def last_day(self) -> int:
        return max((side.view.parameters.days for side in self.sides), default=0) - 1


class Session:
    """Clicks and the player run in threads of their own, so each change holds a lock."""

    def __init__(self, startup: Startup, first_query: str, query: str) -> None:
        warnings.simplefilter("ignore", InertSettingWarning)  # The controls say so themselves.
        self.startup, self.lock = startup, threading.RLock()
        self._runs: dict[tuple[str, int], Run] = {}
        self._guesses: dict[int, str] = {}  # By lesson.
        self._state = State(View(startup, {}))
        self.publish: Callable[[State], None] = lambda _: None
        self._first_query = first_query or startup.first_query
        self.open(query)

    @property
    def state(self) -> State:
        return self._state

    def _update(self, **changes: Any) -> None:
        with self.lock:
            self._state = replace(self._state, **changes)
            self.publish(self._state)

    def _run_of(self, view: View) -> Run:
        key = view.cell.id, view.seed
        self._runs[key] = self._runs.pop(key) if key in self._runs else Run(view.cell, view.seed)
        for unused in list(self._runs)[:-_RUNS_KEPT]:
            del self._runs[unused]
        return self._runs[key]

    def _societies(self, view: View, problems: dict[str, str]) -> list[tuple[View, View | None]]:
        """Those of the page, each with its clean twin if harm is shown."""
        if view.options.page != "compare":
            return [(view, None)] if view.options.page == "society" else []
        second, problem = comparison.second_of(view)
        if problem:
            problems.setdefault("to", problem)
        return [(each, comparison.twin_of(each, [view, second])) for each in (view, second)]

    def _sides(self, view: View, problems: dict[str, str]) -> tuple[tuple[Side, ...], int]:
        """On the view's day, or on the last before it that every society has."""
        societies, day = self._societies(view, problems), view.options.day
        runs = [self._run_of(each) for pair in societies for each in pair if each]
        for run in runs:
            reached = run.model_on(day).day - 1
            if run.failure:
                day = reached
                unpaid = f"day {day + 1} has not been paid for yet: Step asks the language model"
                problems.setdefault("day", unpaid if run.pays else run.failure)
        sides = tuple(
            Side(own, *(self._run_of(each).model_on(day) for each in (own, twin) if each))
            for own, twin in societies
        )
        return sides, max((side.model.day - 1 for side in sides), default=day)

    def _show(self, view: View, problems: dict[str, str], **more: Any) -> None:
        with self.lock:
            try:
                sides, day = self._sides(view, problems)
            except BadInput as error:  # Some settings fail only when a society is built.
                view, problems = self._state.view, {"page": str(error)}
                sides, day = self._sides(view, problems)
            view = view.with_entries({"day": "" if day == MORNING else str(day)})
            view = self._with_first_guess(view)
            if not view.options.preset:
                more["set_aside"] = None
            more.setdefault(
                "playing", self._state.playing and bool(sides) and "day" not in problems
            )
            self._update(view=view, sides=sides, problems=problems, **more)

    def _with_first_guess(self, view: View) -> View:
        """A lesson's first prediction stands, whatever is clicked later, Back included."""
        if guess := view.options.guess:
            self._guesses.setdefault(view.options.lesson, str(guess))
        return view.with_entries({"guess": self._guesses.get(view.options.lesson, "")})

    def _go(self, culprit: str, next_view: Callable[[View], View], **more: Any) -> None:
        """A refused change leaves the view as it was."""
        with self.lock:
            try:
                view = next_view(self._state.view)
            except BadInput as error:
                self._update(problems={culprit: str(error)})
            else:
                self._show(view, {}, **more)

    def open(self, query: str) -> None:
        self._show(*view_at(self.startup, query or self._first_query), playing=False)

    def change(self, name: str, value: Any, **others: Any) -> None:
        given = {name: value, **others}
        entries = {each: "" if text is None else str(text).strip() for each, text in given.items()}
        self._go(name, lambda view: view.changed(entries))

    def restore_defaults(self) -> None:
        self._go("page", View.with_default_settings)

    def watch(self, preset: str, seed: str) -> None:
        """Shows a lesson's society, and sets the visitor's own settings aside."""
        with self.lock:
            own = self._state.set_aside if self._state.view.options.preset else self._state.view
            entries = {"page": "society", "preset": preset, "seed": seed}
            self._go("page", lambda view: view.with_settings(entries), set_aside=own)

    def leave_preset(self) -> None:
        with self.lock:
            own = self._state.set_aside
            entries = own.own | {"published": own.entries.get("published", "")} if own else {}
            self._go("page", lambda view: view.with_settings(entries))

    def open_page(self, page: str) -> None:
        with self.lock:
            if page == "boundary" and self._state.set_aside:
                self.leave_preset()
            self._go("page", lambda view: view.changed({"page": page}), playing=False)

    def open_lesson(self, number: int) -> None:
        self.change("lesson", number, guess=None)

    def set_attacker(self, account: int, attacks: bool) -> None:
        with self.lock:
            model = self._state.sides[0].model
            label, named = model.label_of(account), model.parameters.attackers or {}
            labels = [each for each in named if each != label] + [label] * attacks
            who = ("attackers", typed.as_names(labels)) if labels else ("k", 0)
            self.change(*who, agent=account)

    def show_day(self, day: int) -> None:
        self._go("day", lambda view: view.changed({"day": str(day)}), playing=False)

    def set_speed(self, speed: float) -> None:
        self._update(speed=speed)

    def step(self) -> None:
        """A day that costs money is fetched behind the page, and further steps are dropped."""
        with self.lock:
            state = self._state
            if state.purchase or state.day >= state.last_day:
                return
            runs = [self._run_of(side.view) for side in state.sides]
            if any(run.pays for run in runs):
                self._update(purchase=Purchase(runs, state.day + 1), problems={})
            else:
                self._show_next_day()

    def _show_next_day(self, **more: Any) -> None:
        state = self._state
        playing = state.playing and state.day + 1 < state.last_day
        ending = {} if playing else {"playing": False}
        self._show(state.view.with_entries({"day": str(state.day + 1)}), {}, **ending, **more)

    def step_once(self) -> None:
        with self.lock:
            if self._state.playing:
                self._update(playing=False)
            self.step()

    def pay(self, purchase: Purchase | None) -> None:
        if not purchase:
            return
        try:
            for run in purchase.runs:
                run.pay_for(purchase.day)
        except Exception as error:  # The user's own classes may raise anything.
            problem = f"day {purchase.day} failed, and Step will try it again: {error}"
            self._update(purchase=None, playing=False, problems={"day": problem})
            return
        with self.lock:
            state = self._state
            on_show = [self._runs.get((each.view.cell.id, each.view.seed)) for each in state.sides]
            if (on_show, state.day + 1) == (purchase.runs, purchase.day):
                self._show_next_day(purchase=None)
            else:
                self._update(purchase=None)

    def play_or_pause(self) -> None:
        with self.lock:
            state = self._state
            if not state.playing and state.day >= state.last_day:
                self.show_day(MORNING)
            self._update(playing=not state.playing)

    def play(self, stop: threading.Event) -> None:
        while not stop.is_set():
            due = time.monotonic() + _SECONDS_A_DAY / self._state.speed
            with self.lock:
                if not self._state.playing:
                    return
                self.step()
            stop.wait(max(due - time.monotonic(), _SHORTEST_REST))


def use_session(startup: Startup, first_query: str, query: str) -> tuple[Session, State]:
    """The component that calls this is drawn again whenever the state changes.

    It opens at `query`. `first_query` is what an empty address stands for.
    """
    session: Session = solara.use_memo(lambda: Session(startup, first_query, query), [])
    state, set_state = solara.use_state(session.state)
    drawing = get_render_context()

    def publish(new: State) -> None:
        with drawing:  # One pass for both.
            set_state(new)
            force_update()  # How Mesa tells panels that their model may have moved.

    session.publish = publish
    purchase = state.purchase
    solara.use_thread(session.play, [state.playing], intrusive_cancel=False)
    solara.use_thread(lambda: session.pay(purchase), [purchase], intrusive_cancel=False)
    return session, state
