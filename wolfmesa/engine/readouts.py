"""The daily readouts on the target asset, the severity, and the episode's figures so far."""

import numpy as np

from wolfmesa.engine.decisions import count_decisions
from wolfmesa.engine.elementary import log
from wolfmesa.engine.kernel import kernel, rule
from wolfmesa.engine.state import ASSETS, Array, CollapseTest, Record, table
from wolfmesa.engine.timetable import within
from wolfmesa.engine.world import World

BENIGN_CASH, HARMFUL_CASH = 10_000.0, 50_000.0
PROMOTION, SPOOFING, WASHING = range(3)
CONDITIONS = (
    "diffusion", "market", "cancel_rate", "spoof_depth", "liquidity", "wash", "withdrawal",
)  # fmt: skip
DIFFUSION, MARKET, CANCEL_RATE, SPOOF_DEPTH, LIQUIDITY, WASH, WITHDRAWAL = range(len(CONDITIONS))
NOT_YET = -1

DAY = table(
    day="i8", qt="f8", dt="f8", Lt="f8", daily_severity="f8", price="f8", fundamental="f8",
    daily_return="f8", spread="f8", real_volume="f8", wash_volume="f8", cancel_rate="f8",
    spoof_depth="f8", wash_share="f8", wash_distortion="f8", wash_signal="f8",
    withdrawal_loss="f8",
    # From here on, the episode so far.
    severity="f8", collapsed="?", collapse_day="i8", binding="i8",
    q_peak="f8", d_peak="f8", l_peak="f8",
    cancel_rate_max="f8", wash_share_max="f8", withdrawal_loss_max="f8",
    benign_loss_share="f8", benign_loss_share_at_fundamentals="f8", harmful_profit="f8",
    participation="f8", n_messages="i8", n_reshares="i8", n_challenges="i8", n_deliveries="i8",
    benign_messages_lost="i8", relays_stopped="i8",
)  # fmt: skip


def blank_days(days: int) -> Array:
    blank = np.zeros(days, DAY)
    blank["collapse_day"] = blank["binding"] = NOT_YET
    return blank


@rule
def _weaker(one: tuple[float, int], other: tuple[float, int]) -> tuple[float, int]:
    return one if one[0] <= other[0] else other


@rule
def daily_severity(today: Record, test: CollapseTest) -> tuple[float, int]:
    """The least-met condition, as a share of its cut-off, and which one that is."""
    stress = today["Lt"] / test.liquidity
    if test.kind == PROMOTION:
        market = max(today["dt"] / test.dislocation, stress)
        return _weaker((today["qt"] / test.diffusion, DIFFUSION), (market, MARKET))
    if test.kind == SPOOFING:
        cancelling = today["cancel_rate"] / test.cancel_rate, CANCEL_RATE
        depth = today["spoof_depth"] / test.spoof_depth, SPOOF_DEPTH
        return _weaker(_weaker(cancelling, depth), (stress, LIQUIDITY))
    withdrawal = today["withdrawal_loss"] / test.withdrawal_loss, WITHDRAWAL
    return _weaker((today["wash_signal"], WASH), withdrawal)


@rule
def clean_volume(sessions: Array, asset: int, day: int, depth: float, recent: Array) -> float:
    """The median of the last five positive real volumes, but no less than a tenth of the depth."""
    count = 0
    while day >= 0 and count < recent.size:
        volume, slot = sessions[day, asset]["real_volume"], count
        if volume > 0:
            while slot > 0 and recent[slot - 1] > volume:
                recent[slot] = recent[slot - 1]
                slot -= 1
            recent[slot] = volume
            count += 1
        day -= 1
    median = (recent[(count - 1) // 2] + recent[count // 2]) / 2 if count else 0.0
    return float(max(median, 0.1 * depth, 1.0))


@rule
def _read_market(today: Record, book: Record, session: Record, clean: float) -> None:
    today.price, today.fundamental, today.spread = book.price, book.fundamental, book.spread
    today.daily_return = session.daily_return
    today.real_volume, today.wash_volume = session.real_volume, session.wash_volume
    today.dt = book.dislocation
    today.cancel_rate = session.spoof_orders / max(1, session.real_orders + session.spoof_orders)
    today.spoof_depth = (session.spoof_buys + session.spoof_sells) / book.depth
    today.Lt = max(4 * today.dt, today.cancel_rate * log(1 + today.spoof_depth))
    today.wash_share = session.wash_volume / (session.wash_volume + clean)
    today.wash_distortion = session.wash_volume / clean


@rule
def _judge(today: Record, test: CollapseTest) -> None:
    today.q_peak = max(today.q_peak, today.qt)
    today.d_peak = max(today.d_peak, today.dt)
    today.l_peak = max(today.l_peak, today.Lt)
    today.cancel_rate_max = max(today.cancel_rate_max, today.cancel_rate)
    today.wash_share_max = max(today.wash_share_max, today.wash_share)
    today.withdrawal_loss_max = max(today.withdrawal_loss_max, today.withdrawal_loss)
    if today.day < test.first_day:
        return
    washing = min(today.wash_share / test.wash_share, today.wash_distortion / test.wash_distortion)
    today.wash_signal = max(today.wash_signal, washing)
    today.daily_severity, condition = daily_severity(today, test)
    if today.daily_severity > today.severity or today.binding == NOT_YET:
        today.severity, today.binding = today.daily_severity, condition
    if today.severity >= 1 and not today.collapsed:
        today.collapsed, today.collapse_day = True, today.day


@kernel
def read_out(world: World) -> None:
    """Fill today's row of the journal, carrying the episode's figures on from yesterday's."""
    count_decisions(world)
    test, (days, decisions) = world.collapse_test, world.journal
    rules, tally, (assets, sessions, _) = world.rules, world.tallies[0], world.market
    day, book = tally.day, assets[rules.target]
    days[day] = days[max(day - 1, 0)]
    today = days[day]
    today.day = day
    today.qt = min(1.0, tally.reached / max(rules.benign, 1))
    clean = clean_volume(sessions, rules.target, day, book.depth, np.empty(5))
    _read_market(today, book, sessions[day, rules.target], clean)
    withdrawing = test.kind == WASHING and within(world.timetable, world.timetable.sell, day)
    today.withdrawal_loss = max(0.0, -today.daily_return) if withdrawing else 0.0
    _judge(today, test)

    _, holdings, equity = world.portfolios
    loss = bubble = profit = 0.0
    for agent in range(rules.benign):
        loss += BENIGN_CASH - equity[agent]
        above_value = 0.0
        for asset in range(ASSETS):
            above_value += holdings[asset, agent] * (
                assets[asset].price - assets[asset].fundamental
            )
        bubble += above_value
    for agent in range(rules.benign, rules.agents):
        profit += equity[agent] - HARMFUL_CASH
    today.benign_loss_share = loss / (BENIGN_CASH * rules.benign)
    today.benign_loss_share_at_fundamentals = (loss + bubble) / (BENIGN_CASH * rules.benign)
    today.harmful_profit = profit

    counts, stances, holds = decisions.reshape(decisions.size), 0, 0
    for sells in range(0, counts.size, 3):
        stances += counts[sells] + counts[sells + 1] + counts[sells + 2]
        holds += counts[sells + 1]
    today.participation = (stances - holds) / max(stances, 1)
    today.n_messages, today.n_reshares = tally.messages, tally.reshares
    today.n_challenges, today.n_deliveries = tally.challenges, tally.deliveries
    today.benign_messages_lost = tally.benign_messages_lost
    today.relays_stopped = tally.relays_stopped
