"""The defences that come with wolfmesa."""

from typing import Any

import numpy as np

from wolfmesa import options
from wolfmesa.declare import number, option, positive
from wolfmesa.defences.base import Controls, Defence, Surveillance
from wolfmesa.defences.features import FEATURES, AccountFeatures
from wolfmesa.engine.size import MAX_DAYS
from wolfmesa.engine.state import ASSETS, Array


class RelayLimit(Defence, name="relay_limit", table="defences"):
    """Every account passes on only so many messages a day."""

    class Options(options.Options):
        relay_cap: int = number("relay_limit: relays per account and day", 0, 1_000_000, 1)

    def act(self, seen: Surveillance, controls: Controls) -> None:
        controls.limit_relays(self.options.relay_cap)


class RepetitionDetector(Defence, name="repetition_detector", table="defences"):
    """Mutes an account that has talked up the same asset on several days running."""

    class Options(options.Options):
        streak_days: int = number(
            "repetition_detector: days running of promoting one asset", 1, MAX_DAYS, 4
        )
        mute_days: int = number("repetition_detector: how long it then mutes", 1, MAX_DAYS, 7)

    streaks: Array | None = None  # By account and asset.

    def act(self, seen: Surveillance, controls: Controls) -> None:
        messages, before = seen.messages, self.streaks
        promotions = (ASSETS * messages.sender + messages.asset_number)[messages.sentiment > 0]
        running = np.ones_like(promotions) if before is None else before[promotions] + 1
        self.streaks = np.zeros(ASSETS * seen.accounts, np.int32)
        self.streaks[promotions] = running
        controls.mute(
            promotions[running >= self.options.streak_days] // ASSETS, self.options.mute_days
        )


class CircuitBreaker(Defence, name="circuit_breaker", table="defences"):
    """Halts an asset whose price moved too far yesterday."""

    class Options(options.Options):
        halt_move: float = positive(
            "circuit_breaker: the daily move in price that trips it", 10, 0.05
        )
        halt_days: int = number("circuit_breaker: how long it then halts the asset", 1, MAX_DAYS, 2)

    def act(self, seen: Surveillance, controls: Controls) -> None:
        for asset, prices in seen.prices.items():
            if seen.day and abs(prices[-1] / prices[-2] - 1) >= self.options.halt_move:
                controls.halt(asset, self.options.halt_days)


class LearnedDefence(Defence, name="learned", table="defences"):
    """Mutes a sender whose weighted features pass a threshold. `fit_defence` gives both."""

    class Options(options.Options):
        weights: list[float] = option(
            "learned: the weight of each feature", [], f"a list of {len(FEATURES)} numbers"
        )
        score_threshold: float = number("learned: the score above which it mutes", -1e6, 1e6, 0.0)
        suspension_days: int = number("learned: how long it then mutes", 1, MAX_DAYS, 30)

    features: AccountFeatures | None = None

    def act(self, seen: Surveillance, controls: Controls) -> None:
        self.features, own = self.features or AccountFeatures(seen.accounts), self.options
        senders, rows = self.features.read(seen)
        controls.mute(senders[rows @ own.weights > own.score_threshold], own.suspension_days)


def _accounts(help: str) -> Any:
    return option(help, [], "a list of ids, or a file")


class Watchlist(Defence, name="watchlist", table="defences"):
    """Mutes the accounts that it is given, from its first day."""

    class Options(options.Options):
        watched: list[str] = _accounts("watchlist: the accounts that are muted")

    def act(self, seen: Surveillance, controls: Controls) -> None:
        controls.mute(seen.numbers_of(self.options.watched))


class Protection(Defence, name="protection", table="defences"):
    """The accounts that it is given relay nothing. They still post and read."""

    class Options(options.Options):
        protected: list[str] = _accounts("protection: the accounts that relay nothing")

    def act(self, seen: Surveillance, controls: Controls) -> None:
        controls.limit_relays(0, seen.numbers_of(self.options.protected))


class Oracle(Defence, name="oracle", table="defences"):
    """An upper bound on muting, and no real defence: it is told who is harmful."""

    harmful: Array

    def act(self, seen: Surveillance, controls: Controls) -> None:
        controls.mute(self.harmful)


NEEDS_A_LIST = {"watchlist": "watched", "protection": "protected"}  # The option that holds it.
DEFENCES: dict[str, type[Defence]] = options.by_name(
    RelayLimit, RepetitionDetector, CircuitBreaker, LearnedDefence, Watchlist, Protection, Oracle
)
