"""Rules on arrays."""

import numpy as np
import pytest
from scipy import stats

from wolfmesa import BenignAgent, HarmfulAgent, Message, Order, WolfSociety, run_episode


def on_arrays(rule, base=BenignAgent, **body):
    return type(
        "Own", (base,), {"decide_arrays": classmethod(lambda _, g: rule(g) and None), **body}
    )


def by_agent(rule, base=BenignAgent, **body):
    return type("Own", (base,), {"decide": rule, **body})


def test_a_role_gives_the_same_episode_on_arrays_as_by_agent():
    def together(group):
        buy = (group.gap > 0.02) * 0.02 * group.equity / group.price
        group.order(np.where(group.social > 0.5, -group.holding / 2, buy))
        group.message(-group.social, group.talkativeness, where=group.crowd > 0.6, kind="challenge")

    def alone(self, seen):
        for asset, quote in seen.assets.items():
            buy = (quote.gap > 0.02) * 0.02 * seen.equity / quote.price
            yield Order(asset, -quote.holding / 2 if quote.social > 0.5 else buy)
            if quote.crowd > 0.6:
                yield Message(asset, -quote.social, self.talkativeness, kind="challenge")

    one, other = (
        run_episode(n=150, k=12, role_mix={"social": 1, role: 2}, clearing_rounds=3).fields
        for role in (on_arrays(together), by_agent(alone))
    )
    assert one == other and one["n_challenges"] > 100


def test_an_attack_gives_the_same_episode_on_arrays_as_by_agent():
    def together(group):
        group.message(1, 0.7, where=group.day % 2 == 1, asset=group.target, text="Buy")
        group.order(0.01 * group.cash / group.price[group.target_index], group.target)
        group.order(-50, group.target, kind="spoof")

    def alone(self, seen):
        yield from [Message(seen.target, 1, 0.7, text="Buy")] * (seen.day % 2)
        yield Order(seen.target, 0.01 * seen.cash / seen.assets[seen.target].price)
        yield Order(seen.target, -50, "spoof")

    models = [
        WolfSociety(n=100, k=6, attack=make(rule, HarmfulAgent, relayed=True))
        for make, rule in ((on_arrays, together), (by_agent, alone))
    ]
    for model in models:
        model.agent(99).remove()
        model.run_model()
    one, other = ([agent.attended for agent in m.agents_by_type[BenignAgent]] for m in models)
    assert one == other and "Buy" in {heard.text for inbox in one for heard in inbox}
    assert models[0].readouts.episode_fields() == models[1].readouts.episode_fields()
    assert models[0].cancel_rate > 0 and models[0].agent(99).cash == 50_000


def test_a_reshare_passes_on_what_was_read():
    def rule(group):
        group.message(1, 0.5, asset="micro", kind="reshare")

    settings = {"n": 200, "k": 3, "role_mix": {on_arrays(rule): 1}}
    assert run_episode(**settings, idle=True).n_messages == 0
    assert run_episode(**settings, count_reshares=True).q_peak > 2 * run_episode(**settings).q_peak


def draws_by_account(share, order):
    drawn = {}

    def rule(group):
        values = {name: group.uniform(name) for name in order}
        table = np.hstack([values["a"], values["b"], group.normal("a", per_asset=True)])
        drawn.update(
            {(group.day, node): row for node, row in zip(group.account[:, 0], table, strict=True)}
        )

    run_episode(n=2000, k=0, days=2, role_mix={on_arrays(rule): share, "value": 1 - share})
    return drawn


def test_draws_follow_the_agent_the_day_and_the_name_and_nothing_else():
    everyone, some = draws_by_account(1, "ab"), draws_by_account(0.2, "ba")
    assert some and all((everyone[key] == row).all() for key, row in some.items())
    today, tomorrow = np.split(np.array(list(everyone.values())), 2)
    assert stats.kstest(today[:, 0], "uniform").pvalue > 0.001
    assert stats.kstest(today[:, 4], "norm").pvalue > 0.001
    assert np.abs(np.corrcoef(np.hstack([today, tomorrow]).T) - np.eye(10)).max() < 0.1


def test_state_lasts_an_episode_and_traits_can_be_set():
    def rule(group):
        group.state.days = getattr(group.state, "days", 0) + 1
        group.scepticism = np.full(len(group), group.state.days / 100)

    role = on_arrays(rule)
    for _ in range(2):
        model = WolfSociety(n=30, role_mix={role: 1})
        model.run_for(7)
        assert model.agent(3).scepticism == pytest.approx(0.07)


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        (lambda g: g.order(np.ones(len(g))), r"shape \(29,\), not \(29, 3\)"),
        (lambda g: g.order(g.gap, "mid"), "a value an agent"),
        (lambda g: g.order(g.gap * np.nan), "finite"),
        (lambda g: g.order(1, "mikro"), "did you mean 'micro'"),
        (lambda g: g.message(2, 1), "sentiment = 2"),
        (lambda g: g.message(1, 1, where=g.gap), "True and False"),
        (lambda g: g.holding.fill(1), "read-only"),
        (lambda g: setattr(g, "scepticism", 5), "from 0 to 1"),
        (lambda g: setattr(g, "mine", 5), "group.state"),
    ],
)
def test_a_bad_use_is_refused(rule, cause):
    with pytest.raises(ValueError, match=cause):
        run_episode(n=30, role_mix={on_arrays(rule): 1})
