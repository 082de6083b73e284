"""Runs first in every Python that the tests start."""

from wolfmesa.garbage import collect_seldom

collect_seldom()
