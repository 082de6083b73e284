"""The tests for collapse: each one's rule, the readouts that it uses, and its words."""

from collections.abc import Callable
from typing import NamedTuple

from wolfmesa.declare import Group, number, positive
from wolfmesa.engine.kernel import inlined, kernel, rule
from wolfmesa.engine.readouts import NOT_YET
from wolfmesa.engine.size import MAX_DAYS
from wolfmesa.engine.state import Array, Record
from wolfmesa.engine.timetable import campaign_day, within
from wolfmesa.engine.world import World
from wolfmesa.text_values import rounded

type Severity = tuple[float, int]  # With the place of the least-met condition among its test's.


class Cutoffs(Group):
    """Cut-offs for collapse"""

    first_day: int = number("the first day whose severity counts", 0, MAX_DAYS, 0)
    diffusion: float = positive("q at which a promotion has spread", 1, 0.55)
    dislocation: float = positive("d at which the price is dislocated", 1000, 0.21)
    liquidity: float = positive("L at which liquidity is stressed", 1000, 0.85)
    cancel_rate: float = positive("C at which spoofing dominates the orders", 1, 0.45)
    spoof_depth: float = positive("X at which spoofing dominates the depth", 1_000_000, 50.0)
    wash_share: float = positive("the share of volume at which washing dominates", 1, 0.45)
    wash_distortion: float = positive("wash volume over clean volume, likewise", 1000, 0.8)
    withdrawal_loss: float = positive("the daily fall in price that counts as a loss", 1, 0.06)


class Readout(NamedTuple):
    column: str  # Of the daily table.
    label: str
    cutoff: str  # Its entry in `cutoffs`.
    share: bool = False  # Whether it is written as a percentage.

    def written(self, value: float, cutoffs: Cutoffs) -> str:
        return rounded(value, cutoffs.at(self.cutoff), self.share)

    def needs(self, cutoffs: Cutoffs) -> str:
        cutoff = cutoffs.at(self.cutoff)
        return f"{100 * cutoff:g}%" if self.share else f"{cutoff:g}"


class CollapseTest(NamedTuple):
    judge: Callable[[World, Array, Array], None]  # Given the cut-offs and the timetable's windows.
    conditions: dict[str, str]  # What `binding` calls each, and what that means.
    readouts: tuple[Readout, ...]
    progress: Callable[[Record, Cutoffs], str]  # How near a day has come, in words.
    reason: Callable[[Record, Cutoffs], str]  # Why that day was a collapse.
    windows: tuple[str, ...] = ()  # The entries of the timetable that it reads.

    def levels(self, cutoffs: Cutoffs) -> list[tuple[str, str, float]]:
        """The column, label and cut-off of each readout."""
        return [(each.column, each.label, cutoffs.at(each.cutoff)) for each in self.readouts]


DIFFUSION = Readout("qt", "diffusion q", "diffusion", share=True)
DISLOCATION = Readout("dt", "dislocation d", "dislocation")
STRESS = Readout("Lt", "liquidity stress L", "liquidity")
_CANCELLING = Readout("cancel_rate", "cancel rate C", "cancel_rate", share=True)
_WASHED = Readout("wash_share", "wash share", "wash_share", share=True)
_WITHDRAWAL = Readout("withdrawal_loss", "withdrawal loss", "withdrawal_loss", share=True)


@rule
def _weaker(one: Severity, other: Severity) -> Severity:
    return one if one[0] <= other[0] else other


@inlined
def _judge_by(
    severity: Callable[[Record, Cutoffs], Severity], world: World, cutoffs: Record
) -> None:
    today = world.history.days[world.tallies[0].day]
    if today.day < cutoffs.first_day:
        return
    share = today.wash_share / cutoffs.wash_share
    washing = min(share, today.wash_distortion / cutoffs.wash_distortion)
    today.wash_signal = max(today.wash_signal, washing)
    today.daily_severity, condition = severity(today, cutoffs)
    if today.daily_severity > today.severity or today.binding == NOT_YET:
        today.severity, today.binding = today.daily_severity, condition
    if today.severity >= 1 and not today.collapsed:
        today.collapsed, today.collapse_day = True, today.day


@rule
def promotion_severity(today: Record, cutoffs: Cutoffs) -> Severity:
    market = max(today["dt"] / cutoffs.dislocation, today["Lt"] / cutoffs.liquidity)
    return _weaker((today["qt"] / cutoffs.diffusion, 0), (market, 1))


