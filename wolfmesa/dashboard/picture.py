"""The network as it is drawn: where each account sits, its colour, and the day's messages."""

from typing import Any

import numpy as np

from wolfmesa.agents.mix import ROLES
from wolfmesa.dashboard.controls import words
from wolfmesa.dashboard.run import Run
from wolfmesa.engine.state import Array
from wolfmesa.report import style

PALE = "#C3CAD3"
_ROLE_COLOURS = (style.GREEN, style.BLUE, style.SKY, style.ORANGE, style.PURPLE)
_OWN_ROLE_COLOUR = "#8C6D31"


def key(label: str, colour: str, shape: str = "dot") -> dict[str, str]:
    """One entry of a legend."""
    return {"label": label, "colour": colour, "shape": shape}


def seating(run: Run, day: int) -> dict[str, Any]:
    return {"positions": run.positions, "degrees": run.degrees, "links": run.frame(day).links}


def _groups(run: Run, day: int, colour: str) -> tuple[list[dict[str, str]], Array]:
    """The legend's entries, and each row's place among them."""
    frame, p = run.frame(day), run.parameters
    if colour == "reach":
        return [key("untouched", style.SKY), key("reached", style.ORANGE)], frame.reached.astype(
            int
        )
    if colour == "stance":
        legend = [key("sells", style.ORANGE), key("holds", PALE), key("buys", style.BLUE)]
        group = np.ones(p.accounts, int)
        group[: frame.stance.size] += frame.stance
    else:
        roles = list(ROLES)
        legend = [key(words(role), shade) for role, shade in zip(roles, _ROLE_COLOURS, strict=True)]
        legend.append(key("your own roles", _OWN_ROLE_COLOUR))
        cohorts, role = run.model.population.cohorts, run.model.world.accounts.role
        places = [roles.index(each.role) if each.role in roles else len(roles) for each in cohorts]
        group = np.array(places)[role]
    group[p.n :] = len(legend)
    return [*legend, key("silent", style.GREY)], group


def dots(run: Run, day: int, colour: str) -> dict[str, Any]:
    frame, p = run.frame(day), run.parameters
    legend, group = _groups(run, day, colour)
    group[p.n - p.k : p.n] = len(legend)
    legend.append(key("harmful", style.BLACK, "diamond"))
    counts = np.bincount(group, minlength=len(legend)).tolist()
    return {
        "day": day,
        "groups": [
            entry | {"count": count, "hidden": colour == "role" and not count}
            for entry, count in zip(legend, counts, strict=True)
        ],
        "group": run.by_node(group).astype(np.uint8),
        "message": key("harmful message", style.VERMILION, "line"),
        "sent": frame.sent,
        "relayed": frame.relayed,
        "thinned": frame.thinned,
    }
