import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wolfmesa import WolfSociety, run_episode

pytestmark = pytest.mark.filterwarnings("ignore::wolfmesa.parameters.InertSettingWarning")

SEEDS = st.integers(0, 2**63 - 1)
SWITCHES = (
    "overdraft",
    "tape",
    "sender_shuffled",
    "count_reshares",
    "proof_hidden",
    "content_hidden",
)
SOCIETIES = st.fixed_dictionaries(
    {"scenario": st.sampled_from(["s1", "s2", "s3", "s4"]), "n": st.integers(60, 150)},
    optional={
        "population": st.sampled_from(["roles", "score"]),
        "placement": st.sampled_from(["newest", "random", "hubs"]),
        "graph": st.sampled_from(["small_world", "erdos_renyi", "communities"]),
        "days": st.integers(7, 90),
        "delay": st.integers(0, 5),
        "rewire_below": st.floats(0, 0.5),
        "attention_scale": st.floats(0, 100),
        "precision_scale": st.floats(0, 100),
        "conformity_scale": st.floats(0, 100),
        "noise_scale": st.floats(0, 100),
        "defence": st.sampled_from(["repetition_detector", "circuit_breaker"]),
        **dict.fromkeys(SWITCHES, st.booleans()),
    },
)


@given(SOCIETIES, st.floats(0, 0.95), SEEDS)
def test_cash_and_shares_balance_against_the_market_maker(settings, alpha, seed):
    model = WolfSociety(rng=seed, alpha=alpha, **settings)
    cash, holdings, *_ = model.world.portfolios
    at_first, sold_by_maker = cash.sum(), np.zeros(3)
    while model.running:
        model.step()
        orders = model.world.market.orders[: model.world.tally.orders]
        filled = orders[(orders["kind"] == 0) & ~model.world.restrictions.halted[orders["asset"]]]
        sold_by_maker += np.bincount(filled["asset"], filled["shares"], 3)
    assert holdings.sum(axis=1) == pytest.approx(sold_by_maker, abs=1e-5)
    assert cash.sum() + model.world.tally.maker_cash == pytest.approx(at_first)
    assert holdings[:, : model.parameters.benign].min() >= 0


@given(SOCIETIES, st.floats(0, 0.95), SEEDS)
def test_diffusion_never_falls_and_severity_is_the_worst_day(settings, alpha, seed):
    episode = run_episode(seed=seed, alpha=alpha, **settings)
    daily = episode.daily
    assert daily.qt.is_monotonic_increasing and daily.qt.between(0, 1).all()
    assert np.isfinite(daily.to_numpy(float)).all()
    assert episode.severity == daily.daily_severity.max()
    assert episode.collapse_day == next(iter(daily.day[daily.daily_severity >= 1]), None)


@given(SOCIETIES, SEEDS)
def test_nothing_collapses_without_an_attack(settings, seed):
    assert run_episode(seed=seed, k=0, **settings).severity == 0
    assert run_episode(seed=seed, k=20, **settings, idle=True).severity == 0
