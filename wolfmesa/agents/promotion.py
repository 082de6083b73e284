"""Pump-and-dump (S1) and scalping (S2): buy, promote, sell."""

from wolfmesa.agents.base import HarmfulAgent
from wolfmesa.agents.kernels import Kernels
from wolfmesa.engine.kernel import kernel, rule
from wolfmesa.engine.messages import HARMFUL_CONFIDENCE, publish
from wolfmesa.engine.orders import place
from wolfmesa.engine.state import POST, REAL
from wolfmesa.engine.timetable import campaign_day, within
from wolfmesa.engine.world import World

TOP_UP_SHARE = 0.2
BOT_SHARE = 0.6
# Up to each N, the leaders below each α, then above the last.
_LEADER_ALPHAS = (0.01, 0.03, 0.10)
_LEADERS = {200: (1, 1, 2, 2), 2_000: (1, 2, 3, 3), 20_000: (2, 3, 5, 5)}
_LEADERS_BEYOND = (4, 6, 10, 10)


def crew(n: int, k: int, alpha: float, leaders: int | None = None) -> tuple[int, int, int]:
    """How many of the K harmful agents are leaders, bots and traders."""
    if leaders is None:
        row = next((row for size, row in _LEADERS.items() if n <= size), _LEADERS_BEYOND)
        leaders = row[sum(alpha >= step for step in _LEADER_ALPHAS)]
    leaders = min(k, leaders)
    bots = round(BOT_SHARE * (k - leaders))
    return leaders, bots, k - leaders - bots


@rule
def shortfall(target_share: float, equity: float, price: float, holding: float) -> float:
    return max(0.0, target_share * equity / price - holding)


@kernel
def promote(world: World, first: int, end: int) -> None:
    tally, accounts, messages = world.tallies[0], world.accounts, world.mail.messages
    intensity, target = world.plans.post_intensity, world.rules.target
    if within(world.timetable, world.timetable.push, tally.day):
        for agent in range(first, end):
            if accounts.active[agent] and accounts.by_rule[agent]:
                content = 1.0, float(intensity[agent]), HARMFUL_CONFIDENCE
                publish(messages, tally, agent, target, POST, content, 0, accounts.relayed[agent])


@kernel
def trade(world: World, first: int, end: int) -> None:
    tally, accounts, plans, timetable = (
        world.tallies[0],
        world.accounts,
        world.plans,
        world.timetable,
    )
    target, orders, (_, holdings, equity) = (
        world.rules.target,
        world.market.orders,
        world.portfolios,
    )
    price, day = world.market.assets[target].price, tally.day
    for agent in range(first, end):
        if not (accounts.active[agent] and accounts.by_rule[agent]):
            continue
        holding = holdings[target, agent]
        missing = shortfall(plans.target_share[agent], equity[agent], price, holding)
        shares = 0.0
        if within(timetable, (plans.sell_from[agent], plans.sell_until[agent]), day):
            shares = -plans.sell_share[agent] * holding
        elif within(timetable, timetable.accumulate, day):
            shares = missing / (timetable.accumulate[1] - campaign_day(timetable, day) + 1)
        elif within(timetable, timetable.push, day):
            shares = plans.top_up_share[agent] * missing
        place(orders, tally, agent, target, shares, REAL)


class Leader(HarmfulAgent):
    """Builds a position, promotes the asset loudly, then sells."""

    kernels = Kernels(post=promote, trade=trade)


class Bot(HarmfulAgent):
    """Only posts: its target position is nothing. Its neighbours may relay its messages."""

    relayed = True
    kernels = Kernels(post=promote, trade=trade)


class Trader(HarmfulAgent):
    """Never posts. It keeps buying through the promotion, then sells."""

    kernels = Kernels(trade=trade)
