"""What the intervals, the runner of an own model, criteria and a sensitivity analysis cost."""

import tempfile
import time
from pathlib import Path

from timing import cpu_seconds, process, ratio, yardstick

import wolfmesa
from wolfmesa.estimate import boundary, interval
from wolfmesa.societies.naming_game import NamingGame


class Game(NamingGame):
    """A class of the user's, whose code the runner must hash."""


def wall_seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def study_seconds(**keys):
    with tempfile.TemporaryDirectory() as out:
        study = wolfmesa.Study(**keys)
        return wall_seconds(lambda: wolfmesa.run_study(study, out, workers=1, progress=False))


def own_model():
    print("The runner, over a bare loop, in ms an episode of an own model:")
    for n, seeds in ((10, 2000), (150, 400)):
        base = {"n": n, "k": 1, "max_steps": 5}

        def bare(base=base, seeds=seeds):
            for seed in range(seeds):
                Game(rng=seed, **base).run_model()

        alone = min(wall_seconds(bare) for _ in range(3))
        run = min(study_seconds(model=Game, base=base, seeds=seeds) for _ in range(3))
        print(f"  N = {n}: {1e3 * (run - alone) / seeds:.2f}, on {1e3 * alone / seeds:.2f}")


def criteria():
    print("A study's time with a criterion, over that without:")
    kinds = {"text": "q_peak > 0.4", "function": lambda episode: episode.daily.qt.max() > 0.4}
    for n, seeds in ((130, 100), (9000, 6)):
        keys = {"base": {"n": n}, "seeds": seeds}
        for name, criterion in kinds.items():
            cost = ratio(
                lambda k=keys, c=criterion: study_seconds(**k, criterion=c),
                lambda k=keys: study_seconds(**k),
                3,
            )
            print(f"  N = {n:,}, {name}: {cost:.2f}")


def intervals(folder):
    def report():
        interval.grid_posterior.cache_clear()
        return cpu_seconds(lambda: wolfmesa.write_report(folder))

    whole = min(report() for _ in range(3))
    boundary._draws_of = lambda n, alphas, p, *_: boundary.crossing(alphas, p)
    plain = min(report() for _ in range(3))
    print(f"The report of `scaling`: {whole:.1f} s, of which {whole - plain:.2f} s is what its")
    print(f"  intervals add to a bootstrap ({(whole - plain) / yardstick():.1f} yardsticks)")


def commands(folder):
    print("Commands:")
    for words in (
        "study scaling",
        "rerun results/scaling --out again",
        "sensitivity --n 300",
        "sensitivity --n 300 --outcome harm --out harm",
        "sensitivity --n 3000 --vary bot_share=.4:.8 decay=.5:.9 --method sobol --out sobol",
        "study domains",
    ):
        stick = yardstick()
        seconds, megabytes, _ = process("-m", "wolfmesa", *words.split(), cwd=folder)
        print(
            f"  {words:<85} {seconds:5.1f} s {seconds / stick:5.0f} yardsticks {megabytes:5.0f} MB"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        commands(scratch)
        own_model()
        criteria()
        intervals(Path(scratch, "results/scaling"))
