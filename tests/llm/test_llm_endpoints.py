"""Bad replies, bad endpoints, and where keys go."""

import json
import os
import socket
import socketserver
import threading
import time

import httpx2
import numpy as np
import pytest
from stub_endpoint import Response, Stub, completion, error

from wolfmesa import WolfSociety, run_episode
from wolfmesa.errors import BadInput, EpisodeFailed, Stopped
from wolfmesa.llm import outcomes, pace
from wolfmesa.llm.cache import open_cache
from wolfmesa.llm.direct import Turn

GOOD = '{"orders": [], "message": null, "note": "wait"}'
KEY = "sk-secret-0123456789"


def stored(llm):
    with open_cache(llm["cache"]) as cache:
        return list(cache)


def with_order(**changes):
    order = {"asset": "mid", "side": "buy", "percent": 1} | changes
    return json.dumps({"orders": [order], "message": None, "note": ""})


UNUSABLE = {
    "null": (completion(None), "no answer"),
    "blank": (" \n", "no answer"),
    "cut off": (completion(GOOD, "length"), "cut off.*raise llm.max_reply_tokens"),
    "only thoughts": (f"<think>perhaps {GOOD}", "no answer"),
    "prose": ("I would buy \ud83d.", "not one JSON object"),
    "two objects": (GOOD + GOOD, "not one JSON object"),
    "missing field": ('{"orders": []}', "message: field required"),
    "unknown asset": (with_order(asset="gold"), "orders.asset"),
    "not a number": (with_order(percent=float("nan")), "orders.percent"),
    "switch for a number": (with_order(percent=True), "orders.percent"),
}


@pytest.mark.parametrize(("reply", "cause"), UNUSABLE.values(), ids=UNUSABLE)
def test_an_unusable_reply_is_asked_for_again_then_fails_the_episode(reply, cause, stub, ask_once):
    stub.first(reply)
    episode = ask_once()
    assert (episode.llm_replies, episode.llm_retries) == (2, 1)
    assert "could not be used" in stub.requests[1].body["messages"][1]["content"]

    stub.script = lambda request: reply
    with pytest.raises(EpisodeFailed, match=f"no usable reply in 3 attempts.*{cause}") as failure:
        ask_once(seed=2)
    assert len(stub.requests) == 2 + 3
    assert "\n" not in str(failure.value)


@pytest.mark.parametrize(
    "reply",
    [
        f"```json\n{GOOD}\n```",
        f'<think>not {{"this": 1}}</think>\n{GOOD}',
        f"Here it is: {GOOD} Good luck!",
        GOOD.replace("wait", "</think>"),
        f'<thought>perhaps {{"orders": 1}}</thought>{GOOD}',
        completion([{"type": "thinking", "text": "{}"}, {"type": "text", "text": GOOD}]),
        completion(None, message={"reasoning_content": f'Not {{"a": 1}}, but:\n{GOOD}'}),
    ],
)
def test_a_wrapped_reply_is_usable(reply, stub, ask_once):
    stub.first(reply)
    assert ask_once().llm_retries == 0


def test_tokens_are_the_endpoints_or_else_estimated(stub, ask_once):
    stub.first(GOOD, Response(json.dumps({"choices": [{"message": {"content": GOOD}}]})))
    reported, estimated = ask_once(), ask_once(seed=2)
    assert (reported.llm_prompt_tokens, reported.llm_reply_tokens) == (300, 40)
    assert 5 < estimated.llm_reply_tokens < 30 < estimated.llm_prompt_tokens


def test_429_waits_as_long_as_it_is_told(stub, ask_once):
    stub.first(error(429, Retry_After="0.7"))
    assert ask_once().llm_resends == 1
    assert stub.requests[1].at - stub.requests[0].at >= 0.7


@pytest.mark.parametrize(
    ("response", "sent", "cause"),
    [
        (error(400, "json_schema is unavailable"), 2, "unavailable.*llm.response_format"),
        (error(400, "`temperature` is deprecated"), 2, "llm.temperature=default"),
        (error(401, "no key"), 1, "401 .'no key'.*--llm-key-variable"),
        (error(402, "Insufficient Balance"), 1, "Insufficient Balance.*credit"),
        (error(403, "not in your region"), 1, "403 .'not in your region'.$"),
        (error(404, "no such model"), 1, "no such model.*check llm.model"),
        (error(429, "pay up", {"code": "insufficient_quota"}), 1, "pay up.*credit and quota"),
        (error(400, "Your credit balance is too low"), 1, "too low.*credit and quota"),
        (error(429, "wait", Retry_After="7200"), 1, "7,200 s more.*llm.patience = 600"),
        (error(500, "\x1b[2Jdown"), 3, r"500 \('\\x1b\[2Jdown'\)"),
        (Response("<html>Sign in</html>"), 1, "web page.*check llm.url"),
    ],
)
def test_an_endpoint_that_never_answers_stops_the_run(response, sent, cause, stub, llm, ask_once):
    stub.script = lambda request: response
    with pytest.raises(Stopped, match=cause) as stop:
        ask_once()
    assert not isinstance(stop.value, EpisodeFailed)
    assert (len(stub.requests), stored(llm)) == (sent, [])


