"""The command, and the Python, that reproduce what a page shows."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from wolfmesa.networks.simple import UserNetwork
from wolfmesa.parameters import Settings
from wolfmesa.shell import command_line
from wolfmesa.text_values import as_text


class Recipe(NamedTuple):
    command: str
    python: str


def _plain(settings: Settings) -> dict[str, Any]:
    """A network is named by its file, and attackers of no given kind are a list."""
    plain = dict(settings)
    if isinstance(network := plain.get("network"), UserNetwork):
        plain["network"] = network.source
    if isinstance(kinds := plain.get("attackers"), Mapping) and not any(kinds.values()):
        plain["attackers"] = list(kinds)
    return plain


def _options(settings: Settings, shortcuts: Iterable[str]) -> list[str]:
    words = []
    for name, value in _plain(settings).items():
        # Python's spelling of text has single quotes. Shells pass double ones on in different ways.
        text = as_text(value)
        text = repr(value) if '"' in text and not isinstance(value, str) else text
        words += [f"--{name}", text] if name in shortcuts else ["--set", f"{name}={text}"]
    return words


def _keywords(settings: Settings, **more: Any) -> str:
    given = _plain(settings) | more
    keywords = [f"{name}={value!r}" for name, value in given.items() if "." not in name]
    if dotted := {name: value for name, value in given.items() if "." in name}:
        keywords.append(f"**{dotted!r}")
    return ", ".join(keywords)


def episode(settings: Settings, seed: int, until: int | None = None, twin: bool = False) -> Recipe:
    options = [*_options(settings, ("scenario", "n", "alpha", "k", "network")), "--seed", str(seed)]
    options += ["--until", str(until)] * (until is not None) + ["--twin"] * twin

    def python(**more: Any) -> str:
        if until is None:
            return f"wolfmesa.run_episode({_keywords(settings, **more, seed=seed)})"
        model = f"wolfmesa.WolfSociety({_keywords(settings, **more, rng=seed)})"
        return f"wolfmesa.Episode.after({model}, days={until + 1})"

    lines = [f"episode = {python()}", "print(episode.fields)"]
    lines += [f"print(wolfmesa.harm_over_twin(episode, {python(idle=True)}))"] * twin
    return Recipe(command_line("run", *options), "\n".join(lines))


def sweep(settings: Settings, seeds: int, refine: bool) -> Recipe:
    """`n` and `alpha` are lists here."""
    options = [*_options(settings, ("network",)), "--seeds", str(seeds), "--out", "results/sweep"]
    base = _plain(settings)
    swept = {name: base.pop(name) for name in ("n", "alpha")}
    keys = f"seeds={seeds}, whole_k=True{', refine=True' * refine}"
    study = f"wolfmesa.Study(base={base!r}, sweep={swept!r}, {keys})"
    return Recipe(
        command_line("study", "scaling", *options), f"wolfmesa.run_study({study}, 'results/sweep')"
    )


def over_seeds(settings: Settings, seeds: Sequence[int], twin: bool, folder: str) -> Recipe:
    """Seeds are counted from 1."""
    options = _options(settings, ("scenario", "n", "alpha", "k", "network"))
    options += ["--set", "twin=true"] * twin + ["--seeds", str(len(seeds)), "--out", folder]
    study = f"wolfmesa.Study(base={_plain(settings)!r}, seeds={len(seeds)}{', twin=True' * twin})"
    return Recipe(command_line("grid", *options), f"wolfmesa.run_study({study}, {folder!r})")


def report(folder: str) -> Recipe:
    return Recipe(command_line("report", folder), f"wolfmesa.load_results({folder!r})")


def dashboard(query: str, settings: Settings, **files: Any) -> str:
    given = {name: value for name, value in files.items() if value}
    arguments = filter(None, [query and repr(query), _keywords(settings, **given)])
    return f"wolfmesa.Dashboard({', '.join(arguments)})"
