"""Each declared number reaches its rule, and a fork either applies it or refuses it."""

import warnings

import pytest

from wolfmesa import Episode, Parameters, WolfSociety, run_episode
from wolfmesa.declare import bounds, catalogue, is_fixed
from wolfmesa.parameters import inert_settings
from wolfmesa.parameters.inert import why_inert

pytestmark = pytest.mark.filterwarnings("ignore::wolfmesa.parameters.InertSettingWarning")

FIELDS = {name: field for name, field in catalogue(Parameters).items() if name[:4] != "llm."}
NUMBERS = [name for name in FIELDS if bounds(FIELDS[name]) or FIELDS[name].annotation is bool]
TESTED_ELSEWHERE = ("record", "weighted", "post_budget")
NUMBERS = [name for name in NUMBERS if name not in TESTED_ELSEWHERE]
SOCIETIES = [
    {"n": 100, "k": 12} | each
    for each in (
        {"tape": True, "rewire_below": 0.49, "graph": "communities", "cutoffs.diffusion": 0.2},
        {"population": "score"},
        {"scenario": "s3", "k": 30},
        {"scenario": "s4", "tape": True, "k": 2},
        {"scenario": "s4", "depth_scale": 300},
        {"k": 3, "role_mix": {"social": 1}, "timetable.post_sentiment": 0.07},
        {"defence": ["repetition_detector", "circuit_breaker", "relay_limit"], "k": 30},
        {"defence": "learned", "defences.weights": [0.5, 0, 0, 0, 1, 0, 0, 0, -1.5]},
        {"depth_scale": 300, "mean_degree": 60, "rewire_below": 0.5},
    )
]


def other_values(name, usual):
    if isinstance(usual, bool):
        return [not usual]
    limits, kind = bounds(FIELDS[name]), type(usual)
    low, high = limits.get("ge", 1e-3), limits["le"]
    tried = [2 * usual, usual / 2, low, min(high, 100 * abs(usual) or 1), 0.9, 0.05, 1e5]
    return [kind(value) for value in tried if low <= value <= high and kind(value) != usual]


def changed_societies(name):
    for society in SOCIETIES:
        usual = Parameters(**society)
        kept = {key: value for key, value in society.items() if (key, name) != ("k", "alpha")}
        for value in other_values(name, usual.at(name)):
            try:
                Parameters(**kept | {name: value})
            except ValueError:
                continue  # Some go with others, such as a least and a most.
            yield society, kept | {name: value}, why_inert(name, inert_settings(usual))


def result(episode):
    return episode.fields, episode.daily.to_numpy(float).tobytes()


@pytest.fixture(scope="module")
def usual():
    with warnings.catch_warnings(action="ignore"):
        return {str(society): result(run_episode(**society)) for society in SOCIETIES}


@pytest.mark.parametrize("name", NUMBERS)
def test_it_acts_and_a_fork_on_day_0_is_the_society_built_with_it(name, usual):
    for society, changed, inert in changed_societies(name):
        built = result(run_episode(**changed))
        if built == usual[str(society)]:
            continue
        assert not inert, f"it was said to have no effect: {inert}"
        model = WolfSociety(**society)
        if is_fixed(FIELDS[name]):
            with pytest.raises(ValueError, match="a fork cannot change"):
                model.fork(**{name: changed[name]})
        else:
            (branch := model.fork(**{name: changed[name]})).run_model()
            assert result(Episode(branch)) == built
        return
    # Only a trait that a role's rule does not read may never act, and that must be pointed out.
    assert name.startswith("roles.") and name in inert_settings(Parameters())
