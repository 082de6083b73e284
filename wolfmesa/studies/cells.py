"""A cell is one setting of a study. With a seed, its id identifies an episode."""

from typing import NamedTuple

from wolfmesa.llm.forecast import Forecast, forecast_episode
from wolfmesa.parameters import Parameters, Settings, resolve
from wolfmesa.parameters.settings import override
from wolfmesa.studies.identity import identity


class Method(NamedTuple):
    """What is computed for each seed."""

    simulator: str = "society"
    twin: bool = False
    reduction: bool = False


class Cell(NamedTuple):
    id: str
    settings: Settings
    parameters: Parameters
    method: Method
    variant: str
    series: str  # The variant, with the values of any swept parameter besides N, α and K.
    baseline: str  # The series that it is compared with.

    @classmethod
    def of(
        cls,
        settings: Settings,
        method: Method = Method(),  # noqa: B008  It is immutable.
        variant: str = "base",
        series: str = "base",
        baseline: str = "base",
    ) -> "Cell":
        parameters = resolve(settings)
        if parameters.network:  # Read once, and sent to the workers, which may not have the file.
            settings = {**settings, "network": parameters.network}
        if parameters.llm.profile:  # Likewise, so that editing the file cannot mix two models.
            read = parameters.llm.model_dump(exclude={"profile"}, exclude_defaults=True)
            settings = override(settings, {"llm": read})
            settings.pop("llm.profiles", None)
        elif parameters.llm.cache:  # A worker may run in another folder.
            settings = {**settings, "llm.cache": parameters.llm.cache}
        return cls(
            identity(parameters, method), settings, parameters, method, variant, series, baseline
        )

    def with_k(self, k: int) -> "Cell":
        settings = override(self.settings, {"k": k})
        return self.of(settings, self.method, self.variant, self.series, self.baseline)

    @property
    def llm_forecast(self) -> Forecast:
        society = self.method.simulator == "society"
        return forecast_episode(self.parameters, self.method.twin) if society else Forecast()

    @property
    def seconds(self) -> float:
        return self.simulation_seconds + self.llm_forecast.seconds

    @property
    def simulation_seconds(self) -> float:
        """A rough cost of one seed, on a core where Python does ten million `tanh` a second."""
        p = self.parameters
        if self.method.simulator == "cascade":
            return 3e-4 + 5e-7 * p.n
        cache_misses = 1 + 2 * p.n / (p.n + 150_000)
        per_agent = 8e-6 * (0.5 + p.mean_degree / 16) * cache_misses
        episodes = 1 + self.method.twin + self.method.reduction
        return (1.5e-3 + (2e-3 + per_agent * p.n) * p.days / 30) * episodes
