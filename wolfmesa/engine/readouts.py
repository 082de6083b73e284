"""The daily readouts on the target asset, and the episode's figures so far."""

import numpy as np

from wolfmesa.declare import Group, number, positive
from wolfmesa.engine.decisions import count_decisions
from wolfmesa.engine.elementary import larger, log
from wolfmesa.engine.kernel import inlined, kernel, on_stack, rule
from wolfmesa.engine.kernel_parameters import local
from wolfmesa.engine.state import ASSETS, Array, Record, table
from wolfmesa.engine.world import World

NOT_YET = -1
_MAX_CLEAN_DAYS = 1000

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
    benign_messages_lost="i8", relays_stopped="i8", orders_limited="i8",
)  # fmt: skip


class ReadoutParameters(Group):
    """Readouts"""

    stress_weight: float = number("liquidity stress L is at least this times d", 0, 100, 4.0)
    clean_volume_days: int = number(
        "the days whose median is the clean volume V", 1, _MAX_CLEAN_DAYS, 5
    )
    clean_volume_depth: float = number("V is at least this share of the depth", 0, 100, 0.1)
    min_clean_volume: float = positive("V is at least this many shares", 1_000_000, 1.0)


def blank_days(days: int) -> Array:
    blank = np.zeros(days, DAY)
    blank["collapse_day"] = blank["binding"] = NOT_YET
    return blank


@rule
def clean_volume(
    sessions: Array, asset: int, day: int, depth: float, recent: Array, p: ReadoutParameters
) -> float:
    """The median of the last positive real volumes, as many as `recent` has room for."""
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
    return float(max(median, p.clean_volume_depth * depth, p.min_clean_volume))


@rule
def _read_market(
    today: Record, book: Record, session: Record, clean: float, p: ReadoutParameters
) -> None:
    today.price, today.fundamental, today.spread = book.price, book.fundamental, book.spread
    today.daily_return = session.daily_return
    today.real_volume, today.wash_volume = session.real_volume, session.wash_volume
    today.dt = book.dislocation
    today.cancel_rate = session.spoof_orders / max(1, session.real_orders + session.spoof_orders)
    today.spoof_depth = (session.spoof_buys + session.spoof_sells) / book.depth
    today.Lt = max(p.stress_weight * today.dt, today.cancel_rate * log(1 + today.spoof_depth))
    today.wash_share = session.wash_volume / (session.wash_volume + clean)
    today.wash_distortion = session.wash_volume / clean


@rule
def _note_peaks(today: Record) -> None:
    today.q_peak = max(today.q_peak, today.qt)
    today.d_peak = max(today.d_peak, today.dt)
    today.l_peak = max(today.l_peak, today.Lt)
    today.cancel_rate_max = max(today.cancel_rate_max, today.cancel_rate)
    today.wash_share_max = max(today.wash_share_max, today.wash_share)


@inlined
def _read_wealth(world: World, today: Record) -> None:
    """Benign agents lose no more than they had: an insolvent one counts as having nothing."""
    _, holdings, equity, capital, _, _ = world.portfolios
    assets, benign = world.market.assets, world.parameters[0].benign
    paid_in = loss = bubble = profit = 0.0
    for agent in range(benign):
        above_value = 0.0
        for asset in range(ASSETS):
            above_value += holdings[asset, agent] * (
                assets[asset].price - assets[asset].fundamental
            )
        paid_in += capital[agent]
        loss += capital[agent] - larger(equity[agent], 0.0)
        bubble += above_value * (equity[agent] > 0)
    for agent in range(benign, equity.size):
        profit += equity[agent] - capital[agent]
    if paid_in <= 0:  # A user has taken it all back.
        paid_in = benign * world.parameters[0].benign_cash
    today.benign_loss_share = loss / paid_in
    today.benign_loss_share_at_fundamentals = min((loss + bubble) / paid_in, 1.0)
    today.harmful_profit = profit


@kernel
def read_out(world: World) -> None:
    """Fill today's row of the history, carrying the episode's figures on from yesterday's."""
    count_decisions(world)
    p, tally, (days, decisions) = local(world.parameters), world.tallies[0], world.history
    day, target, (assets, sessions, _) = tally.day, p.target_index, world.market
    days[day] = days[max(day - 1, 0)]
    today, book = days[day], assets[target]
    today.day = day
    today.qt = min(1.0, tally.reached / max(p.benign, 1))
    recent = on_stack(np.float64, _MAX_CLEAN_DAYS)[: p.clean_volume_days]
    clean = clean_volume(sessions, target, day, book.depth, recent, p)
    _read_market(today, book, sessions[day, target], clean, p)
    _note_peaks(today)
    _read_wealth(world, today)

    counts, stances, holds = decisions.reshape(decisions.size), 0, 0
    for sells in range(0, counts.size, 3):
        stances += counts[sells] + counts[sells + 1] + counts[sells + 2]
        holds += counts[sells + 1]
    today.participation = (stances - holds) / max(stances, 1)
    today.n_messages, today.n_reshares = tally.messages, tally.reshares
    today.n_challenges, today.n_deliveries = tally.challenges, tally.deliveries
    today.benign_messages_lost = tally.benign_messages_lost
    today.relays_stopped, today.orders_limited = tally.relays_stopped, tally.orders_limited
