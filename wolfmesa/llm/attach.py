"""Attaches LLM agents to a society. Nothing is read or sent before its first step."""

from wolfmesa.llm.adviser import Adviser
from wolfmesa.llm.direct import Speakers
from wolfmesa.llm.planner import Planners
from wolfmesa.model import WolfSociety


def attach(model: WolfSociety) -> Planners | Speakers:
    llm = model.parameters.llm
    llm.require_endpoint()
    model.llm = adviser = Adviser(model)
    players = Planners(model, adviser) if llm.mode == "planner" else Speakers(model, adviser)
    model.readouts.extra["llm_agents"] = len(players.accounts)
    return players
