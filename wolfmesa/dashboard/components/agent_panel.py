"""Finding one agent, and looking into it."""

from collections.abc import Callable, Sequence
from typing import Any

import solara
from mesa.visualization.utils import update_counter

from wolfmesa.dashboard.agent_facts import Line, accounts_matching, facts
from wolfmesa.dashboard.components.fields import TextBox
from wolfmesa.dashboard.components.html import Button, Element, component, tag
from wolfmesa.dashboard.components.scripts import FocusedHeading, Styles
from wolfmesa.dashboard.controls import Control
from wolfmesa.model import WolfSociety

type OnAgent = Callable[[int | None], Any]

CHOSEN = solara.reactive(None)  # Solara keeps a value for each browser tab.
_SEARCH = Control("find", "Find an agent", "an agent's name or number; then press Enter")
_MAX_MATCHES_LISTED = 8


@component
def AgentSearch(model: WolfSociety, on_agent: OnAgent) -> Element:
    (text, matches), set_found = solara.use_state(("", []))

    def choose(account: int) -> None:
        set_found(("", []))
        on_agent(account)

    def search(text: str) -> None:
        matches = accounts_matching(model, text.strip()) if text.strip() else []
        choose(matches[0]) if len(matches) == 1 else set_found((text.strip(), matches))

    listed, p = matches[:_MAX_MATCHES_LISTED], model.parameters
    none = "No name matches." if p.network else f"Give a number from 0 to {p.accounts - 1:,}."
    more = f"and {len(matches) - len(listed):,} more" * (len(matches) > len(listed))
    buttons = [Button(".quiet", model.label_of(n), lambda n=n: choose(n)) for n in listed]
    return tag(
        ".search",
        TextBox(_SEARCH, text, search, placeholder="Find or click an agent"),
        text
        and tag(".matches.card", *buttons, tag("p.note", more if matches else none), role="status"),
    )


def _line(line: Line, on_agent: OnAgent) -> Element:
    other = line.agent
    label = line.label if other is None else Button(".quiet", line.label, lambda: on_agent(other))
    return tag("li", label, tag("b", line.value), line.text and tag("pre", line.text, tabindex=0))


@component
def AgentPanel(
    model: WolfSociety,
    agent: Any = CHOSEN,
    on_agent: OnAgent | None = None,
    children: Sequence[Element] = (),
) -> Element:
    """What one agent holds, whom it trusts, and what it read and did on the latest day.

    `agent` is a node, or a reactive variable that holds one. By default `NetworkView` shares it.
    """
    update_counter.get()
    chosen = solara.use_reactive(agent, on_agent)
    if chosen.value is None or chosen.value >= model.parameters.accounts:
        contents = [tag("h2", "No agent is chosen"), AgentSearch(model, chosen.set)]
    else:
        title, about, sections = facts(model, chosen.value)
        close = Button(".close", "Close", lambda: chosen.set(None))
        contents = [tag("header", FocusedHeading.element(text=title), close), tag("p.about", about)]
        contents += children
        for heading, lines in sections.items():
            items = [_line(line, chosen.set) for line in lines] or [tag("li.note", "Nothing.")]
            contents.append(tag("section", tag("h3", heading), tag("ul", *items)).key(heading))
    return tag("aside.wolfmesa.agent-panel", Styles.element(), *contents, aria_label="Agent")
