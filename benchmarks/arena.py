"""Two defences through the arena, and what its attacks and environments cost an episode."""

import tempfile

from timing import per_seed, process, ratio, yardstick

import wolfmesa
from wolfmesa.environments import AttackerEnv, DefenderEnv


def episodes(n, **settings):
    seeds = max(2, 10_000 // n)
    return lambda: per_seed(lambda seed: wolfmesa.run_episode(n=n, seed=seed, **settings), seeds)


def played(env):
    action = env.action_space.sample() * 0 + isinstance(env, AttackerEnv)

    def play(seed):
        env.reset(seed=seed)
        while not env.step(action)[2]:
            pass

    return lambda: per_seed(play, 2)


def episode_costs():
    campaign = wolfmesa.Campaign(leaders="none", bot_share=0.9, post_every=2).settings()
    learned = wolfmesa.fit_defence(wolfmesa.labelled_table(n=300, episodes=10))
    print("An episode's time, over that of the published attack with no defence:")
    for n in (170, 1300, 11_000):
        kinds = {
            "campaign": episodes(n, **campaign),
            "learned defence": episodes(n, **learned),
            "AttackerEnv": played(AttackerEnv(n=n)),
            "DefenderEnv": played(DefenderEnv(n=n)),
        }
        costs = (f"{name} {ratio(each, episodes(n), 3):.2f}" for name, each in kinds.items())
        print(f"  N = {n:,}: {', '.join(costs)}")


def whole_arena():
    with tempfile.TemporaryDirectory() as out:
        defences = "--defence", "repetition_detector", "--defence", "learned"
        for name in ("two defences", "again, all stored"):
            seconds, peak, _ = process("-m", "wolfmesa", "arena", *defences, "--out", out)
            print(f"{name}: {seconds:.0f} s, {seconds / yardstick():.0f} yardsticks, {peak:.0f} MB")


if __name__ == "__main__":
    print(f"The yardstick takes {1e3 * yardstick():.0f} ms.")
    episode_costs()
    whole_arena()
