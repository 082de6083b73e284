"""Holds an attack to its budget of posts."""

from typing import TYPE_CHECKING

import numpy as np

from wolfmesa import plugins
from wolfmesa.engine.kernel import kernel
from wolfmesa.engine.messages import message_at
from wolfmesa.engine.state import RELAY, Array
from wolfmesa.engine.world import World
from wolfmesa.errors import BadInput
from wolfmesa.extension import Extension

if TYPE_CHECKING:
    from wolfmesa.model import WolfSociety


@kernel
def _count_posts(world: World, sent: Array) -> tuple[int, bool]:
    """Add today's. Returns the most that an account has sent, and whether any has other means."""
    tally, benign = world.tallies[0], world.parameters[0].benign
    for message_id in range(world.mail.first_id[tally.day], tally.message_rows):
        message = message_at(world.mail.messages, message_id)
        if message.sender >= benign and message.kind != RELAY:
            sent[message.sender - benign] += 1
    most, other_means = 0, False
    for place in range(sent.size):
        paid_in = world.portfolios.capital[benign + place] > world.parameters[0].harmful_cash
        other_means |= paid_in | world.accounts.sells_short[benign + place]
        most = max(most, sent[place])
    return most, other_means


class PostBudget(Extension):
    """A post counts even if its sender is muted, as it would on a real platform."""

    def __init__(self, accounts: int, posts: int) -> None:
        self._posts = posts
        self._sent = np.zeros(accounts, np.int64)  # By harmful account.

    def after_communication(self, model: "WolfSociety") -> None:
        most, other_means = _count_posts(model.world, self._sent)
        if most > self._posts:
            raise _exceeded(
                model,
                f"by day {model.day} an account has sent {most} messages, "
                f"and the parameter post_budget is {self._posts}",
            )
        if other_means:
            raise _exceeded(model, "it has only its first cash, but sells short or was paid more")


def _exceeded(model: "WolfSociety", how: str) -> BadInput:
    names = ", ".join(map(plugins.shown, model.parameters.attack_classes()))
    return BadInput(f"the attack ({names}) exceeds its budget: {how}")
