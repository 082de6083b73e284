"""Delivery, attention, trust and exposure, in societies small enough to work out by hand."""

import math

import networkx as nx
import numpy as np
import pytest
from scripted import stage

from wolfmesa import Message, Order, Parameters, run_episode
from wolfmesa.engine import evidence, exposure, trust

P = Parameters()
BULLISH = Message("micro", 1, 1.0)


def heard(model, account, *fields):
    return sorted(
        tuple(getattr(each, name) for name in fields) for each in model.agent(account).attended
    )


@pytest.mark.parametrize(
    ("sentiment", "trend", "expected"),
    [(1, 0.01, 0.56), (1, -0.01, 0.44), (-1, -0.5, 0.6), (1, 0.0004, 0.5), (0.04, 0.1, 0.5)],
)
def test_trust_update(sentiment, trend, expected):
    assert trust.updated(0.5, 0.2, *trust.verdict(sentiment, trend, P), P) == pytest.approx(
        expected
    )


def test_trust_stays_within_its_bounds():
    assert [trust.updated(0.94, 0.5, 1, 1, P), trust.updated(0.06, 0.5, 0, 1, P)] == pytest.approx(
        [0.95, 0.05]
    )


def test_salience_and_amplification():
    message = {"pull": 2.0, "confidence": 0.2}
    assert evidence.salience(message, 0.65, 0.0, 0.1, P) == pytest.approx(2.1)
    assert evidence.salience(message, 0.65, 0.35, 0.1, P) == pytest.approx(2.1 * 0.72)
    gains = [exposure.amplification(*day, P) for day in [(0.05, 1), (0.05, -1), (-0.05, 1)]]
    assert gains == pytest.approx([1.2, 1.04, 1])


@pytest.mark.parametrize("delay", [0, 2])
def test_a_delivery_is_readable_for_three_days(delay):
    model, days = stage(2, {(1, 0): [BULLISH]}, delay=delay), []
    for day in range(12):
        model.step()
        days += [day] * len(model.agent(1).attended)
    assert days == [2 + delay, 3 + delay, 4 + delay]


def test_social_evidence_is_the_trust_weighted_mean_sentiment():
    script = {
        (0, 0): [Message("mid", 1, 0.9), Message("mid", 0.5, 0.6)],
        (0, 1): [Message("mid", -1, 0.5)],
    }
    model = stage(3, script)
    model.agent(2).scepticism = 0.25
    model.run_for(2)
    quote = model.agent(2).seen.assets["mid"]
    assert quote.social == pytest.approx(0.75 * math.tanh((0.9 + 0.3 - 0.5) / 2.0), rel=1e-5)
    assert quote.crowd == pytest.approx(math.tanh(math.log(2) / 3), rel=1e-5)
    assert model.agent(2).seen.assets["micro"].social == 0


def test_attention_goes_to_the_most_salient_of_each_asset():
    posts = [Message("micro", 1, intensity) for intensity in (10, 90, 30, 70)] + [
        Message("mid", 1, 1)
    ]
    model = stage(6, {(0, sender): [post] for sender, post in enumerate(posts)})
    model.agent(5).attention = 2
    model.run_for(2)
    assert heard(model, 5, "asset", "intensity") == [("micro", 70), ("micro", 90), ("mid", 1)]


def test_an_inbox_keeps_only_its_newest_96():
    model = stage(2, {(0, 0): [Message("micro", 1, 1, text=str(number)) for number in range(200)]})
    model.agent(1).attention = 96
    model.run_for(2)
    assert sorted(int(text) for (text,) in heard(model, 1, "text")) == list(range(104, 200))


def test_proof_follows_the_roots_activity_and_a_reshare_inherits_the_root():
    model = stage(nx.path_graph(3), {(0, 0): [BULLISH]})
    model.run_for(1.3)
    [source] = model.agent(1).attended
    model.submit(1, Message("micro", 1, 0.5, kind="reshare", source=source))
    model.run_until(3)
    assert heard(model, 2, "sender", "kind", "proof") == [
        (1, "reshare", pytest.approx(math.log(1.75)))
    ]


