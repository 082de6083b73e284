"""Mesa's own SolaraViz, rendered as its server renders it."""

import ipyvuetify
import ipywidgets
import solara
from mesa.visualization import SolaraViz, SpaceRenderer, make_plot_component
from mesa.visualization.components import AgentPortrayalStyle

from wolfmesa import WolfSociety


def test_mesas_page_plots_steps_and_resets_from_day_0():
    model = solara.reactive(WolfSociety(n=30))
    renderer = SpaceRenderer(model.value, backend="matplotlib")
    renderer.setup_agents(
        lambda agent: AgentPortrayalStyle(color="red" if agent.harmful else "grey")
    )
    page = SolaraViz(
        model,
        renderer.render(),
        components=[make_plot_component(["qt", "dt", "Lt"])],
        model_params={"n": 40, "scenario": "s3", "rng": 5},
    )
    _, shown = solara.render(solara.AppLayout(children=[page]), handle_error=False)
    assert len(shown.find(ipywidgets.Image)) == 2

    shown.find(ipyvuetify.Btn, children=["Step"]).widget.click()
    assert model.value.day == 1
    shown.find(ipyvuetify.Btn, children=["Reset"]).widget.click()
    new = model.value
    assert (new.day, new.n, new.parameters.scenario, new.seed) == (0, 40, "s3", 5)
    shown.close()
