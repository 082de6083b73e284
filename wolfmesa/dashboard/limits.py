"""What is too much for a server that others may be sharing. The command line takes it instead."""

from collections.abc import Sequence
from typing import Any

from wolfmesa.dashboard import recipes
from wolfmesa.declare import bounds
from wolfmesa.errors import BadInput
from wolfmesa.parameters import Parameters, Settings
from wolfmesa.studies.cells import Cell

MAX = {"n": 50_000, "days": 365}
MAX_LINKS = 500_000
MAX_EPISODE_SECONDS = 2.0
MAX_SWEEP_SECONDS = 180.0


def allowed_here(name: str) -> str:
    return f"a whole number from {bounds(Parameters.model_fields[name])['ge']} to {MAX[name]:,}"


def check_kind(name: str, value: Any) -> None:
    """Refuses, with the dashboard's own range, what the command line would refuse too."""
    limits = bounds(Parameters.model_fields[name])
    if type(value) not in (int, float) or value % 1 or not limits["ge"] <= value <= limits["le"]:
        raise BadInput(f"{name} = {value!r:.40} is not allowed: give {allowed_here(name)}", name)


def excess(cell: Cell) -> str | None:
    """Why one episode of this setting is too much, if it is."""
    p = cell.parameters
    for name, most in MAX.items():
        if p.at(name) > most:
            return f"{name} = {p.at(name):,} is above the dashboard's {most:,}"
    links = len(p.network.edges) if p.network else p.n * p.mean_degree // 2
    if links > MAX_LINKS:
        return f"{links:,} links are above the dashboard's {MAX_LINKS:,}"
    if cell.simulation_seconds > MAX_EPISODE_SECONDS:
        return f"{p.n:,} agents for {p.days:,} days would stall the dashboard"
    return None


def excess_of_sweep(cells: Sequence[Cell], seeds: int) -> str | None:
    if why := next(filter(None, map(excess, cells)), None):
        return why
    seconds = seeds * sum(cell.seconds for cell in cells)
    return (
        f"this would take about {seconds / 60:,.0f} minutes"
        if seconds > MAX_SWEEP_SECONDS
        else None
    )


def checked_cell(settings: Settings, seed: int) -> Cell:
    cell = Cell.of(settings)
    if why := excess(cell):
        raise BadInput(f"{why}: use {recipes.episode(settings, seed).command}")
    return cell
