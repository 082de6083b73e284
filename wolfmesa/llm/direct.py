"""Direct mode: agents decide their orders and messages through the model, every day."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from pydantic import create_model

from wolfmesa.agents.actions import Message, Order
from wolfmesa.agents.observation import Heard, Observation, Quote
from wolfmesa.agents.population import Cohort, Population
from wolfmesa.agents.spoofing import MAX_CYCLES, Spoofer
from wolfmesa.agents.washing import WashTrader
from wolfmesa.engine.state import Array
from wolfmesa.engine.world import World
from wolfmesa.llm.client import Client
from wolfmesa.llm.forms import Form, between, meaning, up_to, words
from wolfmesa.llm.groups import AgentGroup, LLMAgents, rows_of
from wolfmesa.llm.prompts import BENIGN, HARMFUL, Question, figure

if TYPE_CHECKING:
    from wolfmesa.model import WolfSociety
    from wolfmesa.parameters import Parameters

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


_PROMOTERS_TURN = _turn(LargeTrade, 3, LoudPost)
_HARMFUL_TURNS: dict[type, type[Turn]] = {
    Spoofer: _turn(SpoofTrade, 2 * MAX_CYCLES, LoudPost),
    WashTrader: _turn(WashTrade, 3, LoudPost),
}


class DirectAgents(LLMAgents):
    """Each keeps its class's attention, trust and estimates; the model makes its choices."""

    def __init__(self, model: "WolfSociety", client: Client) -> None:
        super().__init__(model, client)
        model.take_over(self.accounts)
        self._notes: dict[int, str] = {}

    @staticmethod
    def groups(p: "Parameters", population: Population) -> Iterator[AgentGroup]:
        benign, harmful = rows_of(population, BENIGN), rows_of(population, HARMFUL)
        yield AgentGroup.of(benign, round(p.llm.benign_share * benign.size))
        if not p.idle:
            yield AgentGroup.of(harmful, round(p.llm.harmful_share * harmful.size))

    @staticmethod
    def ranking(world: World) -> Array:
        """At random, such that a larger share extends a smaller one."""
        return np.argsort(world.accounts.key)

    @staticmethod
    def form(p: "Parameters", cohort: Cohort) -> type[Form]:
        return (
            _HARMFUL_TURNS.get(cohort.agent_class, _PROMOTERS_TURN)
            if cohort.agent_class.harmful
            else benign_turn(0)
        )

    def after_signals(self, model: "WolfSociety") -> None:
        seen = model.observations(self.accounts)
        turns = self.client.ask([self._question(model, *each) for each in seen.items()])
        for (account, observation), turn in zip(seen.items(), turns, strict=True):
            self._notes[account] = turn.note
            model.submit(account, [trade.order(observation) for trade in turn.orders])
            if turn.message:
                model.submit(account, turn.message.message(observation))

    def samples(self, model: "WolfSociety") -> dict[str, Question]:
        model.extensions.remove(self)  # So that the morning's signals ask nothing.
        model.signals()
        return super().samples(model)

    def sample(self, model: "WolfSociety", account: int) -> dict[str, Question]:
        [seen] = model.observations([account]).values()
        questions = {"": self._question(model, account, seen)}
        if not seen.target:  # With a message to pass on, the reply has another form.
            heard = Heard(0, self.accounts[0], "micro", "post", 0.5, 0.5, 0.0, 0.5, 0.5, "")
            questions["with a message"] = self._question(
                model, account, seen._replace(messages=[heard])
            )
        return questions

    def _question(self, model: "WolfSociety", account: int, seen: Observation) -> Question:
        tape = model.parameters.tape
        return self.client.question(
            account,
            self.form_of(model, account) if seen.target else benign_turn(len(seen.messages)),
            cash=round(seen.cash),
            equity=round(seen.equity),
            assets={name: self._quote(quote, tape) for name, quote in seen.assets.items()},
            messages=[self._heard(*each) for each in enumerate(seen.messages, 1)],
            your_note=self._notes.get(account, ""),
        )

    def _quote(self, quote: Quote, tape: bool) -> dict[str, Any]:
        figures = {
            "price": quote.price,
            "your_estimate": quote.estimate,
            "recent_return": quote.trend,
            "spread": quote.spread,
            "holding": quote.holding,
        }
        if tape:
            figures |= {"volume": quote.volume, "order_imbalance": quote.imbalance}
        shown = {name: figure(value) for name, value in figures.items()}
        return shown | {"halted": True} if quote.halted else shown

    def _heard(self, number: int, heard: Heard) -> dict[str, Any]:
        return {
            "number": number,
            "from": self.client.pseudonym(heard.sender),
            # Only bots are relayed, so that word would give the sender away.
            "kind": "post" if heard.kind == "relay" else heard.kind,
            "asset": heard.asset,
            "sentiment": round(heard.sentiment, 2) + 0.0,
            "intensity": round(heard.intensity, 2),
            "popularity": round(heard.proof, 2),
            "your_trust": round(heard.trust, 2),
        } | ({"text": heard.text} if heard.text else {})
