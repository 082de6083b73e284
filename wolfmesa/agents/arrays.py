"""What `decide_arrays` is given: all agents of a class, as NumPy arrays."""

import zlib
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from wolfmesa.agents.actions import CONTENT_RANGES, SENDABLE_KINDS, asset_index, check_choice
from wolfmesa.agents.attributes import Attribute, checked
from wolfmesa.agents.built_in_rule import propose, source_ids
from wolfmesa.agents.perception import Perception
from wolfmesa.agents.queue import ActionQueue, orders_from
from wolfmesa.engine import draws
from wolfmesa.engine.columns import frozen
from wolfmesa.engine.evidence import NO_READING
from wolfmesa.engine.messages import OUTGOING
from wolfmesa.engine.state import MESSAGE_KINDS, ORDER_KINDS, Array
from wolfmesa.engine.world import World
from wolfmesa.errors import BadInput, unknown

if TYPE_CHECKING:
    from wolfmesa.agents.population import Cohort


class AgentArrays(Perception):
    """What `decide_arrays` is given: all agents of one class, as NumPy arrays.

    It has the same agents in the same order on every day. Their traits are attributes too.
    """

    _cohort: "Cohort"
    _queue: ActionQueue
    active: Array  # False for the removed, insolvent and taken over, whose actions are dropped.
    options: Any
    state: SimpleNamespace  # The class's own, from day to day of this episode.

    def __init__(
        self,
        world: World,
        cohort: "Cohort",
        acting: Array,
        queue: ActionQueue,
        state: SimpleNamespace,
    ) -> None:
        super().__init__(world, np.arange(cohort.first, cohort.end))
        vars(self).update(
            _cohort=cohort,
            _queue=queue,
            options=cohort.options,
            state=state,
            active=frozen(acting[:, None]),
        )

    def _attribute(self, name: str) -> Attribute | None:
        found = None if name.startswith("_") else getattr(self._cohort.agent_class, name, None)
        return found if isinstance(found, Attribute) else None

    def __getattr__(self, name: str) -> Array:
        if attribute := self._attribute(name):
            return self._per_agent(attribute.column(self._world))
        known = [each for each in dir(self) if not each.startswith("_")]
        raise AttributeError(str(unknown("attribute of a group", name, known)))

    def __setattr__(self, name: str, values: ArrayLike) -> None:
        if not (attribute := self._attribute(name)):
            raise BadInput(f"group.{name} cannot be set: keep your own values on group.state")
        attribute.write(self._world, self._cohort.rows, self._shaped(name, values, 1)[:, 0])

    def _shaped(self, name: str, values: ArrayLike, columns: int) -> Array:
        given = np.asarray(values)
        try:
            flat = columns == 1 and given.ndim == 1
            return np.broadcast_to(given[:, None] if flat else given, (len(self), columns))
        except ValueError:
            wanted = "a value an agent" if columns == 1 else "a column an asset, or name the asset"
            raise BadInput(
                f"{name} has the shape {given.shape}, not {(len(self), columns)}: give {wanted}"
            ) from None

    def _columns(self, asset: str | None) -> Array:
        return np.arange(len(self.assets)) if asset is None else np.array([asset_index(asset)])

    def order(self, shares: ArrayLike, asset: str | None = None, kind: str = "real") -> None:
        """Positive shares buy, negative ones sell, and 0 is no order.

        Give a column for each asset, or name one `asset` and give a value an agent.
        """
        check_choice("kind of order", kind, ORDER_KINDS)
        assets, given = self._columns(asset), np.asarray(shares)
        if given.dtype.kind not in "biuf" or not np.isfinite(given).all():
            raise BadInput("shares must be finite numbers: look for a NaN or a division by zero")
        table = self._shaped("shares", given, assets.size) * self.active
        self._queue.add_orders(orders_from(self._rows, assets, table, ORDER_KINDS.index(kind)))

    def message(
        self,
        sentiment: ArrayLike,
        intensity: ArrayLike,
        confidence: ArrayLike = 0.5,
        *,
        where: ArrayLike = True,
        asset: str | None = None,
        kind: str = "post",
        text: str = "",
    ) -> None:
        """Send a message for each agent and asset where `where` is true; shapes are as in `order`.

        A reshare passes on the loudest message that the agent read on the asset, if it read any.
        """
        check_choice("kind of message", kind, SENDABLE_KINDS)
        assets = self._columns(asset)
        sending = self._shaped("where", where, assets.size)
        if sending.dtype != bool:
            raise BadInput("where must hold True and False, as a comparison gives them")
        if kind == "reshare":
            if self._harmful:
                raise BadInput("a harmful agent reads no messages, and so has none to reshare")
            loudest = self._world.drafts.loudest[assets, self._cohort.rows]
            sending = sending & (loudest != NO_READING).T
        agents, columns = np.nonzero(sending & self.active)
        outgoing = np.zeros(agents.size, OUTGOING)
        outgoing["sender"], outgoing["asset"] = self._rows[agents], assets[columns]
        outgoing["kind"] = MESSAGE_KINDS.index(kind)
        for name, values in zip(CONTENT_RANGES, (sentiment, intensity, confidence), strict=True):
            sent = self._shaped(name, values, assets.size)[agents, columns]
            outgoing[name] = checked(name, sent, *CONTENT_RANGES[name])
        if kind == "reshare":
            outgoing["source"] = source_ids(self._world, outgoing)
        self._queue.add_messages(outgoing, [str(text)] * agents.size)

    def follow_built_in_rule(self) -> None:
        """Place the orders, and send the messages, that the inherited compiled rule would."""
        orders, outgoing = propose(self._world, self._cohort, self._cohort.first, self._cohort.end)
        acting, first = self.active[:, 0], self._cohort.first
        outgoing = outgoing[acting[outgoing["sender"] - first]]
        self._queue.add_orders(orders[acting[orders["account"] - first]])
        self._queue.add_messages(outgoing, [""] * outgoing.size)

    def uniform(self, name: str, per_asset: bool = False) -> Array:
        """Draws between 0 and 1, fixed by the seed, the day, the agent and `name`."""
        return self._draws(f"uniform {name}", per_asset, normal=False)

    def normal(self, name: str, per_asset: bool = False) -> Array:
        """Standard normal draws, fixed in the same way."""
        return self._draws(f"normal {name}", per_asset, normal=True)

    def _draws(self, name: str, per_asset: bool, normal: bool) -> Array:
        keys, columns = (
            self._world.accounts.key[self._cohort.rows],
            len(self.assets) if per_asset else 1,
        )
        return draws.table_of(
            self._world.seed, self.day, zlib.crc32(name.encode()), keys, columns, normal
        )
