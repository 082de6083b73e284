"""Each built-in profile against a stub that holds it to that provider's documented rules."""

import json
import re

import pytest
from stub_endpoint import completion, error, sample

from wolfmesa import Parameters, Study, run_episode
from wolfmesa.errors import BadInput
from wolfmesa.llm import transport
from wolfmesa.llm.direct import _PROMOTERS_TURN, benign_turn
from wolfmesa.llm.forms import outline, schema_of
from wolfmesa.llm.planner import BenignPlan, PumpPlan
from wolfmesa.llm.profiles import built_in_profiles
from wolfmesa.studies.cells import Cell
from wolfmesa.studies.loading import load_study

KEY = "sk-secret-0123456789"
LIMITS = ("minimum", "maximum", "maxLength", "maxItems")
THOUGHTS = 1500  # Tokens, as a model that reasons may spend on one of our questions.


def kind_of(body):
    return body.get("response_format", {}).get("type")


def has_limits(body):
    return any(f'"{name}"' in json.dumps(body.get("response_format")) for name in LIMITS)


def is_strict(node):
    """Every object is closed, with all of its fields required."""
    if isinstance(node, list):
        return all(map(is_strict, node))
    if not isinstance(node, dict):
        return True
    fields = node.get("properties")
    closed = not fields or (node["additionalProperties"] is False and node["required"] == [*fields])
    return closed and is_strict([*node.values()])


def answer_to(request):
    """In the form that the prompt outlines, since a profile may send no schema."""
    forms = (BenignPlan, PumpPlan, _PROMOTERS_TURN, *map(benign_turn, range(30)))
    return json.dumps(
        sample(schema_of(next(f for f in forms if outline(f) in request.instructions)))
    )


def after_thinking(request, limit, content=None, usage=None, **more):
    if request.body.get(limit, 0) < THOUGHTS + 100:
        return completion("", "length")
    usage = usage or {"completion_tokens": THOUGHTS + 40}
    return completion(content or answer_to(request), usage=usage, **more)


def openai(request):
    body = request.body
    if "max_tokens" in body or body.get("temperature", 1) != 1:  # Its reasoning models.
        return error(400, "Unsupported parameter")
    if "reasoning_effort" in body or has_limits(body):  # Its other models, and fine-tuned ones.
        return error(400, "Unsupported parameter")
    if kind_of(body) == "json_schema" and not is_strict(body["response_format"]):
        return error(400, "Invalid schema for response_format")
    return after_thinking(request, "max_completion_tokens")


def anthropic(request):
    if "temperature" in request.body or has_limits(request.body):
        return error(400, "invalid_request_error")
    return after_thinking(request, "max_tokens", f"```json\n{answer_to(request)}\n```")


def openrouter(request):
    if kind_of(request.body):
        return error(404, "No endpoints found that support structured outputs")
    if "temperature" in request.body:
        return error(200, "Provider returned error", {"code": 400})
    usage = {"completion_tokens": THOUGHTS + 40, "cost": 0.001}
    return after_thinking(request, "max_tokens", usage=usage, provider="Upstream")


def deepseek(request):
    body = request.body
    if kind_of(body) == "json_schema":
        return error(400, "This response_format type is unavailable now")
    if kind_of(body) == "json_object" and "json" not in json.dumps(body["messages"]).lower():
        return error(400, "Prompt must contain the word 'json'")
    if "max_tokens" not in body:
        return error(500, "it ignores any other limit, so the cap would not hold")
    if body.get("thinking") == {"type": "disabled"}:
        return completion(answer_to(request), usage={"completion_tokens": THOUGHTS + 40})
    return after_thinking(request, "max_tokens")


def gemini(request):
    if request.body.keys() - {"model", "messages", "max_tokens", "temperature", "response_format"}:
        return error(400, "Unknown name")
    if '"maxLength"' in json.dumps(request.body):
        return error(400, "INVALID_ARGUMENT")
    return after_thinking(request, "max_tokens", usage={"total_tokens": 340 + THOUGHTS})


def ollama(request):
    return after_thinking(request, "max_tokens", message={"reasoning": "Let me see {"})


def vllm(request):
    if (
        kind_of(request.body) == "json_schema"
        and "name" not in request.body["response_format"]["json_schema"]
    ):
        return error(400, "Field required")
    return after_thinking(request, "max_tokens", message={"reasoning_content": "Let me see {"})


def llama_cpp(request):
    held = kind_of(request.body) == "json_schema"  # It ignores a bare json_object.
    return after_thinking(request, "max_tokens", None if held else "Sure! I would buy.")


