"""One agent on its society's latest day: what it holds, whom it trusts, what it read and did."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wolfmesa.agents.observation import attended_by
from wolfmesa.dashboard.picture import llm_accounts, neighbours
from wolfmesa.dashboard.words import words
from wolfmesa.engine import trust
from wolfmesa.engine.state import ASSET_NAMES, MESSAGE_KINDS, ORDER_KINDS, REAL, RELAY
from wolfmesa.model import WolfSociety

_TRUSTED_SHOWN = 5
_ACCENTS = re.compile("[\u0300-\u036f]")


class Line(NamedTuple):
    label: str
    value: str
    text: str = ""  # An agent's own words.
    agent: int | None = None  # The account that the label leads to.


class Facts(NamedTuple):
    title: str
    about: str
    sections: dict[str, list[Line]]


def _role(model: WolfSociety, account: int) -> str:
    if (row := model.row_of(account)) >= model.parameters.n:
        return "silent account"
    cohort = model.population.cohort_of(row)
    return "harmful " * cohort.agent_class.harmful + words(cohort.role)


def _named(model: WolfSociety, account: int) -> str:
    role, label = _role(model, account), model.label_of(account)
    return f"{label} ({role})" if model.parameters.network else f"{role} {label}"


def _opinion(sentiment: float, asset: str) -> str:
    return f"{'buy' if sentiment > 0 else 'sell' if sentiment < 0 else 'neutral on'} {asset}"


def _portfolio(model: WolfSociety, row: int) -> Iterator[Line]:
    cash, holdings, equity, *_ = model.world.portfolios
    yield Line("equity", f"{equity[row]:,.0f}")
    yield Line("cash", f"{cash[row]:,.0f}")
    for asset, shares in zip(ASSET_NAMES, holdings[:, row], strict=True):
        if shares:
            yield Line(asset, f"{shares:,.1f} shares")


def _trusted(model: WolfSociety, row: int) -> Iterator[Line]:
    levels = sorted(trust.held_by(model.world, row).items(), key=lambda pair: -pair[1])
    for sender, level in levels[:_TRUSTED_SHOWN]:
        yield Line(_named(model, sender), f"{level:.2f}", agent=sender)


def _read(model: WolfSociety, row: int) -> Iterator[Line]:
    first_ids = model.world.mail.first_id[: model.day]
    for heard in attended_by(model.world, row, model.queue.texts):
        day = np.searchsorted(first_ids, heard.id, "right") - 1
        said = f"day {day} {heard.kind}: {_opinion(heard.sentiment, heard.asset)}"
        yield Line(_named(model, heard.sender), said, heard.text, heard.sender)


def _did(model: WolfSociety, row: int) -> Iterator[Line]:
    world = model.world
    ids = np.arange(world.mail.first_id[world.tally.day], world.tally.message_rows)
    messages = world.mail.messages.take(ids, mode="wrap")
    own = (messages["sender"] == row) & (messages["kind"] != RELAY)
    for message_id, message in zip(ids[own].tolist(), messages[own], strict=True):
        act = MESSAGE_KINDS[message["kind"]] + " (muted)" * bool(message["muted"])
        opinion = _opinion(message["sentiment"], ASSET_NAMES[message["asset"]])
        yield Line(act, opinion, model.queue.texts.get(message_id, ""))
    orders = world.market.orders[: world.tally.orders]
    for order in orders[orders["account"] == row]:
        kind = "" if order["kind"] == REAL else f"{ORDER_KINDS[order['kind']]} "
        side = "buy" if order["shares"] > 0 else "sell"
        amount = f"{abs(order['shares']):,.1f} {ASSET_NAMES[order['asset']]}"
        yield Line(f"{kind}order", f"{side} {amount}")


def _exchanges(model: WolfSociety, account: int) -> Iterator[Line]:
    """The latest, since a planner is asked only every few days."""
    for day in reversed(range(model.day)):
        if exchanges := model.llm.exchanges(account, day):
            for exchange in exchanges:
                yield Line("prompt", f"day {day}", exchange.prompt)
                yield Line("reply", exchange.problem or "", exchange.reply)
            return


def facts(model: WolfSociety, account: int) -> Facts:
    p, row, sections = model.parameters, model.row_of(account), {}
    if played := account in llm_accounts(model):
        sections["Language model"] = list(_exchanges(model, account))
    if row < p.n:
        sections["Portfolio"] = list(_portfolio(model, row))
        sections["Did today"] = list(_did(model, row))
    if row < p.benign and not p.by_score:
        sections["Read today"] = list(_read(model, row))
        sections["Trusts most"] = list(_trusted(model, row))
    about = [_role(model, account), *["LLM"] * played, f"{len(neighbours(model, account)):,} links"]
    about.append("reached" if model.world.accounts.reached[row] else "untouched")
    noun = "" if p.network else "Agent " if row < p.n else "Account "
    return Facts(noun + model.label_of(account), " · ".join(about), sections)


def _plain(text: str) -> str:
    """In lower case, and with no accent."""
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))


def accounts_matching(model: WolfSociety, text: str) -> list[int]:
    """The account of this name, or else all whose names hold this text."""
    if not (network := model.parameters.network):
        number = text.lower().removeprefix("agent").replace(",", "").strip()
        known = number.isdecimal() and len(number) < 10 and int(number) < model.parameters.accounts
        return [int(number)] if known else []
    if network.knows(text):
        return list(network.nodes_of([text]).tolist())
    part = _plain(text)
    return [node for node, name in enumerate(network.labels.tolist()) if part in _plain(name)]
