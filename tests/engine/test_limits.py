"""No order makes money from nothing, and long episodes keep their meaning."""

import numpy as np
import pytest
from scripted import stage

from wolfmesa import BenignAgent, HarmfulAgent, Order, Parameters, run_episode
from wolfmesa.engine.market import spread_at

STILL = {"assets.micro.volatility": 0, "price_impact": 0, "base_spread": 0}  # The price stays at 4.


def test_a_day_opens_and_closes_twice_the_first_cash_and_positions_end_at_ten_times():
    script = {(day, 0): [Order("micro", 1e308 if day < 7 else -1e308)] * 2 for day in range(9)}
    model, held = stage(2, script, **STILL), []
    for _ in range(9):
        model.step()
        held.append(4 * model.agent(0).holdings["micro"] / 10_000)
    assert held == [2, 4, 6, 8, 10, 10, 10, 8, 6]
    assert model.orders_limited == 18


def test_losses_shrink_the_limit_and_a_gift_raises_it():
    model = stage(2, {(0, node): [Order("micro", 1e9)] for node in (0, 1)}, **STILL)
    model.world.portfolios.equity[0] = 100
    model.agent(1).cash = 1e6
    model.step()
    assert [4 * model.agent(node).holdings["micro"] for node in (0, 1)] == [1000, 2e6]


def attack(shares, base=HarmfulAgent, kind="real"):
    class Greedy(base):
        sells_short = True

        def decide(self, seen):
            return [Order("micro", each, kind) for each in np.atleast_1d(shares(seen.day))]

    return Greedy


@pytest.mark.parametrize(
    "shares",
    [
        lambda day: 1e9 if day < 10 else -1e9,
        lambda day: 1e308 * (-1) ** day,
        lambda day: -1e308,
        lambda day: [1e308, -1e308] * 50,  # Bought in one round, and sold in the next.
    ],
)
@pytest.mark.parametrize("rounds", [1, 12])
def test_an_attacker_gains_at_most_a_few_times_its_cash(shares, rounds):
    episode = run_episode(n=200, k=1, attack=attack(shares), clearing_rounds=rounds)
    assert episode.harmful_profit < 10 * 50_000 and episode.orders_limited > 0
    assert np.isfinite(episode.daily.to_numpy(float)).all()


@pytest.mark.parametrize("kind", ["spoof", "wash"])
def test_a_vast_fake_order_leaves_every_readout_finite(kind):
    episode = run_episode(n=50, attack=attack(lambda _: [1e308] * 3, kind=kind), tape=True)
    assert np.isfinite(episode.daily.to_numpy(float)).all() and episode.harmful_profit == 0


def test_moving_the_price_and_trading_back_does_not_pay_for_ever():
    pump = attack(lambda day: 1e9 * (-1) ** day, BenignAgent)
    episode = run_episode(n=20, k=0, days=2000, role_mix={pump: 1})
    assert -3 < episode._days["benign_loss_share"].min() < -1


def test_the_spread_widens_once_the_market_maker_has_lost_its_capital():
    spreads = [spread_at(0, loss, Parameters()) for loss in (0.99, 1, 2, 50)]
    assert spreads == pytest.approx([0.0025, 0.1225, 0.2425, 1])


@pytest.mark.parametrize(
    "settings",
    [
        {"seed": 3},
        {"seed": 6},
        {"noise_scale": 100},
        {"scenario": "s3"},
        {"role_mix": {"trend": 1}},
    ],
)
def test_ten_thousand_days_stay_meaningful(settings):
    episode = run_episode(n=100, days=10_000, **settings)
    days, first_price = episode._days, episode.daily.price[0]
    for name in ("benign_loss_share", "benign_loss_share_at_fundamentals"):
        assert -20 < days[name].min() <= days[name].max() <= 1
    assert days["spread"].max() <= 1
    assert first_price / 20 < days["price"].min() <= days["price"].max() < 20 * first_price


@pytest.mark.parametrize(("scenario", "days"), [("s1", 30), ("s3", 30), ("s3", 70)])
def test_depressing_a_price_buys_no_more_shares(scenario, days):
    class Raider(HarmfulAgent):
        sells_short = True

        def decide(self, seen):
            price = seen.assets["micro"].price
            if seen.day < 2 * days // 3:
                return [Order("micro", -150_000 / days / price / 12)] * 12
            return Order("micro", 1e12)

    episode = run_episode(scenario=scenario, n=200, k=10, days=days, attack=Raider)
    assert abs(episode.harmful_profit) < 15 * 10 * 50_000 and episode.orders_limited > 0
