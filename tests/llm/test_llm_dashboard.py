"""The dashboard with real LLM agents, against the stub."""

from wolfmesa.dashboard.session import Session
from wolfmesa.dashboard.startup import Startup


def ask(session, action, argument=None):
    return session.answer({"action": action, "argument": argument})


def test_the_panel_shows_an_exchange_and_reset_does_not_renew_the_cap(stub, llm):
    startup = Startup.of({"n": 20, "llm": llm | {"mode": "direct", "max_requests": 30}})
    session = Session(startup, "agent=3")
    sections = dict(ask(session, "step")["agent"]["sections"])
    prompt, reply = (line["text"] for line in sections["Language model"])
    assert "cash" in prompt and reply.startswith("{") and len(stub.requests) == 20
    for seed in (2, 3):
        ask(session, "change", {"seed": seed})
        assert "llm.max_requests = 30" in ask(session, "step")["problems"]["page"]
    for page in ("boundary", "lessons"):
        ask(session, "change", {"page": page, "run": "true", "sizes": "50", "seeds": 2})
    session.close()
    assert len(stub.requests) == 30
