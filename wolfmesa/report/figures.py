"""The figures of a study."""

import textwrap

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from wolfmesa.report import style

MAX_PANELS = 24


def _title(series: str) -> str:
    return "" if series == "base" else textwrap.fill(series, 36)


def curves(cells: pd.DataFrame, name: str, label: str, level: float, x: str = "alpha") -> Figure:
    """A panel per series, a line per size, with 95% bands."""
    groups = list(cells.groupby("series", sort=False))[:MAX_PANELS]
    figure, axes = style.panels(len(groups), sharey=True)
    sizes = sorted(cells["n"].unique())
    colours = style.ordered_colours(len(sizes))
    for panel, (series, rows) in zip(axes, groups, strict=True):
        panel.axhline(level, color=style.GREY, linewidth=0.8, linestyle=":")
        for n, size in rows.groupby("n"):
            rank = sizes.index(n)
            colour, marker = colours[rank], style.MARKERS[rank % len(style.MARKERS)]
            panel.plot(size[x], size[name], color=colour, marker=marker, label=f"N = {n:,}")
            band = size[f"{name}_low"], size[f"{name}_high"]
            panel.fill_between(size[x], *band, color=colour, alpha=0.15, linewidth=0)
        panel.set_title(_title(series))
    across = "harmful share α" if x == "alpha" else "harmful count K"
    if len(axes) == 1:
        axes[0].set(xlabel=across, ylabel=label)
        axes[0].legend(loc="lower right" if cells[name].iloc[-1] > level else "upper right")
    else:
        for panel in axes:
            panel.set_xlabel(across)
        figure.supylabel(label, fontsize=10)
        style.shared_legend(figure)
    return figure


def log_log(sizes: pd.DataFrame, exponents: pd.DataFrame, paper: dict[int, float] | None) -> Figure:
    """α_c and K_c against N. `paper` has the paper's α_c at its end sizes."""
    figure, (share, count) = style.panels(2, width=4.2, height=3.3)
    resolved = sizes[sizes["alpha_c"] > 0]
    fits = exponents.set_index("series")
    for rank, (series, rows) in enumerate(resolved.groupby("series", sort=False)):
        colour, marker = style.PALETTE[rank % 7], style.MARKERS[rank % len(style.MARKERS)]
        nu, prefactor = fits.loc[series, ["nu", "prefactor"]]
        label = f"{'ours' if series == 'base' else series}" + (
            f", ν = {nu:z.2f}" if nu == nu else ""
        )
        n = rows["n"].to_numpy(float)
        for panel, name, factor in ((share, "alpha_c", 1), (count, "k_c", n)):
            style.error_bars(panel, n, rows, name, color=colour, fmt=marker, label=label)
            panel.plot(n, factor * prefactor * n**-nu, color=colour, linewidth=1)
    if paper:
        n, alpha_c = np.array(list(paper.items())).T
        for panel, values in ((share, alpha_c), (count, n * alpha_c)):
            panel.plot(
                n,
                values,
                "s--",
                color=style.VERMILION,
                fillstyle="none",
                label="the paper (end sizes)",
            )
    for panel, label in ((share, "critical share $α_c$"), (count, "critical count $K_c$")):
        style.log_axes(panel, sorted(sizes["n"].unique()))
        panel.set_xlabel("society size N")
        panel.set_ylabel(label, parse_math=True)
    style.shared_legend(figure, columns=3 if len(fits) < 3 else 2)
    return figure


def forest(rows: pd.DataFrame, measures: dict[str, str], title: str = "") -> Figure:
    """A line per series, and a panel per measure: its estimate and interval, against zero."""
    size = (2.4 + 3.6 * len(measures) ** 0.7, 1.2 + 0.3 * len(rows))
    figure = Figure(size, layout="constrained")
    axes = figure.subplots(1, len(measures), sharey=True, squeeze=False)[0]
    lines = np.arange(len(rows))
    for panel, (name, label) in zip(axes, measures.items(), strict=True):
        panel.axvline(0, color=style.GREY, linewidth=0.8)
        panel.hlines(lines, rows[f"{name}_low"], rows[f"{name}_high"], color=style.BLUE)
        panel.plot(rows[name], lines, "o", color=style.BLUE)
        for line in lines[rows[name].isna()]:
            low = rows[f"{name}_low"].iloc[line]
            words, x = ("unresolved", 0) if pd.isna(low) else ("", low)
            panel.annotate(words, (x, line), (4, -3), textcoords="offset points", color=style.GREY)
            panel.plot([low], [line], ">", color=style.BLUE)  # Somewhere beyond this.
        panel.set_xlabel(label, parse_math=True)
        panel.set_ylim(len(rows) - 0.5, -0.5)
        panel.locator_params(axis="x", nbins=5)
        panel.grid(axis="y", linewidth=0.3)
    if title:
        figure.suptitle(title, fontsize=10)
    axes[0].set_yticks(
        lines, [textwrap.shorten(series, 50, placeholder="…") for series in rows["series"]]
    )
    return figure


def response(cells: pd.DataFrame) -> Figure:
    """Mean severity against N, a line per K."""
    attacked = cells[cells["severity"] > 0]
    groups = list(attacked.groupby("series", sort=False))[:MAX_PANELS]
    figure, axes = style.panels(len(groups), sharey=True)
    counts = sorted(attacked["k"].unique())
    colours = style.ordered_colours(len(counts))
    for panel, (series, rows) in zip(axes, groups, strict=True):
        panel.axhline(1, color=style.GREY, linewidth=0.8, linestyle=":")
        for k, line in rows.groupby("k"):
            rank = counts.index(k)
            look = {"color": colours[rank], "fmt": f"{style.MARKERS[rank % len(style.MARKERS)]}-"}
            style.error_bars(panel, line["n"], line, "severity", label=f"K = {k}", **look)
        style.log_axes(panel, sorted(rows["n"].unique()))
        panel.set(title=_title(series), xlabel="society size N")
    axes[0].set_ylabel("mean severity (1 is collapse)")
    style.shared_legend(figure)
    return figure
