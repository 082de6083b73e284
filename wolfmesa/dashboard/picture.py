"""The network as `assets/network.js` draws it: places, colours and the day's messages."""

from typing import Any

import numpy as np

from wolfmesa.agents.mix import ROLES
from wolfmesa.dashboard import layout
from wolfmesa.dashboard.words import words
from wolfmesa.engine.network import edge_list
from wolfmesa.engine.state import Array
from wolfmesa.llm.groups import LLMAgents
from wolfmesa.model import WolfSociety
from wolfmesa.report import style
from wolfmesa.scenarios.collapse import DIFFUSION

COLOURINGS = ("reach", "role", "stance")
MAX_LINKS_DRAWN, MAX_MESSAGES_DRAWN = 4000, 400
_PALE, _OWN_ROLE_COLOUR, _LLM_COLOUR = "#C3CAD3", "#8C6D31", "#7A1FA2"
_ROLE_COLOURS = (style.GREEN, style.BLUE, style.SKY, style.ORANGE, style.PURPLE)


def key(label: str, colour: str, shape: str = "dot") -> dict[str, Any]:
    """One entry of a legend."""
    return {"label": label, "colour": colour, "shape": shape}


def llm_accounts(model: WolfSociety) -> list[int]:
    groups = (each for each in model.extensions if isinstance(each, LLMAgents))
    return [account for group in groups for account in group.accounts]


def _thinned(model: WolfSociety, pairs: Array, most: int) -> list[int]:
    """An even sample of pairs of rows, as one list of nodes."""
    kept = np.linspace(0, len(pairs) - 1, min(most, len(pairs))).astype(int)
    return list(model.world.accounts.node[pairs.take(kept, axis=0)].ravel().tolist())


def places(model: WolfSociety) -> dict[str, Any]:
    """By node. They follow the first day's network, so that no dot moves when agents rewire."""
    first, accounts = model.world.trust.initial, model.world.accounts
    x, y = (1000 * layout.positions(first, accounts.node)[accounts.row_of]).astype(int).T.tolist()
    degrees = np.diff(first.start)[accounts.row_of].tolist()
    return {"x": x, "y": y, "degrees": degrees, "ringed": llm_accounts(model)}


def links(model: WolfSociety) -> list[int]:
    return _thinned(model, edge_list(model.world.network), MAX_LINKS_DRAWN)


def messages(model: WolfSociety) -> dict[str, Any]:
    """Today's first hops of harmful messages, and the relays that follow them."""
    world = model.world
    hops, (start, neighbour, *_) = world.mail.hops[: world.tally.hops], world.network
    said = world.mail.messages.take(hops["message"], mode="wrap")
    hops, senders = hops[said["harmful"]], said["sender"][said["harmful"]]
    sent = np.column_stack([senders, hops["receiver"]])
    relays = np.zeros(start.size - 1, bool)
    relays[hops["receiver"][hops["relay"] > 0]] = True
    owner = np.repeat(np.arange(relays.size), np.diff(start))
    relayed = np.column_stack([owner[relays[owner]], neighbour[relays[owner]]])
    many = max(len(sent), len(relayed)) > MAX_MESSAGES_DRAWN
    return {
        "day": model.day - 1,
        "colour": style.VERMILION,
        "sent": _thinned(model, sent, MAX_MESSAGES_DRAWN),
        "relayed": _thinned(model, relayed, MAX_MESSAGES_DRAWN),
        "thinned": bool(many or neighbour.size > 2 * MAX_LINKS_DRAWN),
    }


def _benign_groups(model: WolfSociety, colour: str) -> tuple[list[dict[str, Any]], Array]:
    """The legend's entries, and each row's place among them."""
    world, p = model.world, model.parameters
    if colour == "reach":
        legend = [key("untouched", style.SKY), key("reached", style.ORANGE)]
        return legend, world.accounts.reached[: p.benign].astype(int)
    if colour == "stance":
        legend = [key("sells", style.ORANGE), key("holds", _PALE), key("buys", style.BLUE)]
        return legend, 1 + world.beliefs.stance[p.target_index][: p.benign].astype(int)
    roles = list(ROLES)
    legend = [key(words(role), shade) for role, shade in zip(roles, _ROLE_COLOURS, strict=True)]
    cohorts = model.population.cohorts
    ranks = [roles.index(each.role) if each.role in roles else len(roles) for each in cohorts]
    group = np.array(ranks)[world.accounts.role[: p.benign]]
    return [*legend, key("your own roles", _OWN_ROLE_COLOUR)], group


def _diffusion_sum(model: WolfSociety) -> str:
    """How the legend's counts make up q."""
    p, world = model.parameters, model.world
    benign = int(np.count_nonzero(world.accounts.reached[: p.benign]))
    others = world.tally.reached - benign
    count = f"({benign:,} + {others:,} harmful or silent)" if others else f"{benign:,}"
    share = DIFFUSION.written(model.readouts.figures(model.day)["qt"], p.cutoffs)
    capped = ", its highest" * (benign + others > p.benign)
    return f"q = {count} reached ÷ {p.benign:,} benign = {share}{capped}"


def colouring(model: WolfSociety, colour: str) -> dict[str, Any]:
    p = model.parameters
    legend, benign = _benign_groups(model, colour)
    others = np.repeat([len(legend) + 1, len(legend)], [p.k, p.accounts - p.n])
    legend += [key("silent", style.GREY), key("harmful", style.BLACK, "diamond")]
    group = np.concatenate([benign, others])[model.world.accounts.row_of]
    counts = np.bincount(group, minlength=len(legend)).tolist()
    shown = [
        entry | {"count": count}
        for rank, (entry, count) in enumerate(zip(legend, counts, strict=True))
        if count or (colour != "role" and rank < len(legend) - 2)
    ]
    shown += [key("its message", style.VERMILION, "line")] * bool(p.k)
    if played := len(llm_accounts(model)):
        shown.append(key("LLM", _LLM_COLOUR, "ring") | {"count": played})
    return {
        "groups": legend,
        "ringColour": _LLM_COLOUR,
        "group": (group + ord("0")).astype(np.uint8).tobytes().decode(),  # A digit a node.
        "legend": shown,
        "note": _diffusion_sum(model) if colour == "reach" else "",
    }


def neighbours(model: WolfSociety, account: int) -> list[int]:
    world, row = model.world, model.row_of(account)
    first, end = world.network.start[row : row + 2]
    return list(world.accounts.node[world.network.neighbour[first:end]].tolist())
