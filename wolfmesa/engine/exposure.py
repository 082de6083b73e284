"""What the day's deliveries leave behind, once the market has amplified them."""

from collections.abc import Callable

import numpy as np

from wolfmesa.engine.kernel import inlined, kernel, rule
from wolfmesa.engine.messages import message_at
from wolfmesa.engine.state import Array, Record
from wolfmesa.engine.world import World

REACHED_ABOVE = 0.1


@rule
def amplification(feedback: float, daily_return: float, sentiment: float) -> float:
    """A rising price makes messages louder, bullish ones most."""
    return 1 + feedback * max(daily_return, 0.0) * (5.0 if sentiment > 0 else 1.0)


@inlined
def absorb(
    world: World, exposure: Array, dose: Callable[[Record, int], float], asset: int, first_hop: int
) -> None:
    """Decay each account's exposure, then add the dose of today's deliveries from a hop on."""
    tally, network, decay = world.tallies[0], world.network, world.rules.decay
    messages, hops = world.mail.messages, world.mail.hops
    passed_on = np.zeros(exposure.size)
    for account in range(exposure.size):
        exposure[account] *= decay
    for number in range(first_hop, tally.hops):
        hop = hops[number]
        amount = dose(message_at(messages, hop.message), asset)
        if amount != 0:
            exposure[hop.receiver] += amount
            if hop.relayed:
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
    rules, tally, messages = world.rules, world.tallies[0], world.mail.messages
    sessions = world.market.sessions
    for message_id in range(world.mail.first_id[tally.day], tally.message_rows):
        message = message_at(messages, message_id)
        daily_return = sessions[tally.day, message.asset].daily_return
        message.intensity *= amplification(rules.feedback, daily_return, message.sentiment)
        message.pull = message.intensity * (1 + 0.35 * rules.proof_shown * message.proof)
    exposure, reached = world.accounts.exposure, world.accounts.reached
    absorb(world, exposure, _harmful_dose, rules.target, tally.harmless_hops)
    count = 0
    for account in range(exposure.size):
        reached[account] |= exposure[account] > REACHED_ABOVE
        count += reached[account] & (account < rules.accounts_counted)
    tally.reached = count
