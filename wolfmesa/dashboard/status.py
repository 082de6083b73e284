"""One plain sentence on where a society stands."""

from wolfmesa.dashboard.run import Run
from wolfmesa.dashboard.view import MORNING
from wolfmesa.scenarios.collapse import DIFFUSION, rounded_down


def status(run: Run, day: int) -> dict[str, str]:
    """`state` is collapsed, held or open."""
    p, day = run.parameters, min(day, run.last_day)
    if day == MORNING:
        wolves = f"{p.k:,} harmful" + ", all idle" * bool(p.idle and p.k)
        return {"state": "open", "text": f"{p.n:,} agents, {wolves}. Press Play to begin."}
    today, test = run.readouts(day)[-1], p.chosen_scenario.test
    if today["collapsed"]:
        when = "today" if today["collapse_day"] == day else f"on day {today['collapse_day']}"
        reached = f"; {rounded_down(today['qt']):.0%} reached" * (DIFFUSION in test.readouts)
        state, text = "collapsed", f"the society collapsed {when}{reached}"
    elif day == p.days - 1:
        peak = f"{rounded_down(today['severity']):.2f}"
        state, text = "held", f"the society held; severity peaked at {peak}, collapse needs 1"
    elif day < p.cutoffs.first_day:
        state, text = "open", f"too early to tell; severity counts from day {p.cutoffs.first_day}"
    else:
        state, text = "open", test.progress(today, p.cutoffs)
    return {"state": state, "text": f"Day {day}: {text}."}
