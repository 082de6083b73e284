import pytest
from session_driver import Visitor


@pytest.fixture
def visitor():
    """Opens a dashboard at an address, with start-up settings as keywords."""
    opened = []

    def open_at(query="", results=None, **settings):
        opened.append(Visitor(query, results, settings))
        return opened[-1]

    yield open_at
    for each in opened:
        each.session.close()
