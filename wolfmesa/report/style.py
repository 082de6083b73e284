"""One look for every figure."""

import io
import math
import warnings
from collections.abc import Sequence
from functools import cache
from typing import Any

import matplotlib
import numpy as np
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

# Okabe and Ito's colour-blind-safe palette.
BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY, BLACK = PALETTE = (
    "#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9", "#222222",
)  # fmt: skip
GREY = "#777777"
MARKERS = "osD^vPX<>"

_FORMATS: dict[str, Any] = {"png": None, "pdf": {"CreationDate": None}, "svg": {"Date": None}}
_WIDER_FONTS = (
    "Noto Sans CJK SC", "Noto Sans CJK JP", "WenQuanYi Micro Hei", "Microsoft YaHei",
    "Malgun Gothic", "PingFang SC", "Arial Unicode MS",
)  # fmt: skip
_STYLE: dict[Any, Any] = {
    "font.size": 10,
    "axes.titlesize": 10,
    "axes.titley": 1,  # Finding a free place would measure every tick label again.
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "lines.markersize": 4,
    "lines.linewidth": 1.4,
    "text.parse_math": False,  # Users' names stay text, dollar signs and all.
    "pdf.fonttype": 42,
    "svg.fonttype": "none",  # Text stays text, which an editor can change.
    "svg.hashsalt": "wolfmesa",
    "figure.dpi": 150,
    "savefig.dpi": "figure",
}


def styled() -> Any:
    """A context in which to draw and save figures."""
    return matplotlib.rc_context(_STYLE | {"font.family": _fonts()})


@cache
def _fonts() -> list[str]:
    """Matplotlib's own, then those installed that have the scripts of East Asia."""
    installed = {font.name for font in font_manager.fontManager.ttflist}
    return ["DejaVu Sans", *(name for name in _WIDER_FONTS if name in installed), "sans-serif"]


def saved(figure: Figure) -> dict[str, bytes]:
    """By the file's suffix. The same data give the same bytes."""
    files = {}
    with warnings.catch_warnings(record=True) as said:
        if layout := figure.get_layout_engine():
            layout.execute(figure)
            figure.set_layout_engine(None)  # With one, every save draws the figure twice.
        for kind, undated in _FORMATS.items():
            figure.savefig(content := io.BytesIO(), format=kind, metadata=undated)
            files[kind] = content.getvalue()
    for warning in said:
        if "Glyph" not in str(warning.message):
            warnings.warn(warning.message, stacklevel=2)
    if any("Glyph" in str(warning.message) for warning in said):
        _note_missing_font()
    return files


@cache  # Once is enough.
def _note_missing_font() -> None:
    warnings.warn(
        "no installed font has every letter of your names: the report and the SVG figures show "
        "them all, and for PNG and PDF install one such as Noto Sans CJK",
        stacklevel=2,
    )


def panels(
    count: int, width: float = 3.3, height: float = 2.7, **share: Any
) -> tuple[Figure, list[Axes]]:
    columns = count if count <= 3 else 2 if count == 4 else 3
    rows = math.ceil(count / columns)
    size = (6.4, 4.0) if count == 1 else (columns * width, rows * height + 0.6)
    # Fixed margins for many panels, where solving for them takes seconds.
    margins = {
        "left": 0.07,
        "right": 0.98,
        "bottom": 0.9 / size[1],
        "top": 1 - 0.3 / size[1],
        "hspace": 0.42,
        "wspace": 0.1,
    }
    figure = Figure(size, layout="constrained" if rows < 3 else None)
    grid = figure.subplots(
        rows, columns, squeeze=False, gridspec_kw=None if rows < 3 else margins, **share
    )
    axes = list(grid.flat)
    for unused in axes[count:]:
        unused.remove()
    return figure, axes[:count]


def ordered_colours(count: int) -> list[Any]:
    return list(matplotlib.colormaps["viridis"](np.linspace(0.05, 0.75, count)))


def log_axes(axes: Axes, x_ticks: Sequence[int] = ()) -> None:
    axes.set(xscale="log", yscale="log")
    for axis in (axes.xaxis, axes.yaxis):
        low, high = axis.get_view_interval()
        steps = (
            (1,)
            if high > 300 * low
            else (1, 2, 5)
            if high > 6 * low
            else (1, 1.5, 2, 2.5, 3, 4, 5, 7)
        )
        axis.set_major_locator(LogLocator(subs=steps))
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.7g}"))
        axis.set_minor_formatter(NullFormatter())
    if 0 < len(x_ticks) <= 4:
        axes.set_xticks(x_ticks)


def error_bars(axes: Axes, x: Any, rows: Any, name: str, **look: Any) -> None:
    """Points from the column `name`, with bars from `name_low` to `name_high`."""
    reach = np.abs([rows[name] - rows[f"{name}_low"], rows[f"{name}_high"] - rows[name]])
    axes.errorbar(x, rows[name], reach, capsize=2, linewidth=1, **look)


def shared_legend(figure: Figure, columns: int = 6) -> None:
    entries = {
        label: handle
        for axes in figure.axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    if entries:
        place: Any = "outside lower center"
        figure.legend(entries.values(), entries, loc=place, ncols=columns)
