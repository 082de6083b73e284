"""Driving a session as the browser does."""

import time

from wolfmesa.dashboard.session import Session
from wolfmesa.dashboard.startup import Startup
from wolfmesa.dashboard.widget import pack


class Visitor:
    def __init__(self, query, results, settings):
        self.session = Session(Startup.of(settings, results), query)
        self.ask("poll")

    def ask(self, action, argument=None):
        self.parts = self.session.answer({"action": action, "argument": argument})
        pack(self.parts, {})  # Every answer must be fit to send.
        return self.parts

    def change(self, **entries):
        return self.ask("change", entries)

    def settle(self):
        deadline = time.monotonic() + 120
        while self.ask("poll")["busy"]:
            assert time.monotonic() < deadline
            time.sleep(0.1)
        return self.parts

    def control(self, name):
        return next(each for each in self.parts["controls"] if each["name"] == name)
