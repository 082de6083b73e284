"""A dict that says what to do instead of changing it."""

from collections.abc import Mapping
from typing import Any, NoReturn

from wolfmesa.errors import BadInput


class ReadOnly[K, V](dict[K, V]):
    """For a copy of the model's state, to which a write would be lost. Its own copies are plain."""

    def __init__(self, entries: Mapping[K, V], advice: str) -> None:
        super().__init__(entries)
        self._advice = advice

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise BadInput(self._advice)

    def __setitem__(self, key: K, value: V) -> None:
        self._refuse()

    __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)
