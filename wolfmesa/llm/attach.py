"""Adds LLM agents to a society. Nothing is read or sent before its first step."""

from typing import TYPE_CHECKING

from wolfmesa.llm.client import Client
from wolfmesa.llm.direct import DirectAgents
from wolfmesa.llm.groups import LLMAgents
from wolfmesa.llm.planner import Planners

if TYPE_CHECKING:
    from wolfmesa.model import WolfSociety

MODES: dict[str, type[LLMAgents]] = {"planner": Planners, "direct": DirectAgents}


def attach(model: "WolfSociety") -> Client:
    llm = model.parameters.llm
    llm.require_endpoint()
    client = Client(model)
    model.add_extension(MODES[llm.mode](model, client))
    return client
