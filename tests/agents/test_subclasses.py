"""A subclass of a built-in role or attacker is that agent, but for what it says itself."""

import dataclasses

import pytest

import wolfmesa
from wolfmesa import BenignAgent, Bot, Message, Order, Role, SocialAgent, WolfSociety, run_episode
from wolfmesa.agents.mix import ATTACKERS, ROLES

SMALL = {"n": 120, "k": 9, "seed": 4, "placement": "random"}


def outcome(**settings):
    fields = run_episode(**SMALL | settings).fields
    by_role = [name for name in fields if name.startswith("benign_loss_share_")]
    return {name: value for name, value in fields.items() if name not in by_role}


def heirs(parent):
    class Plain(parent):
        pass

    class ByAgent(parent):
        def decide(self, observation):
            yield from super().decide(observation)

    class ByClass(parent):
        @classmethod
        def decide_all(cls, agents, observations):
            return super().decide_all(agents, observations)

    class ByArrays(parent):
        @classmethod
        def decide_arrays(cls, group):
            super().decide_arrays(group)

    return Plain, ByAgent, ByClass, ByArrays


@pytest.mark.parametrize("name", ROLES)
def test_a_role_and_its_heirs_give_one_episode(name):
    assert getattr(wolfmesa, ROLES[name].__name__) is ROLES[name]
    rest = {other: 1 for other in ROLES if other != name}
    settings = {"tape": True, "count_reshares": True, f"roles.{name}.noise": 0.2}
    expected = outcome(role_mix=rest | {name: 3}, **settings)
    for heir in heirs(ROLES[name]):
        assert outcome(role_mix=rest | {heir: 3}, **settings) == expected


@pytest.mark.parametrize("name", ATTACKERS)
def test_an_attacker_and_its_heirs_give_one_episode(name):
    assert getattr(wolfmesa, ATTACKERS[name].__name__) is ATTACKERS[name]
    scenario = {"spoofer": "s3", "wash_trader": "s4"}.get(name, "s2")  # S2 has presets to inherit.
    expected = outcome(scenario=scenario, attack=name)
    assert expected != outcome(scenario=scenario, idle=True)
    for heir in heirs(ATTACKERS[name]):
        assert outcome(scenario=scenario, attack=heir) == expected


def test_a_subclass_changes_only_what_it_declares():
    class Attentive(SocialAgent):
        traits = Role(attention=12)

        class Options(wolfmesa.Options):
            threshold_low: float = 0.1

    class Deaf(Attentive):
        traits = Role(scepticism=0.5)

    changes = {"attention": 12, "threshold_low": 0.1, "scepticism": 0.5}
    expected = outcome(role_mix={"social": 1}, roles={"social": changes})
    assert outcome(role_mix={Deaf: 1}) == expected != outcome(role_mix={"social": 1})
    assert outcome(role_mix={SocialAgent: 1}, role_options=changes) == expected


def test_an_own_init_acts_whether_or_not_the_agents_are_looked_at():
    class Loud(Bot):
        def __init__(self, model, account):
            super().__init__(model, account)
            self.post_intensity = 3

    assert outcome(attack=Loud) == outcome(attack=Bot, timetable={"bot_intensity": 3})


def test_the_built_in_actions_can_be_changed_and_follow_a_trait_set_just_before():
    class Half(SocialAgent):
        def decide(self, observation):
            before = super().decide(observation)
            self.talkativeness = 0
            after = super().decide(observation)
            assert after == [action for action in before if isinstance(action, Order)]
            return [dataclasses.replace(order, shares=order.shares / 2) for order in after]

    episode = run_episode(n=40, k=4, role_mix={Half: 1}, days=12)
    assert episode.n_messages == 3 * 7 and episode.participation > 0  # Only the attackers post.


def run_with(agent_class):
    run_episode(n=30, role_mix={agent_class: 1})


def lies(self, observation):
    return SocialAgent.decide(self, observation._replace(cash=0))


def decides(self, observation):
    return []


@pytest.mark.parametrize(
    ("base", "body", "cause"),
    [
        (SocialAgent, {"step": lambda self: None}, "step would never be called"),
        (SocialAgent, {"conformity": 2.0}, "Own.conformity would be ignored"),
        (SocialAgent, {"social_weight": 2.0}, "Own.social_weight would be ignored"),
        (SocialAgent, {"harmful": True}, "harmful cannot be set"),
        (SocialAgent, {"traits": {"atention": 3}}, "did you mean 'attention'"),
        (SocialAgent, {"Options": type("Options", (), {})}, "subclass of wolfmesa.Options"),
        (SocialAgent, {"__init__": lambda self, model, account: None, "decide": decides}, "super"),
        (SocialAgent, {"decide": lies}, "own state"),
        (BenignAgent, {}, "would do nothing"),
        (BenignAgent, {"decide": BenignAgent.decide}, "inherits no built-in rule"),
        (BenignAgent, {"decide_arrays": decides}, "needs @classmethod"),
        (BenignAgent, {"decide_arrays": classmethod(decides)}, "neither return nor yield"),
        (BenignAgent, {"decide_arrays": classmethod(decides), "decide": decides}, "keep one"),
        (BenignAgent, {"decide_all": classmethod(lambda *_: [])}, "for each agent"),
        (BenignAgent, {"decide": lambda *_: 5}, "Order and Message objects, not 5"),
        (BenignAgent, {"decide": lambda *_: Order("mid", "3")}, "a finite number"),
        (BenignAgent, {"decide": lambda *_: Message("mid", 1, 1, 1, "reshare", 7)}, "a source"),
    ],
)  # fmt: skip
def test_what_would_be_ignored_is_refused(base, body, cause):
    with pytest.raises(ValueError, match=cause):
        run_with(type("Own", (base,), body))


def test_a_message_that_has_expired_cannot_be_reshared():
    class Slow(SocialAgent):
        def decide(self, observation):
            self.first = getattr(self, "first", None) or next(iter(observation.messages), None)
            if observation.day == 20 and self.first:
                return Message(self.first.asset, 1, 1, kind="reshare", source=self.first)
            return super().decide(observation)

    with pytest.raises(ValueError, match="expired"):
        run_with(Slow)


def test_the_rule_cannot_be_asked_outside_a_decision():
    with pytest.raises(ValueError, match="only inside decide"):
        WolfSociety(n=30).agent(0).decide(None)


def test_traits_on_an_attacker_are_refused():
    with pytest.raises(ValueError, match="an attacker has no traits"):
        run_episode(n=30, attack=type("Own", (wolfmesa.Bot,), {"traits": wolfmesa.Role(noise=0.1)}))
