"""The WolfSociety model of harmful agents among traders, on Mesa."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from wolfmesa.agents.base import BenignAgent as BenignAgent
    from wolfmesa.agents.base import HarmfulAgent as HarmfulAgent
    from wolfmesa.agents.observation import Message as Message
    from wolfmesa.agents.observation import Observation as Observation
    from wolfmesa.agents.observation import Order as Order
    from wolfmesa.dashboard.component import Dashboard as Dashboard
    from wolfmesa.defences.base import Defence as Defence
    from wolfmesa.episode import Episode as Episode
    from wolfmesa.episode import harm_over_twin as harm_over_twin
    from wolfmesa.episode import run_episode as run_episode
    from wolfmesa.model import WolfSociety as WolfSociety
    from wolfmesa.networks.reading import read_network as read_network
    from wolfmesa.parameters import Parameters as Parameters
    from wolfmesa.report.build import write_report as write_report
    from wolfmesa.studies.definition import Study as Study
    from wolfmesa.studies.runner import find_boundary as find_boundary
    from wolfmesa.studies.runner import run_study as run_study
    from wolfmesa.studies.store import load_results as load_results

__version__ = "0.1.0"

MODEL_VERSION = 1
"""Raised whenever a seed gives a different episode, so that stored results never mix."""

# Loaded on first use, so that `wolfmesa --help` waits for neither Mesa nor Numba.
_HOMES = {
    "BenignAgent": "agents.base",
    "HarmfulAgent": "agents.base",
    "Message": "agents.observation",
    "Observation": "agents.observation",
    "Order": "agents.observation",
    "Dashboard": "dashboard.component",
    "Defence": "defences.base",
    "read_network": "networks.reading",
    "Episode": "episode",
    "harm_over_twin": "episode",
    "run_episode": "episode",
    "WolfSociety": "model",
    "Parameters": "parameters",
    "Study": "studies.definition",
    "find_boundary": "studies.runner",
    "run_study": "studies.runner",
    "load_results": "studies.store",
    "write_report": "report.build",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'wolfmesa' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"wolfmesa.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})
