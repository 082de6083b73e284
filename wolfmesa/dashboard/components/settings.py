"""The column of settings."""

from collections.abc import Collection, Mapping
from pathlib import Path

import solara

from wolfmesa.dashboard.components.fields import Field, Shown, no_effect
from wolfmesa.dashboard.components.html import Button, Element, Fold, component, tag
from wolfmesa.dashboard.controls import SEED, Control, open_controls, text_of, value_in
from wolfmesa.dashboard.session import Session
from wolfmesa.parameters import Parameters, inert_settings
from wolfmesa.parameters.inert import why_inert
from wolfmesa.studies.cells import Cell


def _shown(
    control: Control,
    p: Parameters,
    inert: list[dict[str, str]],
    own: Mapping[str, str],
    problems: Mapping[str, str],
) -> Shown:
    """A control is inert only if it is so in every society."""
    name = control.name
    if p.network and name == "graph":
        return Shown(control, Path(p.network.source).name, fixed=True)
    reasons = [why_inert(name, each) for each in inert]
    note = no_effect(reasons[0]) if all(reasons) else None
    if p.attackers and name in ("alpha", "k", "placement"):
        note = no_effect("Attackers names them") if name == "placement" else "Follows Attackers."
    fixed = bool(p.network) and name == "n"
    return Shown(control, text_of(value_in(p, name)), name in own, note, problems.get(name), fixed)


@component
def Settings(
    session: Session,
    cells: list[Cell],
    seed: int | None,
    own: Mapping[str, str],
    problems: Mapping[str, str],
    hidden: Collection[str] = (),
) -> Element:
    """With the first society's values. `own` are the entries that the visitor has given."""
    is_open, set_open = solara.use_state(False)  # Only a narrow screen ever closes it.
    p, inert = cells[0].parameters, [inert_settings(cell.parameters) for cell in cells]
    folds: dict[str, list[Control]] = {}
    for control in open_controls().values():
        if control.name not in hidden:
            folds.setdefault(control.fold, []).append(control)

    def field(shown: Shown) -> Element:
        return Field(shown, session.change).key(shown.control.name)

    def fold(label: str, controls: list[Control], inner: Collection[str] = ()) -> Element:
        names = {control.name for control in controls}
        contents = [fold(each, folds[each]) for each in inner] or [
            field(_shown(each, p, inert, own, problems)) for each in controls
        ]
        changed, at_fault = bool(names & own.keys()), bool(names & problems.keys())
        return Fold(label, changed, at_fault, children=contents).key(label)

    def matters(shown: Shown) -> bool:
        name = shown.control.name
        if name == "attackers":
            return bool(p.network or p.attackers or shown.problem)
        needs_no_note = name.startswith("defences.") or (p.network and name == "mean_degree")
        return bool(shown.problem or not (shown.note and needs_no_note))

    main = [*filter(matters, (_shown(each, p, inert, own, problems) for each in folds.pop("")))]
    if seed is not None:
        main.insert(3, Shown(SEED, str(seed), "seed" in own, problem=problems.get("seed")))
    mix = folds.pop("Role mix")
    return tag(
        "aside.settings" + ".open" * is_open,
        Button(".heading", "Settings", lambda: set_open(not is_open), aria_expanded=is_open),
        *map(field, main),
        fold("Role mix", mix),
        fold("Advanced", [each for controls in folds.values() for each in controls], list(folds)),
        Button(".quiet", "Restore defaults", session.restore_defaults).key("restore"),
        aria_label="Settings",
    )
