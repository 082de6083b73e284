"""The sentence with which a report opens."""

import json

import numpy as np
import pandas as pd
import pytest

from wolfmesa.estimate.boundary import ABOVE, BELOW, COARSE, NONE_NEEDED, RESOLVED
from wolfmesa.report import answers


def sizes(*rows):
    table = pd.DataFrame(rows, columns=["series", "n", "alpha_c", "status"]).replace("", RESOLVED)
    ends = table.assign(alpha_c_low=0.9 * table.alpha_c, alpha_c_high=1.1 * table.alpha_c)
    return ends.assign(**{f"k_c{e}": ends.n * ends[f"alpha_c{e}"] for e in ("", "_low", "_high")})


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ([("a", 300, 0.04, "")], "once about 12 of 300 agents, or 4%, are harmful."),
        ([("a", 300, 0.002, "")], "One harmful agent in 300 is enough"),
        ([("a", 2000, 0.024, ""), ("a", 100, 0.045, "")], "falls from 4.5% at N = 100 to 2.4%"),
        ([("a", 100, 0.045, ""), ("a", 2000, 0.024, "")], "agents rises from 4.5 to 48."),
        ([("a", 100, 0.045, ""), ("a", 200, 0.042, "")], "collapse goes from 4.5%"),
        ([("a", 100, 0.01, ""), ("a", 200, 0.005, "")], "harmful agents stays near 1.0."),
        ([("a", 100, 0.04, ""), ("a", 200, np.nan, ABOVE)], "not reached by the shares that were"),
        ([("a", 100, 0.04, ""), ("a", 200, np.nan, BELOW)], "below the shares that were tried for"),
        ([("a", 100, 0.2, ""), ("b", 100, 0.01, "")], "runs from 1% (b) to 20% (a)."),
        ([("a", 100, 0.2, ""), ("b", 100, 0.01, ""), ("c", 100, 0.2, "")], "1% (b) to 20%."),
        ([("a", 100, 0.2, ""), ("b", 100, 0.21, "")], "to 21%, with no clear difference"),
        ([("a", 100, 0.2, COARSE)], "between 18 and 22 of 100 agents are harmful (a rough answer"),
        ([("a", 100, np.nan, ABOVE)], "At no harmful share that was tried"),
        ([("a", 100, np.nan, NONE_NEEDED)], "with no harmful agent at all"),
        ([("a", 100, np.nan, BELOW)], "collapse even at the smallest harmful share"),
        ([("a", 100, np.nan, BELOW), ("b", 100, np.nan, ABOVE)], "lies below the shares that were"),
    ],
)
def test_a_boundary_in_words(rows, words):
    assert words in answers.of_boundaries(sizes(*rows), "collapse")


def test_a_defence_is_named_only_if_its_interval_is_above_zero():
    gains = pd.DataFrame(
        {"name": ["lucky", "sure"], "shift": [0.05, 0.012], "shift_low": [-0.01, 0.004]}
    ).assign(beyond_the_grid=False)
    assert "needs comes from “sure”, 1.2 percentage" in answers.of_defences(gains, "name")
    assert answers.of_defences(gains[:1], "name").startswith("no defence is shown")


def test_the_terminal_and_the_page_open_with_the_answer(cli, tmp_path):
    _, out, _ = cli("grid", "--n", 100, "--k", 0, "--seeds", 3, "--out", tmp_path)
    answer = "With 0 of 100 agents harmful, 0 of 3 episodes collapse."
    page = (tmp_path / "report.html").read_text("utf-8")
    assert out.startswith(answer) and page.index(answer) < page.index("<table")
    assert json.loads((tmp_path / "summary.json").read_bytes())["answer"] == answer
