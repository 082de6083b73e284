"""One agent on one day: what it holds, whom it trusts, and what it read and did."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from wolfmesa.agents.observation import attended_by
from wolfmesa.dashboard.controls import words
from wolfmesa.dashboard.run import Run, Snapshot
from wolfmesa.dashboard.view import MORNING
from wolfmesa.engine import trust
from wolfmesa.engine.state import ASSET_NAMES, MESSAGE_KINDS, ORDER_KINDS, REAL, RELAY
from wolfmesa.engine.world import World

type Line = dict[str, Any]

_TRUSTED_SHOWN = 5


def _line(label: str, value: str, text: str = "", agent: int | None = None) -> Line:
    """`text` is an agent's own words, and `agent` the account that the label links to."""
    return {"label": label, "value": value, "text": text, "agent": agent}


def _role(run: Run, account: int) -> str:
    if (row := run.model.row_of(account)) >= run.parameters.n:
        return "silent account"
    cohort = run.model.population.cohort_of(row)
    return "harmful " * cohort.agent_class.harmful + words(cohort.role)


def _opinion(sentiment: float, asset: str) -> str:
    return f"{'buy' if sentiment > 0 else 'sell' if sentiment < 0 else 'neutral on'} {asset}"


def _portfolio(world: World, row: int) -> Iterator[Line]:
    cash, holdings, equity, *_ = world.portfolios
    yield _line("equity", f"{equity[row]:,.0f}")
    yield _line("cash", f"{cash[row]:,.0f}")
    for asset, shares in zip(ASSET_NAMES, holdings[:, row], strict=True):
        if shares:
            yield _line(asset, f"{shares:,.1f} shares")


def _trusted(run: Run, world: World, row: int) -> Iterator[Line]:
    levels = sorted(trust.held_by(world, row).items(), key=lambda pair: -pair[1])
    for sender, level in levels[:_TRUSTED_SHOWN]:
        yield _line(f"{_role(run, sender)} {sender}", f"{level:.2f}", agent=sender)


def _read(run: Run, snapshot: Snapshot, row: int) -> Iterator[Line]:
    for heard in attended_by(snapshot.world, row, snapshot.texts):
        said = f"{heard.kind}: {_opinion(heard.sentiment, heard.asset)}"
        yield _line(f"{_role(run, heard.sender)} {heard.sender}", said, heard.text, heard.sender)


def _did(snapshot: Snapshot, row: int) -> Iterator[Line]:
    world, texts = snapshot
    ids = np.arange(world.mail.first_id[world.tally["day"]], world.tally["message_rows"])
    messages = world.mail.messages.take(ids, mode="wrap")
    own = (messages["sender"] == row) & (messages["kind"] != RELAY)
    for message_id, message in zip(ids[own].tolist(), messages[own], strict=True):
        act = MESSAGE_KINDS[message["kind"]] + " (muted)" * bool(message["muted"])
        opinion = _opinion(message["sentiment"], ASSET_NAMES[message["asset"]])
        yield _line(act, opinion, texts.get(message_id, ""))
    orders = world.market.orders[: world.tally["orders"]]
    for order in orders[orders["account"] == row]:
        kind = "" if order["kind"] == REAL else f"{ORDER_KINDS[order['kind']]} "
        side = "buy" if order["shares"] > 0 else "sell"
        amount = f"{abs(order['shares']):,.1f} {ASSET_NAMES[order['asset']]}"
        yield _line(f"{kind}order", f"{side} {amount}")


def _exchanges(run: Run, account: int, day: int) -> Iterator[Line]:
    llm = run.model.llm
    for exchange in llm.exchanges(account, day) if llm is not None and day > MORNING else ():
        yield _line("prompt", "", exchange.prompt)
        yield _line("reply", "", exchange.reply)


def agent_panel(run: Run, account: int, day: int) -> dict[str, Any]:
    snapshot, p = run.snapshot(day), run.parameters
    world, row, sections = snapshot.world, run.model.row_of(account), {}
    if exchanges := list(_exchanges(run, account, day)):
        sections["Language model"] = exchanges
    if row < p.n:
        sections["Portfolio"] = list(_portfolio(world, row))
        sections["Did today"] = list(_did(snapshot, row))
    if row < p.benign and not p.by_score:
        sections["Read today"] = list(_read(run, snapshot, row))
        sections["Trusts most"] = list(_trusted(run, world, row))
    first, end = world.network.start[row : row + 2]
    reached = "reached" if world.accounts.reached[row] else "untouched"
    return {
        "account": account,
        "title": f"Agent {account}" if row < p.n else f"Account {account}",
        "about": f"{_role(run, account)} · {end - first:,} links · {reached}",
        "neighbours": world.accounts.node[world.network.neighbour[first:end]],
        "sections": list(sections.items()),
    }
