"""Each benign rule against values worked out by hand from the model's description."""

import math

import numpy as np
import pytest

from wolfmesa import Parameters, WolfSociety
from wolfmesa.agents import aggressive, risk_averse, score, sizing, social, speech, trend, value
from wolfmesa.agents.percept import Percept
from wolfmesa.agents.speech import Source
from wolfmesa.engine import draws
from wolfmesa.engine.state import BUY, CHALLENGE, HOLD, POST, RESHARE, SELL, SILENCE

KEYS = draws.distinct_bits(1, draws.IDENTITY, 4000)
P = Parameters()
ROLES = P.roles
NO_SOURCE = Source(0.0, 0.0, 0.0)


def percept(
    gap=0.0, social=0.0, crowd=0.0, trend=0.0, precision=2.0, loss_aversion=2.0, talkativeness=0.2
):
    return Percept(gap, social, crowd, trend, trend, precision, loss_aversion, 0.5, talkativeness)


def shares(rule, *outcomes):
    seen = [rule(key) for key in KEYS]
    return [seen.count(outcome) / len(seen) for outcome in outcomes]


def about(*expected):
    return pytest.approx(list(expected), abs=0.025)


@pytest.mark.parametrize(
    ("facing", "side"),
    [
        (percept(gap=0.025), BUY),  # The margin is .012 · 2.
        (percept(gap=0.023), HOLD),
        (percept(gap=0.1, social=-0.09), BUY),
        (percept(gap=0.1, social=-0.11), HOLD),
        (percept(gap=0.1, social=0.9), BUY),
        (percept(gap=-0.025, trend=-0.001), SELL),
        (percept(gap=-0.5, trend=0.0), HOLD),
    ],
)
def test_risk_averse_stance(facing, side):
    assert risk_averse.stance(facing, 0, ROLES.risk_averse) == (side, 0.5)


def test_value_stance_is_a_softmax():
    # e = .1 + .2·.05 = .11; z = .5·(.4 + .25·.8) = .3; cost = .66
    facing = percept(gap=0.1, social=0.4, crowd=0.8, trend=0.05)
    weights = np.exp(2 * np.array([0.11 + 0.3 - 0.66, -0.11 - 0.3 - 0.22 - 0.66, -0.0001]))
    expected = weights / weights.sum()
    assert value.probabilities(facing, ROLES.value) == pytest.approx(expected, rel=1e-5)
    assert value.stance(facing, 0, ROLES.value)[1] == pytest.approx(
        expected[2] - expected[1], rel=1e-5
    )
    assert shares(lambda key: value.stance(facing, key, ROLES.value)[0], BUY, SELL, HOLD) == about(
        *expected
    )
    assert value.probabilities(percept(precision=0.1), ROLES.value) == value.probabilities(
        percept(precision=1.0), ROLES.value
    )


@pytest.mark.parametrize(
    ("role", "facing", "buy", "sell"),
    [
        (trend, percept(trend=0.03), 0.82, 0),
        (trend, percept(trend=-0.0155), 0, 0.5 * 0.82),
        (trend, percept(social=0.36), 0.3 * 0.82, 0),
        (trend, percept(social=0.34), 0, 0),
        (social, percept(social=1.0, crowd=0.2, trend=0.076), 0.5, 0),  # .65 + .11 + .19 = .95
        (social, percept(social=-0.31), 0, 1),
        (social, percept(trend=-0.026), 0, 1),
        (social, percept(social=-0.29, trend=-0.024), 0, 0),
        (aggressive, percept(gap=2.0, social=1.0), 1, 0),
        # P(N(.18) > U(.12, .42)) = .087, and a coin in 8% of the rest.
        (aggressive, percept(), 0.087 + 0.04 * 0.826, 0.087 + 0.04 * 0.826),
    ],
)
def test_random_stances(role, facing, buy, sell):
    options = ROLES.at(role.__name__.rpartition(".")[2])
    assert shares(lambda key: role.stance(facing, key, options)[0], BUY, SELL) == about(buy, sell)


def test_own_post():
    assert speech.own_post(percept(gap=-0.02, trend=0.01), HOLD, P) == pytest.approx(
        (POST, -1, 0.436, 0.44)
    )
    assert speech.own_post(percept(gap=-0.001), BUY, P) == pytest.approx((POST, 1, 0.2475, 0.15))


def test_choice_between_silence_a_post_and_the_roles_own_act():
    facing = percept(gap=0.1, social=-0.6, crowd=0.4)  # κ = 1, so a post's utility is .6
    post = math.exp(1.1 * 0.6)

    def expect(*weights):
        return about(*np.array(weights) / sum(weights))

    def kinds(draft, source, other, options=None):
        return shares(
            lambda key: draft(facing, BUY, source, key, options, P).kind, SILENCE, POST, other
        )

    assert kinds(speech.post_or_not, NO_SOURCE, RESHARE) == expect(0.8, 0.2 * post, 0)
    assert kinds(social.draft, NO_SOURCE, RESHARE, ROLES.social) == expect(0.8, 0.2 * post, 0)
    reshare = math.exp(1.1 * (-0.35 + 0.27 + 0.2 + 0.28))
    assert kinds(social.draft, Source(-1.0, 0.3, 0.8), RESHARE, ROLES.social) == expect(
        0.8, 0.1 * post, 0.1 * reshare
    )
    challenge = math.exp(1.1 * (0.2 + 0.33 + 0.35))
    assert kinds(risk_averse.draft, NO_SOURCE, CHALLENGE, ROLES.risk_averse) == expect(
        0.8, 0.1 * post, 0.1 * challenge
    )


def test_an_agent_with_no_view_only_chatters():
    assert shares(
        lambda key: speech.post_or_not(percept(), HOLD, NO_SOURCE, key, None, P).kind, POST
    ) == [0]
    chatter = shares(
        lambda key: aggressive.draft(percept(), HOLD, NO_SOURCE, key, ROLES.aggressive, P).kind,
        POST,
    )
    assert chatter == about(0.35 * 0.2)


def test_order_share():
    assert sizing.order_share(0.02, 0.5, 2, P) == pytest.approx(0.02 * math.exp(0.7) * 1.25)
    assert (sizing.order_share(1.0, 0.5, 0, P), sizing.order_share(0.0, 0.5, 0, P)) == (0.09, 0.002)


def test_score_stance():
    assert shares(lambda key: score.stance(0.19, key, P), HOLD) == [1]  # y = .047
    assert shares(lambda key: score.stance(-math.log(7 / 3), key, P), SELL, BUY) == about(0.6, 0)


def test_individuals_vary_around_their_role():
    model = WolfSociety(n=5000, role_mix={"social": 1}, precision_scale=2, trust_scale=2)
    traits = model.world.traits
    j = traits.precision / (2 * 1.6)
    assert np.log(j).mean() == pytest.approx(0, abs=0.01)
    assert np.log(j).std() == pytest.approx(0.18, abs=0.01)
    assert np.mean(traits.attention == np.rint(6 / np.sqrt(j))) > 0.999
    np.testing.assert_allclose(traits.trust_rate, np.minimum(0.44 * j, 0.5), rtol=1e-5)
    np.testing.assert_allclose(traits.trade_share, (0.034 * j).clip(0.003, 0.08), rtol=1e-5)
    np.testing.assert_allclose(traits.talkativeness, 0.14 / np.maximum(j, 0.5), rtol=1e-5)
