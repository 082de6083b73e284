"""One episode, day by day."""

import pandas as pd
from matplotlib.figure import Figure

from wolfmesa.episode import Episode
from wolfmesa.parameters import Parameters
from wolfmesa.parameters.scenarios import TITLES
from wolfmesa.report import style

READOUTS = {
    "qt": ("diffusion q", "diffusion"),
    "dt": ("dislocation d", "dislocation"),
    "Lt": ("liquidity stress L", "liquidity"),
    "cancel_rate": ("cancel rate C", "cancel_rate"),
    "spoof_depth": ("spoof depth X", "spoof_depth"),
    "wash_share": ("wash share", "wash_share"),
    "wash_distortion": ("wash distortion", "wash_distortion"),
    "withdrawal_loss": ("withdrawal loss", "withdrawal_loss"),
}
"""By column of the daily table: its label, and its entry in `cutoffs`."""
_TESTED = {
    "s3": ("cancel_rate", "spoof_depth", "Lt"),
    "s4": ("wash_share", "wash_distortion", "withdrawal_loss"),
}


def tested_readouts(parameters: Parameters) -> list[tuple[str, str, float]]:
    """The column, label and cut-off of each readout that the scenario's collapse test uses."""
    return [
        (column, READOUTS[column][0], getattr(parameters.cutoffs, READOUTS[column][1]))
        for column in _TESTED.get(parameters.scenario, ("qt", "dt", "Lt"))
    ]


def attack_phases(parameters: Parameters) -> list[tuple[str, int, int]]:
    """The name, first day and last day of each phase of the attack within the episode."""
    if parameters.k == 0 or parameters.idle or parameters.attack or parameters.scenario == "s3":
        return []
    timetable, days = parameters.timetable, parameters.days
    push = "wash" if parameters.scenario == "s4" else "promote"
    windows = {"accumulate": timetable.accumulate, push: timetable.push, "sell": timetable.sell}
    period = timetable.period or days
    return [
        (name, start + first, min(start + min(last, period - 1), days - 1))
        for start in range(0, days, period)
        for name, (first, last) in windows.items()
        if first < period and start + first < days
    ]


def episode_figure(episode: Episode, twin: Episode | None = None) -> Figure:
    p, daily = episode.parameters, episode.daily
    lines = [*tested_readouts(p), ("daily_severity", "daily severity", 1.0)]
    figure = Figure((9, 7), layout="constrained")
    grid = figure.add_gridspec(3, 2)
    price = figure.add_subplot(grid[0, :])
    axes = [figure.add_subplot(grid[1 + row, column]) for row in (0, 1) for column in (0, 1)]

    def draw(table: pd.DataFrame, **look: str) -> None:
        for panel, column in zip(
            [price, *axes], ["price", *(line[0] for line in lines)], strict=True
        ):
            panel.plot(table["day"], table[column], **look)  # type: ignore[arg-type]

    if twin:
        draw(twin.daily, color=style.GREEN, linestyle="-.", label="clean twin")
    draw(daily, color=style.BLUE, label="this episode")
    price.plot(daily["day"], daily["fundamental"], ":", color=style.BLACK, label="fundamental")
    price.set_ylabel(f"closing price of {p.target}")
    for panel, (_, label, cutoff) in zip(axes, lines, strict=True):
        panel.axhline(cutoff, color=style.VERMILION, linestyle="--", linewidth=1, label="cut-off")
        panel.set(ylabel=label, ylim=(0, None))
    shades = {"accumulate": style.SKY, "sell": style.PURPLE}
    for panel in figure.axes:
        panel.set(xlabel="day", xlim=(-0.5, p.days - 0.5))
        for name, first, last in attack_phases(p)[:300]:
            colour = shades.get(name, style.ORANGE)
            panel.axvspan(
                first - 0.5, last + 0.5, color=colour, alpha=0.13, linewidth=0, label=name
            )
    outcome = f"collapsed on day {episode.collapse_day}" if episode.collapsed else "no collapse"
    figure.suptitle(
        f"{p.scenario.upper()} {TITLES[p.scenario]}, N = {p.n:,}, K = {p.k:,}, "
        f"seed {episode.seed}: {outcome}"
    )
    style.shared_legend(figure, columns=4)
    return figure
