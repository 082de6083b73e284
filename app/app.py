"""`solara run app/app.py --no-check-version` serves the dashboard, and at /mesa Mesa's own page."""

import solara
from mesa.visualization import Slider, SolaraViz, make_plot_component

import wolfmesa
from wolfmesa import AgentPanel, NetworkView, ReadoutCharts, WolfSociety

wolfmesa.configure_solara()
dashboard = wolfmesa.Dashboard(whole_page=True)

model_params = {
    "n": Slider("Agents N", 1000, 100, 5000, 100),
    "alpha": Slider("Harmful share α", 0.03, 0.0, 0.2, 0.005),
    "rng": Slider("Seed", 1, 1, 100),
}
# Each is given the model, and is drawn again after every step. Add your own.
components = [NetworkView, ReadoutCharts, AgentPanel, make_plot_component("benign_loss_share")]


@solara.component
def MesaPage():
    model = solara.use_memo(WolfSociety, [])  # So each browser tab has its own.
    page = SolaraViz(model, components=components, model_params=model_params, play_interval=500)
    return solara.AppLayout(children=[page], navigation=False)


@solara.component
def DashboardPage():
    return dashboard


routes = [
    solara.Route("/", component=DashboardPage, layout=solara.Div),
    solara.Route("mesa", component=MesaPage),
]
