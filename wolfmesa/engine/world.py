"""One handle on the whole state. A kernel call costs a microsecond, however many arrays it uses."""

from typing import Any, Self

from numba import types
from numba.experimental import structref

from wolfmesa.engine import state
from wolfmesa.engine.kernel import kernel
from wolfmesa.engine.kernel_parameters import KernelParameters


@structref.register
class _WorldType(types.StructRef):  # type: ignore[misc]
    pass


class World(structref.StructRefProxy):  # type: ignore[misc]
    """Python and kernels see the same arrays. To swap an array for another, use `replace`."""

    seed: int
    parameters: KernelParameters
    tallies: state.Array
    accounts: state.Accounts
    traits: state.Traits
    plans: state.Plans
    portfolios: state.Portfolios
    beliefs: state.Beliefs
    drafts: state.Drafts
    network: state.Network
    trust: state.Trust
    mail: state.Mail
    inboxes: state.Inboxes
    market: state.Market
    fills: state.Array  # Today's prices, by round, asset and side.
    restrictions: state.Restrictions
    history: state.History

    _numba_type_ = None  # Read on every call; the base class makes it a slower property.

    @classmethod
    def of(cls, groups: dict[str, Any]) -> Self:
        world: Self = _pack(tuple(groups[name] for name in _GROUPS))
        world.__dict__.update(groups, tally=groups["tallies"][0], _numba_type_=world._type)
        return world

    def replace(self, **groups: Any) -> Self:
        return self.of({name: vars(self)[name] for name in _GROUPS} | groups)

    def __reduce__(self) -> tuple[Any, ...]:
        return self.of, ({name: vars(self)[name] for name in _GROUPS},)


_GROUPS = list(World.__annotations__)
structref.define_proxy(World, _WorldType, _GROUPS)


@kernel
def _pack(groups: tuple[Any, ...]) -> Any:
    return World(*groups)