PASSING = {
    "429 inside a 200": error(200, "rate-limited upstream", {"code": 429}),
    "an error inside a 200": error(200, "overloaded"),
    "an error at the end": completion('{"ord', "error"),
    "no resources": completion("", "insufficient_system_resource"),
    "402 for now": error(402, Retry_After="0.01"),
    "no choices": Response('{"choices": []}'),
    "broken body": Response('{"choices": [{"mess'),
    "529": error(529),
}


@pytest.mark.parametrize("response", PASSING.values(), ids=PASSING)
def test_a_passing_fault_is_neither_cached_nor_blamed_on_the_model(response, stub, llm, ask_once):
    stub.first(response, response)
    episode = ask_once()
    assert (episode.llm_replies, episode.llm_retries, episode.llm_resends) == (1, 0, 2)
    assert len(stored(llm)) == 1
    assert stub.requests[0].body == stub.requests[2].body


def test_a_rate_limit_is_waited_out_visibly_with_fewer_at_a_time(stub, options, cli):
    stub.delay, limited = 0.03, []

    def script(request):
        if len(stub.requests) > 20 and len(limited) < 30:
            limited.append(request)
            stub.most_at_once = 0
            return error(429, "slow down")
        return None

    stub.script = script
    status, _, err = cli(
        "run", "--n=40", "--set=days=1", "--llm-mode=direct", "--llm-concurrency=16",
        "--llm-max-requests=45", "--set=llm.patience=30", *options,
    )  # fmt: skip
    assert status == 0 and "sent 40 requests" in err
    assert "429 ('slow down'): waiting 0 s, then sending 8 at a time" in err
    assert stub.most_at_once <= 8


@pytest.mark.parametrize(
    "response",
    [
        error(429, Retry_After="180"),
        Response('[{"error": {"code": 429, "details": [{"retryDelay": "180s"}]}}]', 429),
        error(503, Retry_After="Fri, 01 Jan 2100 00:00:00 GMT"),
    ],
)
def test_a_long_wait_is_read_wherever_it_is_given(response):
    fault, _ = outcomes.sort(response.status, httpx2.Headers(response.headers), response.body, Turn)
    assert fault.busy and fault.seconds >= 180


def test_a_rate_limit_that_lasts_stops_the_run(stub, ask_once):
    stub.script = lambda request: error(429, Retry_After="0.001")
    with pytest.raises(Stopped, match=r"llm\.patience = 0\.5 s"):
        ask_once(patience=0.5)
    gaps = np.diff([request.at for request in stub.requests])
    assert 3 <= len(gaps) <= 6 and gaps[-1] > 3 * pace.FIRST_WAIT


def test_an_endpoint_that_refuses_limits_in_a_schema_is_asked_without_them(stub, ask_once):
    stub.script = lambda request: error(400) if '"maximum"' in json.dumps(request.body) else None
    assert ask_once().llm_replies == ask_once(seed=2).llm_replies == 1
    assert len(stub.requests) == 3


def test_a_socks_proxy_is_used(stub, ask_once, monkeypatch):
    """The name is never looked up: the proxy takes it, and leads to the stub."""

    class Socks(socketserver.BaseRequestHandler):
        def handle(self):
            self.request.recv(99)
            self.request.sendall(b"\5\0")
            asked.append(self.request.recv(99))
            self.request.sendall(b"\5\0\0\1" + bytes(6))
            stub.finish_request(self.request, self.client_address)

    asked = []
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with socketserver.TCPServer(("127.0.0.1", 0), Socks) as proxy:
        threading.Thread(target=proxy.handle_request, daemon=True).start()
        monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{proxy.server_address[1]}")
        assert ask_once(url="http://llm.invalid/v1").llm_replies == 1
    assert b"llm.invalid" in asked[0]
    monkeypatch.setenv("ALL_PROXY", "gopher://me:secret@127.0.0.1:9")
    with pytest.raises(BadInput, match=r"^the proxy in the environment is not one of"):
        ask_once(seed=2, url="http://llm.invalid/v1")


