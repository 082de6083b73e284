"""The command, and the line of Python, that reproduce what a page shows."""

import shlex
from typing import Any, NamedTuple

from wolfmesa.networks.simple import UserNetwork
from wolfmesa.parameters import Settings
from wolfmesa.text_values import as_text


class Recipe(NamedTuple):
    command: str
    python: str


def _by_file(settings: Settings) -> dict[str, Any]:
    return {
        name: value.source if isinstance(value, UserNetwork) else value
        for name, value in settings.items()
    }


def _options(settings: Settings, shortcuts: tuple[str, ...]) -> list[str]:
    words = []
    for name, value in _by_file(settings).items():
        text = as_text(value)
        words += [f"--{name}", text] if name in shortcuts else ["--set", f"{name}={text}"]
    return words


def episode(settings: Settings, seed: int) -> Recipe:
    options = _options(settings, ("scenario", "n", "alpha", "k", "network"))
    given = _by_file(settings) | {"seed": seed}
    keywords = [f"{name}={value!r}" for name, value in given.items() if "." not in name]
    if dotted := {name: value for name, value in given.items() if "." in name}:
        keywords.append(f"**{dotted!r}")
    return Recipe(
        shlex.join(["wolfmesa", "run", *options, "--seed", str(seed)]),
        f"wolfmesa.run_episode({', '.join(keywords)})",
    )


def sweep(settings: Settings, seeds: int, refine: bool) -> Recipe:
    """`n` and `alpha` are lists here."""
    options = [*_options(settings, ("network",)), "--seeds", str(seeds), "--out", "results/sweep"]
    base = _by_file(settings)
    swept = {name: base.pop(name) for name in ("n", "alpha")}
    keys = f"seeds={seeds}, whole_k=True{', refine=True' * refine}"
    study = f"wolfmesa.Study(base={base!r}, sweep={swept!r}, {keys})"
    return Recipe(
        shlex.join(["wolfmesa", "study", "scaling", *options]),
        f"wolfmesa.run_study({study}, 'results/sweep')",
    )


def over_seeds(settings: Settings, seeds: range) -> Recipe:
    """A loop over the seeds of one setting."""
    command, python = episode(settings, seeds[0])
    command, python = (
        command.removesuffix(str(seeds[0])),
        python.replace(f"seed={seeds[0]}", "seed=s"),
    )
    return Recipe(
        f"for s in $(seq {seeds[0]} {seeds[-1]}); do {command}$s; done",
        f"[{python} for s in {seeds!r}]",
    )


def report(folder: str) -> Recipe:
    return Recipe(shlex.join(["wolfmesa", "report", folder]), f"wolfmesa.load_results({folder!r})")
