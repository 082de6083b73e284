"""Pump-and-dump and scalping: buy, promote, sell."""

from bisect import bisect_left, bisect_right
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from wolfmesa.agents.attributes import Attribute
from wolfmesa.agents.base import HarmfulAgent
from wolfmesa.agents.kernels import Kernels
from wolfmesa.agents.seller import Seller, SellerOptions
from wolfmesa.declare import Group, number, option
from wolfmesa.engine.kernel import kernel, rule
from wolfmesa.engine.kernel_parameters import local
from wolfmesa.engine.orders import place
from wolfmesa.engine.size import MAX_DAYS, SizeParameters
from wolfmesa.engine.state import POST, REAL, SILENCE
from wolfmesa.engine.timetable import Window, Windows, campaign_day, window, within
from wolfmesa.engine.world import World
from wolfmesa.errors import BadInput
from wolfmesa.networks.simple import MAX_AGENTS

type Count = Annotated[int, Field(ge=0, le=MAX_AGENTS)]


class PostOptions(Windows):
    post_sentiment: float = number("the sentiment of a promoter's posts", -1, 1, 1.0)
    post_confidence: float = number("the confidence of a promoter's posts", 0, 1, 0.5)
    post_every: int = number("days from one of a promoter's posts to its next", 1, MAX_DAYS, 1)


@rule
def shortfall(target_share: float, equity: float, price: float, holding: float) -> float:
    return max(0.0, target_share * equity / price - holding)


@kernel
def promote(world: World, first: int, end: int, options: PostOptions) -> None:
    own, drafts = local(options), world.drafts
    day = campaign_day(own.period, world.tallies[0].day)
    pushing = within(own.push, day) and (day - own.push[0]) % own.post_every == 0
    for agent in range(first, end):
        drafts.kind[agent] = POST if pushing else SILENCE
        drafts.asset[agent] = world.parameters[0].target_index
        drafts.sentiment[agent], drafts.confidence[agent] = own.post_sentiment, own.post_confidence
        drafts.intensity[agent] = world.plans.post_intensity[agent]


@kernel
def trade(world: World, first: int, end: int, options: Windows) -> None:
    own, tally, plans = local(options), world.tallies[0], world.plans
    target, portfolios = world.parameters[0].target_index, world.portfolios
    price, day = world.market.assets[target].price, campaign_day(own.period, tally.day)
    active, orders = world.accounts.active, world.market.orders
    for agent in range(first, end):
        holding = portfolios.holdings[target, agent]
        missing = shortfall(plans.target_share[agent], portfolios.equity[agent], price, holding)
        shares = 0.0
        if within((plans.sell_from[agent], plans.sell_until[agent]), day):
            shares = -plans.sell_share[agent] * holding
        elif within(own.accumulate, day):
            shares = missing / (own.accumulate[1] - day + 1)
        elif within(own.push, day):
            shares = plans.top_up_share[agent] * missing
        place(orders, tally, agent, target, active[agent] * shares, REAL)


class Leader(Seller, name="leader", table="timetable"):
    """Builds a position, promotes the asset loudly, then sells."""

    class Options(PostOptions):
        leader_share: float = number(
            "θ: a leader's target position, as a share of equity", 0, 1, 0.25
        )
        leader_intensity: float = number("the intensity of a leader's posts", 0, 100, 1.5)

    kernels = Kernels(draft=promote, trade=trade)
    post_intensity = Attribute("plans", 0, 100)
    target_share = Attribute("plans", 0, 1)

    @classmethod
    def first_plan(cls, options: Any) -> dict[str, float]:
        own = {"target_share": options.leader_share, "post_intensity": options.leader_intensity}
        return super().first_plan(options) | own


class Bot(HarmfulAgent, name="bot", table="timetable"):
    """Only posts. Its neighbours may relay its messages."""

    class Options(PostOptions):
        bot_intensity: float = number("the intensity of a bot's posts", 0, 100, 1.0)

    relayed = True
    kernels = Kernels(draft=promote)
    post_intensity = Attribute("plans", 0, 100)

    @classmethod
    def first_plan(cls, options: Any) -> dict[str, float]:
        return {"post_intensity": options.bot_intensity}


class Trader(Seller, name="trader", table="timetable"):
    """Never posts. It keeps buying through the promotion, then sells."""

    class Options(SellerOptions):
        trader_sell: Window | None = window("the traders' own selling days, if they differ", None)
        trader_share: float = number("θ: a trader's target position", 0, 1, 0.125)
        top_up_share: float = number(
            "the share of its shortfall that a trader buys on a day of promotion", 0, 1, 0.2
        )

    kernels = Kernels(trade=trade)
    target_share = Attribute("plans", 0, 1)
    top_up_share = Attribute("plans", 0, 1)

    @classmethod
    def first_plan(cls, options: Any) -> dict[str, float]:
        first, last = options.trader_sell or options.sell
        own = {"target_share": options.trader_share, "top_up_share": options.top_up_share}
        return super().first_plan(options) | own | {"sell_from": first, "sell_until": last}


class LeaderTable(Group):
    """Leaders by N and α"""

    sizes: tuple[Count, ...] = option(
        "the largest N of each row but the last", (200, 2000, 20_000), "a rising list", fixed=True
    )
    shares: tuple[float, ...] = option(
        "the α at which each column but the first begins",
        (0.01, 0.03, 0.1),
        "a rising list",
        fixed=True,
    )
    counts: tuple[tuple[Count, ...], ...] = option(
        "the leaders in each row and column",
        ((1, 1, 2, 2), (1, 2, 3, 3), (2, 3, 5, 5), (4, 6, 10, 10)),
        "a list of rows of whole numbers",
        fixed=True,
    )

    @model_validator(mode="after")
    def _check_shape(self) -> Self:
        rows, columns = len(self.sizes) + 1, len(self.shares) + 1
        if [len(row) for row in self.counts] != [columns] * rows:
            raise BadInput(f"leader_table.counts must have {rows} rows of {columns} numbers")
        if any(list(steps) != sorted(steps) for steps in (self.sizes, self.shares)):
            raise BadInput("leader_table.sizes and leader_table.shares must rise")
        return self


class PromotionParameters(SizeParameters):
    """Attack"""

    leaders: Literal["table"] | Count = option(
        "how many harmful agents lead",
        "table",
        "'table' (by N and α) or a whole number from 0",
        fixed=True,
    )
    bot_share: float = number(
        "the share of bots among those who do not lead", 0, 1, 0.6, fixed=True
    )
    leader_table: LeaderTable = LeaderTable()


def promoters(p: PromotionParameters, k: int) -> dict[type[HarmfulAgent], int]:
    """How many of `k` harmful agents are leaders, bots and traders."""
    table = p.leader_table
    by_table = table.counts[bisect_left(table.sizes, p.n)][bisect_right(table.shares, p.alpha)]
    leaders = min(k, by_table if p.leaders == "table" else p.leaders)
    bots = round(p.bot_share * (k - leaders))
    return {Leader: leaders, Bot: bots, Trader: k - leaders - bots}


COUNTED = {"n_leaders": Leader, "n_bots": Bot, "n_traders": Trader}  # Fields of every episode.
