"""An episode's figures as people are shown them, in the terminal and on the dashboard alike."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from wolfmesa.model import WolfSociety
from wolfmesa.parameters import Parameters
from wolfmesa.scenarios.collapse import DIFFUSION, DISLOCATION, STRESS, Cutoffs
from wolfmesa.text_values import rounded

type Fields = Mapping[str, Any]


def _formatted(form: str) -> Callable[[float, Cutoffs], str]:
    return lambda value, _: format(value, form)


_WRITERS: dict[str, Callable[[float, Cutoffs], str]] = {
    "severity": lambda value, _: rounded(value, 1),
    "q_peak": DIFFUSION.written,
    "d_peak": DISLOCATION.written,
    "l_peak": STRESS.written,
    "benign_loss_share": _formatted("z.1%"),
    "benign_loss_share_at_fundamentals": _formatted("z.1%"),
    "harm": _formatted("z.1%"),
    "harm_at_fundamentals": _formatted("z.1%"),
    "price_gap_max": _formatted(".0%"),
}


def written(name: str, value: float, p: Parameters) -> str:
    """One field. Counts and money are whole numbers."""
    return _WRITERS.get(name, _formatted("z,.0f"))(value, p.cutoffs)


def heading(p: Parameters, seed: int) -> str:
    return (
        f"{p.chosen_scenario.heading}: N = {p.n:,}, K = {p.k:,} (α = {p.alpha:.3g}), "
        f"{p.days:,} days, seed {seed}"
    )


class Standing(NamedTuple):
    state: str  # "collapsed", "held", or "open" while it may still do either.
    text: str


def standing(model: WolfSociety) -> Standing:
    """How the society stands after its latest day, and why."""
    p, days = model.parameters, model.readouts.days[: model.day]
    if not len(days):
        wolves = f"{p.k:,} harmful" + ", all idle" * bool(p.idle and p.k)
        return Standing("open", f"{p.n:,} agents, {wolves}, before the first day.")
    today, test = days[-1], p.chosen_scenario.test
    severity = written("severity", today["severity"], p)
    if today["collapsed"]:
        reason = test.reason(days[today["collapse_day"]], p.cutoffs)
        text = f"Collapsed on day {today['collapse_day']}, with {reason}. Peak severity {severity}."
        return Standing("collapsed", text)
    if model.finished:
        short = [*test.conditions.values()][today["binding"]]
        text = f"Did not collapse: severity peaked at {severity} of 1, held back by {short}."
        return Standing("held", text)
    if today["day"] < p.cutoffs.first_day:
        progress = f"too early to tell; severity counts from day {p.cutoffs.first_day}"
    else:
        progress = test.progress(today, p.cutoffs)
    return Standing("open", f"Day {today['day']}: {progress}.")
