"""Runs first in every Python that the tests start.

Importing the scientific stack makes a million lasting objects. Searching them for garbage, again
and again and then at exit, would be a third of a short command's time.
"""

import atexit
import gc

gc.set_threshold(100_000)
atexit.register(gc.freeze)
