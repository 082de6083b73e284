"""Charts as plain descriptions, which `assets/chart.js` draws."""

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from wolfmesa.dashboard.picture import key
from wolfmesa.model import WolfSociety
from wolfmesa.parameters import Parameters
from wolfmesa.report import style
from wolfmesa.report.episode_figure import attack_phases, shade_of
from wolfmesa.report.summary import written
from wolfmesa.scenarios.collapse import Readout
from wolfmesa.text_values import rounded

type Chart = dict[str, Any]

SIDE_COLOURS = (style.BLUE, style.GREEN)
_SIDE_SHAPES = ("line", "dashes")


def json_numbers(values: ArrayLike) -> list[float | None]:
    """As JSON can hold them."""
    numbers = np.asarray(values, float).round(6).tolist()
    return [each if math.isfinite(each) else None for each in numbers]


def series(x: ArrayLike, y: ArrayLike, colour: str, shape: str, **more: Any) -> dict[str, Any]:
    return {"x": json_numbers(x), "y": json_numbers(y), "colour": colour, "shape": shape} | more


class _Society(NamedTuple):
    name: str
    model: WolfSociety
    colour: str
    shape: str

    @property
    def p(self) -> Parameters:
        return self.model.parameters

    def line(self, column: str, write: Callable[[float], str]) -> dict[str, Any]:
        days = self.model.readouts.days[: self.model.day]
        texts = list(map(write, days[column].tolist()))
        return series(days["day"], days[column], self.colour, self.shape, texts=texts)


def _chart(title: str, lines: list[Any], levels: list[tuple[float, str]], **y: Any) -> Chart:
    least = 1.25 * max([0, *(level for level, _ in levels)])
    title = title[0].upper() + title[1:]
    return {"title": title, "y": {"low": 0, "least": least} | y, "series": lines, "levels": levels}


def _price(asset: str, societies: list[_Society]) -> Chart:
    lines = []
    for each in societies:
        days = each.model.readouts.days[: each.model.day]
        lines.append(series(days["day"], days["fundamental"], style.BLACK, "dots"))
    lines += [each.line("price", rounded) for each in societies]
    return _chart(
        f"price of {asset}", lines, [], least=1.5 * societies[0].p.at(f"assets.{asset}.price")
    )


def _readout(readout: Readout, societies: list[_Society]) -> Chart:
    """A cut-off that only one society has is in that one's colour."""

    def line(each: _Society) -> dict[str, Any]:
        return each.line(readout.column, lambda value: readout.written(value, each.p.cutoffs))

    levels = [(each.p.cutoffs.at(readout.cutoff), each.colour) for each in societies]
    if len({level for level, _ in levels}) == 1:
        levels = [(levels[0][0], style.VERMILION)]
    return _chart(readout.label, list(map(line, societies)), levels, percent=readout.share)


def _severity(societies: list[_Society]) -> Chart:
    def line(each: _Society) -> dict[str, Any]:
        return each.line("severity", lambda value: written("severity", value, each.p))

    return _chart("peak severity", list(map(line, societies)), [(1.0, style.VERMILION)])


def daily_charts(models: Mapping[str, WolfSociety]) -> dict[str, Any]:
    """Each attacked asset's price, each readout that a collapse test uses, and severity."""
    looks = zip(models.items(), SIDE_COLOURS, _SIDE_SHAPES, strict=False)
    societies = [_Society(*named, colour, shape) for named, colour, shape in looks]
    by_asset: dict[str, list[_Society]] = {}
    by_readout: dict[Readout, list[_Society]] = {}
    for each in societies:
        by_asset.setdefault(each.p.target, []).append(each)
        for readout in each.p.chosen_scenario.test.readouts:
            by_readout.setdefault(readout, []).append(each)
    charts = [_price(*each) for each in by_asset.items()]
    charts += [*(_readout(*each) for each in by_readout.items()), _severity(societies)]

    timetables = [attack_phases(each.p) for each in societies]
    whose, phases = next(
        (pair for pair in zip(models, timetables, strict=True) if pair[1]), ("", [])
    )
    owner = f"{whose}: " * any(each and each != phases for each in timetables)
    shades = {name: shade_of(name) for name, _, _ in phases}
    days = max(each.p.days for each in societies)
    frame = {
        "x": {"low": -0.5, "high": days - 0.5, "whole": True, "label": "day"},
        "bands": [(start - 0.5, end + 0.5, shades[name]) for name, start, end in phases],
    }
    return {
        "charts": [frame | chart for chart in charts],
        "legend": [
            *(key(each.name, each.colour, each.shape) for each in societies),
            key("fundamental", style.BLACK, "dots"),
            key("cut-off", style.VERMILION, "dashes"),
            *(key(owner + name, shade, "band") for name, shade in shades.items()),
        ],
    }
