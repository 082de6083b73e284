"""The headline: one episode against the authors' simulator, and what the extras add to it."""

import os

import mesa
from timing import BASELINE, episode_in_a_process, per_seed, ratio, yardstick

from wolfmesa import WolfSociety, run_episode
from wolfmesa.engine.decisions import count_decisions
from wolfmesa.engine.kernel import kernel
from wolfmesa.estimate import information_measures

DEFENCES = ("relay_limit", "repetition_detector", "circuit_breaker", "oracle")


def episodes(n, run=run_episode, **settings):
    return lambda: per_seed(lambda seed: run(n=n, seed=seed, **settings), 60_000 // (n + 400))


def stepped(n, seed, view=None):
    model = WolfSociety(n=n, rng=seed)
    if view:
        getattr(model, view)
    while model.running:
        model.step()


def batched(n, seed):
    mesa.batch_run(WolfSociety, {"n": n}, rng=[seed], display_progress=False)


@kernel
def count_a_month(world):
    for _ in range(30):
        count_decisions(world)


def social_dependence():
    model = WolfSociety(n=2000)
    model.run_model()
    table = model.readouts.decisions.copy()
    return per_seed(lambda _: (count_a_month(model.world), information_measures(table)), 50)


print(f"yardstick: {yardstick() * 1000:.0f} ms")
print("Times the baseline (an estimate through the yardstick, not a run side by side):")
for n, baseline in BASELINE.items():
    speed_up = baseline * ratio(yardstick, episodes(n), 11)
    print(f"  N = {n:>5,}: {speed_up:6.0f}  ({episodes(n)() * 1000:.1f} ms)")

print("Time over run_episode's, at N = 130 and 2,700:")
interfaces = {
    "a stepped model": {"run": stepped},
    "batch_run": {"run": batched},
    "with model.agents": {"run": stepped, "view": "agents"},
    "with model.grid": {"run": stepped, "view": "grid"},
    **{name: {"defence": name} for name in DEFENCES},
    "adaptive network": {"rewire_below": 0.4},
}
for name, how in interfaces.items():
    print(f"  {name:<20}", *(f"{ratio(episodes(n, **how), episodes(n)):5.2f}" for n in (130, 2700)))
print(f"D_N's share of an episode at N = 2,000: {ratio(social_dependence, episodes(2000)):.1%}")

small = episode_in_a_process({"n": 2000})[0]
for threads in (os.cpu_count(), 1):
    os.environ["NUMBA_NUM_THREADS"] = str(threads)
    large, megabytes = episode_in_a_process({"n": 10**6})
    print(
        f"N = 1,000,000 on {threads} thread(s): {large:.0f} s, {megabytes:,.0f} MB, "
        f"{large / small / 500:.1f} times the time per agent of N = 2,000"
    )
