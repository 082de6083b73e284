"""Tables of arrays, as users' classes are given them."""

import numpy as np

from wolfmesa.engine.state import ASSET_NAMES, MESSAGE_KINDS, Array

ASSET_LABELS, KIND_LABELS = np.array(ASSET_NAMES), np.array(MESSAGE_KINDS)


class Columns(dict[str, Array]):
    """A table of arrays: `table.sender`, or `pandas.DataFrame(table)`."""

    def __getattr__(self, name: str) -> Array:
        if name not in self:
            raise AttributeError(f"no column {name!r}: there are {', '.join(self)}")
        return self[name]


def frozen(copy: Array) -> Array:
    """So that a write, which would not reach the society, fails."""
    copy.flags.writeable = False
    return copy
