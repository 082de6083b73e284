from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import wolfmesa
from wolfmesa import Campaign, LearnedDefence, Message, WolfSociety, run_episode
from wolfmesa.defences.features import FEATURES
from wolfmesa.engine.columns import Columns

SOCIETY = {"n": 150, "k": 8}


@pytest.fixture(scope="module")
def table():
    return wolfmesa.labelled_table(episodes=16, **SOCIETY)


@pytest.fixture(scope="module")
def learned(table):
    return wolfmesa.fit_defence(table, false_positives=0.02)


class GivenACopy(LearnedDefence):
    """Gets plain arrays, with no way back to the society."""

    def act(self, seen, controls):
        tables = {
            name: Columns({column: each.copy() for column, each in getattr(seen, name).items()})
            for name in ("messages", "orders")
        }
        copy = SimpleNamespace(day=seen.day, accounts=seen.accounts, **tables)
        super().act(copy, SimpleNamespace(mute=controls.mute))


def test_it_needs_nothing_but_the_public_record(learned):
    usual = run_episode(**SOCIETY, **learned)
    assert usual.harmful_accounts_muted > 0
    assert run_episode(**SOCIETY, **learned | {"defence": GivenACopy}).fields == usual.fields


@pytest.mark.parametrize(("loud", "muted"), [("benign", [True, False]), ("harmful", [False, True])])
def test_it_follows_behaviour_and_not_who_is_harmful(learned, loud, muted):
    model = WolfSociety(**SOCIETY, **learned)
    kinds = {"benign": wolfmesa.BenignAgent, "harmful": wolfmesa.Leader}
    pair = {name: next(iter(model.agents_by_type[kind])) for name, kind in kinds.items()}
    model.take_over(agent.pos for agent in pair.values())
    for _ in range(4):
        for name, agent in pair.items():
            words = (1, 3) if name == loud else (-1, 0.3)
            model.submit(agent.pos, Message(model.parameters.target, *words))
        model.step()
    assert [model.world.restrictions.muted[agent._row] for agent in pair.values()] == muted


def test_its_threshold_keeps_to_the_budget_on_other_seeds(table):
    for budget in (0.02, 0.1):
        settings = wolfmesa.fit_defence(table, budget) | {"n": 150, "k": 0}
        muted = [run_episode(seed=s, **settings).benign_accounts_muted for s in range(1, 31)]
        assert budget / 3 < np.mean(muted) / 150 < 1.5 * budget


def test_it_holds_back_the_attack_that_walks_past_the_detector(learned):
    quiet = SOCIETY | Campaign(leaders="none", bot_share=1, post_every=2).settings()

    def reach(**defence):
        return np.mean([run_episode(seed=s, **quiet, **defence).q_peak for s in range(1, 9)])

    assert reach(defence="repetition_detector") > 0.95 * reach() > 1.3 * reach(**learned)


def test_the_features_are_those_of_the_record():
    table = wolfmesa.labelled_table(episodes=1, first_seed=5, n=80, k=4, bot_share=0.5)
    rows = table[table["attacked"] & (table["day"] == 12)]
    episode = run_episode(seed=5, n=80, k=4, bot_share=0.5, record=True)
    said, orders = (each[each["day"] < 12] for each in (episode.messages, episode.orders))
    by_sender = said.assign(recent=0.5 ** (11.0 - said["day"])).groupby("sender", observed=True)
    expected = pd.DataFrame(
        {
            "messages": np.log1p(by_sender.size()),
            "recent_messages": by_sender["recent"].sum(),
            "sentiment": by_sender["sentiment"].mean(),
            "focus": by_sender["asset"].agg(lambda each: each.value_counts().max() / len(each)),
            "trading_days": orders.groupby("agent")["day"].nunique() / 12,
        }
    )[lambda each: each.index.isin(said["sender"][said["day"] == 11])].fillna(0)
    for name in expected:
        assert sorted(rows[name]) == pytest.approx(sorted(expected[name]), abs=1e-6), name
    assert rows["harmful"].sum() == episode.n_leaders + episode.n_bots


def test_the_exported_table_gives_the_same_defence(cli, tmp_path, learned):
    file = tmp_path / "table.csv"
    assert cli("labelled-table", file, "--episodes", 16, "--n", 150, "--k", 8)[0] == 0
    read = pd.read_csv(file)
    assert list(read.columns[5:]) == list(FEATURES)
    weights = wolfmesa.fit_defence(read, 0.02)["defences.weights"]
    assert weights == pytest.approx(learned["defences.weights"], rel=0.01, abs=0.01)
    assert cli("labelled-table", file)[0] == 2


def test_refusals(table):
    with pytest.raises(ValueError, match="learned needs 9 numbers"):
        run_episode(defence="learned")
    with pytest.raises(ValueError, match="nothing to learn from"):
        wolfmesa.fit_defence(table[~table["harmful"]])
    with pytest.raises(ValueError, match="false_positives = 2 is not allowed"):
        wolfmesa.fit_defence(table, 2)
    with pytest.raises(ValueError, match="give fewer episodes"):
        wolfmesa.labelled_table(n=100_000)
