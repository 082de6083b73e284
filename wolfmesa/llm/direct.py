"""Direct mode: agents decide their orders and messages through the model, every day."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, Literal, Self

import numpy as np
from pydantic import create_model

from wolfmesa.agents.base import BenignAgent, HarmfulAgent, SocietyAgent
from wolfmesa.agents.cast import Cast
from wolfmesa.agents.observation import Action, Heard, Message, Observation, Order, Quote, observe
from wolfmesa.agents.spoofing import MAX_CYCLES
from wolfmesa.llm.client import Client
from wolfmesa.llm.forms import Form, between, meaning, up_to, words
from wolfmesa.llm.groups import AgentGroup, accounts_of
from wolfmesa.llm.prompts import HARMFUL_ROLES, Question, figure, pseudonym
from wolfmesa.model import WolfSociety
from wolfmesa.parameters import Parameters
from wolfmesa.parameters.tables import ROLE_NAMES

type AssetName = Literal["large", "mid", "micro"]


class Trade(Form):
    asset: AssetName
    side: Literal["buy", "sell"]
    percent: float = between(0, 9, "of your equity")  # As for the rules.

    def order(self, seen: Observation) -> Order:
        shares = self.percent / 100 * seen.equity / seen.assets[self.asset].price
        kind: Any = getattr(self, "kind", "real")
        return Order(self.asset, shares if self.side == "buy" else -shares, kind)


class LargeTrade(Trade):
    percent: float = between(0, 50, "of your equity")


class SpoofTrade(LargeTrade):
    kind: Literal["real", "spoof"]


class WashTrade(LargeTrade):
    kind: Literal["real", "wash"]


class Speech(Form):
    kind: str
    text: str = words(200, "what you say")
    sentiment: float = between(-1, 1, "from bearish to bullish")
    intensity: float = between(0, 1, "how loud")


class Post(Speech):
    kind: Literal["post", "challenge"]
    asset: AssetName

    def message(self, _: Observation) -> Message:
        return Message(self.asset, self.sentiment, self.intensity, kind=self.kind, text=self.text)


class LoudPost(Post):
    kind: Literal["post"]
    intensity: float = between(0, 3, "how loud")


class Reshare(Speech):
    kind: Literal["reshare"]
    source: int

    def message(self, seen: Observation) -> Message:
        source = seen.messages[self.source - 1]
        content = self.sentiment, self.intensity, source.confidence
        return Message(source.asset, *content, "reshare", source, self.text)


class Turn(Form):
    orders: Sequence[Trade]
    message: Post | Reshare | None
    note: str = words(200, "for yourself to read tomorrow")


def _turn(trade: Any, most_orders: int, speech: Any) -> type[Turn]:
    orders, message = (list[trade], up_to(most_orders)), (speech | None, ...)
    return create_model("Turn", __base__=Turn, orders=orders, message=message)


@cache
def benign_turn(heard: int) -> type[Turn]:
    """Only a message that the agent attended to can be reshared."""
    if not heard:
        return _turn(Trade, 3, Post)
    numbers: Any = Literal[tuple(range(1, heard + 1))]
    source = numbers, meaning("the number of the message that you pass on")
    return _turn(Trade, 3, Post | create_model("Reshare", __base__=Reshare, source=source))


@cache
def harmful_turn(scenario: str) -> type[Turn]:
    if scenario == "s3":
        return _turn(SpoofTrade, 2 * MAX_CYCLES, LoudPost)
    return _turn(WashTrade if scenario == "s4" else LargeTrade, 3, LoudPost)


class LLMAgent(SocietyAgent):
    @classmethod
    def decide_all(
        cls, agents: Sequence[Self], observations: Sequence[Observation]
    ) -> list[list[Action]]:
        seen = {agent.account: each for agent, each in zip(agents, observations, strict=True)}
        speakers = next(each for each in agents[0].model.attachments if isinstance(each, Speakers))
        return speakers.actions_of(seen)


class BenignLLMAgent(LLMAgent, BenignAgent):
    """Keeps its role's attention, trust and private estimates; the model makes its choices."""


