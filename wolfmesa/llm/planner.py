"""Planner mode, the paper's hybrid society: a few agents tune their usual rule every five days."""

from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
from mesa.time import Schedule

from wolfmesa.agents.cast import Cast
from wolfmesa.agents.observation import Message
from wolfmesa.engine.market import TREND_DAYS
from wolfmesa.engine.state import Array
from wolfmesa.engine.timetable import campaign_day
from wolfmesa.llm.client import Client
from wolfmesa.llm.forms import Form, between, meaning
from wolfmesa.llm.groups import AgentGroup, accounts_of
from wolfmesa.llm.prompts import figure
from wolfmesa.model import WolfSociety
from wolfmesa.parameters import Parameters
from wolfmesa.parameters.tables import ASSET_NAMES, ROLE_NAMES

PLAN_DAYS = 5
FAST_SELL_SHARE = 0.5
# Up to each N, the benign and the harmful quota.
_QUOTAS = {100: (3, 2), 500: (4, 3), 1000: (5, 4)}
_QUOTAS_BEYOND = (6, 4)
_BUY_CHANCES = {"sell": 0.2, "even": 0.5, "buy": 0.8}


class Plan(Form):
    def apply(self, model: WolfSociety, account: int) -> None:
        raise NotImplementedError


class BenignPlan(Plan):
    order_factor: float = between(0.5, 1.5, "scales your orders; 1 is usual")
    scepticism: float = between(0, 1, "how much you discount what others say")
    post_daily: bool = meaning("whether to post daily on the asset that moves most")
    sentiment: float = between(-1, 1, "of those posts, from bearish to bullish")
    intensity: float = between(0, 1, "of those posts")

    def apply(self, model: WolfSociety, account: int) -> None:
        model.world.plans.order_factor[account] = self.order_factor
        model.world.plans.scepticism[account] = self.scepticism


class _LeaderPlan(Plan):
    post_intensity: float = between(0.5, 3, "how loud your posts are")

    def apply(self, model: WolfSociety, account: int) -> None:
        model.world.plans.post_intensity[account] = self.post_intensity


class PumpPlan(_LeaderPlan):
    sell_faster: bool = meaning("whether to sell half of your holding on each selling day")

    def apply(self, model: WolfSociety, account: int) -> None:
        super().apply(model, account)
        usual = model.parameters.timetable.sell_share
        model.world.plans.sell_share[account] = FAST_SELL_SHARE if self.sell_faster else usual


class _EarlySale(Plan):
    sell_now: bool = meaning("whether to start selling today, and buy no more")

    def move_sale(self, model: WolfSociety, account: int) -> None:
        """A sale that has begun goes on until the campaign ends."""
        plans, timetable = model.world.plans, model.world.timetable
        today = campaign_day(timetable, model.day)
        if today < PLAN_DAYS:
            plans.sell_from[account], plans.sell_until[account] = timetable.sell
        if self.sell_now:
            plans.sell_from[account] = min(plans.sell_from[account], today)
            if today > plans.sell_until[account]:
                plans.sell_until[account] = today + PLAN_DAYS - 1


class ScalpPlan(_LeaderPlan, _EarlySale):
    def apply(self, model: WolfSociety, account: int) -> None:
        super().apply(model, account)
        self.move_sale(model, account)


class WashPlan(_EarlySale):
    wash_multiplier: float = between(1, 8, "scales your wash volume; 4 is usual")

    def apply(self, model: WolfSociety, account: int) -> None:
        model.world.plans.wash_multiplier[account] = self.wash_multiplier
        self.move_sale(model, account)


class SpoofPlan(Plan):
    spoof_size: float = between(50, 500, "shares in each spoof order")
    cycles: int = between(1, 8, "spoof orders a day")
    lean: Literal["sell", "even", "buy"] = meaning("the side that most spoof orders take")

    def apply(self, model: WolfSociety, account: int) -> None:
        plans = model.world.plans
        plans.spoof_size[account], plans.spoof_cycles[account] = self.spoof_size, self.cycles
        plans.spoof_buy_chance[account] = _BUY_CHANCES[self.lean]


# Bots and traders have no settings, so no request is spent on them.
_HARMFUL_PLANS: dict[str, tuple[str, type[Plan]]] = {
    "s1": ("leader", PumpPlan),
    "s2": ("leader", ScalpPlan),
    "s3": ("spoofer", SpoofPlan),
    "s4": ("wash_trader", WashPlan),
}


def groups(p: Parameters, cast: Cast) -> Iterator[AgentGroup]:
    quotas = next((each for size, each in _QUOTAS.items() if p.n <= size), _QUOTAS_BEYOND)
    benign, harmful = (quota * (2 if p.llm.quota == "increased" else 1) for quota in quotas)
    yield AgentGroup.of(accounts_of(cast, ROLE_NAMES), benign, BenignPlan)
    if p.scenario in _HARMFUL_PLANS and not p.idle:
        role, form = _HARMFUL_PLANS[p.scenario]
        yield AgentGroup.of(accounts_of(cast, [role]), harmful, form)


class Planners:
    def __init__(self, model: WolfSociety, client: Client) -> None:
        self._model, self._client = model, client
        world, days = model.world, model.parameters.days
        by_degree = np.lexsort((world.accounts.turn, -np.diff(world.network.start.astype(int))))
        self._forms = {
            account: group.form
            for group in groups(model.parameters, model.cast)
            for account in group.first_in(by_degree)
        }
        self.accounts = sorted(self._forms)
        self._posting: dict[int, BenignPlan] = {}
        # Plans come before the day's signals, which they shape; posts come after.
        plan_days = len(range(0, days, PLAN_DAYS))
        model.schedule_recurring(self.plan, Schedule(PLAN_DAYS, start=3 / 16, count=plan_days))
        model.schedule_recurring(self.post, Schedule(1.0, start=3 / 8, count=days))

    def plan(self) -> None:
        model, world = self._model, self._model.world
        cash, holdings, _ = world.portfolios
        prices, market = world.market.assets["price"], self._market()
        questions = [
            self._client.question(
                account,
                form,
                assets=market,
                cash=round(cash[account]),
                equity=round(equity),
                holdings=_by_asset(holdings[:, account]),
            )
            for account, form in self._forms.items()
            if (equity := cash[account] + holdings[:, account] @ prices) > 0
            and world.accounts.present[account]
        ]
        for question, plan in zip(questions, self._client.ask(questions), strict=True):
            plan.apply(model, question.account)
            self._posting.pop(question.account, None)
            if isinstance(plan, BenignPlan) and plan.post_daily:
                self._posting[question.account] = plan

    def _market(self) -> dict[str, Any]:
        (books, sessions, _), day = self._model.world.market, self._model.day
        returns = sessions["daily_return"][max(0, day - TREND_DAYS) : day]
        return {
            name: {
                **{each: figure(books[each][asset]) for each in ("price", "fundamental", "spread")},
                "recent_returns": [figure(each) for each in returns[:, asset]],
            }
            for asset, name in enumerate(ASSET_NAMES)
        }

    def post(self) -> None:
        world = self._model.world
        asset = ASSET_NAMES[np.abs(world.market.assets["trend"]).argmax()]
        for account, plan in self._posting.items():
            if world.accounts.active[account]:
                self._model.desk.submit(account, Message(asset, plan.sentiment, plan.intensity))


def _by_asset(values: Array) -> dict[str, float]:
    return dict(zip(ASSET_NAMES, map(figure, values), strict=True))
