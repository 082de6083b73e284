"""`wolfmesa transcripts`"""

import json
import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

import wolfmesa
from wolfmesa.cli.parser import settings_from
from wolfmesa.errors import BadInput, EpisodeFailed
from wolfmesa.files import to_csv, write_whole
from wolfmesa.llm.cache import Exchange, open_cache
from wolfmesa.parameters import DEFAULT_SEED, check_seed, resolve


def main(options: Namespace) -> None:
    file, settings = Path(options.file), settings_from(options)
    if file.suffix.lower() not in (".jsonl", ".csv"):
        raise BadInput(f"{file} is not allowed: give a name that ends in .jsonl or .csv")
    if file.exists():
        raise BadInput(f"{file} exists, and would be lost: name a new file")
    if options.seed is None and settings.keys() <= {"llm.cache"}:
        with open_cache(resolve(settings).llm.cache_file) as cache:
            exchanges = list(cache)
    else:
        exchanges = _of_episode(settings, DEFAULT_SEED if options.seed is None else options.seed)
    write_whole(file, _as_csv(exchanges) if file.suffix.lower() == ".csv" else _as_lines(exchanges))
    print(f"Wrote {len(exchanges):,} exchanges to {file}")


def _of_episode(settings: dict[str, Any], seed: int) -> list[Exchange]:
    """Found by replaying it, as far as it goes: a failed episode is the one most worth reading."""
    model = wolfmesa.WolfSociety(rng=check_seed(seed), **settings | {"llm.replay": True})
    if not model.parameters.llm.acts:
        raise BadInput("an episode with llm.mode = none has no transcript")
    try:
        model.run_for(model.parameters.days)
    except EpisodeFailed as failure:
        if not model.llm.transcript():
            raise
        print(f"The episode ends early: {failure}", file=sys.stderr)
    exchanges: list[Exchange] = model.llm.transcript()
    return exchanges


def _as_lines(exchanges: list[Exchange]) -> str:
    return "".join(json.dumps(exchange._asdict()) + "\n" for exchange in exchanges)


def _as_csv(exchanges: list[Exchange]) -> str:
    import pandas as pd

    return to_csv(pd.DataFrame(exchanges, columns=Exchange._fields))
