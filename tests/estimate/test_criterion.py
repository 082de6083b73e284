import pandas as pd
import pytest

from wolfmesa.estimate import with_criterion

EPISODES = pd.DataFrame(
    {
        "harm": [-0.02, 0.0, 0.03],
        "q_peak": [0.1, 0.5, 0.01],
        "collapsed": [True, True, False],
        "collapse_day": [4, 20, None],
        "binding": ["diffusion", "market", None],
        "R over S": [1, 2, 3],
    }
)


@pytest.mark.parametrize(
    ("text", "met"),
    [
        ("harm > 0.01", "001"),
        (" harm>=-1e-2 ", "011"),
        ("-0.03 < harm < 0.01", "110"),
        ("harm > q_peak", "001"),
        ("collapse_day <= 10", "100"),
        ("collapse_day != 4", "010"),
        ("not collapsed or (harm < 0 and collapsed == true)", "101"),
        ("binding == 'market'", "010"),
        ("`R over S` > 1", "011"),
    ],
)
def test_a_comparison(text, met):
    assert with_criterion(EPISODES, text).collapsed.tolist() == [each == "1" for each in met]


@pytest.mark.parametrize(
    "text",
    ["", "1 > 0", "harm = 1", "harm > 1%", "harm * 2 > 1", "abs(harm) > 1", "harm.real > 0",
     "__import__('os').getcwd() == 1", "harm in [1]", "(" * 400 + "harm" + ")" * 400],
)  # fmt: skip
def test_anything_else_is_refused_unread(text):
    with pytest.raises(ValueError, match="compare fields and numbers"):
        with_criterion(EPISODES, text)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("hram > 0", "did you mean 'harm'"),
        ("harm", "not true or false"),
        ("harm > 'a'", "text with"),
    ],
)
def test_a_comparison_that_fits_no_field_is_refused(text, cause):
    with pytest.raises(ValueError, match=cause):
        with_criterion(EPISODES, text)


def test_a_failed_episode_stays_without_an_outcome():
    judged = with_criterion(EPISODES.assign(error=[None, "no reply", None]), "harm > 0")
    assert judged.collapsed.isna().tolist() == [False, True, False]
