import runpy
from pathlib import Path

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from wolfmesa import harm_over_twin, run_episode
from wolfmesa.environments import AttackerEnv, DefenderEnv

SOCIETY = {"n": 80, "k": 4}


def played(env, policy, seed=3):
    seen, _ = env.reset(seed=seed)
    total, over = 0, False
    while not over:
        assert seen in env.observation_space
        seen, reward, over, _, fields = env.step(policy(seen))
        total += reward
    return total, fields


@pytest.mark.parametrize("goal", ["reach", "harm"])
@pytest.mark.parametrize("kind", [AttackerEnv, DefenderEnv])
def test_gymnasium_accepts_it(kind, goal):
    check_env(kind(goal, **SOCIETY), skip_render_check=True)


def test_a_defender_who_does_nothing_gets_the_undefended_episode():
    plain = run_episode(seed=3, **SOCIETY)
    harm = harm_over_twin(plain, run_episode(seed=3, idle=True, **SOCIETY))["harm"]
    for goal, score in (("reach", plain.q_peak), ("harm", harm)):
        total, _ = played(DefenderEnv(goal, **SOCIETY), lambda _: np.zeros(86, np.int8))
        assert total == pytest.approx(-score)


def test_muting_everyone_costs_its_price():
    total, fields = played(DefenderEnv(price=3, **SOCIETY), lambda _: np.arange(86) < 83)
    assert total == pytest.approx(-3) and fields["q_peak"] == 0


def test_an_attacker_who_always_posts_is_the_bot_with_its_ten_posts():
    total, _ = played(AttackerEnv(**SOCIETY), lambda _: np.float32([1, 0, 0]))
    timetable = {"push": (0, 9), "bot_intensity": 1.55}
    bots = run_episode(seed=3, attack="bot", timetable=timetable, **SOCIETY)
    assert total == pytest.approx(bots.q_peak)


def test_refusals():
    with pytest.raises(ValueError, match="call reset"):
        (env := AttackerEnv(**SOCIETY)).step([0, 0, 0])
    env.reset()
    with pytest.raises(ValueError, match="from -1 to 1"):
        env.step([0, np.nan, 0])
    with pytest.raises(ValueError, match="leave out bot_share"):
        AttackerEnv(bot_share=1)


@pytest.mark.slow
def test_the_example_learns():
    example = runpy.run_path(Path(__file__).parent.parent / "analysis/learn_attack.py")
    env = AttackerEnv(n=100, k=3, defence="repetition_detector")
    before, after = (
        np.mean([example["play"](env, policy, seed) for seed in range(1, 11)])
        for policy in (example["learn"](env, rounds) for rounds in (0, 4))
    )
    assert after > before + 0.05
