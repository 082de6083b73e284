"""The WolfSociety model of harmful agents among traders, on Mesa."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from wolfmesa.agents.actions import Message as Message
    from wolfmesa.agents.actions import Order as Order
    from wolfmesa.agents.aggressive import AggressiveAgent as AggressiveAgent
    from wolfmesa.agents.arrays import AgentArrays as AgentArrays
    from wolfmesa.agents.base import BenignAgent as BenignAgent
    from wolfmesa.agents.base import HarmfulAgent as HarmfulAgent
    from wolfmesa.agents.observation import Observation as Observation
    from wolfmesa.agents.promotion import Bot as Bot
    from wolfmesa.agents.promotion import Leader as Leader
    from wolfmesa.agents.promotion import Trader as Trader
    from wolfmesa.agents.risk_averse import RiskAverseAgent as RiskAverseAgent
    from wolfmesa.agents.social import SocialAgent as SocialAgent
    from wolfmesa.agents.spoofing import Spoofer as Spoofer
    from wolfmesa.agents.traits import Role as Role
    from wolfmesa.agents.trend import TrendAgent as TrendAgent
    from wolfmesa.agents.value import ValueAgent as ValueAgent
    from wolfmesa.agents.washing import WashTrader as WashTrader
    from wolfmesa.dashboard.components.agent_panel import AgentPanel as AgentPanel
    from wolfmesa.dashboard.components.network_view import NetworkView as NetworkView
    from wolfmesa.dashboard.components.readout_charts import ReadoutCharts as ReadoutCharts
    from wolfmesa.dashboard.shell import Dashboard as Dashboard
    from wolfmesa.dashboard.site import configure_solara as configure_solara
    from wolfmesa.defences.base import Controls as Controls
    from wolfmesa.defences.base import Defence as Defence
    from wolfmesa.defences.base import Surveillance as Surveillance
    from wolfmesa.defences.builtin import CircuitBreaker as CircuitBreaker
    from wolfmesa.defences.builtin import LearnedDefence as LearnedDefence
    from wolfmesa.defences.builtin import Protection as Protection
    from wolfmesa.defences.builtin import RelayLimit as RelayLimit
    from wolfmesa.defences.builtin import RepetitionDetector as RepetitionDetector
    from wolfmesa.defences.builtin import Watchlist as Watchlist
    from wolfmesa.defences.features import AccountFeatures as AccountFeatures
    from wolfmesa.episode import Episode as Episode
    from wolfmesa.episode import harm_over_twin as harm_over_twin
    from wolfmesa.episode import run_episode as run_episode
    from wolfmesa.extension import Extension as Extension
    from wolfmesa.model import WolfSociety as WolfSociety
    from wolfmesa.networks.reading import read_network as read_network
    from wolfmesa.options import Options as Options
    from wolfmesa.parameters import Parameters as Parameters
    from wolfmesa.report.build import write_report as write_report
    from wolfmesa.scenarios.campaign import Campaign as Campaign
    from wolfmesa.studies.arena_design import arena_study as arena_study
    from wolfmesa.studies.definition import Study as Study
    from wolfmesa.studies.episodes import load_results as load_results
    from wolfmesa.studies.runner import find_boundary as find_boundary
    from wolfmesa.studies.runner import run_study as run_study
    from wolfmesa.studies.theory import rank_accounts as rank_accounts
    from wolfmesa.studies.training import fit_defence as fit_defence
    from wolfmesa.studies.training import labelled_table as labelled_table

__version__ = "0.2.0"

MODEL_VERSION = 1
"""Raised whenever a seed gives a different episode, so that stored results never mix."""

# Loaded on first use, so that `wolfmesa --help` waits for neither Mesa nor Numba.
_HOMES = {
    "Message": "agents.actions",
    "Order": "agents.actions",
    "AggressiveAgent": "agents.aggressive",
    "AgentArrays": "agents.arrays",
    "BenignAgent": "agents.base",
    "HarmfulAgent": "agents.base",
    "Observation": "agents.observation",
    "Bot": "agents.promotion",
    "Leader": "agents.promotion",
    "Trader": "agents.promotion",
    "RiskAverseAgent": "agents.risk_averse",
    "SocialAgent": "agents.social",
    "Spoofer": "agents.spoofing",
    "Role": "agents.traits",
    "TrendAgent": "agents.trend",
    "ValueAgent": "agents.value",
    "WashTrader": "agents.washing",
    "AgentPanel": "dashboard.components.agent_panel",
    "NetworkView": "dashboard.components.network_view",
    "ReadoutCharts": "dashboard.components.readout_charts",
    "Dashboard": "dashboard.shell",
    "configure_solara": "dashboard.site",
    "Controls": "defences.base",
    "Defence": "defences.base",
    "Surveillance": "defences.base",
    "CircuitBreaker": "defences.builtin",
    "Protection": "defences.builtin",
    "Watchlist": "defences.builtin",
    "RelayLimit": "defences.builtin",
    "RepetitionDetector": "defences.builtin",
    "Episode": "episode",
    "harm_over_twin": "episode",
    "run_episode": "episode",
    "Extension": "extension",
    "WolfSociety": "model",
    "read_network": "networks.reading",
    "Options": "options",
    "Parameters": "parameters",
    "write_report": "report.build",
    "Study": "studies.definition",
    "find_boundary": "studies.runner",
    "run_study": "studies.runner",
    "rank_accounts": "studies.theory",
    "load_results": "studies.episodes",
    "LearnedDefence": "defences.builtin",
    "AccountFeatures": "defences.features",
    "Campaign": "scenarios.campaign",
    "arena_study": "studies.arena_design",
    "fit_defence": "studies.training",
    "labelled_table": "studies.training",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name in ("errors", "estimate"):
        return import_module(f"wolfmesa.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'wolfmesa' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"wolfmesa.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})
