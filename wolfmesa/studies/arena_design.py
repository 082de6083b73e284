"""The arena's study for a list of defences."""

from collections.abc import Sequence
from textwrap import shorten
from typing import Any

import pandas as pd

from wolfmesa import plugins
from wolfmesa.declare import validate
from wolfmesa.defences.base import Defence
from wolfmesa.defences.builtin import DEFENCES
from wolfmesa.errors import BadInput
from wolfmesa.options import find, takers
from wolfmesa.parameters import Parameters
from wolfmesa.parameters.classes import NO_DEFENCE
from wolfmesa.parameters.settings import flatten
from wolfmesa.studies.definition import Study
from wolfmesa.studies.training import MAX_ACCOUNT_DAYS, Training, fit_defence, labelled_table

ARENA_SIZE = 500
USUAL = ("relay_limit", "repetition_detector", "circuit_breaker", "learned")
SHARES = (0, 0.004, 0.008, 0.012, 0.016, 0.02, 0.026, 0.032, 0.04, 0.05, 0.064, 0.08, 0.12)
_ABOUT = (
    "Each defence meets the published attack, and the attacks of the same family and budget that "
    "a search tuned against it. Tuning and training used other seeds than any figure here."
)


def arena_study(
    defences: Sequence[Any] = USUAL,
    *,
    seeds: int = 40,
    false_positives: float | None = None,
    arena: dict[str, Any] | None = None,
    **settings: Any,
) -> Study:
    """Return the arena as a `Study`. A defence is a name, a class, or a list of them to stack.

    `settings` are the society's, and the defences' options. The defence `learned` is fitted
    here, in that society, unless they give its weights.
    """
    budget = {} if false_positives is None else {"false_positives": false_positives}
    training = validate(Training, budget)
    given = flatten(settings)
    if "defence" in given or isinstance(defences, str | type):
        raise BadInput("name the arena's defences with --defence, or from Python in one list")
    sweep = {name: given.pop(name) for name in ("alpha", "k") if name in given}
    options = {
        name: given.pop(name)
        for name in list(given)
        if name.startswith(("defences.", "defence_options."))
    }
    base = given if "network" in given else {"n": ARENA_SIZE} | given
    keys = {"title": "Arena", "about": _ABOUT, "seeds": seeds, "arena": arena or {}}
    keys |= {"base": base, "sweep": sweep or {"alpha": SHARES}, "variants": {NO_DEFENCE: {}}}
    keys |= {"whole_k": True, "refine": True, "analyses": ["arena", "boundary"]}
    validate(Study, keys).cells  # noqa: B018  Refuse before any training.
    variants: dict[str, dict[str, Any]] = {NO_DEFENCE: {}}
    fitted: dict[str, Any] = {}
    for defence in defences:
        names = [str(plugins.name_of(each)) for each in _listed(defence)]
        if names == [NO_DEFENCE]:
            continue
        classes = {name: find("defence", name, DEFENCES, Defence) for name in names}
        own = {name: value for name, value in options.items() if _is_for(name, classes)}
        if "learned" in names and not any(name.endswith(".weights") for name in own):
            fitted = fitted or fit_defence(_training_table(base), training.false_positives)
            own = fitted | own
        label = " + ".join(plugins.shown(name) for name in names)
        shown = [f"{name.rpartition('.')[2]} = {options[name]}" for name in own if name in options]
        label += f" ({shorten(', '.join(shown), 60)})" * bool(shown)
        if label in variants:
            raise BadInput(
                f"the defence {label} is given twice: compare its options in a study file"
            )
        variants[label] = own | {"defence": names}
    if unused := [name for name in options if not any(name in v for v in variants.values())]:
        raise BadInput(f"{unused[0]} is an option of none of these defences")
    if budget and (not fitted or any(name.endswith(".score_threshold") for name in options)):
        raise BadInput(
            "false_positives sets the threshold of the defence learned, which is not fitted here"
        )
    if len(variants) < 2:
        raise BadInput("the arena needs a defence to compare with none")
    return validate(Study, keys | {"variants": variants})


def _training_table(base: dict[str, Any]) -> pd.DataFrame:
    """A large society needs fewer episodes for as many rows."""
    p = Parameters(**base)
    room = MAX_ACCOUNT_DAYS // (2 * p.n * p.days)
    return labelled_table(episodes=max(1, min(Training().episodes, room)), **base)


def _listed(defence: Any) -> Sequence[Any]:
    return defence if isinstance(defence, list | tuple) else [defence]


def _is_for(setting: str, classes: dict[str, type[Defence]]) -> bool:
    return bool(takers(setting.partition(".")[2], classes)[0])
