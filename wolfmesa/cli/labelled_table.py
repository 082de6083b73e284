"""`wolfmesa labelled-table`"""

from argparse import Namespace
from pathlib import Path

from wolfmesa.cli.parser import say_what_was_read, settings_from
from wolfmesa.errors import BadInput
from wolfmesa.files import to_csv, write_whole
from wolfmesa.parameters import Parameters
from wolfmesa.studies.arena_design import ARENA_SIZE
from wolfmesa.studies.training import labelled_table


def main(options: Namespace) -> None:
    path, settings = Path(options.file), settings_from(options)
    if path.exists():
        raise BadInput(f"{path} exists: name a new file")
    if path.suffix.lower() != ".csv":
        raise BadInput(f"{path} is not allowed: name a .csv file")
    if clash := settings.keys() & {"episodes", "first_seed"}:
        raise BadInput(f"{min(clash)} is no parameter: see wolfmesa labelled-table --help")
    say_what_was_read([Parameters(**settings)] if "network" in settings else [])
    size = {} if "network" in settings else {"n": ARENA_SIZE}
    table = labelled_table(episodes=options.episodes, **size | settings)
    write_whole(path, to_csv(table))
    print(f"{path}: {len(table):,} rows, {table['harmful'].sum():,} of them of harmful accounts")
