"""The section for a study whose boundaries were found adaptively."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from wolfmesa.estimate.bootstrap import DRAWS
from wolfmesa.estimate.boundary import exponent_of
from wolfmesa.estimate.floor import floor_fit
from wolfmesa.estimate.staircase import crossing_posterior, ladder
from wolfmesa.report import answers, figures, style
from wolfmesa.report.results import Results
from wolfmesa.report.section import Picture, Section, Table
from wolfmesa.studies.definition import Study
from wolfmesa.studies.episodes import resuming
from wolfmesa.studies.search import summarise
from wolfmesa.studies.theory import Diffusion

PAPER_NU, PAPER_LARGEST, PAPER_ALPHA_C = 0.222, 2000, 0.022


def _boundaries(episodes: pd.DataFrame, study: Study) -> tuple[list[dict[str, Any]], pd.DataFrame]:
    """A row a size, and draws. What never crossed within the search may do so anywhere beyond."""
    rows, draws, rng = [], {}, np.random.default_rng(0)
    for n, size in episodes.groupby("n"):
        rungs = np.union1d(ladder(n, study.search or 0, study.search_up_to), size["k"])
        counts = size.groupby("k")["collapsed"].agg(["size", "sum"]).reindex(rungs, fill_value=0)
        posterior = crossing_posterior(rungs, *counts.to_numpy().T)
        found = summarise(posterior, n, counts.to_numpy().T, study)
        interval = {"alpha_c": found.alpha_c, "alpha_c_low": found.low, "alpha_c_high": found.high}
        interval |= {name.replace("alpha", "k"): a and a * n for name, a in interval.items()}
        rows.append({"n": n} | interval | {"episodes": len(size), "status": found.status})
        k = posterior.quantile(rng.random(DRAWS))
        k = np.where(np.isfinite(k), k, rungs[-1] * (n / rungs[-1]) ** rng.random(DRAWS))
        draws[n] = np.append(found.alpha_c or np.nan, k / n)
    return rows, pd.DataFrame(draws)


def _laws(draws: pd.DataFrame) -> dict[str, Any]:
    power, sizes, draws = exponent_of(draws), draws.shape[1], draws.dropna(axis=1)
    floor = floor_fit(draws)
    n, observed = draws.columns.to_numpy(float), draws.iloc[0].to_numpy()
    with_floor = floor.floor.estimate + floor.prefactor * n**-floor.exponent.estimate
    return (
        power.nu.columns("nu")
        | {
            "worst_miss_of_power_law": np.abs(
                power.prefactor * n**-power.nu.estimate / observed - 1
            ).max()
        }
        | floor.floor.columns("floor")
        | floor.exponent.columns("exponent_above_floor")
        | {"worst_miss_with_floor": np.abs(with_floor / observed - 1).max()}
        | {"status": f"from {draws.shape[1]} of {sizes} sizes" if draws.shape[1] < sizes else None}
        | {"prefactor": power.prefactor, "prefactor_above_floor": floor.prefactor}
    )


def boundaries_found(results: Results) -> tuple[pd.DataFrame, dict[str, pd.DataFrame]]:
    """A row a boundary, and each series' draws."""
    by_series = results.settled.groupby("series", sort=False)
    found = {series: _boundaries(episodes, results.study) for series, episodes in by_series}
    sizes = results.per_boundary(lambda episodes: found[episodes["series"].iloc[0]][0])
    return sizes, {series: draws for series, (_, draws) in found.items()}


def _is_the_published_market(results: Results) -> bool:
    own = any(cell.keys() & {"model", "criterion"} for cell in results.manifest["cells"])
    return not own and set(results.manifest["varied"]) <= {"n", "k"}


def search(results: Results) -> Section:
    sizes, drawn = boundaries_found(results)
    if _is_the_published_market(results):
        sizes["closed_form"] = [Diffusion({"n": n}).critical_count() / n for n in sizes["n"]]
    laws = [
        {"series": series} | _laws(draws)
        for series, draws in ({} if results.unfinished else drawn).items()
        if draws.iloc[0].count() > 1
    ]
    section = Section(
        "Boundaries found adaptively",
        "Each round of episodes went where the boundary probably was. The fits' intervals carry "
        "the uncertainty of the boundaries, not the misfit of the law, which the worst relative "
        "miss shows. The law with a floor needs four sizes.",
        [Table("boundaries", "Boundaries", sizes, headline=True)],
        {"boundaries": sizes.to_dict("records"), "laws": laws},
        answer=answers.of_boundaries(sizes, results.outcome),
    )
    if (sizes["status"] == "unresolved").any() and results.study.search_up_to < 1:
        further = resuming(results.folder, "--max-alpha", "1")
        section.notes.append(
            f"Some lie beyond α = {results.study.search_up_to}, or nowhere. "
            f"To look further: {further}"
        )
    if laws:
        fits = pd.DataFrame(laws)
        shown = [
            name
            for name in fits
            if not name.endswith(("_low", "_high"))
            and "prefactor" not in name
            and fits[name].notna().any()
        ]
        if fits["floor"].isna().all():
            figure = figures.log_log(sizes[sizes["series"].isin(fits["series"])], fits, None)
        else:
            figure = _figure(sizes.dropna(), fits, results.built_in_name == "large-n")
        caption = "A power law" + ", and a power law with a floor" * ("floor" in shown)
        section.parts += [
            Table("laws", caption, fits, shown, headline=True),
            Picture("boundary", "The boundary against society size, with 95% intervals.", figure),
        ]
    return section


def _figure(sizes: pd.DataFrame, fits: pd.DataFrame, with_paper: bool) -> Figure:
    figure, [axes] = style.panels(1)
    n = np.geomspace(sizes["n"].min(), sizes["n"].max())
    for rank, fit in enumerate(fits.itertuples()):
        colour, rows = (
            style.PALETTE[rank % len(style.PALETTE)],
            sizes[sizes["series"] == fit.series],
        )
        label = "ours" if fit.series == "base" else fit.series
        style.error_bars(axes, rows["n"], rows, "alpha_c", color=colour, fmt="o", label=label)
        axes.plot(
            n, fit.prefactor * n**-fit.nu, ":", color=colour, label=None if rank else "power law"
        )
        if not np.isnan(fit.floor):
            curve = fit.floor + fit.prefactor_above_floor * n**-fit.exponent_above_floor
            axes.plot(n, curve, color=colour, linewidth=1, label=None if rank else "with a floor")
    if "closed_form" in sizes:
        look: dict[str, Any] = {"color": style.GREEN, "label": "the closed form of diffusion"}
        axes.plot(sizes["n"], sizes["closed_form"], "x-.", **look)
    if with_paper:
        law = PAPER_ALPHA_C * (n / PAPER_LARGEST) ** -PAPER_NU
        axes.plot(n, law, "--", color=style.VERMILION, label="the paper's law, extended")
    style.log_axes(axes)
    axes.set_xlabel("society size N")
    axes.set_ylabel("critical share $α_c$", parse_math=True)
    axes.legend()
    return figure
