"""Holds an attack to its budget of posts."""

from typing import TYPE_CHECKING

import numpy as np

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
    """Add today's. Returns the most that an account has sent, and whether any sells short."""
    tally, benign = world.tallies[0], world.parameters[0].benign
    for message_id in range(world.mail.first_id[tally.day], tally.message_rows):
        message = message_at(world.mail.messages, message_id)
        if message.sender >= benign and message.kind != RELAY:
            sent[message.sender - benign] += 1
    most, short = 0, False
    for place in range(sent.size):
        most, short = max(most, sent[place]), short | world.accounts.sells_short[benign + place]
    return most, short


class PostBudget(Extension):
    """A post counts even if its sender is muted, as it would on a real platform."""

    def __init__(self, accounts: int, posts: int) -> None:
        self._posts = posts
        self._sent = np.zeros(accounts, np.int64)  # By harmful account.

    def after_communication(self, model: "WolfSociety") -> None:
        most, sells_short = _count_posts(model.world, self._sent)
        if most > self._posts:
            raise BadInput(
                f"the attack exceeds its budget: by day {model.day} an account has sent {most} "
                f"messages, and post_budget is {self._posts}"
            )
        if sells_short:
            raise BadInput("the attack exceeds its budget: it has only its cash, and sells short")
