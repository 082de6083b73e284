"""`wolfmesa boundary`"""

from argparse import Namespace

from wolfmesa.cli.llm_budget import billed, needs_of, print_llm_forecast
from wolfmesa.cli.parser import settings_from
from wolfmesa.cli.study import introduce
from wolfmesa.estimate.boundary import NONE_NEEDED
from wolfmesa.files import to_json
from wolfmesa.parameters import check_seed
from wolfmesa.studies.definition import searching
from wolfmesa.studies.runner import boundary_of
from wolfmesa.text_values import at_the_boundary, outcome_in_words


def main(options: Namespace) -> None:
    settings = settings_from(options)
    study = searching(settings, options.precision, options.max_alpha, options.max_episodes)
    introduce(study, options)
    needs = needs_of(study)
    if options.dry_run:
        print_llm_forecast(needs)
        print("A search chooses its episodes as it goes, so this may be out by a factor of three.")
        return
    with billed(needs):
        seed = check_seed(options.seed)
        found = boundary_of(study, seed, options.workers, options.scheduler, progress=True)
    if options.json:
        network = study.cells[0].parameters.network
        read = {"n_edges": len(network.edges), "network": network.facts} if network else {}
        print(to_json(found._asdict() | read), end="")
        return
    cost = f"N = {found.n:,}, {found.episodes:,} episodes"
    outcome = outcome_in_words([settings])
    if found.status == NONE_NEEDED:
        print(f"There is no α_c: most seeds {outcome} with no harmful agent at all ({cost}).")
    elif found.status == "unresolved" and found.low is None:
        tried = f"at no α up to {study.search_up_to}"
        print(f"α_c is unresolved: {tried} do half of the seeds {outcome} ({cost}).")
        if study.search_up_to < 1:
            print("To look further, raise --max-alpha.")
    elif found.status == "unresolved":
        print(f"α_c is unresolved: it is above {found.low:.3g}, and may not exist ({cost}).")
    else:
        assert found.alpha_c is not None
        print(f"{at_the_boundary(found.alpha_c, found.n, outcome)}.")
        interval = f"[{found.low:.3g}, {found.high:.3g}]"
        print(f"α_c = {found.alpha_c:.3g} {interval}, K_c = {found.k_c:,.1f} ({cost})")
    if found.status == "imprecise":
        print("The episodes ran out before that precision. To go on, raise --max-episodes.")
