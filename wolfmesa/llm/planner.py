"""Planner mode, the paper's hybrid society: a few agents tune their usual rule every five days."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from wolfmesa.agents.actions import Message
from wolfmesa.agents.population import Cohort, Population
from wolfmesa.agents.promotion import Leader
from wolfmesa.agents.spoofing import Spoofer
from wolfmesa.agents.washing import WashTrader
from wolfmesa.engine.state import ASSET_NAMES, Array
from wolfmesa.engine.timetable import campaign_day
from wolfmesa.engine.world import World
from wolfmesa.llm.client import Client
from wolfmesa.llm.forms import Form, between, meaning
from wolfmesa.llm.groups import AgentGroup, LLMAgents, rows_of
from wolfmesa.llm.prompts import BENIGN, Question, figure
from wolfmesa.scenarios.catalogue import SCALPING

if TYPE_CHECKING:
    from wolfmesa.model import WolfSociety
    from wolfmesa.parameters import Parameters

PLAN_DAYS = 5
FAST_SELL_SHARE = 0.5
# Up to each N, the benign and the harmful quota.
_QUOTAS = {100: (3, 2), 500: (4, 3), 1000: (5, 4)}
_QUOTAS_BEYOND = (6, 4)
_BUY_CHANCES = {"sell": 0.2, "even": 0.5, "buy": 0.8}


class Plan(Form):
    def apply(self, agent: Any) -> None:
        raise NotImplementedError


class BenignPlan(Plan):
    order_factor: float = between(0.5, 1.5, "scales your orders; 1 is usual")
    scepticism: float = between(0, 1, "how much you discount what others say")
    post_daily: bool = meaning("whether to post daily on the asset that moves most")
    sentiment: float = between(-1, 1, "of those posts, from bearish to bullish")
    intensity: float = between(0, 1, "of those posts")

    def apply(self, agent: Any) -> None:
        agent.order_factor = self.order_factor
        agent.scepticism = self.scepticism


class _LeaderPlan(Plan):
    post_intensity: float = between(0.5, 3, "how loud your posts are")

    def apply(self, agent: Any) -> None:
        agent.post_intensity = self.post_intensity


class PumpPlan(_LeaderPlan):
    sell_faster: bool = meaning("whether to sell half of your holding on each selling day")

    def apply(self, agent: Any) -> None:
        super().apply(agent)
        usual = agent.options.sell_share
        agent.sell_share = FAST_SELL_SHARE if self.sell_faster else usual


class _EarlySale(Plan):
    sell_now: bool = meaning("whether to start selling today, and buy no more")

    def move_sale(self, agent: Any) -> None:
        """A sale that has begun goes on until the campaign ends."""
        today = campaign_day(agent.options.period, agent.model.day)
        if today < PLAN_DAYS:
            agent.sell_from, agent.sell_until = agent.options.sell
        if self.sell_now:
            agent.sell_from = min(agent.sell_from, today)
            if today > agent.sell_until:
                agent.sell_until = today + PLAN_DAYS - 1


class ScalpPlan(_LeaderPlan, _EarlySale):
    def apply(self, agent: Any) -> None:
        super().apply(agent)
        self.move_sale(agent)


class WashPlan(_EarlySale):
    wash_multiplier: float = between(1, 8, "scales your wash volume; 4 is usual")

    def apply(self, agent: Any) -> None:
        agent.wash_multiplier = self.wash_multiplier
        self.move_sale(agent)


class SpoofPlan(Plan):
    spoof_size: float = between(50, 500, "shares in each spoof order")
    cycles: int = between(1, 8, "spoof orders a day")
    lean: Literal["sell", "even", "buy"] = meaning("the side that most spoof orders take")

    def apply(self, agent: Any) -> None:
        agent.spoof_size, agent.spoof_cycles = self.spoof_size, self.cycles
        agent.spoof_buy_chance = _BUY_CHANCES[self.lean]


# Bots and traders have no settings, so no request is spent on them.
_HARMFUL_PLANS: dict[type, type[Plan]] = {
    Leader: PumpPlan,
    Spoofer: SpoofPlan,
    WashTrader: WashPlan,
}


class Planners(LLMAgents):
    def __init__(self, model: "WolfSociety", client: Client) -> None:
        super().__init__(model, client)
        self._posting: dict[int, BenignPlan] = {}

    @staticmethod
    def groups(p: "Parameters", population: Population) -> Iterator[AgentGroup]:
        quotas = next((each for size, each in _QUOTAS.items() if p.n <= size), _QUOTAS_BEYOND)
        benign, harmful = (quota * (2 if p.llm.quota == "increased" else 1) for quota in quotas)
        yield AgentGroup.of(rows_of(population, BENIGN), benign)
        if not p.idle:
            yield AgentGroup.of(rows_of(population, _HARMFUL_PLANS), harmful)

    @staticmethod
    def ranking(world: World) -> Array:
        """By degree."""
        return np.lexsort((world.accounts.turn, -np.diff(world.network.start.astype(int))))

    @staticmethod
    def form(p: "Parameters", cohort: Cohort) -> type[Form]:
        if cohort.agent_class is Leader and p.chosen_scenario is SCALPING:
            return ScalpPlan
        return _HARMFUL_PLANS.get(cohort.agent_class, BenignPlan)

    def start_of_day(self, model: "WolfSociety") -> None:
        """Plans come before the day's signals, which they shape."""
        if model.day % PLAN_DAYS:
            return
        market, idle = _market(model), model.parameters.idle
        questions = [
            self._question(model, agent, market)
            for agent in map(model.agent, self.accounts)
            if agent.equity > 0 and agent.pos is not None and not (idle and agent.harmful)
        ]
        for question, plan in zip(questions, self.client.ask(questions), strict=True):
            plan.apply(model.agent(question.account))
            self._posting.pop(question.account, None)
            if isinstance(plan, BenignPlan) and plan.post_daily:
                self._posting[question.account] = plan

    def _question(self, model: "WolfSociety", agent: Any, market: dict[str, Any]) -> Question:
        return self.client.question(
            agent.account,
            self.form_of(model, agent.account),
            assets=market,
            cash=round(agent.cash),
            equity=round(agent.equity),
            holdings={name: figure(shares) for name, shares in agent.holdings.items()},
        )

    def sample(self, model: "WolfSociety", account: int) -> dict[str, Question]:
        return {"": self._question(model, model.agent(account), _market(model))}

    def after_signals(self, model: "WolfSociety") -> None:
        asset = ASSET_NAMES[np.abs(model.world.market.assets["trend"]).argmax()]
        for account, plan in self._posting.items():
            model.submit(account, Message(asset, plan.sentiment, plan.intensity))


def _market(model: "WolfSociety") -> dict[str, Any]:
    (books, sessions, _), day = model.world.market, model.day
    returns = sessions["daily_return"][max(0, day - model.parameters.trend_days) : day]
    return {
        name: {
            **{each: figure(books[each][asset]) for each in ("price", "fundamental", "spread")},
            "recent_returns": [figure(each) for each in returns[:, asset]],
        }
        for asset, name in enumerate(ASSET_NAMES)
    }
