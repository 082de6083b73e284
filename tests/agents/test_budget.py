import numpy as np
import pytest

from wolfmesa import Campaign, Episode, HarmfulAgent, Message, Order, WolfSociety, run_episode
from wolfmesa.scenarios.campaign import option_ranges

SOCIETY = {"n": 200, "k": 9}


def test_the_published_attack_is_a_member_of_the_family():
    for seed in range(3):
        member = run_episode(seed=seed, **SOCIETY, **Campaign().settings())
        assert member.fields == run_episode(seed=seed, **SOCIETY).fields


@pytest.mark.parametrize("name", Campaign.model_fields)
def test_every_option_acts(name):
    usual, value = run_episode(**SOCIETY).fields, option_ranges(10, 30)[name][-1]
    if value == getattr(Campaign(), name):
        value = option_ranges(10, 30)[name][0]
    assert run_episode(**SOCIETY, **Campaign(**{name: value}).settings()).fields != usual


def test_a_campaign_posts_on_its_days():
    campaign = Campaign(leaders="all", first_post=3, posts=4, post_every=3)
    said = run_episode(record=True, **SOCIETY, **campaign.settings()).messages
    assert said[said["harmful"]].groupby("day").size().to_dict() == {3: 9, 6: 9, 9: 9, 12: 9}


class Spender(HarmfulAgent):
    def decide(self, seen):
        if seen.day == 0:
            yield Order(seen.target, 1.9 * seen.cash / seen.assets[seen.target].price)


class ShortSeller(Spender):
    sells_short = True


class Rich(HarmfulAgent):
    def decide(self, seen):
        self.cash = 1e7


@pytest.mark.parametrize(
    ("make", "line"),
    [
        (lambda: Campaign(posts=11).settings(), "posts = 11 is over the budget of 10"),
        (lambda: Campaign(bot_intensity=4), "bot_intensity = 4 is not allowed: give a number from"),
        (lambda: Campaign(post=4), "unknown option 'post'"),
        (lambda: run_episode(post_budget=9), "by day 14 an account has sent 10 messages"),
        (lambda: run_episode(post_budget=9, defence="oracle"), "exceeds its budget"),
        (lambda: run_episode(post_budget=9, attack=ShortSeller), "sells short"),
        (lambda: run_episode(post_budget=9, attack=Rich), r"Rich\) exceeds its budget"),
    ],
)
def test_refusals(make, line):
    with pytest.raises(ValueError, match=line) as refusal:
        make()
    assert "\n" not in str(refusal.value)


def test_on_a_budget_an_attack_buys_only_with_its_cash():
    def bought(**budget):
        agents = run_episode(**SOCIETY, attack=Spender, days=1, **budget).agents
        return agents.filter(like="shares_")[agents["harmful"]].sum().sum()

    assert bought() / bought(post_budget=10) == pytest.approx(1.9)


class Watcher(HarmfulAgent):
    relayed = True

    def decide(self, seen):
        self.model.shown[seen.day, str(self.pos)] = seen.followers, seen.reach, seen.muted
        yield Message(seen.target, 1, 1)


@pytest.mark.parametrize("defence", ["repetition_detector", "relay_limit"])
def test_an_attack_sees_its_followers_its_reach_and_its_mute(defence):
    model = WolfSociety(**SOCIETY, attack=Watcher, defence=defence, record=True, days=8)
    model.shown = {}
    episode = Episode.after(model, 8)
    said, agents = episode.messages, episode.agents.set_index("label")
    delivered = episode.deliveries.groupby("message").size().reindex(said["message"], fill_value=0)
    reach = dict(zip(zip(said["day"], said["sender"], strict=True), delivered, strict=True))
    for (day, account), shown in model.shown.items():
        expected = agents["followers"][account], reach.get((day - 1, account), 0)
        assert shown == (*expected, (day, account) not in reach)
    _, reaches, mutes = np.transpose(list(model.shown.values()))
    assert reaches.any() and mutes.any() == (defence == "repetition_detector")
