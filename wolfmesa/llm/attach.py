"""Attaches LLM agents to a society. Nothing is read or sent before its first step."""

from wolfmesa.llm.client import Client
from wolfmesa.llm.direct import Speakers
from wolfmesa.llm.planner import Planners
from wolfmesa.model import WolfSociety


def attach(model: WolfSociety) -> Planners | Speakers:
    llm = model.parameters.llm
    llm.require_endpoint()
    model.llm = client = Client(model)
    players = Planners(model, client) if llm.mode == "planner" else Speakers(model, client)
    model.readouts.extra["llm_agents"] = len(players.accounts)
    return players
