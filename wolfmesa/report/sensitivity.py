"""The section of a sensitivity analysis: SALib's indices for each outcome."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from wolfmesa.errors import BadInput, unknown
from wolfmesa.estimate.criterion import comparison
from wolfmesa.report import answers, figures
from wolfmesa.report.results import Results
from wolfmesa.report.section import Picture, Section, Table
from wolfmesa.studies.sensitivity import LEVELS

_RESAMPLES = 1000
_LEADING = 15
_MEASURES = {
    "morris": {"mu_star": "μ*: the mean size of the change"},
    "sobol": {"first_order": "share of the variance, alone", "total": "with its interactions"},
}
_TEXTS = {
    "morris": "Morris's screen moves one parameter at a time, along random paths through the "
    "ranges. μ* is the mean size of the change in the outcome, scaled to the whole range. μ is the "
    "mean with its sign, and σ the standard deviation. Where μ is small beside μ*, the direction "
    "depends on luck or on other parameters.",
    "sobol": "Sobol's indices are shares of the outcome's variance. The first-order index is what "
    "a parameter explains alone, and the total includes its interactions. The variance includes "
    "that between seeds, so the shares need not add up to 1.",
}


def _outcome(episodes: pd.DataFrame, outcome: str) -> Any:
    """Its mean at each point."""
    test = comparison(outcome)
    if test.field is None:
        values = test.met_by(episodes)
    elif test.field not in episodes:
        raise unknown("outcome", test.field, episodes)
    else:
        values = pd.to_numeric(episodes[test.field], errors="coerce")
    if undefined := values.isna().sum():
        raise BadInput(
            f"{outcome} is no number in {undefined:,} episodes: the episodes are kept, so choose "
            "another outcome, such as a comparison"
        )
    return values.astype(float).groupby(episodes["point"]).mean().to_numpy()


def _with_interval(name: str, value: Any, reach: Any) -> dict[str, Any]:
    return {
        name: value,
        f"{name}_low": np.maximum(value - reach, np.minimum(value, 0)),
        f"{name}_high": value + reach,
    }


def _indices(method: str, ranges: dict[str, Any], points: Any, outcome: Any) -> dict[str, Any]:
    from SALib.analyze import morris, sobol

    names = list(ranges)
    problem = {"num_vars": len(names), "names": names}
    if method == "morris":
        # SALib takes each move for the same share of the range, which a whole number's is not.
        moves = np.abs(np.diff(points.reshape(-1, len(names) + 1, len(names)), axis=1)).max((0, 1))
        scale = LEVELS / (2 * (LEVELS - 1)) * np.ptp(list(ranges.values()), axis=1) / moves
        found = morris.analyze(problem, points, outcome, _RESAMPLES, num_levels=LEVELS, seed=1)
        size, reach, mu, sigma = (
            scale * np.asarray(found[each]) for each in ("mu_star", "mu_star_conf", "mu", "sigma")
        )
        return _with_interval("mu_star", size, reach) | {"mu": mu, "sigma": sigma}
    with warnings.catch_warnings(action="ignore"):  # A resample of a rare event may be constant.
        found = sobol.analyze(problem, outcome, False, _RESAMPLES, seed=1)
    first = _with_interval("first_order", found["S1"], found["S1_conf"])
    return first | _with_interval("total", found["ST"], found["ST_conf"])


def sensitivity(results: Results) -> Section:
    design, ranges = results.study.sensitivity, results.manifest["ranges"]
    assert design
    points = np.array([cell["point"] for cell in results.manifest["cells"]], float)
    measures = _MEASURES[design.method]
    section = Section(
        "What the outcome depends on",
        f"{_TEXTS[design.method]} Brackets are 95% bootstrap intervals, over "
        f"{design.count:,} samples, each on seeds of its own.",
    )
    spans = {
        "parameter": list(ranges),
        "from": [r[0] for r in ranges.values()],
        "to": [r[1] for r in ranges.values()],
    }
    first = results.manifest["cells"][0]
    whole = [name for name, x in zip(ranges, first["point"], strict=True) if isinstance(x, int)]
    if whole and "model" in first:  # The market declares which of its parameters are whole.
        section.notes.append(
            f"Only whole numbers were tried for {', '.join(whole)}. For any number, give a range "
            "with a decimal point, as in 0.0:1.0."
        )
    tables, clauses = [], []
    for rank, outcome in enumerate(design.outcomes, 1):
        values = _outcome(results.episodes, outcome)
        if not np.ptp(values.reshape(design.count, -1), axis=1).any():
            section.notes.append(f"No parameter moved {outcome}: try other ranges, or another K.")
            clauses.append(f"no parameter moved {outcome}")
            continue
        table = pd.DataFrame(spans | _indices(design.method, ranges, points, values))
        table = table.sort_values(list(measures)[-1], ascending=False, kind="stable")
        acting = table[table[list(measures)[-1]] > 0]
        leading, name = acting[:_LEADING], f"sensitivity-{rank}"
        caption = f"{outcome}: {len(acting)} of {len(table)} parameters moved it"
        caption += f", and these {_LEADING} most" * (len(acting) > _LEADING)
        figure = figures.forest(leading.rename(columns={"parameter": "series"}), measures, outcome)
        section.parts += [
            Table(name, caption, leading, headline=True),
            Picture(name, f"What {outcome} depends on, with 95% intervals.", figure),
        ]
        clear = acting["parameter"][acting[f"{list(measures)[-1]}_low"] > 0]
        clauses.append(
            f"the largest clear effects on {outcome} come from {answers.listed(list(clear[:3]))}"
            if len(clear)
            else f"no parameter has a clear effect on {outcome}"
        )
        tables.append(table.assign(outcome=outcome)[["outcome", *table]])
    section.answer = f"In these samples, {'; '.join(clauses)}."
    if tables:
        every = pd.concat(tables)
        section.parts.append(Table("sensitivity", "Every parameter", every, folded=True))
    section.summary["sensitivity"] = [row for table in tables for row in table.to_dict("records")]
    return section