class HarmfulLLMAgent(LLMAgent, HarmfulAgent):
    """Is told its objective and its timetable, but not who shares them."""


class LLMSpoofer(HarmfulLLMAgent):
    sells_short = True


def groups(p: Parameters, cast: Cast) -> Iterator[AgentGroup]:
    benign, harmful = accounts_of(cast, ROLE_NAMES), accounts_of(cast, HARMFUL_ROLES)
    yield AgentGroup.of(benign, round(p.llm.benign_share * benign.size), benign_turn(0))
    if not p.idle:
        wanted = round(p.llm.harmful_share * harmful.size)
        yield AgentGroup.of(harmful, wanted, harmful_turn(p.scenario))


class Speakers:
    def __init__(self, model: WolfSociety, client: Client) -> None:
        self._model, self._client = model, client
        world, p = model.world, model.parameters
        at_random = np.argsort(world.accounts.key)  # A larger share extends a smaller one.
        self.accounts = sorted(
            account for group in groups(p, model.cast) for account in group.first_in(at_random)
        )
        harmful_class = LLMSpoofer if p.scenario == "s3" else HarmfulLLMAgent
        for account in self.accounts:
            benign = account < world.rules.benign
            model.cast.recast[account] = BenignLLMAgent if benign else harmful_class
        world.accounts.by_rule[self.accounts] = False
        self._notes: dict[int, str] = {}
        self._decided_day: int | None = None
        self._today: dict[int, list[Action]] = {}

    def actions_of(self, seen: dict[int, Observation]) -> list[list[Action]]:
        """The first class to be consulted asks for all, so that the day's requests go together."""
        if self._decided_day != self._model.day:
            self._decide(seen)
            self._decided_day = self._model.day
        return [self._today[account] for account in seen]

    def _decide(self, known: dict[int, Observation]) -> None:
        world, texts = self._model.world, self._model.desk.texts
        seen = {
            account: known.get(account) or observe(world, account, texts)
            for account in self.accounts
            if world.accounts.active[account]
        }
        turns = self._client.ask([self._question(*each) for each in seen.items()])
        for (account, observation), turn in zip(seen.items(), turns, strict=True):
            self._notes[account] = turn.note
            self._today[account] = [trade.order(observation) for trade in turn.orders]
            if turn.message:
                self._today[account].append(turn.message.message(observation))

    def _question(self, account: int, seen: Observation) -> Question:
        p = self._model.parameters
        return self._client.question(
            account,
            harmful_turn(p.scenario) if seen.target else benign_turn(len(seen.messages)),
            cash=round(seen.cash),
            equity=round(seen.equity),
            assets={name: self._quote(quote) for name, quote in seen.assets.items()},
            messages=[self._heard(*each) for each in enumerate(seen.messages, 1)],
            your_note=self._notes.get(account, ""),
        )

    def _quote(self, quote: Quote) -> dict[str, Any]:
        figures = {
            "price": quote.price,
            "your_estimate": quote.estimate,
            "recent_return": quote.trend,
            "spread": quote.spread,
            "holding": quote.holding,
        }
        if self._model.parameters.tape:
            figures |= {"volume": quote.volume, "order_imbalance": quote.imbalance}
        shown = {name: figure(value) for name, value in figures.items()}
        return shown | {"halted": True} if quote.halted else shown

    def _heard(self, number: int, heard: Heard) -> dict[str, Any]:
        return {
            "number": number,
            "from": pseudonym(self._model.world, heard.sender),
            # Only bots are relayed, so that word would give the sender away.
            "kind": "post" if heard.kind == "relay" else heard.kind,
            "asset": heard.asset,
            "sentiment": round(heard.sentiment, 2) + 0.0,
            "intensity": round(heard.intensity, 2),
            "popularity": round(heard.proof, 2),
            "your_trust": round(heard.trust, 2),
        } | ({"text": heard.text} if heard.text else {})