def test_an_outage_in_mid_episode_fails_that_episode(stub, llm):
    stub.script = lambda request: error(500) if request.situation["day"] else None
    with pytest.raises(EpisodeFailed, match="answered 500"):
        run_episode(n=50, llm=llm | {"attempts": 1})


@pytest.mark.parametrize(("delay", "seconds_a_byte"), [(5, 0), (0, 0.05)], ids=["hang", "trickle"])
def test_a_slow_reply_meets_a_deadline(delay, seconds_a_byte, stub, ask_once):
    stub.delay = delay
    stub.script = lambda request: completion(GOOD)._replace(seconds_a_byte=seconds_a_byte)
    with pytest.raises(Stopped, match=r"no reply within 0\.3 s: raise llm\.timeout"):
        ask_once(timeout=0.3, attempts=1)
    assert time.monotonic() - stub.requests[0].at < 4


def test_a_reply_may_take_longer_than_the_http_librarys_default(stub, ask_once):
    stub.delay = 5.2
    assert ask_once(attempts=1).llm_replies == 1


def test_a_refused_connection_gets_one_line(cli, tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}/v1"
        status, out, err = cli("run", "--llm-url", url, "--llm-model=m", "--set=llm.attempts=1")
    assert (status, out) == (1, "")
    assert err.splitlines()[-1].startswith(f"wolfmesa: {url} cannot be reached")


@pytest.mark.parametrize("mode", ["planner", "direct"])
def test_a_failed_society_cannot_be_stepped_on_by_rule(mode, stub, llm):
    stub.script = lambda request: "no"
    model = WolfSociety(n=20, llm=llm | {"mode": mode})
    with pytest.raises(EpisodeFailed):
        model.step()
    for step in (model.step, model.step, lambda: model.run_for(5)):
        with pytest.raises(Stopped, match="build it anew"):
            step()
    assert (model.day, model.running) == (0, False)


def test_the_request_follows_the_endpoints_settings(stub, ask_once):
    stub.script = lambda request: GOOD
    ask_once()
    ask_once(
        temperature="default",
        token_field="max_completion_tokens",
        response_format="json_object",
        reasoning_effort="low",
    )
    ask_once(response_format="text")
    usual, reasoning, plain = (request.body for request in stub.requests)
    assert (usual["temperature"], usual["max_tokens"]) == (0.2, 1000)
    assert usual["response_format"]["json_schema"]["schema"]["additionalProperties"] is False
    assert "JSON" in reasoning.pop("messages")[0]["content"]
    assert reasoning == {
        "model": "stub",
        "max_completion_tokens": 1000,
        "reasoning_effort": "low",
        "response_format": {"type": "json_object"},
    }
    assert "response_format" not in plain


def test_nothing_of_the_environment_is_sent_but_the_named_key(stub, ask_once, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "ambient")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: ambient\nX-Token: ambient")
    monkeypatch.setenv("MY_KEY", f"{KEY}\r\n")
    with Stub() as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
        ask_once()
        ask_once(seed=2, key_variable="MY_KEY")
    assert "ambient" not in str(stub.requests)
    assert [each.headers.get("Authorization") for each in stub.requests] == [None, f"Bearer {KEY}"]
    assert not proxy.requests


def test_a_redirect_is_not_followed(stub, ask_once):
    with Stub() as elsewhere, pytest.raises(Stopped, match="redirects"):
        stub.first(error(307, Location=f"{elsewhere.url}/chat/completions"))
        ask_once()
    assert not elsewhere.requests


@pytest.mark.parametrize("status", [200, 400, 401])
def test_a_key_that_is_echoed_reaches_no_file_or_message(
    status, stub, options, cli, tmp_path, monkeypatch
):
    monkeypatch.setenv("MY_KEY", KEY)
    stub.script = lambda request: error(status, f"bad key {KEY}, or {KEY[:9]}***{KEY[-4:]}")
    grid = "grid", "--n=50", "--k=0", "--seeds=1", "--workers=1", "--out", tmp_path / "grid"
    code, out, err = cli(*grid, *options, "--llm-key-variable=MY_KEY")
    written = b"".join(file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())
    assert code == 1 and stub.requests
    assert KEY[:9] not in out + err and KEY[:9].encode() not in written


def test_a_key_that_begins_like_a_field_changes_no_reply(stub, ask_once, monkeypatch):
    monkeypatch.setenv("MY_KEY", 'message": null-0123456789')
    stub.first(GOOD)
    assert ask_once(key_variable="MY_KEY").llm_retries == 0


def test_a_missing_key_is_named_before_any_request(stub, ask_once):
    with pytest.raises(BadInput, match="UNSET_KEY holds no key"):
        ask_once(key_variable="UNSET_KEY")
    assert not stub.requests
