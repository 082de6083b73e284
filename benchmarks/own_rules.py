"""What a rule of your own costs, against a society of the built-in role that it resembles."""

import numpy as np
from timing import per_seed, ratio

from wolfmesa import (
    BenignAgent,
    Bot,
    HarmfulAgent,
    Message,
    Order,
    SocialAgent,
    WolfSociety,
    run_episode,
)

SIZES = (130, 2000, 17_000)


class Contrarian(BenignAgent):
    """The manual's."""

    def decide(self, observation):
        for asset, quote in observation.assets.items():
            if quote.social > 0.5:
                yield Order(asset, -quote.holding / 2)
                if self.rng.random() < self.talkativeness:
                    yield Message(asset, sentiment=-1, intensity=0.6, kind="challenge")
            elif quote.gap > 0.02:
                yield Order(asset, 0.02 * observation.equity / quote.price)


class ArrayContrarian(BenignAgent):
    @classmethod
    def decide_arrays(cls, group):
        hyped = group.social > 0.5
        buy = (group.gap > 0.02) * 0.02 * group.equity / group.price
        group.order(np.where(hyped, -group.holding / 2, buy))
        speaks = group.uniform("speaks") < group.talkativeness
        group.message(-1, 0.6, where=hyped & speaks, kind="challenge")


class Gambler(BenignAgent):
    """Draws every day, which the manual's role does only now and then."""

    def decide(self, observation):
        if self.rng.random() < 0.3:
            yield Order("micro", 10)


class Heir(SocialAgent):
    pass


class Delegating(SocialAgent):
    def decide(self, observation):
        return super().decide(observation)


class ArrayDelegating(SocialAgent):
    @classmethod
    def decide_arrays(cls, group):
        super().decide_arrays(group)


class Poster(HarmfulAgent):
    relayed = True

    def decide(self, observation):
        return [Message(observation.target, 1, 1)] * (5 <= observation.day <= 14)


class ArrayPoster(HarmfulAgent):
    relayed = True

    @classmethod
    def decide_arrays(cls, group):
        group.message(1, 1, where=5 <= group.day <= 14, asset=group.target)


def episodes(n, run=run_episode, **settings):
    return lambda: per_seed(lambda seed: run(n=n, seed=seed, **settings), max(1, 4000 // n))


def forked(n, seed):
    model = WolfSociety(n=n, rng=seed)
    model.run_for(10)
    model.fork(decay=0.6).run_model()


def report(name, ours, theirs):
    costs = (ratio(episodes(n, **ours), episodes(n, **theirs), 5) for n in SIZES)
    print(f"  {name:<18}", *(f"{cost:6.2f}" for cost in costs), flush=True)


print("Time over the built-in rule's, at N =", ", ".join(f"{n:,}" for n in SIZES))
for role in (Heir, ArrayContrarian, ArrayDelegating, Contrarian, Gambler, Delegating):
    report(role.__name__, {"role_mix": {role: 1}}, {"role_mix": {"social": 1}})
for attack in (ArrayPoster, Poster):
    report(attack.__name__, {"attack": attack}, {"attack": Bot})
report("forked on day 10", {"run": forked}, {})
