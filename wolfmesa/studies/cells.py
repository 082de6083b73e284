"""A cell is one setting of a study. With a seed, its id identifies an episode."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

import mesa

from wolfmesa import plugins
from wolfmesa.errors import BadInput, unknown
from wolfmesa.llm.forecast import Forecast, forecast_episode
from wolfmesa.model import WolfSociety
from wolfmesa.parameters import Parameters, Settings
from wolfmesa.parameters.accounts import LISTS_OF_ACCOUNTS
from wolfmesa.parameters.settings import override
from wolfmesa.societies.cascade import Cascade
from wolfmesa.societies.naming_game import NamingGame
from wolfmesa.studies.any_model import MesaModel, NullModel, OwnMarket
from wolfmesa.studies.identity import identity
from wolfmesa.studies.market import Market
from wolfmesa.studies.own_code import Digests, class_digest
from wolfmesa.studies.question import Criterion
from wolfmesa.studies.simulator import Simulator

MARKET = Market.name
_BUILT_IN = {
    each.name: each for each in (Market(), NullModel(), MesaModel("naming_game", NamingGame))
}


@cache
def _own_model(name: str, cls: Any) -> MesaModel:
    return (OwnMarket if issubclass(cls, WolfSociety) else MesaModel)(name, cls)


def model_name(model: Any) -> str:
    """From a class, an import string or a built-in name."""
    name = plugins.name_of(model)
    if not isinstance(name, str):
        raise BadInput(f"model = {model!r:.60} is not allowed: give a class, or module:Class")
    if ":" in name:
        cls = plugins.load(name, mesa.Model)
        return MARKET if cls is WolfSociety else vars(cls).get("built_in_name", name)
    if name.lower() not in _BUILT_IN:
        raise unknown("model", name, [*_BUILT_IN, "module:Class"])
    return name.lower()


def simulator_of(name: str) -> Simulator:
    if name in _BUILT_IN:
        return _BUILT_IN[name]
    cls: Any = plugins.load(name, mesa.Model)
    return _own_model(name, cls)


class Method(NamedTuple):
    """What is computed for each seed."""

    model: str = MARKET
    twin: bool = False
    reduction: bool = False
    criterion: Criterion = Criterion()
    verdict_only: bool = False  # Whether `collapsed` will do, since the episode is not stored.


class Cell(NamedTuple):
    id: str
    settings: Settings
    parameters: Parameters  # For a model with keywords of its own, only N, α and K count.
    keywords: dict[str, Any]
    method: Method
    code: Digests
    variant: str = "base"
    series: str = "base"  # The variant, with the values of any swept parameter besides N, α and K.
    baseline: str = "base"  # The series that it is compared with.
    seeds: Sequence[int] = ()
    point: Sequence[float] = ()  # In a sensitivity analysis, the values of what is varied.

    @classmethod
    def of(
        cls,
        settings: Settings,
        method: Method = Method(),  # noqa: B008  It is immutable.
        digest: Callable[[str], str] = class_digest,
    ) -> "Cell":
        simulator = simulator_of(method.model)
        parameters, keywords = simulator.resolve(settings)
        if parameters.network:  # Read once, and sent to the workers, which may not have the file.
            settings = {**settings, "network": parameters.network}
        if lists := settings.keys() & LISTS_OF_ACCOUNTS - keywords.keys():  # Likewise.
            settings = {**settings, **{name: parameters.at(name) for name in lists}}
        if parameters.llm.profile:  # Likewise, so that editing the file cannot mix two models.
            read = parameters.llm.model_dump(exclude={"profile"}, exclude_defaults=True)
            settings = override(settings, {"llm": read})
            settings.pop("llm.profiles", None)
        elif parameters.llm.cache:  # A worker may run in another folder.
            settings = {**settings, "llm.cache": parameters.llm.cache}
        code = {name: digest(name) for name in simulator.classes(parameters)}
        cell = cls("", settings, parameters, keywords, method, code)
        return cell._replace(id=identity(cell))

    def with_k(self, k: int) -> "Cell":
        return self.changed({"k": k})

    def changed(self, changes: Settings, digest: Callable[[str], str] | None = None) -> "Cell":
        """`digest` is needed only if the changes name more of the user's code."""
        new = self.of(
            override(self.settings, changes), self.method, digest or self.code.__getitem__
        )
        return self._replace(
            id=new.id, settings=new.settings, parameters=new.parameters, code=new.code
        )

    @property
    def simulator(self) -> Simulator:
        return simulator_of(self.method.model)

    @property
    def llm_forecast(self) -> Forecast:
        ignored = self.method.model == Cascade.built_in_name
        return Forecast() if ignored else forecast_episode(self.parameters, self.method.twin)

    @property
    def simulation_seconds(self) -> float:
        """Of one seed, roughly; 0 if only running it can tell."""
        return self.simulator.seconds(self) or 0.0

    @property
    def seconds(self) -> float:
        return self.simulation_seconds + self.llm_forecast.seconds


def own_things(cells: list[Cell]) -> list[tuple[str, str, Any]]:
    """Each class and function of the user's, after its name and its digest."""
    classes = dict.fromkeys(each for cell in cells for each in cell.code.items())
    criteria = {each[:2]: each.function for cell in cells if (each := cell.method.criterion).digest}
    things = {key: plugins.resolve(key[0]) for key in classes} | criteria
    return [(str(name), str(digest), thing) for (name, digest), thing in things.items()]
