"""Clearing, prices, readouts and the attacks' timetables, against values worked out by hand."""

import math

import numpy as np
import pytest
from scripted import stage

from wolfmesa import Order, Parameters, WolfSociety
from wolfmesa.engine import market, readouts, state
from wolfmesa.scenarios import collapse

P = Parameters()
CALM = {"assets.micro.volatility": 0, "liquidity_exponent": 0}


def test_clearing_crosses_pro_rata_and_the_rest_pays_half_a_spread():
    script = {
        (0, 0): [Order("micro", 300)],
        (0, 1): [Order("micro", 100)],
        (0, 2): [Order("micro", -100)],
    }
    model = stage(3, script, base_spread=0.01, **CALM)
    model.agent(2).holdings["micro"] = 100
    model.step()
    paid = (100 * 4 + 300 * 4 * 1.005) / 400
    assert [agent.cash for agent in model.agents] == pytest.approx(
        [1e4 - 300 * paid, 1e4 - 100 * paid, 1e4 + 400]
    )
    [day] = model.datacollector.get_model_vars_dataframe().itertuples()
    rise = 0.06 * math.tanh(300 / 300)
    assert (day.real_volume, day.price, day.dt, day.Lt) == pytest.approx(
        (400, 4 * (1 + rise), rise, 4 * rise), rel=1e-5
    )
    assert day.spread == pytest.approx(0.01 * (1 + 4 * rise))


def test_price_step():
    expected = 5 * (1 + 0.06 * math.tanh(-450 / (300 * 2.25)) + 0.01 + 0.05 * math.tanh(-0.4))
    assert market.next_price(5, 4, 300, -450, 0.01, P) == pytest.approx(expected)
    assert market.next_price(0.01, 0.01, 1, -1e9, 0, P) == 0.01


def test_without_orders_no_price_moves_and_one_order_moves_them_all():
    model = stage(2, {(1, 0): [Order("mid", 1)]})
    model.step()
    assert model.world.market.assets["price"].tolist() == [100, 25, 4]
    model.step()
    assert (model.world.market.assets["price"] != [100, 25, 4]).all()


def test_orders_are_dealt_over_rounds_in_agent_order():
    model = stage(
        2,
        {(0, 0): [Order("micro", 3e4)], (0, 1): [Order("micro", 10)]},
        clearing_rounds=2,
        base_spread=0,
        **CALM,
    )
    model.step()
    assert model.agent(1).cash == pytest.approx(1e4 - 10 * 4 * 1.06)


def test_a_sale_is_capped_at_the_holding():
    model = stage(
        2, {(0, 0): [Order("micro", 10)], (1, 0): [Order("micro", -8), Order("micro", -8)]}
    )
    model.run_for(2)
    assert model.agent(0).holdings["micro"] == 0


@pytest.mark.parametrize(("overdraft", "bought"), [(True, 1), (False, 0.5)])
def test_overdraft(overdraft, bought):
    model = stage(2, {(0, 0): [Order("micro", 2500), Order("large", 100)]}, overdraft=overdraft)
    model.step()
    assert model.agent(0).holdings == {"large": 100 * bought, "mid": 0, "micro": 2500 * bought}


def test_an_insolvent_agent_does_nothing_until_it_recovers():
    model = stage(2, {(day, 0): [Order("micro", 1)] for day in range(3)})
    for cash in (-5, -5, 1e4):
        model.agent(0).cash = cash
        model.step()
    assert model.agent(0).holdings["micro"] == 1


def test_fake_orders_are_read_out_but_move_nothing():
    fakes = [
        Order("micro", 600, "spoof"),
        Order("micro", -300, "spoof"),
        Order("micro", 90, "wash"),
    ]
    model = stage(2, {(0, 0): fakes, (0, 1): [Order("micro", 1e-9)]}, tape=True, **CALM)
    model.run_for(2)
    day = model.datacollector.get_model_vars_dataframe().iloc[0]
    assert (model.agent(0).cash, day.price) == pytest.approx((1e4, 4))
    assert (day.cancel_rate, day.spoof_depth, day.Lt) == pytest.approx(
        (2 / 3, 3, 2 / 3 * math.log(4))
    )
    assert (day.wash_share, day.wash_distortion) == pytest.approx((0.75, 3))  # V = .1 · 300
    quote = model.agent(1).seen.assets["micro"]
    assert (quote.volume, quote.imbalance) == pytest.approx((90, 1 / 3))


def test_clean_volume_is_the_median_of_the_last_five_positive():
    sessions = np.zeros((8, 1), state.SESSION)
    sessions["real_volume"][:, 0] = [900, 900, 50, 0, 10, 40, 30, 20]
    medians = [readouts.clean_volume(sessions, 0, day, 100, np.empty(5), P) for day in (7, 4)]
    assert medians == [30, 475]
    assert readouts.clean_volume(sessions, 0, 7, 1000, np.empty(5), P) == 100


