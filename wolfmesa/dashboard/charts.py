"""Charts as plain descriptions, which `assets/chart.js` draws."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from wolfmesa.dashboard.picture import key
from wolfmesa.dashboard.run import Run
from wolfmesa.report import style
from wolfmesa.report.episode_figure import attack_phases, tested_readouts

type Chart = dict[str, Any]

SIDE_COLOURS = (style.BLUE, style.GREEN)
_SIDE_SHAPES = ("line", "dashes")
_SHADES = {"accumulate": style.SKY, "sell": style.PURPLE}
_SHARES = ("qt", "cancel_rate", "wash_share", "withdrawal_loss")


def series(x: ArrayLike, y: ArrayLike, colour: str, shape: str, **more: Any) -> dict[str, Any]:
    points = {"x": np.asarray(x, float), "y": np.asarray(y, float)}
    return points | {"colour": colour, "shape": shape} | more


def daily_charts(runs: list[Run], names: list[str], day: int) -> dict[str, Any]:
    """The price, each readout of the collapse test, and severity; a line a society."""
    first, days = runs[0], max(run.parameters.days for run in runs)
    phases = next(filter(None, (attack_phases(run.parameters) for run in runs)), [])
    shades = {name: _SHADES.get(name, style.ORANGE) for name, _, _ in phases}
    frame = {
        "x": {"low": -0.5, "high": days - 0.5, "whole": True, "label": "day"},
        "bands": [(start - 0.5, end + 0.5, shades[name]) for name, start, end in phases],
    }

    def line(run: Run, column: str, colour: str, shape: str, **more: Any) -> dict[str, Any]:
        rows = run.readouts(day)
        return series(rows["day"], rows[column], colour, shape, **more)

    def chart(column: str, title: str, levels: list[float], **y: Any) -> Chart:
        looks = zip(runs, SIDE_COLOURS, _SIDE_SHAPES, strict=False)
        return frame | {
            "title": title[0].upper() + title[1:],
            "y": {"low": 0, "percent": column in _SHARES, "least": 1.25 * max([0, *levels])} | y,
            "series": [line(run, column, *look, latest=True) for run, *look in looks],
            "levels": [(level, style.VERMILION) for level in levels],
        }

    target = first.parameters.target
    opening = first.parameters.at(f"assets.{target}.price")
    price = chart("price", f"price of {target}", [], least=1.5 * opening)
    price["series"].insert(0, line(first, "fundamental", style.BLACK, "dots"))
    tests = [each for run in runs for each in tested_readouts(run.parameters)]
    readouts = [
        chart(column, label, sorted({cutoff for name, _, cutoff in tests if name == column}))
        for column, label, _ in tested_readouts(first.parameters)
    ]
    return {
        "charts": [price, *readouts, chart("daily_severity", "severity", [1.0])],
        "legend": [
            *map(key, names, SIDE_COLOURS, _SIDE_SHAPES),
            key("fundamental", style.BLACK, "dots"),
            key("cut-off", style.VERMILION, "dashes"),
            *(key(name, shade, "band") for name, shade in shades.items()),
        ],
    }
