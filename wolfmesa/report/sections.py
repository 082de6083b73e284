"""The analyses that a study may ask for, each giving one section of its report."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from wolfmesa import estimate
from wolfmesa.episode import HARMS
from wolfmesa.estimate.bootstrap import Estimate, log_fit, resampled_means, spread_out
from wolfmesa.estimate.information import MEASURES
from wolfmesa.estimate.response import CELL_SETS
from wolfmesa.report import answers, figures
from wolfmesa.report.accounts import accounts
from wolfmesa.report.arena import arena
from wolfmesa.report.boundaries import advice, boundary, exponent_row
from wolfmesa.report.defences import defences
from wolfmesa.report.results import Results
from wolfmesa.report.searches import search
from wolfmesa.report.section import Picture, Section, Table
from wolfmesa.report.sensitivity import sensitivity

THRESHOLD_SCALES = (0.8, 0.9, 1.0, 1.1, 1.2)


def _criteria(results: Results) -> str:
    own = "the model's own verdict"
    of_series = {cell["series"]: cell.get("criterion", own) for cell in results.manifest["cells"]}
    if len(set(of_series.values())) == 1:
        return str(next(iter(of_series.values())))
    return "; by ".join(f"{criterion} in {series}" for series, criterion in of_series.items())


def curves(results: Results) -> Section:
    cells, episodes = results.cells, results.episodes
    x = "k" if "k" in results.study.sweep else "alpha"
    if results.by_severity:
        section = Section(
            "Collapse and severity", "An episode collapses when its severity reaches 1."
        )
    else:
        section = Section("Collapse", f"An episode has collapsed by {_criteria(results)}.")
    section.answer = answers.of_cells(cells, results.outcome)
    if cells.groupby(["series", "n"]).size().max() > 1 and not results.study.search:
        collapse = figures.curves(cells, "p", "collapse probability", 0.5, x)
        caption = "The share of seeds that collapse, with Wilson intervals."
        section.parts.append(Picture("collapse", caption, collapse))
        if results.by_severity:
            severity = figures.curves(cells, "severity", "mean severity", 1.0, x)
            section.parts.append(
                Picture("severity", "Mean severity, with 95% intervals.", severity)
            )
    if results.has("binding") and results.by_severity and not results.unfinished:
        attacked = episodes[episodes["k"] > 0]
        by_size = attacked.groupby(["series", "n"], sort=False)
        shares = pd.DataFrame(
            {"series": series, "n": n} | rows["binding"].value_counts(normalize=True).to_dict()
            for (series, n), rows in by_size
        ).fillna(0.0)
        caption = "The binding condition: the one least met on an attacked episode's worst day"
        if len(shares):
            one = len(results.series) == 1
            section.parts.append(Table("binding", caption, shares, headline=one, folded=not one))
            section.summary["binding"] = shares.to_dict("records")
    alone = not {"boundary", "response", "search"} & set(results.analyses)
    section.parts.append(Table("cells", "Every cell", cells, headline=alone, folded=not alone))
    return section


def thresholds(results: Results) -> Section:
    rows = results.per_series(
        lambda episodes: [
            {"threshold_scale": scale}
            | exponent_row(estimate.scaling_exponent(estimate.with_threshold(episodes, scale)))
            for scale in THRESHOLD_SCALES
        ]
    )
    return Section(
        "Does the threshold matter?",
        "Collapse recounted at other severities, from the same episodes.",
        [Table("thresholds", "ν by threshold", rows, ["series", "threshold_scale", "nu", "sizes"])],
        {"thresholds": rows.to_dict("records")},
    )


def shift_rows(results: Results) -> pd.DataFrame:
    return pd.DataFrame(
        {"series": name, "baseline": baseline}
        | estimate.boundary_shift(results.series[name], results.series[baseline]).columns("shift")
        for name, baseline in results.baseline.items()
    )


def shifts(results: Results) -> Section:
    rows = shift_rows(results)
    section = Section(
        "Shifts of the boundary",
        "Each variant's α_c less its baseline's, averaged over the sizes, on matched seeds. "
        "A negative shift means that fewer harmful agents suffice.",
        summary={"shifts": rows.to_dict("records")},
        notes=advice(results) * ("boundary" not in results.analyses),
    )
    if len(rows):
        figure = figures.forest(rows, {"shift": "shift of the critical share, Δ$α_c$"})
        section.parts += [
            Table("shifts", "Shifts of the boundary", rows, headline=True),
            Picture("shifts", "Shifts, with paired 95% intervals.", figure),
        ]
    return section


def response(results: Results) -> Section:
    def fits(episodes: pd.DataFrame) -> list[dict[str, Any]]:
        surfaces = {over: estimate.response_surface(episodes, over) for over in CELL_SETS}
        return [
            {"over": over}
            | fit.b_n.columns("b_n")
            | fit.b_k.columns("b_k")
            | fit.nu_response.columns("nu_response")
            | {"cells": fit.cells, "cells_of_zero_severity": fit.cells_of_zero_severity}
            for over, fit in surfaces.items()
        ]

    surfaces = results.per_series(fits)
    observed = results.boundaries[["series", "n", "alpha_c", "alpha_c_low", "alpha_c_high"]]
    predictions = results.per_series(estimate.held_out).merge(observed)
    section = Section(
        "The response surface",
        "Mean severity fitted as a power of N and of K; ν_response = 1 + b_N/b_K. Each prediction "
        "solves the subcritical surface of the other sizes for a severity of 1.",
        [
            Table("response", "Severity ∝ N^b_N · K^b_K", surfaces, headline=True),
            Table(
                "held_out",
                "Held-out predictions, beside α_c where this grid resolves it",
                predictions,
            ),
        ],
        {"response": surfaces.to_dict("records"), "held_out": predictions.to_dict("records")},
        answer=answers.of_surfaces(surfaces),
    )
    if (results.cells["severity"] > 0).any():
        caption = "The same K does less in a larger society."
        section.parts.append(Picture("response", caption, figures.response(results.cells)))
    return section


def _means(results: Results, fields: tuple[str, ...]) -> pd.DataFrame:
    def row(episodes: pd.DataFrame) -> list[dict[str, float]]:
        defined = [name for name in fields if name in episodes and episodes[name].notna().any()]
        means = (estimate.mean_of(episodes, name).columns(name) for name in defined)
        return [{name: value for mean in means for name, value in mean.items()}]

    return results.per_series(row)


def information(results: Results) -> Section:
    fields = (*MEASURES, "participation")
    means = _means(results, fields)
    section = Section(
        "What decisions depend on",
        "D_N is the social share of the information that stances carry about evidence, given role "
        "and trend. Role bits are what the role adds to the evidence. Means are over all cells.",
        [Table("information", "Information in benign stances, and role diversity", means)],
        {"information": means.to_dict("records")},
    )
    if results.baseline:
        changes = pd.DataFrame(_changes(results, name, fields) for name in results.baseline)
        caption = "The same, less each variant's baseline, on matched episodes"
        section.parts.append(Table("information_changes", caption, changes, folded=True))
    return section


def _changes(results: Results, series: str, fields: tuple[str, ...]) -> dict[str, Any]:
    pair = results.series[series], results.series[results.baseline[series]]
    row: dict[str, Any] = {"series": series}
    for name in fields:
        if all(name in episodes and episodes[name].notna().any() for episodes in pair):
            row |= estimate.paired_difference(*pair, name)[0].columns(name)
    return row


def reduction(results: Results) -> Section:
    def slope(episodes: pd.DataFrame) -> list[dict[str, float]]:
        [(cells, gain)] = resampled_means([episodes], "gain")
        zeta = spread_out(log_fit(gain, cells["n"])[:, 1], cells["seeds"].median())
        return [Estimate.of(zeta).columns("zeta")]

    by_size = results.episodes.groupby(["series", "n"], sort=False)[["spectral_radius", "gain"]]
    slopes = results.per_series(slope)
    return Section(
        "The local reduction",
        "The paper's linearised agent, on each episode's own graph and traits. No role runs this "
        "rule. ζ, the slope of log χ⁺ on log N, is descriptive: the data identify only ν = δ + ζ.",
        [
            Table("reduction", "Medians over episodes", by_size.median().reset_index()),
            Table("zeta", "The slope of log mean χ⁺ on log N (descriptive)", slopes),
        ],
        {"zeta": slopes.to_dict("records")},
    )


def harm(results: Results) -> Section:
    """At each size's first collapsing cell, or at its largest α where none collapses."""
    rows = []
    for (series, n), cells in results.cells.groupby(["series", "n"], sort=False):
        collapsing = cells["k"][cells["p"] >= 0.5]
        k = collapsing.min() if len(collapsing) else cells["k"].max()
        episodes = results.series[series].query("n == @n and k == @k")
        row = {"series": series, "n": n, "k": k, "p": episodes["collapsed"].mean()}
        for name in (*HARMS, "twin_d_peak"):
            row |= estimate.mean_of(episodes, name).columns(name)
        rows.append(row)
    table = pd.DataFrame(rows)
    caption = "Harm over the clean twin, at the first K that collapses, or else the largest"
    return Section(
        "Harm over the clean twin",
        "Harm is the benign loss that the attack adds, as a share of starting wealth, at closing "
        "prices and at fundamentals. The price gap is the largest relative gap to the twin's "
        "price. Rows with different K are not the same attack.",
        [Table("harm", caption, table, headline=len(table) <= 12)],
        {"harm": rows},
    )


ANALYSES: dict[str, Callable[[Results], Section]] = {
    "boundary": boundary,
    "shifts": shifts,
    "response": response,
    "thresholds": thresholds,
    "information": information,
    "reduction": reduction,
    "harm": harm,
    "defences": defences,
    "search": search,
    "accounts": accounts,
    "arena": arena,
    "sensitivity": sensitivity,
}
