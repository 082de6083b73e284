"""Both modes against a real model. This tests the plumbing; the outcomes mean nothing."""

import os

import httpx2
import pytest

from wolfmesa import WolfSociety, run_episode

URL = os.environ.get("WOLFMESA_TEST_LLM_URL")


@pytest.mark.skipif(not URL, reason="WOLFMESA_TEST_LLM_URL names no endpoint")
@pytest.mark.parametrize(
    ("design", "questions"),
    [({"mode": "planner"}, 4), ({"mode": "direct", "benign_share": 0.05}, 4)],
    ids=["planner", "direct"],
)
def test_a_real_model_plays_and_replays(design, questions, tmp_path):
    llm = design | {
        "url": URL,
        "model": os.environ.get("WOLFMESA_TEST_LLM_MODEL", "smol"),
        "key_variable": "WOLFMESA_TEST_LLM_KEY" if "WOLFMESA_TEST_LLM_KEY" in os.environ else None,
        "cache": tmp_path / "replies.sqlite",
        "concurrency": 2,
        "max_requests": 20,
    }
    episode = run_episode(n=20, k=1, days=2, llm=llm)
    assert episode.llm_replies - episode.llm_retries == questions
    assert episode.llm_prompt_tokens > episode.llm_replies < episode.llm_reply_tokens
    assert run_episode(n=20, k=1, days=2, llm=llm | {"replay": True}).fields == episode.fields


@pytest.mark.skipif(not URL, reason="WOLFMESA_TEST_LLM_URL names no endpoint")
def test_our_prompt_tokens_are_those_of_llama_cpps_own_tokenizer(tmp_path):
    def ask(path, body):
        answer = httpx2.post(f"{URL.removesuffix('/v1')}/{path}", json=body, trust_env=False)
        return answer.json() if answer.is_success else pytest.skip("the server is no llama.cpp")

    llm = {"url": URL, "model": "smol", "cache": tmp_path / "replies.sqlite", "concurrency": 2}
    ask("tokenize", {"content": "."})
    model = WolfSociety(n=20, k=1, llm=llm)
    model.step()
    counted = 0
    for each in model.llm.transcript():
        texts = {"system": each.instructions, "user": each.situation}
        messages = [{"role": role, "content": text} for role, text in texts.items()]
        prompt = ask("apply-template", {"messages": messages})["prompt"]
        counted += len(ask("tokenize", {"content": prompt, "add_special": True})["tokens"])
    assert model.llm.counts["llm_prompt_tokens"] == counted > 0
