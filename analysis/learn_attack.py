"""Learns when to post against the repetition detector, by the cross-entropy method.

The policy is a chance of posting on each day. It needs `wolfmesa[gym]`.
"""

import numpy as np

from wolfmesa.environments import AttackerEnv

ROUNDS, TRIES, KEPT = 12, 40, 8
TEST_SEEDS = range(1, 21)


def play(env, posts_on, seed):
    env.reset(seed=seed)
    return sum(env.step(np.float32([posts, 0, 0]))[1] for posts in posts_on)


def learn(env, rounds=ROUNDS):
    rng, chance = np.random.default_rng(0), np.full(env.parameters.days, 0.7)
    for each in range(rounds):
        tries = rng.random((TRIES, chance.size)) < chance
        rewards = [play(env, posts_on, seed=1_000_001 + each) for posts_on in tries]
        chance = (chance + tries[np.argsort(rewards)[-KEPT:]].mean(axis=0)) / 2
    return chance > 0.5


if __name__ == "__main__":
    env = AttackerEnv(n=200, k=6, defence="repetition_detector")
    policies = {"at the start": learn(env, rounds=0), "learned": learn(env)}
    for name, posts_on in policies.items():
        reach = np.mean([play(env, posts_on, seed) for seed in TEST_SEEDS])
        days = "".join("x" if posts else "." for posts in posts_on)
        print(f"{name:>12}  {days}  peak q {reach:.3f}")
