"""One society, day by day."""

import solara
from mesa.visualization.utils import update_counter

from wolfmesa.dashboard import recipes
from wolfmesa.dashboard.comparison import Side
from wolfmesa.dashboard.components.agent_panel import AgentPanel
from wolfmesa.dashboard.components.html import Button, Element, component, tag
from wolfmesa.dashboard.components.network_view import NetworkView
from wolfmesa.dashboard.components.readout_charts import ReadoutCharts
from wolfmesa.dashboard.components.seeds import SeedStrip
from wolfmesa.dashboard.components.top_bar import Takeaway
from wolfmesa.dashboard.components.transport import Status, Transport
from wolfmesa.dashboard.session import Session, State
from wolfmesa.dashboard.startup import Panel
from wolfmesa.model import WolfSociety


def recipe_of(side: Side) -> recipes.Recipe:
    """For the day shown; before the first, for the whole episode."""
    view, model = side.view, side.model
    until = model.day - 1 if model.day and not model.finished else None
    with_twin = bool(side.twin) and not view.parameters.idle
    return recipes.episode(view.settings, view.seed, until, with_twin)


def takeaway(state: State) -> Takeaway:
    [side] = state.sides
    return Takeaway(side.daily, lambda: [recipe_of(side)])


@component
def _Drawn(panel: Panel, model: WolfSociety) -> Element:
    update_counter.get()
    return tag("div", panel(model))


@component
def OwnPanel(panel: Panel, model: WolfSociety, day: int) -> Element:
    """If it fails, it says so in its own card, and is tried again on the next day shown."""
    error, forget = solara.use_exception()
    solara.use_effect(forget, [model, day])
    failure = error and tag("p.problem", f"This panel raised {type(error).__name__}: {error}")
    return tag("section.card.own", failure or _Drawn(panel, model))


def ChosenAgent(session: Session, state: State) -> Element:
    model, account = state.sides[0].model, state.view.options.agent
    assert account is not None
    named, button = model.parameters.attackers or {}, None
    if model.row_of(account) < model.parameters.n:
        attacks = model.label_of(account) in named
        label = "Add to the attackers" if named else "Make this the only attacker"
        label = "Remove from the attackers" if attacks else label
        button = Button(".attacker", label, lambda: session.set_attacker(account, not attacks))
    return AgentPanel(
        model, account, lambda other: session.change("agent", other), [button] if button else []
    )


@component
def SocietyPage(session: Session, state: State) -> Element:
    view, [side] = state.view, state.sides
    network = NetworkView(
        side.model,
        view.options.colour,
        lambda colour: session.change("colour", colour),
        view.options.agent,
        lambda account: session.change("agent", account),
    )
    panels = [OwnPanel(panel, side.model, state.day) for panel in view.startup.panels]
    return tag(
        "main.society" + ".with-own" * bool(panels),
        Status(side),
        network,
        ReadoutCharts(side.model),
        tag("footer.card", Transport(session, state), SeedStrip(session, view.cell, view.seed)),
        panels and tag(".own-panels", *panels),
    )
