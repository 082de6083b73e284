"""Sensitivity analyses, on functions whose indices are known and then on the market."""

import json
from pathlib import Path

import pytest
from towns import TOWN

from wolfmesa import Study, load_results

pytestmark = pytest.mark.slow

LINEAR = TOWN.replace("strength=1.0", "a=1.0, b=1.0, idle=3").replace(
    "strength * k / self.needed", "2 * a - b"
)
COMMAND = "sensitivity --model town:Town --out s"


def indices():
    rows = json.loads(Path("s/summary.json").read_text("utf-8"))["sensitivity"]
    return {row["parameter"]: row for row in rows}


def test_morris_gives_each_slope_over_its_range_despite_luck(write, cli, computed):
    write("town.py", LINEAR)
    command = f"{COMMAND} --vary a=0:1 b=0:3 idle=1:5 --set Luck=9".split()
    assert cli(*command)[0] == 0
    found = {name: (row["mu_star"], row["mu"]) for name, row in indices().items()}
    assert list(found) == ["b", "a", "idle"]
    assert [*found["a"], *found["b"], *found["idle"]] == pytest.approx([2, 2, 3, -3, 0, 0], 1e-4)
    episodes = load_results("s")
    assert episodes.idle.isin([1, 2, 3, 4, 5]).all() and episodes.seed.nunique() == 10
    assert cli(*command, "--outcome", "severity > 4")[0] == 0 and len(computed) == 40


def test_sobol_gives_the_shares_of_the_variance(write, cli):
    write("town.py", LINEAR)
    assert cli(*f"{COMMAND} --method sobol --samples 64 --vary a=0:1 b=0:1".split())[0] == 0
    for name, share in (("a", 0.8), ("b", 0.2)):
        for index in ("first_order", "total"):
            row = indices()[name]
            assert row[f"{index}_low"] < share < row[f"{index}_high"]
            assert row[index] == pytest.approx(share, abs=0.05)


def test_by_default_every_constant_moves_by_a_fifth_within_its_range():
    study = Study(base={"n": 100}, sensitivity={"samples": 4})
    ranges = study.sensitivity.ranges(study.centre)
    assert len(ranges) > 200 and not {"n", "k", "alpha", "delay"} & ranges.keys()
    assert [ranges[name] for name in ("bot_share", "mean_degree", "roles.social.memory")] == [
        [0.48, 0.72],
        [6, 10],
        [0.752, 1],
    ]
    assert len(study.cells) == 4 * (len(ranges) + 1)


def test_harm_brings_its_twin_and_what_cannot_act_gets_zero(write, cli):
    command = "sensitivity --n 60 --k 6 --samples 4 --out s --outcome harm"
    status, _, _ = cli(*command.split(), "--vary", "price_impact=.01:.1", "mixing=0:1")
    assert (
        status == 0 and indices()["price_impact"]["mu_star"] > 0 == indices()["mixing"]["mu_star"]
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--vary bot_share", "NAME=LOW:HIGH"),
        ("--vary bot_share=.9:.1", "lower end first"),
        ("--vary bot_share=0:2", "bot_share = 2 is not allowed"),
        ("--vary bot_shar=0:1", "did you mean 'bot_share'"),
        ("--vary decay=0:1 --set decay=.5", "given twice"),
        ("--vary alpha=0:.1 k=1:9", "not both"),
        ("--outcome severty", "did you mean 'severity'"),
        ("--method sobol --samples 100", "power of 2"),
        ("--method sobol", "the limits are"),
    ],
)
def test_a_bad_design_gets_one_line(write, cli, options, cause):
    status, _, err = cli("sensitivity", *options.split())
    assert status == 2 and cause in err and not Path("results").exists()


@pytest.mark.parametrize("high", [1, 2, 7])
def test_a_whole_number_is_not_overstated(write, cli, high):
    write("town.py", LINEAR.replace("2 * a - b", "idle"))
    assert cli(*f"{COMMAND} --vary idle=0:{high} a=0:1".split())[0] == 0
    assert [indices()["idle"][name] for name in ("mu_star", "sigma")] == pytest.approx([high, 0])
