"""The section on a grid's boundaries and their exponent."""

from typing import Any

import pandas as pd

from wolfmesa import estimate
from wolfmesa.estimate.boundary import ABOVE, BELOW, COARSE, RESOLVED, SHORT, Exponent
from wolfmesa.report import answers, figures
from wolfmesa.report.results import Results
from wolfmesa.report.section import Picture, Section, Table
from wolfmesa.studies.episodes import resuming

PAPER_BOUNDARY = {100: 0.047, 2000: 0.022}
_FAULTS = {COARSE: "too coarse", SHORT: "too short", ABOVE: "too short", BELOW: "too short"}
_MAX_NAMED = 6


def exponent_row(exponent: Exponent) -> dict[str, Any]:
    return (
        exponent.nu.columns("nu")
        | {"draws": exponent.nu.draws}
        | exponent.count_exponent.columns("count_exponent")
        | {"sizes": len(exponent.sizes), "prefactor": exponent.prefactor}
    )


def what_the_grid_lacks(sizes: pd.DataFrame) -> str:
    """In a sentence; nothing if no cell would help."""
    lacking = sizes[sizes["status"].isin(_FAULTS)]
    if len(lacking):
        lacking = lacking[lacking["add_k"].map(len) > 0]
    clauses = []
    for fault, rows in lacking.groupby(lacking["status"].map(_FAULTS)):
        places = [
            f"N = {row['n']:,}"
            + (f" of {row['series']}" if row.get("series", "base") != "base" else "")
            for row in rows.to_dict("records")
        ]
        more = f" and {len(places) - _MAX_NAMED} more" * (len(places) > _MAX_NAMED)
        clauses.append(f"{fault} at {'; '.join(places[:_MAX_NAMED])}{more}")
    return f"The grid is {', and '.join(clauses)}." if clauses else ""


def advice(results: Results) -> list[str]:
    sizes = results.boundaries
    if results.unfinished or not (lack := what_the_grid_lacks(sizes)):
        return []
    highest = max(
        k / n for n, counts in zip(sizes["n"], sizes["add_k"], strict=True) for k in (0, *counts)
    )
    further = ("--max-alpha", "1") * (highest > results.study.search_up_to)
    return [f"{lack} To add the missing cells: {resuming(results.folder, '--refine', *further)}"]


def boundary(results: Results) -> Section:
    sizes = results.boundaries
    paper = PAPER_BOUNDARY if results.built_in_name == "scaling" else None
    shown = ["series", "n", "alpha_c", "paper_alpha_c", "k_c"]
    shown += ["status"] * bool((sizes["status"] != RESOLVED).any())
    shown += ["k_below", "k_above", "width", "logistic_midpoint"]
    shown += ["second_crossing"] * bool(
        "second_crossing" in sizes and sizes["second_crossing"].any()
    )
    table = sizes.assign(paper_alpha_c=sizes["n"].map(paper)) if paper else sizes
    section = Section(
        "The collapse boundary",
        "α_c is the harmful share at which half of the seeds collapse, and K_c = N·α_c. It is "
        "interpolated where the curve first passes one half, and never beyond the grid. The width "
        "is the rise in α from p = 0.1 to 0.9. Brackets are 95% intervals, which allow for the "
        "seeds, and for what may lie between the grid's cells and beyond its ends.",
        [Table("boundaries", "Boundaries", table, shown, headline=True)],
        {"boundaries": sizes.to_dict("records")},
        notes=advice(results),
        answer=answers.of_boundaries(sizes, results.outcome),
    )
    if sizes["n"].nunique() > 1 and not results.unfinished:
        _add_exponents(section, results, paper)
    return section


def _add_exponents(section: Section, results: Results, paper: dict[int, float] | None) -> None:
    sizes = results.boundaries
    fits = {name: estimate.scaling_exponent(rows) for name, rows in results.series.items()}
    exponents = pd.DataFrame(
        {"series": name}
        | exponent_row(fits[name])
        | {"nu_logistic": estimate.logistic_exponent(own), "status": _status(fits[name], own)}
        for name, own in sizes.groupby("series", sort=False)
    )
    shown = ["series", "nu", "count_exponent", "nu_logistic"]
    shown += ["status"] * bool((exponents["status"] != RESOLVED).any())
    caption = "The exponent: α_c falls as N^(−ν), and K_c grows as N^(1−ν)"
    section.parts.append(Table("exponents", caption, exponents, shown, headline=True))
    section.summary["nu"] = next(iter(fits.values())).nu._asdict()
    section.summary["exponents"] = exponents.to_dict("records")
    if (sizes["alpha_c"] > 0).any() and len(fits) <= 14:
        caption = "The boundary against society size, with 95% intervals and the fitted power law."
        section.parts.append(Picture("boundary", caption, figures.log_log(sizes, exponents, paper)))


def _status(fit: Exponent, sizes: pd.DataFrame) -> str:
    if len(fit.sizes) < len(sizes):
        return f"from {len(fit.sizes)} of {len(sizes)} sizes"
    return next((status for status in sizes["status"] if status != RESOLVED), RESOLVED)
