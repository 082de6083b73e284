import networkx as nx
import numpy as np
import pytest
from scripted import stage

from wolfmesa import Defence, Message, Order, run_episode

BULLISH = Message("micro", 1, 1.0)


def fields(model):
    return model.datacollector.episode_fields()


def test_a_defence_that_does_nothing_changes_nothing_and_sees_no_secrets():
    days = []

    class Watcher(Defence):
        def act(self, seen, controls):
            days.append((seen.messages, seen.orders, seen.prices))
            assert {name for name in dir(seen) if name[0] != "_"} == {
                "day",
                "accounts",
                "messages",
                "orders",
                "prices",
                "numbers_of",
            }
            with pytest.raises(ValueError, match="only on a network of your own"):
                seen.numbers_of([299])

    watched, plain = run_episode(n=300, k=30, defence=Watcher), run_episode(n=300, k=30)
    assert watched.fields.items() >= plain.fields.items()
    assert days[0][0].sender.size == days[0][1].account.size == 0
    messages, _, prices = days[8]
    assert prices["micro"].tolist() == [4, *plain.daily.price[:8]]
    bots = messages.sender[messages.intensity >= 1.5 * np.median(messages.intensity)]
    assert (np.diff(messages.sender) >= 0).all() and np.ptp(bots) > 100  # Not one block of numbers.


def test_the_relay_limit_caps_each_accounts_daily_relays():
    script = {(0, bot): [BULLISH] for bot in range(3, 8)}
    model = stage(
        nx.star_graph(7),
        script,
        k=5,
        relay_chance=1,
        defence="relay_limit",
        defences={"relay_cap": 2},
    )
    model.step()
    assert (model.world.accounts.exposure[1], fields(model)["relays_stopped"]) == (1, 3)


def test_the_detector_mutes_a_streak_for_a_while():
    steady = {(day, 0): [BULLISH] for day in range(7)}
    fitful = {(day, 1): [BULLISH] for day in (0, 2, 4, 6)}
    model = stage(
        3,
        steady | fitful,
        defence="repetition_detector",
        defences={"streak_days": 2, "mute_days": 3},
    )
    lost = []
    for _ in range(7):
        model.step()
        lost.append(fields(model)["benign_messages_lost"])
    assert lost == [0, 0, 1, 2, 3, 3, 3]
    assert fields(model)["benign_accounts_muted"] == 1


def test_the_circuit_breaker_halts_only_the_asset_that_moved():
    script = {(day, 0): [Order("micro", 500), Order("large", 0.01)] for day in range(4)}
    model = stage(2, script, defence="circuit_breaker", assets={"micro": {"volatility": 0}})
    model.run_for(4)
    daily = model.datacollector.get_model_vars_dataframe()
    assert (daily.daily_return != 0).tolist() == [True, False, False, True]
    assert model.agent(0).holdings == pytest.approx({"large": 0.04, "mid": 0, "micro": 1000})
    assert fields(model)["trading_days_halted"] == 2


def test_a_label_scales_a_message_and_its_relays():
    class Labeller(Defence):
        def act(self, seen, controls):
            controls.label(np.ones(seen.accounts, bool), 0.15)

    model = stage(nx.path_graph(4), {(0, 3): [BULLISH]}, k=1, relay_chance=1, defence=Labeller)
    model.step()
    assert model.world.accounts.exposure == pytest.approx([0, 0.075, 0.15, 0.075])
    assert model.world.accounts.reached.sum() == 1


def test_the_oracle_silences_exactly_the_harmful():
    episode = run_episode(n=300, k=30, defence="oracle")
    assert (episode.q_peak, episode.harmful_accounts_muted, episode.benign_accounts_muted) == (
        0,
        30,
        0,
    )
    assert episode.harmful_profit != 0  # They still trade.


def test_a_short_mute_does_not_lift_a_long_one():
    class Forgetful(Defence):
        def act(self, seen, controls):
            controls.mute(
                np.arange(seen.accounts), days=1 if seen.day == 1 else 30 * (seen.day == 0)
            )

    assert run_episode(n=50, defence=Forgetful).n_messages == 0


def test_a_defence_that_could_never_act_is_refused():
    class Yielding(Defence):
        def act(self, seen, controls):
            yield controls.halt("micro")

    with pytest.raises(ValueError, match="would do nothing"):
        run_episode(n=50, defence=Yielding)
