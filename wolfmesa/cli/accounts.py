"""`wolfmesa accounts`"""

import sys
import warnings
from argparse import Namespace
from pathlib import Path

from wolfmesa.cli.parser import settings_from
from wolfmesa.cli.study import carry_out
from wolfmesa.engine.graphs import DroppedWarning
from wolfmesa.errors import BadInput
from wolfmesa.studies.accounts import checking, keep_ranking
from wolfmesa.studies.theory import rank_accounts


def main(options: Namespace) -> None:
    settings, folder = settings_from(options), Path(options.out or "results/accounts")
    if not 0.005 <= options.precision <= 0.5:
        raise BadInput(f"--precision {options.precision} is not allowed: give from 0.005 to 0.5")
    with warnings.catch_warnings(action="ignore", category=DroppedWarning):  # The study says it.
        ranking = rank_accounts(**settings)
    if not ranking["reach_relayed"].any():
        print("Protection cannot help here: this attack has no bot to relay.", file=sys.stderr)
    study = checking(ranking, settings, options.top, options.precision)
    study.cells  # noqa: B018  Checked before the folder is touched.
    keep_ranking(folder, ranking)
    carry_out(study, folder, options)
    print(f"Every account: {folder / 'tables' / 'accounts.csv'}")