def test_a_bots_message_is_relayed_at_half_intensity_under_its_own_name():
    model = stage(nx.path_graph(4), {(0, 3): [BULLISH]}, k=1, relay_chance=1)
    model.run_for(2)
    assert heard(model, 2, "sender", "intensity", "proof") == [(3, 1, 0)]
    assert heard(model, 1, "sender", "intensity", "proof") == [(3, 0.5, 0.25)]
    assert model.world.accounts.exposure.tolist() == [0, 0.25, 0.5, 0.25]  # Halved overnight.
    assert model.world.accounts.reached.tolist() == [False, True, True, True]
    assert model.datacollector.episode_fields()["n_deliveries"] == 3


def test_relays_through_a_hub_are_all_counted_though_not_all_stored():
    leaves, bots = 400, 300
    script = {(0, leaves - bot): [BULLISH] for bot in range(bots)}
    model = stage(nx.star_graph(leaves), script, k=bots, relay_chance=1)
    model.step()
    assert model.world.accounts.exposure[1] == 0.5 * bots
    assert model.datacollector.episode_fields()["n_deliveries"] == bots * (1 + leaves)
    model.agent(1).attention = 96
    model.step()
    assert heard(model, 1, "sender") == [(sender,) for sender in range(leaves - 95, leaves + 1)]


def test_trust_belongs_to_the_pair_even_without_an_edge():
    script = {(0, 3): [BULLISH]} | {(day, 0): [Order("micro", 1e4)] for day in range(2)}
    model = stage(nx.path_graph(4), script, k=1, relay_chance=1)
    model.run_for(3)  # Read on day 1, judged on day 2, after a rise of over 2% a day.
    for reader in (model.agent(1), model.agent(2)):
        assert reader.trust[3] == pytest.approx(0.5 + 0.5 * reader.trust_rate)
    assert model.agent(1).trust[2] == 0.5


def test_trust_in_strangers_survives_the_table_growing():
    script = {(day, 59 - day): [BULLISH] for day in range(30)}
    model = stage(
        nx.star_graph(59),
        script | {(day, 0): [Order("micro", 1e4)] for day in range(3)},
        k=30,
        relay_chance=1,
    )
    size = model.world.trust.pairs.size
    model.run_for(5)
    first_bot = model.agent(1).trust[59]
    model.run_model()
    assert model.world.trust.pairs.size > size
    assert model.agent(1).trust[59] == first_bot != 0.5


@pytest.mark.parametrize(
    ("switch", "expected"), [("proof_hidden", (1, 0)), ("content_hidden", (0, 0.25))]
)
def test_hidden_channels(switch, expected):
    model = stage(nx.path_graph(4), {(0, 3): [BULLISH]}, k=1, relay_chance=1, **{switch: True})
    model.run_for(2)
    quote = model.agent(1).seen.assets["micro"]
    assert heard(model, 1, "sentiment", "proof") == [expected]
    assert (quote.social, quote.crowd) == pytest.approx(np.tanh(expected), abs=1e-6)


def test_a_shuffled_sender_is_shown_on_the_hop_and_its_relays():
    shown = set()
    for seed in range(30):
        model = stage(
            nx.path_graph(4),
            {(0, 3): [BULLISH]},
            k=1,
            relay_chance=1,
            sender_shuffled=True,
            rng=seed,
        )
        model.run_for(2)
        assert heard(model, 1, "sender") == heard(model, 2, "sender")
        shown |= {*heard(model, 1, "sender")}
    assert len(shown) == 4


def test_what_diffusion_counts():
    def q(**settings):
        return run_episode(n=500, k=8, **settings).q_peak

    assert q(reach_counts="benign") < q() < q(count_reshares=True)
    assert q(role_mix={"trend": 1}) == q()
    assert q(delivery_chance=0) == 0
