"""One HTML file that plays an episode, with the dashboard's canvas and charts and no server."""

from pathlib import Path
from typing import Any

import jinja2

from wolfmesa.dashboard import limits, picture
from wolfmesa.dashboard.charts import daily_charts
from wolfmesa.extension import Extension
from wolfmesa.model import WolfSociety
from wolfmesa.parameters import Parameters
from wolfmesa.report.summary import heading, standing

ASSETS = Path(__file__).parent / "assets"
MAX = limits.MAX | {"agent-days": 3_000_000}


def excess(p: Parameters) -> str | None:
    sizes = {"n": p.n, "days": p.days, "agent-days": p.n * p.days}
    above = (f"{name} is above {most:,}" for name, most in MAX.items() if sizes[name] > most)
    return next(above, None)


class Replay(Extension):
    """It holds no account's name, no message's text and no path, since it is made to be shared."""

    def __init__(self, model: WolfSociety) -> None:
        self._model, self._places = model, picture.places(model)
        self._links: list[list[int]] = []
        self._network: Any = None
        self._frames: list[dict[str, Any]] = []
        self.end_of_day(model)
        model.add_extension(self)

    def end_of_day(self, model: WolfSociety) -> None:
        if model.world.network is not self._network:  # It changes only when agents rewire.
            self._network = model.world.network
            self._links.append(picture.links(model))
        self._frames.append(
            {
                "standing": standing(model)._asdict(),
                "links": len(self._links) - 1,
                "messages": picture.messages(model),
                "colourings": {each: picture.colouring(model, each) for each in picture.COLOURINGS},
            }
        )

    def page(self) -> str:
        p, files = self._model.parameters, jinja2.FileSystemLoader(ASSETS)
        templates = jinja2.Environment(loader=files, autoescape=True)
        templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
        defended = ", defended" * bool(p.defence_names) + ", wolves idle" * p.idle
        return templates.get_template("replay.html").render(
            heading=heading(p, self._model.seed) + defended,
            colourings=picture.COLOURINGS,
            asset=lambda name: (ASSETS / name).read_text("utf-8"),
            episode={
                "places": self._places,
                "links": self._links,
                "frames": self._frames,
                "charts": daily_charts({"this run": self._model}),
            },
        )