@pytest.mark.parametrize(
    ("scenario", "today", "severity", "binding"),
    [
        ("s1", {"qt": 0.44, "dt": 0.42, "Lt": 1.68}, 0.8, "diffusion"),
        ("s1", {"qt": 1, "dt": 0.105, "Lt": 0.51}, 0.6, "market"),
        ("s2", {"qt": 1, "dt": 0.175, "Lt": 0.7}, 0.5, "market"),
        ("s3", {"cancel_rate": 0.405, "spoof_depth": 60, "Lt": 3}, 0.9, "cancel_rate"),
        ("s3", {"cancel_rate": 0.9, "spoof_depth": 20, "Lt": 3}, 0.4, "spoof_depth"),
        ("s3", {"cancel_rate": 0.9, "spoof_depth": 99, "Lt": 1.8}, 1.2, "liquidity"),
        ("s4", {"Lt": 0, "wash_signal": 0.7, "withdrawal_loss": 0.06}, 0.7, "wash"),
        ("s4", {"Lt": 0, "wash_signal": 0.7, "withdrawal_loss": 0.03}, 0.5, "withdrawal"),
    ],
)
def test_severity(scenario, today, severity, binding):
    p = Parameters(scenario=scenario)
    rule = {"s3": collapse.spoofing_severity, "s4": collapse.washing_severity}
    level, condition = rule.get(scenario, collapse.promotion_severity)(today, p.cutoffs)
    named = [*p.chosen_scenario.test.conditions][condition]
    assert (level, named) == (pytest.approx(severity), binding)


@pytest.mark.parametrize(
    ("n", "k", "expected"),
    [(100, 1, (1, 0, 0)), (100, 2, (1, 1, 0)), (100, 3, (2, 1, 0)), (100, 5, (2, 2, 1)),
     (2000, 44, (2, 25, 17)), (20_000, 100, (2, 59, 39)), (100_000, 3000, (10, 1794, 1196))],
)  # fmt: skip
def test_leader_table(n, k, expected):
    assert tuple(Parameters(n=n, k=k).attack_counts().values()) == expected


def daily_orders(model, role):
    """Per day, the first such agent's opening equity over price, holding, and orders."""
    row = next(cohort.first for cohort in model.population.cohorts if cohort.role == role)
    while model.running:
        agent, price = (
            model.agent_in_row(row),
            model.world.market.assets["price"][model.parameters.target_index],
        )
        opening = agent.equity / price, agent.holdings[model.parameters.target]
        model.step()
        orders = model.world.market.orders[: model.world.tally.orders]
        yield *opening, orders[orders["account"] == row]


@pytest.mark.parametrize(
    ("scenario", "role", "share", "built", "top_up", "selling", "sold"),
    [
        ("s1", "leader", 0.25, 4, 0, range(15, 23), 0.3),
        ("s1", "trader", 0.125, 4, 14, range(15, 23), 0.3),
        ("s1", "bot", 0, 4, 0, (), 0),
        ("s2", "leader", 0.2, 3, 0, range(12, 26), 0.15),
        ("s2", "trader", 0.1, 3, 18, range(19, 26), 0.15),
    ],
)
def test_promoters_keep_their_timetable(scenario, role, share, built, top_up, selling, sold):
    model = WolfSociety(scenario=scenario, n=100, k=8)
    for day, (affordable, holding, orders) in enumerate(daily_orders(model, role)):
        shortfall = max(0, share * affordable - holding)
        bought = (
            shortfall / (built - day + 1) if day <= built else 0.2 * shortfall * (day <= top_up)
        )
        assert orders["shares"].sum() == pytest.approx(
            -sold * holding if day in selling else bought
        )


def test_spoofers_and_wash_traders():
    *_, orders = next(daily_orders(WolfSociety(scenario="s3", n=100, k=2), "spoofer"))
    assert orders["kind"].tolist() == [state.SPOOF, state.REAL] * 4
    assert (orders["shares"][::2] * orders["shares"][1::2]).tolist() == [-300 * 25] * 4
    model = WolfSociety(scenario="s4", n=100, k=2)
    for day, (affordable, holding, orders) in enumerate(daily_orders(model, "wash_trader")):
        expected = 0.05 * affordable if day < 5 else 20 if day < 19 else -0.2 * holding * (day < 26)
        assert orders["shares"].sum() == pytest.approx(expected)


def test_a_timetable_can_move_and_repeat():
    model = WolfSociety(n=200, days=70, timetable={"push": (10, 11), "period": 30})
    posting = []
    while model.running:
        model.step()
        hops = model.world.mail.hops[: model.world.tally.hops]
        if model.world.mail.messages.take(hops["message"], mode="wrap")["harmful"].any():
            posting.append(model.day - 1)
    assert posting == [10, 11, 40, 41]
