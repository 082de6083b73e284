"""From the names in `role_mix` and `attack` to classes, and to each attacker's share of K."""

import inspect
from collections.abc import Mapping

from wolfmesa.agents.aggressive import AggressiveAgent
from wolfmesa.agents.base import BenignAgent, HarmfulAgent, SocietyAgent
from wolfmesa.agents.kernels import Kernels
from wolfmesa.agents.promotion import Bot, Leader, Trader
from wolfmesa.agents.risk_averse import RiskAverseAgent
from wolfmesa.agents.score import ScoreAgent
from wolfmesa.agents.social import SocialAgent
from wolfmesa.agents.spoofing import Spoofer
from wolfmesa.agents.traits import Role
from wolfmesa.agents.trend import TrendAgent
from wolfmesa.agents.value import ValueAgent
from wolfmesa.agents.washing import WashTrader
from wolfmesa.errors import BadInput, unknown
from wolfmesa.options import built_in_ancestor, by_name
from wolfmesa.spelling import own_classes

ROLES: dict[str, type[BenignAgent]] = by_name(
    RiskAverseAgent, ValueAgent, TrendAgent, SocialAgent, AggressiveAgent
)
ATTACKERS: dict[str, type[HarmfulAgent]] = by_name(Leader, Bot, Trader, Spoofer, WashTrader)


def method_of(agent_class: type[SocietyAgent]) -> str | None:
    """The method by which the class decides; None if it follows its compiled rule."""
    if agent_class.built_in_name:
        return None
    own = agent_class.overridden("decide_arrays", "decide_all", "decide")
    return "decide_all" if own[:1] == ["decide"] and "decide_all" in own else next(iter(own), None)


def _unread_options(agent_class: type[SocietyAgent]) -> list[str]:
    """New ones, of a class with no code of its own. They are most likely misspelt."""
    ancestor = built_in_ancestor(agent_class) or agent_class
    if any(
        inspect.isroutine(each) or isinstance(each, Kernels | property)
        for cls in own_classes(agent_class)
        for each in vars(cls).values()
    ):
        return []
    return sorted(agent_class.Options.model_fields.keys() - ancestor.Options.model_fields.keys())


def check_usable(name: str, agent_class: type[SocietyAgent], base: type[SocietyAgent]) -> None:
    """Refuse a class of which any part would be ignored."""
    if agent_class.built_in_name:
        return
    method, problem = method_of(agent_class), None
    known = (built_in_ancestor(agent_class) or base).Options.model_fields
    others = ("decide", "decide_all") if method == "decide_arrays" else ("decide_arrays",)
    if steps := agent_class.overridden("step", "advance"):
        problem = (
            f"its {steps[0]} would never be called: move that code to decide(self, observation)"
        )
    elif not (method or any(agent_class.kernels)):
        problem = "it would do nothing: give it a decide(self, observation) method"
    elif method and (both := agent_class.overridden(*others)):
        problem = f"it has both {method} and {both[0]}, and only one would be called: keep one"
    elif (
        inspect.isfunction(inspect.getattr_static(agent_class, method or "Options"))
        and method != "decide"
    ):
        problem = f"its {method} needs @classmethod"
    elif unread := _unread_options(agent_class):
        problem = f"no rule would read its option: {unknown('option', unread[0], known)}"
    elif agent_class.harmful != base.harmful:
        problem = "harmful cannot be set: a role is a BenignAgent, and an attack a HarmfulAgent"
    elif agent_class.harmful and isinstance(getattr(agent_class, "traits", None), Role):
        problem = "an attacker has no traits: give its constants in its Options"
    elif issubclass(agent_class, ScoreAgent):
        problem = "score agents make up a whole society: give population = 'score'"
    if problem:
        raise BadInput(f"{name!r} cannot be used, since {problem}")


def in_agent_order[A: SocietyAgent](
    classes: Mapping[str, type[A]], built_in: Mapping[str, type[A]]
) -> dict[str, type[A]]:
    """A subclass follows its built-in ancestor, so that in its place it gets the same agents."""
    rank = {cls: place for place, cls in enumerate(built_in.values())}

    def place(name: str) -> tuple[int, bool, str]:
        ancestor = built_in.get(name) or built_in_ancestor(classes[name])
        return rank[ancestor] if ancestor else len(rank), name not in built_in, name

    return {name: classes[name] for name in sorted(classes, key=place)}


def share_out(total: int, weights: Mapping[str, float]) -> dict[str, int]:
    """By largest remainder; a tie goes to the name that sorts first."""
    exact = {name: total * weight / sum(weights.values()) for name, weight in weights.items()}
    counts = {name: int(share) for name, share in exact.items()}
    by_remainder = sorted(exact, key=lambda name: (counts[name] - exact[name], name))
    for name in by_remainder[: total - sum(counts.values())]:
        counts[name] += 1
    return counts
