"""What the day's deliveries leave behind, once the market has amplified them."""

from collections.abc import Callable
from typing import Literal

import numpy as np

from wolfmesa.declare import Group, number, option
from wolfmesa.engine.evidence import pull
from wolfmesa.engine.kernel import inlined, kernel, rule
from wolfmesa.engine.kernel_parameters import local
from wolfmesa.engine.messages import message_at
from wolfmesa.engine.state import Array, Record
from wolfmesa.engine.world import World


class ExposureParameters(Group):
    """Exposure"""

    decay: float = number("μ: the share of exposure that lasts a day", 0, 1, 0.5)
    feedback: float = number("f: how much a rising price amplifies messages", 0, 100, 0.8)
    bullish_feedback: float = number("the factor on f for a bullish message", 0, 100, 5.0)
    reach_threshold: float = number("the exposure above which an account is reached", 0, 1000, 0.1)
    reach_counts: Literal["accounts", "benign"] = option(
        "who counts towards diffusion q: every account, or benign agents only", "accounts"
    )

    @property
    def counts_everyone(self) -> bool:
        return self.reach_counts == "accounts"


@rule
def amplification(daily_return: float, sentiment: float, p: ExposureParameters) -> float:
    """A rising price makes messages louder, bullish ones most."""
    return 1 + p.feedback * max(daily_return, 0.0) * (p.bullish_feedback if sentiment > 0 else 1.0)


@inlined
def absorb(
    world: World, exposure: Array, dose: Callable[[Record, int], float], asset: int, first_hop: int
) -> None:
    """Decay each account's exposure, then add the dose of today's deliveries from a hop on."""
    tally, network, decay = world.tallies[0], world.network, world.parameters[0].decay
    messages, hops = world.mail.messages, world.mail.hops
    passed_on = world.scratch.float64
    for account in range(exposure.size):
        exposure[account] *= decay
        passed_on[account] = 0
    for index in range(first_hop, tally.hops):
        hop = hops[index]
        amount = dose(message_at(messages, hop.message), asset)
        if amount != 0:
            exposure[hop.receiver] += amount
            if hop.relay:
                passed_on[hop.receiver] += dose(message_at(messages, hop.message + 1), asset)
    for account in range(exposure.size):
        if passed_on[account] != 0:
            for edge in range(network.start[account], network.start[account + 1]):
                exposure[network.neighbour[edge]] += passed_on[account]


@rule
def _harmful_dose(message: Record, _asset: int) -> float:
    return float(message.intensity) if message.harmful else 0.0


@kernel
def expose(world: World) -> None:
    """Amplify today's messages, and mark the accounts that harmful ones have now reached."""
    p, tally, messages = local(world.parameters), world.tallies[0], world.mail.messages
    sessions = world.market.sessions
    for message_id in range(world.mail.first_id[tally.day], tally.message_rows):
        message = message_at(messages, message_id)
        daily_return = sessions[tally.day, message.asset].daily_return
        message.intensity *= amplification(daily_return, message.sentiment, p)
        message.pull = pull(message.intensity, message.proof, p)
    exposure, reached = world.accounts.exposure, world.accounts.reached
    absorb(world, exposure, _harmful_dose, p.target_index, tally.harmless_hops)
    count, counted = 0, p.accounts if p.counts_everyone else p.benign
    reached_day, today = world.accounts.reached_day, np.int16(tally.day)
    for account in range(exposure.size):
        reached_day[account] = reached_day[account] if reached[account] else today
        reached[account] |= exposure[account] > p.reach_threshold
        count += reached[account] & (account < counted)
    tally.reached = count
