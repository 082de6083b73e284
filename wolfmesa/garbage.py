"""The garbage collector's pace, in processes that are wolfmesa's own."""

import atexit
import gc


def collect_seldom() -> None:
    """The libraries make a million lasting objects as they load. Searching those for garbage,
    again and again and then at exit, would be a third of a short command's time.
    """
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
