"""What the runner asks of a kind of society."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from wolfmesa.estimate.criterion import Comparison
from wolfmesa.parameters import Parameters, Settings

if TYPE_CHECKING:
    from wolfmesa.studies.cells import Cell

type Row = dict[str, Any]

DAILY = "daily rows"  # Its key in a row, for a criterion function. It is not stored.


class Simulator(ABC):
    """The base class takes the market's parameters."""

    name: str

    def resolve(self, settings: Settings) -> tuple[Parameters, dict[str, Any]]:
        """Checked: the market's parameters, and the model's own keywords."""
        return Parameters(**settings), {}

    def values(self, cell: "Cell") -> dict[str, Any]:
        """Every parameter, as plain values."""
        return cell.parameters.model_dump(mode="json")

    def classes(self, parameters: Parameters) -> list[str]:
        """The import strings of the user's code that an episode runs."""
        return parameters.plugins

    def needs_twin(self, fields: Iterable[str]) -> bool:
        return False

    def check(self, test: Comparison, what: str) -> None:  # noqa: B027
        """Refuse a field or a text that no episode will have, if that is known beforehand."""

    def notes(self, cell: "Cell") -> dict[str, str]:
        """By its name, a line on each setting that cannot act."""
        return {}

    def seconds(self, cell: "Cell") -> float | None:
        """A rough cost of one seed, on a core where Python does ten million `tanh` a second."""
        return None

    @abstractmethod
    def run(self, cell: "Cell", seed: int) -> Row:
        """An episode's fields, among them `collapsed`."""
