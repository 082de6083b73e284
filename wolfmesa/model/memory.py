"""Keeps finished societies from piling up.

A Mesa model refers to itself, so only the garbage collector frees it, and the collector counts
objects, not the bytes of their arrays.
"""

import gc

import numpy as np

ACCOUNTS_BETWEEN_COLLECTIONS = 150_000  # About 250 MB.
_unreleased = 0

# Once a block of this size has been freed, glibc keeps smaller ones for reuse: see mallopt(3).
# Otherwise each episode would fault its pages in anew, which is a tenth of its time.
np.empty(2**24, np.uint8)


def reserve(accounts: int) -> None:
    global _unreleased
    if _unreleased > ACCOUNTS_BETWEEN_COLLECTIONS:
        gc.collect()
        _unreleased = 0
    _unreleased += accounts


def give_back(accounts: int) -> None:
    global _unreleased
    _unreleased = max(0, _unreleased - accounts)
