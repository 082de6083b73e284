"""The price, the readouts of the collapse test, and severity, day by day."""

from collections.abc import Mapping

from mesa.visualization.utils import update_counter

from wolfmesa.dashboard.charts import daily_charts
from wolfmesa.dashboard.components.html import Element, component, tag
from wolfmesa.dashboard.components.scripts import ChartGrid, Styles, as_json
from wolfmesa.model import WolfSociety


@component
def ReadoutCharts(model: WolfSociety | Mapping[str, WolfSociety]) -> Element:
    """A society's days so far; or those of two, by their names, on the same axes."""
    update_counter.get()
    models = model if isinstance(model, Mapping) else {"this run": model}
    return tag(
        "section.wolfmesa.card.readouts" + ".single" * (len(models) == 1),
        Styles.element(),
        ChartGrid.element(charts=as_json(daily_charts(models))),
    )
