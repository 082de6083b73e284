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

    def act(self, seen: Surveillance, controls: Controls) -> None:
        if seen.day == 0:
            self.streaks = np.zeros((len(ASSET_NAMES), seen.accounts), np.int32)
        messages, promoted = seen.messages, np.zeros(self.streaks.shape, bool)
        bullish = messages.sentiment > 0
        for row, asset in enumerate(ASSET_NAMES):
            promoted[row, messages.sender[bullish & (messages.asset == asset)]] = True
        self.streaks = (self.streaks + 1) * promoted
        controls.mute(self.streaks.max(axis=0) >= self.options.streak_days, self.options.mute_days)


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
