"""Prints python.md, from the signatures and docstrings."""

import inspect
import sys
import textwrap

import wolfmesa
from wolfmesa import estimate
from wolfmesa.parameters.schema import COMMON

INTRODUCTION = """# Python reference

This page lists everything that `import wolfmesa` offers. It is made from the docstrings by
`docs/make_reference.py`. The [glossary](glossary.md) defines the terms, and the
[tutorial](tutorial.md) shows the main functions in use.

Bad input raises a `ValueError` that names the cause. It makes a command exit with status 2, and any
other failure exits with 1. A setting that can have no effect gets a warning.
"""
KEYWORDS = """These are the common keywords. [Parameters](parameters.md) has the meaning, range and
default of every one. In a signature, `None` means that the scenario's default applies.
"""
TOPICS = {
    "One society": "run_episode Episode harm_over_twin WolfSociety Parameters Extension",
    "Many episodes": "find_boundary Study run_study load_results write_report",
    "Networks": "read_network rank_accounts",
    "Roles and attacks": "BenignAgent HarmfulAgent Observation Order Message AgentArrays Role "
    "Options RiskAverseAgent ValueAgent TrendAgent SocialAgent AggressiveAgent Leader Bot Trader "
    "Spoofer WashTrader",
    "Defences": "Defence Surveillance Controls RelayLimit RepetitionDetector CircuitBreaker "
    "LearnedDefence Watchlist Protection",
    "The arena": "arena_study Campaign labelled_table fit_defence AccountFeatures",
    "The dashboard": "Dashboard NetworkView ReadoutCharts AgentPanel configure_solara",
}
# The members that users call. The others are public only to the rest of the package.
MEMBERS = {
    "Episode": "daily agents messages deliveries orders after",
    "WolfSociety": "step signals communication trading observation day finished collapsed agent "
    "grid fork rewire add_extension take_over observations submit",
    "Extension": "start_of_day after_signals after_communication after_trading end_of_day "
    "after_fork fields",
    "BenignAgent": "decide decide_all decide_arrays rng label stances trust remove",
    "AgentArrays": "order message uniform normal messages",
    "Defence": "act options",
    "Surveillance": "messages orders prices numbers_of",
    "Controls": "mute limit_relays label halt",
    "Campaign": "settings",
    "AccountFeatures": "read",
}
BUILT_BY_USERS = {"WolfSociety", "Order", "Message", "Role", "Study", "Campaign", "AccountFeatures"}


def call(name, thing):
    """Without annotations, and wrapped."""
    if hasattr(thing, "model_rebuild"):  # Until its first use, it has no signature.
        thing.model_rebuild()
    parameters = [
        each.replace(annotation=each.empty, default=Shown(each.default))
        if each.default is not each.empty
        else each.replace(annotation=each.empty)
        for each in inspect.signature(thing).parameters.values()
        if each.name != "self"
    ]
    text = f"{name}{inspect.Signature(parameters)}"
    if name == "WolfSociety":  # The rest are those of `run_episode`, just above.
        text = f"{name}{inspect.Signature(parameters[: 1 + len(COMMON)])}"[:-1] + ", ...)"
    return textwrap.fill(text, 100, subsequent_indent="    ")


class Shown:
    """A default, unless it is an object whose text says nothing."""

    def __init__(self, value):
        self.text = "..." if repr(value).startswith("<") else repr(value)

    def __repr__(self):
        return self.text


def member(owner, name):
    thing = getattr(owner, name)
    heading = call(name, thing) if callable(thing) else name
    return f"- `{' '.join(heading.split())}`: {' '.join(inspect.getdoc(thing).split())}"


def entry(name, thing):
    thing = getattr(thing, "f", thing)  # The function inside a Solara component.
    parts = [f"### `{name}`"]
    if not isinstance(thing, type) or name in BUILT_BY_USERS or name == "estimate.Estimate":
        parts.append(f"```text\n{call(name, thing)}\n```")
    parts.append(inspect.getdoc(thing))
    if name == "run_episode":
        fields = wolfmesa.Parameters.model_fields
        rows = (f"| `{each}` | {fields[each].description} |" for each in COMMON)
        parts += [KEYWORDS.strip(), "\n".join(["| keyword | meaning |", "|---|---|", *rows])]
    if name in MEMBERS:
        parts.append("\n".join(member(thing, each) for each in MEMBERS[name].split()))
    return "\n\n".join(parts) + "\n"


def page():
    listed = {name for names in TOPICS.values() for name in names.split()}
    if missing := set(wolfmesa.__all__) - listed:
        raise SystemExit(f"add {', '.join(sorted(missing))} to a topic")
    parts = [INTRODUCTION]
    for topic, names in TOPICS.items():
        parts.append(f"## {topic}\n")
        parts += [entry(n, getattr(wolfmesa, n)) for n in names.split()]
    parts.append("## Estimators\n")
    parts += [entry(f"estimate.{name}", getattr(estimate, name)) for name in estimate.__all__]
    return "\n".join(parts)


if __name__ == "__main__":
    sys.stdout.buffer.write(page().encode())
