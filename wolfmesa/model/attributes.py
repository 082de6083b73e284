"""The model's parameters and figures as its attributes, so that no write to one is lost."""

import inspect
import traceback
from typing import Any, NoReturn

import mesa

from wolfmesa.errors import BadInput
from wolfmesa.model.collector import outcome
from wolfmesa.model.readouts import FIGURES, Readouts
from wolfmesa.parameters import Parameters
from wolfmesa.parameters.schema import signature_with_keywords

_FORK = "build a new society, or call model.fork(…)"
_NEW_SEED = "an episode's draws follow from its seed: build a new society, with rng=…"
_SET_ONCE = {"parameters": _FORK, "population": _FORK, "seed": _NEW_SEED} | dict.fromkeys(
    ("readouts", "queue", "python_rules", "extensions"), "keep your own value under another name"
)


class _Parameter:
    """It can be set only to the value that it has, as a subclass's `self.n = n` does."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, model: "ModelAttributes | None", owner: type) -> Any:
        if model is None:
            return self
        if "parameters" in vars(model):
            return getattr(model.parameters, self._name)
        if self._name not in vars(model):
            raise AttributeError(self._name)
        return vars(model)[self._name]

    def __set__(self, model: "ModelAttributes", value: Any) -> None:
        if "parameters" in vars(model):
            _require_same(model, self._name, value)
        else:
            vars(model)[self._name] = value


def _require_same(model: "ModelAttributes", name: str, value: Any) -> None:
    if value is not None and value != getattr(model.parameters, name):
        raise BadInput(
            f"{name} is a parameter, and setting it on the model would change nothing: "
            f"give it to the constructor, or go on with model.fork({name}=…)"
        )


def _figure(name: str) -> property:
    def read(model: "ModelAttributes") -> Any:
        return model.readouts.figures(model.readouts.days_read)[name]

    def refuse(_model: "ModelAttributes", _value: Any) -> NoReturn:
        raise BadInput(
            f"{name} is read out from the society: keep your own value under another name"
        )

    return property(read, refuse, doc="As of the last day that has run.")


class _SetOnce:
    """It has no `__get__`, so reading costs no more than for any attribute."""

    def __init__(self, name: str, advice: str) -> None:
        self._name, self._advice = name, advice

    def __set__(self, model: object, value: Any) -> None:
        if self._name in vars(model):
            raise BadInput(f"a model's {self._name} cannot be set: {self._advice}")
        vars(model)[self._name] = value


class _Signature:
    """The society's own lists every parameter. A subclass has that of its constructor.

    `mesa.batch_run` asks for it, and then overwrites an `rng` among its parameters.
    """

    def __get__(self, _model: object, owner: type[Any]) -> inspect.Signature:
        for frame, _ in traceback.walk_stack(inspect.currentframe()):
            if frame.f_code is mesa.batch_run.__code__ and "rng" in frame.f_locals["parameters"]:
                raise BadInput(
                    "batch_run would drop these seeds: give them as batch_run(…, rng=seeds)"
                )
        if ModelAttributes not in owner.__bases__:
            raise AttributeError("__signature__")
        return signature_with_keywords(owner.__init__)


class ModelAttributes:
    parameters: Parameters
    readouts: Readouts
    qt: float
    dt: float
    Lt: float
    severity: float

    __signature__ = _Signature()

    def _check_own_attributes(self) -> None:
        """Those that a subclass set before the parameters were known."""
        own = type(self).__mro__[: type(self).__mro__.index(ModelAttributes)]
        for holder in (self, *own):
            for name in vars(holder).keys() & _PARAMETERS:
                if not inspect.isroutine(value := vars(holder)[name]):
                    _require_same(self, name, value)

    @property
    def day(self) -> int:
        """The day that is under way, or the next to begin. Days count from 0."""
        return self.readouts.days_read

    @property
    def finished(self) -> bool:
        """Whether the last day has run."""
        return self.readouts.finished

    @property
    def collapsed(self) -> bool | None:
        """Whether the society has collapsed. It is `None` while a collapse may still come."""
        return outcome(self.readouts.figures(self.day)["collapsed"], self.finished)

    @property
    def scenario(self) -> None:
        """Mesa's own idea, which is not used: SolaraViz would pass it in place of our parameter."""

    @scenario.setter
    def scenario(self, value: Any) -> None:
        if isinstance(value, str) and "parameters" in vars(self):
            _require_same(self, "scenario", value)

    def reset_rng(self, rng: Any = None) -> None:
        if rng is not None:
            raise BadInput(_NEW_SEED)
        super().reset_rng()  # type: ignore[misc]

    def reset_randomizer(self, seed: int | None = None) -> None:
        if seed is not None:
            raise BadInput(_NEW_SEED)
        super().reset_randomizer()  # type: ignore[misc]


_PARAMETERS = Parameters.model_fields.keys() - {"scenario", "population", "llm"}
for _name in _PARAMETERS:
    setattr(ModelAttributes, _name, _Parameter(_name))
for _name, _advice in _SET_ONCE.items():
    setattr(ModelAttributes, _name, _SetOnce(_name, _advice))
for _name in set(FIGURES) - vars(ModelAttributes).keys():
    setattr(ModelAttributes, _name, _figure(_name))