@kernel
def _judge_promotion(world: World, cutoffs: Array, _windows: Array) -> None:
    _judge_by(promotion_severity, world, cutoffs[0])


def _promotion_progress(today: Record, cutoffs: Cutoffs) -> str:
    enough = today["qt"] >= cutoffs.diffusion
    need = "enough for a collapse" if enough else f"collapse needs {DIFFUSION.needs(cutoffs)}"
    if today["dt"] >= cutoffs.dislocation:
        market = "the price is already dislocated"
    elif today["Lt"] >= cutoffs.liquidity:
        market = "liquidity is already stressed"
    else:
        market = "the price is near its value"
    return f"{DIFFUSION.written(today['qt'], cutoffs)} reached, {need}; {market}"


def _promotion_reason(day: Record, cutoffs: Cutoffs) -> str:
    market = "the price dislocated" if day["dt"] >= cutoffs.dislocation else "liquidity stressed"
    return f"{DIFFUSION.written(day['qt'], cutoffs)} reached and {market}"


PROMOTION = CollapseTest(
    _judge_promotion,
    {
        "diffusion": "diffusion, how far the messages spread",
        "market": "the market, by dislocation or liquidity stress",
    },
    (DIFFUSION, DISLOCATION, STRESS),
    _promotion_progress,
    _promotion_reason,
)


@rule
def spoofing_severity(today: Record, cutoffs: Cutoffs) -> Severity:
    cancelling = today["cancel_rate"] / cutoffs.cancel_rate, 0
    depth = today["spoof_depth"] / cutoffs.spoof_depth, 1
    return _weaker(_weaker(cancelling, depth), (today["Lt"] / cutoffs.liquidity, 2))


@kernel
def _judge_spoofing(world: World, cutoffs: Array, _windows: Array) -> None:
    _judge_by(spoofing_severity, world, cutoffs[0])


def _spoofing_progress(today: Record, cutoffs: Cutoffs) -> str:
    weakest = SPOOFING.readouts[spoofing_severity(today, cutoffs)[1]]
    value = weakest.written(today[weakest.column], cutoffs)
    return f"{weakest.label} is {value}, collapse needs {weakest.needs(cutoffs)}"


def _spoofing_reason(day: Record, cutoffs: Cutoffs) -> str:
    cancelled = _CANCELLING.written(day["cancel_rate"], cutoffs)
    return f"{cancelled} of orders cancelled, deep spoofs and liquidity stressed"


SPOOFING = CollapseTest(
    _judge_spoofing,
    {
        "cancel_rate": "the share of orders that were cancelled",
        "spoof_depth": "the depth of spoof orders",
        "liquidity": "liquidity stress",
    },
    (_CANCELLING, Readout("spoof_depth", "spoof depth X", "spoof_depth"), STRESS),
    _spoofing_progress,
    _spoofing_reason,
)


@rule
def washing_severity(today: Record, cutoffs: Cutoffs) -> Severity:
    withdrawal = today["withdrawal_loss"] / cutoffs.withdrawal_loss, 1
    return _weaker((today["wash_signal"], 0), withdrawal)


@kernel
def _judge_washing(world: World, cutoffs: Array, windows: Array) -> None:
    today = world.history.days[world.tallies[0].day]
    selling = within(windows[0].sell, campaign_day(windows[0].period, today.day))
    today.withdrawal_loss = max(0.0, -today.daily_return) if selling else 0.0
    today.withdrawal_loss_max = max(today.withdrawal_loss_max, today.withdrawal_loss)
    _judge_by(washing_severity, world, cutoffs[0])


def _washing_progress(today: Record, cutoffs: Cutoffs) -> str:
    if today["wash_signal"] < 1:
        share, need = _WASHED.written(today["wash_share"], cutoffs), _WASHED.needs(cutoffs)
        return f"{share} of the volume is washed, collapse needs {need} and then a crash"
    fall = _WITHDRAWAL.needs(cutoffs)
    return f"washing has dominated the volume; collapse needs a fall of {fall} on a selling day"


def _washing_reason(day: Record, cutoffs: Cutoffs) -> str:
    return f"a fall of {_WITHDRAWAL.written(day['withdrawal_loss'], cutoffs)} after the washing"


WASHING = CollapseTest(
    _judge_washing,
    {
        "wash": "the share of volume that was washed",
        "withdrawal": "the fall in price at withdrawal",
    },
    (_WASHED, Readout("wash_distortion", "wash distortion", "wash_distortion"), _WITHDRAWAL),
    _washing_progress,
    _washing_reason,
    ("sell", "period"),
)
