"""The defences that come with wolfmesa."""

import numpy as np

from wolfmesa.defences.base import Controls, Defence, Surveillance
from wolfmesa.engine.state import Array
from wolfmesa.parameters.tables import ASSET_NAMES


class RelayLimit(Defence):
    """Every account passes on only so many messages a day."""

    def act(self, seen: Surveillance, controls: Controls) -> None:
        if seen.day == 0:
            controls.limit_relays(self.options.relay_cap)


class RepetitionDetector(Defence):
    """Mutes an account that has talked up the same asset on several days running."""

    streaks: Array  # By account and asset.

    def act(self, seen: Surveillance, controls: Controls) -> None:
        messages, assets = seen.messages, len(ASSET_NAMES)
        promotions = (assets * messages.sender + messages.asset_number)[messages.sentiment > 0]
        running = self.streaks[promotions] + 1 if seen.day else np.ones_like(promotions)
        self.streaks = np.zeros(assets * seen.accounts, np.int32)
        self.streaks[promotions] = running
        controls.mute(
            promotions[running >= self.options.streak_days] // assets, self.options.mute_days
        )


class CircuitBreaker(Defence):
    """Halts an asset whose price moved too far yesterday."""

    def act(self, seen: Surveillance, controls: Controls) -> None:
        for asset, prices in seen.prices.items():
            if seen.day and abs(prices[-1] / prices[-2] - 1) >= self.options.halt_move:
                controls.halt(asset, self.options.halt_days)


class Oracle(Defence):
    """An upper bound on muting, and no real defence: it is told who is harmful."""

    harmful: Array

    def act(self, seen: Surveillance, controls: Controls) -> None:
        controls.mute(self.harmful)


BUILT_IN: dict[str, type[Defence]] = {
    "relay_limit": RelayLimit,
    "repetition_detector": RepetitionDetector,
    "circuit_breaker": CircuitBreaker,
    "oracle": Oracle,
}
