"""`wolfmesa arena`"""

from argparse import Namespace
from pathlib import Path

from wolfmesa.cli.parser import settings_from
from wolfmesa.cli.study import carry_out
from wolfmesa.errors import BadInput
from wolfmesa.studies.arena_design import USUAL, arena_study


def main(options: Namespace) -> None:
    given, settings = vars(options), settings_from(options)
    arena = {
        name: given[name] for name in ("goals", "trials", "attacks") if given[name] is not None
    }
    keys = {name: given[name] for name in ("seeds", "false_positives") if given[name] is not None}
    if clash := settings.keys() & {"seeds", "false_positives", "arena", "defences"}:
        raise BadInput(f"{min(clash)} is no parameter: see wolfmesa arena --help")
    stacks = [[name.strip() for name in each.split("+")] for each in options.defences or USUAL]
    study = arena_study(stacks, arena=arena, **keys, **settings)
    carry_out(study, Path(options.out or "results/arena"), options)
