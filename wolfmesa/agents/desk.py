"""Takes the orders and messages that Python code decides on, and files them in the day's tables."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from wolfmesa.agents.base import SocietyAgent
from wolfmesa.agents.observation import Action, Message, Order, observe
from wolfmesa.engine import messages, orders
from wolfmesa.engine.state import DAYS_READABLE, MESSAGE_KINDS, ORDER_KINDS
from wolfmesa.engine.world import World
from wolfmesa.errors import BadInput
from wolfmesa.parameters.tables import ASSET_NAMES


class Desk:
    def __init__(self) -> None:
        self.texts: dict[int, str] = {}  # By message id, while the message can still be read.
        self._messages: list[tuple[int, Message]] = []
        self._orders: list[tuple[int, Order]] = []

    def submit(self, account: int, action: Action) -> None:
        """Add an action to the next communication or trading phase."""
        if isinstance(action, Message):
            self._messages.append((account, action))
        elif isinstance(action, Order):
            self._orders.append((account, action))
        else:
            raise BadInput(f"decide must give Order and Message objects, not {action!r:.80}")

    def consult(self, world: World, agents: Sequence[SocietyAgent]) -> None:
        """Ask each class for the decisions of those of its agents who can act today."""
        by_class = defaultdict(list)
        for agent in agents:
            if world.accounts.active[agent.account]:
                by_class[type(agent)].append(agent)
        for agent_class, members in by_class.items():
            observations = [observe(world, agent.account, self.texts) for agent in members]
            decisions = agent_class.decide_all(members, observations)
            for agent, actions in zip(members, decisions, strict=True):
                self._accept(
                    world,
                    agent,
                    [actions] if isinstance(actions, Order | Message) else actions or (),
                )

    def _accept(self, world: World, agent: SocietyAgent, actions: Iterable[Action]) -> None:
        """Cap sales at the holding, and take the side of the net order as the stance."""
        unsold, net = agent.holdings, dict.fromkeys(ASSET_NAMES, 0.0)
        for action in actions:
            if isinstance(action, Order) and action.kind == "real":
                net[action.asset] += action.shares
                if action.shares < 0 and not agent.sells_short:
                    action = Order(action.asset, max(action.shares, -max(unsold[action.asset], 0)))
                    unsold[action.asset] += action.shares
            self.submit(agent.account, action)
        if not agent.harmful:
            world.beliefs.stance[:, agent.account] = np.sign(list(net.values()))

    def file_messages(self, world: World) -> World:
        if not self._messages:
            return world
        waiting, self._messages = self._messages, []
        world = messages.with_room_for(world, np.array([account for account, _ in waiting]))
        ring, tally, day = world.mail.messages, world.tally, int(world.tally["day"])
        first = world.mail.first_id[day]
        texts = [""] * (tally["message_rows"] - first)
        for account, message in waiting:
            asset, kind = ASSET_NAMES.index(message.asset), MESSAGE_KINDS.index(message.kind)
            content = message.sentiment, message.intensity, message.confidence
            source = message.source.id if message.source else 0
            relayed = bool(world.accounts.relayed[account])
            messages.publish(ring, tally, account, asset, kind, content, source, relayed)
            texts += [message.text] * (1 + relayed)

        ids = np.arange(first, tally["message_rows"])
        rows = ids % ring.size
        agent_order = np.argsort(world.accounts.turn[ring["sender"][rows]], kind="stable")
        ring[rows] = ring[rows[agent_order]]
        oldest = world.mail.first_id[max(0, day - DAYS_READABLE - world.rules.delay)]
        self.texts = {each: text for each, text in self.texts.items() if each >= oldest}
        self.texts |= {
            int(first + new): texts[old] for new, old in enumerate(agent_order) if texts[old]
        }
        return world

    def file_orders(self, world: World) -> World:
        if not self._orders:
            return world
        waiting, self._orders = self._orders, []
        world = orders.with_room_for(world, len(waiting))
        for account, order in waiting:
            asset, kind = ASSET_NAMES.index(order.asset), ORDER_KINDS.index(order.kind)
            orders.place(world.market.orders, world.tally, account, asset, order.shares, kind)
        today = world.market.orders[: world.tally["orders"]]
        today[:] = today[np.lexsort((today["asset"], world.accounts.turn[today["account"]]))]
        return world
