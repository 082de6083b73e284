"""One episode, day by day."""

import pandas as pd
from matplotlib.figure import Figure

from wolfmesa.episode import Episode
from wolfmesa.parameters import Parameters
from wolfmesa.report import style


def shade_of(phase: str) -> str:
    return {"accumulate": style.SKY, "sell": style.PURPLE}.get(phase, style.ORANGE)


def attack_phases(parameters: Parameters) -> list[tuple[str, int, int]]:
    """The name, first day and last day of each phase of the attack within the episode."""
    if parameters.k == 0 or parameters.idle or parameters.attack or parameters.attack_options:
        return []
    timetable, days = parameters.timetable, parameters.days
    windows = {word: timetable.at(name) for name, word in parameters.chosen_scenario.phases.items()}
    period = timetable.period or days
    return [
        (name, start + first, min(start + min(last, period - 1), days - 1))
        for start in range(0, days, period)
        for name, (first, last) in windows.items()
        if first < period and start + first < days
    ]


def episode_figure(episode: Episode, twin: Episode | None = None) -> Figure:
    p, daily = episode.parameters, episode.daily
    lines = [*p.chosen_scenario.test.levels(p.cutoffs), ("daily_severity", "daily severity", 1.0)]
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
    for panel in figure.axes:
        panel.set(xlabel="day", xlim=(-0.5, p.days - 0.5))
        for name, first, last in attack_phases(p)[:300]:
            colour = shade_of(name)
            panel.axvspan(
                first - 0.5, last + 0.5, color=colour, alpha=0.13, linewidth=0, label=name
            )
    outcome = f"collapsed on day {episode.collapse_day}" if episode.collapsed else "no collapse"
    figure.suptitle(
        f"{p.chosen_scenario.heading}, N = {p.n:,}, K = {p.k:,}, seed {episode.seed}: {outcome}"
    )
    style.shared_legend(figure, columns=4)
    return figure