PROVIDERS = {
    "openai": (openai, "https://api.openai.com/v1", "OPENAI_API_KEY"),
    "openrouter": (openrouter, "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
    "deepseek": (deepseek, "https://api.deepseek.com/v1", "DEEPSEEK_API_KEY"),
    "anthropic": (anthropic, "https://api.anthropic.com/v1", "ANTHROPIC_API_KEY"),
    "gemini": (gemini, "https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_API_KEY"),
    "ollama": (ollama, "http://127.0.0.1:11434/v1", None),
    "vllm": (vllm, "http://127.0.0.1:8000/v1", None),
    "llama.cpp": (llama_cpp, "http://127.0.0.1:8080/v1", None),
}


@pytest.fixture
def addressed(stub, monkeypatch):
    """Sends every request to the stub, and lists where each was meant to go."""
    send, addresses = transport.Transport.send, []

    async def to_the_stub(self, request, **options):
        addresses.append(str(request.url))
        request.url, self._proxy = type(request.url)(f"{stub.url}/chat/completions"), None
        return await send(self, request, **options)

    monkeypatch.setattr(transport.Transport, "send", to_the_stub)
    return addresses


def test_every_built_in_profile_has_a_contract():
    assert built_in_profiles().keys() == PROVIDERS.keys()


@pytest.mark.parametrize("mode", ["planner", "direct"])
@pytest.mark.parametrize("name", PROVIDERS)
def test_a_provider_a_model_and_a_key_are_enough(name, mode, stub, addressed, monkeypatch):
    stub.script, url, variable = PROVIDERS[name]
    monkeypatch.setenv(variable or "OPENAI_API_KEY", KEY)
    episode = run_episode(n=10, k=4, days=2, llm={"profile": name, "model": "m", "mode": mode})
    assert episode.llm_replies == len(stub.requests) > 0 == episode.llm_retries
    assert episode.llm_reply_tokens == (THOUGHTS + 40) * episode.llm_replies
    assert set(addressed) == {f"{url}/chat/completions"}
    assert stub.requests[0].headers.get("Authorization") == (variable and f"Bearer {KEY}")
    assert episode.llm_served_by.endswith(" at Upstream") == (name == "openrouter")


def test_a_name_can_bring_its_model_so_that_a_study_compares_providers():
    study = Study().changed({"llm.profile": ["OpenRouter/maker/big", "ollama/small:3b"]})
    assert [
        (cell.parameters.llm.model, cell.parameters.llm.key_variable) for cell in study.cells
    ] == [
        ("maker/big", "OPENROUTER_API_KEY"),
        ("small:3b", None),
    ]
    with pytest.raises(BadInput, match=r"there is no .*profiles.toml: choose from .*anthropic"):
        Parameters(llm={"profile": "antropic"})


def test_a_profile_can_extend_another_and_a_key_stays_with_its_endpoint(tmp_path):
    (file := tmp_path / "profiles.toml").write_text(
        '[pinned]\nextends = "openrouter"\nbody.provider.order = ["One"]\n'
        '[moved]\nextends = "openai"\nurl = "http://127.0.0.1:9/v1"\n'
    )
    pinned, moved, usual = (
        Parameters(llm={"profile": name, "profiles": file}).llm
        for name in ("pinned", "moved", "vllm")
    )
    assert (pinned.key_variable, pinned.body) == (
        "OPENROUTER_API_KEY",
        {"provider": {"order": ["One"]}},
    )
    assert (moved.key_variable, moved.token_field) == (None, "max_completion_tokens")
    assert usual.url.endswith(":8000/v1")


def test_a_bodys_fields_are_sent_and_are_part_of_every_key(stub, llm, ask_once):
    ask_once()
    ask_once(body={"topK": 3})
    ask_once(body={"topK": 3})
    ask_once(**{"body.provider.order": ["One"]})
    assert [request.body.get("topK") for request in stub.requests] == [None, 3, None]
    assert stub.requests[2].body["provider"] == {"order": ["One"]}
    assert Cell.of({"llm": llm}).id != Cell.of({"llm": llm | {"body": {"topK": 3}}}).id
    with pytest.raises(BadInput, match=r"llm\.body cannot hold 'n'"):
        ask_once(body={"n": 5})
    with pytest.raises(BadInput, match="is no JSON"):
        ask_once(body={"provider": '{ order = ["One"] }'})


def test_a_study_file_keeps_the_letter_case_of_a_body(tmp_path):
    lines = '[base]\n"llm.body.topK" = 3\n[variants]\nsame = {}\nown.llm.body = { minP = 1 }'
    (tmp_path / "study.toml").write_text(lines)
    cells = load_study(tmp_path / "study.toml").cells
    assert [cell.parameters.llm.body for cell in cells] == [{"topK": 3}, {"minP": 1}]


class TestCheck:
    @pytest.mark.parametrize(
        ("settings", "kinds"),
        [
            ([], ["benign", "leader"]),
            (["--scenario=s3"], ["benign", "spoofer"]),
            (["--llm-mode=direct"], ["benign", "benign with a message", "leader", "bot", "trader"]),
        ],
    )
    def test_it_sends_one_request_of_each_kind(self, settings, kinds, stub, llm, options, cli):
        prices = "--set=llm.input_price=100", "--set=llm.output_price=100"
        status, out, _ = cli("llm-check", *settings, *prices, *options)
        assert [
            line.split(": works (")[0].strip() for line in out.splitlines() if "works" in line
        ] == kinds
        assert (status, len(stub.requests), llm["cache"].exists()) == (0, len(kinds), False)
        assert f"Sent {len(kinds)} requests, {340 * len(kinds):,} tokens, costing 0." in out
        assert ("raise --llm-max-requests" in out) == ("--llm-mode=direct" in settings)

    @pytest.mark.parametrize(
        ("response", "said", "sent"),
        [
            (
                completion("Hm", "length"),
                "leader: failed .*: it was cut off.*raise llm.max_reply_tokens",
                2,
            ),
            (
                completion("I cannot do that."),
                "leader: failed .*: the model refused.*'I cannot do that.'",
                2,
            ),
            (
                error(400, "Use max_completion_tokens"),
                "leader: failed: .*change llm.token_field",
                4,
            ),
            (error(404, "no model"), "benign: failed: .*'no model'.*check llm.model", 1),
        ],
    )
    def test_it_says_what_to_change(self, response, said, sent, stub, options, cli):
        stub.script = lambda request: response
        status, out, err = cli("llm-check", *options)
        assert (status, len(stub.requests), err.count("\n")) == (1, sent, 1)
        assert re.search(said, out)
