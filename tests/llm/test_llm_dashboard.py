"""The dashboard with real LLM agents, against the stub."""

import threading

import pytest
from stub_endpoint import error

MARKUP = '<img src="x" onerror="document.title=1">'


@pytest.fixture
def direct(llm):
    return {"n": 20, "llm": llm | {"mode": "direct", "input_price": 1, "output_price": 1}}


def step(guest):
    guest.press("Step")
    guest.until(lambda: "Waiting" not in guest.text("day"))


def test_only_a_step_pays_and_no_day_is_paid_for_twice(visitor, stub, direct):
    stub.script = lambda request: request.filled(note=MARKUP)
    guest = visitor("day=20&agent=3", **direct)
    assert guest.text("day") == "Before day 0" and "not been paid for" in guest.text("banner")
    for _ in range(3):
        step(guest)
    guest.sees("bill", "^LLM bill: 60 requests, 20,400 tokens, costing 0.0204$")
    guest.change(day=0)
    assert "prompt day 0" in guest.text("agent-panel") and "onerror" in guest.text("agent-panel")
    guest.press("Reset")
    step(guest)
    assert visitor("day=20", **direct).text("day") == "Day 2 of 29"
    assert guest.download(".html").count('"standing":') == 1 + 3
    for page in ("compare", "lessons", "boundary"):
        guest.change(page=page, run="true", sizes="50", seeds=2, guess=1)
    assert len(stub.requests) == 60


def test_a_waiting_step_says_so_drops_clicks_and_blocks_no_page(visitor, stub, direct):
    answering = threading.Event()
    stub.script = lambda request: answering.wait(60) and None
    guest = visitor(**direct)
    for _ in range(3):
        guest.press("Step")
    assert guest.text("day") == "Waiting for day 0…"
    guest.press("lessons")
    assert guest.text("question") and guest.session.state.purchase
    guest.press("society")
    answering.set()
    guest.sees("day", "Day 0 of")
    assert len(stub.requests) == 20


def test_tabs_that_step_together_pay_once_for_what_they_share(visitor, stub, direct):
    stub.delay = 0.1
    guests = [visitor(query, **direct) for query in ("", "cutoffs.diffusion=0.5")]
    for guest in guests:
        guest.press("Step")
    for guest in guests:
        guest.sees("day", "Day 0 of")
    assert len(stub.requests) == 20


def test_a_failed_step_can_be_tried_again(visitor, stub, direct):
    guest = visitor(**direct)
    step(guest)
    stub.script = lambda request: error(400, "out of order")
    step(guest)
    assert "out of order" in guest.text("banner") and guest.text("day") == "Day 0 of 29"
    stub.script = lambda request: None
    step(guest)
    assert (guest.text("banner"), guest.text("day")) == ("", "Day 1 of 29")


def test_no_visitor_can_renew_the_cap(visitor, stub, direct):
    direct["llm"]["max_requests"] = 30
    step(visitor(**direct))
    for seed in (2, 3):
        step(guest := visitor(f"seed={seed}", **direct))
        assert "llm.max_requests = 30" in guest.text("banner")
        assert "raise the cap" in guest.text("banner") and "Reset" not in guest.text("banner")
    assert len(stub.requests) == 30


def test_planners_are_marked(visitor, llm):
    guest = visitor(n=1000, llm=llm)
    ringed = guest.canvas("places")["ringed"]
    assert guest.canvas()["legend"][-1]["count"] == len(ringed) == 8
    guest.change(agent=ringed[0])
    assert "· LLM ·" in guest.text("about")


def test_compare_pays_for_no_twin_that_is_not_on_show(visitor, stub, direct):
    guest = visitor("page=compare&vary=mean_degree&to=4", **direct)
    step(guest)
    assert guest.text("day") == "Day 0 of 29" and 20 <= len(stub.requests) <= 40
    assert ["harm over the twin", "not run", "not run"] in guest.tables()


def test_with_no_llm_agent_nothing_is_said_of_money(visitor, llm):
    guest = visitor(n=20, llm=llm | {"mode": "none"})
    guest.sees("tally", "of 30 other seeds")
    assert not guest.marked("bill")
