"""The `--llm-…` options, each a shortcut to the `llm.…` parameter of the same name."""

import argparse
from typing import Any


def add_llm_options(command: argparse.ArgumentParser) -> None:
    """`settings_from` reads them."""
    group = command.add_argument_group(
        "LLM agents", "Nothing is called unless you name an endpoint. For more: --set llm.NAME=…"
    )

    def add(name: str, help: str, **more: Any) -> None:
        group.add_argument(f"--llm-{name.replace('_', '-')}", dest=f"llm.{name}", help=help, **more)

    providers = "openai, openrouter, deepseek, anthropic, gemini, ollama, vllm, llama.cpp"
    add(
        "profile",
        f"{providers}, or your own; a study takes several",
        metavar="NAME[/MODEL]",
        action="append",
    )
    add("url", "or any OpenAI-compatible endpoint, as in http://127.0.0.1:8080/v1", metavar="URL")
    add("model", "the model there; a study takes several", metavar="NAME", action="append")
    add("key_variable", "the environment variable that holds that endpoint's key", metavar="NAME")
    add("profiles", "the file of your profiles, if not your own profiles.toml", metavar="FILE")
    add("mode", "a few agents plan (default), or all decide daily", choices=["planner", "direct"])
    add("max_requests", "stop, resumably, after this many (1000)", metavar="N", type=int)
    add("concurrency", "requests at a time, in each worker (8)", metavar="N", type=int)
    add("cache", "the file of replies, if not your own replies.sqlite", metavar="PATH")
    add(
        "replay", "use cached replies only, and never the network", action="store_const", const=True
    )


def llm_settings(options: argparse.Namespace) -> dict[str, Any]:
    """An option given once is a value; one given more often is a list, which a study sweeps."""
    from wolfmesa.llm.parameters import require_one_endpoint

    settings = {
        name: value[0] if isinstance(value, list) and len(value) == 1 else value
        for name, value in vars(options).items()
        if name.startswith("llm.") and value is not None
    }
    require_one_endpoint(settings)
    return settings
