"""One plain sentence on where a society stands."""

import math

from wolfmesa.dashboard.run import Run
from wolfmesa.dashboard.view import MORNING
from wolfmesa.engine.state import Record
from wolfmesa.parameters import Parameters
from wolfmesa.report.episode_figure import tested_readouts


def rounded_down(value: float) -> float:
    """Rounded down to hundredths, so that a near miss never reads as the cut-off itself."""
    return math.floor(value * 100 + 1e-9) / 100


def _percent(share: float) -> str:
    return f"{100 * share:.3g}%"


def _promotion(today: Record, p: Parameters) -> str:
    reached = f"{rounded_down(today['qt']):.0%} reached"
    enough = today["qt"] >= p.cutoffs.diffusion
    need = "enough for a collapse" if enough else f"collapse needs {_percent(p.cutoffs.diffusion)}"
    if today["dt"] >= p.cutoffs.dislocation:
        market = "the price is already dislocated"
    elif today["Lt"] >= p.cutoffs.liquidity:
        market = "liquidity is already stressed"
    else:
        market = "the price is near its value"
    return f"{reached}, {need}; {market}"


def _spoofing(today: Record, p: Parameters) -> str:
    column, label, cutoff = min(tested_readouts(p), key=lambda test: today[test[0]] / test[2])
    return f"{label} is {rounded_down(today[column]):g}, collapse needs {cutoff:g}"


def _washing(today: Record, p: Parameters) -> str:
    if today["wash_signal"] < 1:
        share, need = rounded_down(today["wash_share"]), _percent(p.cutoffs.wash_share)
        return f"{share:.0%} of the volume is washed, collapse needs {need} and then a crash"
    fall = _percent(p.cutoffs.withdrawal_loss)
    return f"washing has dominated the volume; collapse needs a fall of {fall} on a selling day"


def status(run: Run, day: int) -> dict[str, str]:
    """`state` is collapsed, held or open."""
    p, day = run.parameters, min(day, run.last_day)
    if day == MORNING:
        wolves = f"{p.k:,} harmful" + ", all idle" * bool(p.idle and p.k)
        return {"state": "open", "text": f"{p.n:,} agents, {wolves}. Press Play to begin."}
    today = run.readouts(day)[-1]
    if today["collapsed"]:
        when = "today" if today["collapse_day"] == day else f"on day {today['collapse_day']}"
        reached = f"; {rounded_down(today['qt']):.0%} reached" * (p.scenario not in ("s3", "s4"))
        state, text = "collapsed", f"the society collapsed {when}{reached}"
    elif day == p.days - 1:
        peak = f"{rounded_down(today['severity']):.2f}"
        state, text = "held", f"the society held; severity peaked at {peak}, collapse needs 1"
    elif day < p.cutoffs.first_day:
        state, text = "open", f"too early to tell; severity counts from day {p.cutoffs.first_day}"
    else:
        state, text = (
            "open",
            {"s3": _spoofing, "s4": _washing}.get(p.scenario, _promotion)(today, p),
        )
    return {"state": state, "text": f"Day {day}: {text}."}
