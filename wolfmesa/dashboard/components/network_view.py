"""The network of accounts, with the day's harmful messages."""

from collections.abc import Callable
from typing import Any

import solara
from mesa.visualization.utils import update_counter

from wolfmesa.dashboard import picture
from wolfmesa.dashboard.components.agent_panel import CHOSEN, AgentSearch, OnAgent
from wolfmesa.dashboard.components.html import Element, Switch, component, tag
from wolfmesa.dashboard.components.scripts import NetworkCanvas, Styles, as_json
from wolfmesa.model import WolfSociety


def _places(model: WolfSociety) -> str:
    network = model.parameters.network
    return as_json(picture.places(model) | {"names": network and network.labels.tolist()})


@component
def NetworkMap(
    model: WolfSociety, colour: str, agent: int | None = None, on_agent: OnAgent | None = None
) -> Element:
    """The canvas and its legend."""
    update_counter.get()
    network = model.world.network  # It is replaced when agents rewire.
    places = solara.use_memo(lambda: _places(model), [model])
    # Kept beside its links, so that no later network can be given its id.
    _, links = solara.use_memo(lambda: (network, as_json(picture.links(model))), [id(network)])
    day = picture.messages(model) | picture.colouring(model, colour)
    if agent is not None and agent < model.parameters.accounts:
        day["chosen"] = {"account": agent, "neighbours": picture.neighbours(model, agent)}
    picked = on_agent or (lambda _: None)
    return NetworkCanvas.element(places=places, links=links, day=as_json(day), picked=picked)


@component
def NetworkView(
    model: WolfSociety,
    colour: str = "reach",
    on_colour: Callable[[str], Any] | None = None,
    agent: Any = CHOSEN,
    on_agent: OnAgent | None = None,
) -> Element:
    """A society's network on its latest day. A click or a search chooses an agent.

    `agent` is a node, or a reactive variable that holds one. By default `AgentPanel` shares it.
    """
    colouring, chosen = solara.use_reactive(colour, on_colour), solara.use_reactive(agent, on_agent)
    switch = Switch("Colour by", picture.COLOURINGS, colouring.value, colouring.set)
    return tag(
        "section.wolfmesa.card.map",
        Styles.element(),
        tag("header", switch, AgentSearch(model, chosen.set)),
        NetworkMap(model, colouring.value, chosen.value, chosen.set),
    )
