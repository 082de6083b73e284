"""Two societies on one seed, which differ in one setting and in what follows from it."""

from wolfmesa.dashboard import comparison, picture
from wolfmesa.dashboard.charts import SIDE_COLOURS
from wolfmesa.dashboard.comparison import NAMES, Side
from wolfmesa.dashboard.components.fields import Field, Shown, no_effect
from wolfmesa.dashboard.components.html import Button, Element, Switch, Table, component, tag
from wolfmesa.dashboard.components.network_view import NetworkMap
from wolfmesa.dashboard.components.readout_charts import ReadoutCharts
from wolfmesa.dashboard.components.seeds import MarkLegend, SeedStrip
from wolfmesa.dashboard.components.top_bar import Takeaway
from wolfmesa.dashboard.components.transport import Status, Transport
from wolfmesa.dashboard.controls import Control, open_controls, text_of, value_in
from wolfmesa.dashboard.pages.society import recipe_of
from wolfmesa.dashboard.session import Session, State
from wolfmesa.parameters import inert_settings
from wolfmesa.parameters.inert import why_inert
from wolfmesa.studies.cells import Cell

_SUGGESTIONS = {
    "A defence, and what it costs": ("defence", "repetition_detector"),
    "Wolves on the hubs": ("placement", "hubs"),
    "Twice the reach": ("mean_degree", None),
    "Another kind of network": ("graph", None),
}
_VARY = Control(
    "vary",
    "B differs in",
    "the setting in which B differs; type to search",
    choices=tuple(
        (each.name, each.full_label)
        for each in sorted(open_controls().values(), key=lambda c: (c.name != "idle", bool(c.fold)))
    ),
)


def takeaway(state: State) -> Takeaway:
    return Takeaway(lambda: comparison.table(state.sides), lambda: [*map(recipe_of, state.sides)])


@component
def Difference(session: Session, vary: str, cells: list[Cell], problem: str | None) -> Element:
    varied, (a, b) = open_controls()[vary], (cell.parameters for cell in cells)
    reasons = [why_inert(vary, inert_settings(p)) for p in (a, b)]
    to = varied._replace(name="to", label="switched on" if varied.switch else "set to", stops=())
    note = no_effect(reasons[0]) if all(reasons) else None
    return tag(
        ".fields",
        Field(Shown(_VARY, vary), session.change),
        Field(Shown(to, text_of(value_in(b, vary)), False, note, problem), session.change).key(
            vary
        ),
    )


@component
def OtherDifferences(session: Session, vary: str, cells: list[Cell]) -> Element:
    a, b = (cell.parameters for cell in cells)
    others = comparison.other_differences(vary, a, b)

    def entry(name: str, words: str) -> Element:
        # The count and the share follow from each other, and a mix is given whole.
        if (
            name in ("alpha", "k", "attackers")
            or name.startswith("role_mix.")
            or not text_of(value_in(a, name))
        ):
            return tag("span", words)
        hold = text_of(value_in(a, name))
        title = "Give B the same value as A"
        return Button(".quiet", words, lambda: session.change(name, hold), title=title)

    entries = [entry(name, words) for name, words in others.items()]
    return tag(
        ".others",
        tag("b", "So these differ too (click a blue one to hold it equal):"),
        *entries,
        hidden=not others,
    )


def _society(session: Session, state: State, rank: int, side: Side) -> Element:
    options = state.view.options
    title = comparison.title(open_controls()[options.vary], side.view.parameters)
    badge = tag("span.badge", NAMES[rank], style=f"background:{SIDE_COLOURS[rank]}")
    return tag(
        "section.card.map",
        tag("h2", badge, title),
        Status(side),
        NetworkMap(side.model, options.colour),
        SeedStrip(session, side.view.cell, side.view.seed, legend=False),
    )


@component
def Suggestions(session: Session) -> Element:
    buttons = (
        Button(".quiet", label, lambda vary=vary, to=to: session.change("vary", vary, to=to))
        for label, (vary, to) in _SUGGESTIONS.items()
    )
    return tag(".suggestions", tag("h3", "Also try"), *buttons)


@component
def ComparePage(session: Session, state: State) -> Element:
    options, sides = state.view.options, state.sides
    cells, ledger = [side.view.cell for side in sides], comparison.ledger(sides)
    colours = Switch(
        "Colour by", picture.COLOURINGS, options.colour, lambda each: session.change("colour", each)
    )
    return tag(
        "main.compare",
        tag(
            "header",
            Difference(session, options.vary, cells, state.problems.get("to")),
            colours,
            OtherDifferences(session, options.vary, cells),
        ),
        *(_society(session, state, rank, side) for rank, side in enumerate(sides)),
        tag("section.card.ledger", Table(ledger, NAMES), Suggestions(session), MarkLegend()),
        ReadoutCharts({name: side.model for name, side in zip(NAMES, sides, strict=True)}),
        tag("footer.card", Transport(session, state)),
    )
