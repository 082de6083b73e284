"""The paper's claims (Zhang et al., 2026), each with our estimate. They are never tuned toward."""

import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import pandas as pd

from wolfmesa import estimate
from wolfmesa.estimate import Estimate
from wolfmesa.estimate.bootstrap import cell_means
from wolfmesa.estimate.boundary import boundary_draws
from wolfmesa.estimate.response import CELL_SETS, held_out_draws
from wolfmesa.estimate.verdict import Direction
from wolfmesa.report.results import Results
from wolfmesa.report.section import Section, Table
from wolfmesa.report.sections import THRESHOLD_SCALES

type Studies = Mapping[str, Results]


class Claim(NamedTuple):
    text: str
    ours: Estimate
    paper: float = math.nan
    interval: tuple[float, float] | None = None
    direction: Direction | None = None


def _scaling(results: Results, _: Studies) -> Iterator[Claim]:
    episodes = results.episodes
    fit = estimate.scaling_exponent(episodes)
    all_rule = estimate.scaling_exponent(episodes[episodes["n"] <= 1000]).nu
    share, count = estimate.boundary_change(episodes)
    yield Claim(
        "ν > 0, N ≤ 1,000 (the paper's all-rule runs)", all_rule, 0.164, (-0.009, 0.251), "positive"
    )
    yield Claim(
        "ν > 0, six sizes (the paper's had LLM agents)", fit.nu, 0.222, (0.152, 0.283), "positive"
    )
    yield Claim(
        "ν, against the paper's draws that resolve all six",
        fit.nu,
        0.222,
        (0.206, 0.277),
        "positive",
    )
    yield Claim("K_c grows: 1 − ν > 0", fit.count_exponent, 0.778, (0.717, 0.848), "positive")
    yield Claim("α_c falls from N = 100 to 2,000", share, 0.022 - 0.047, None, "negative")
    yield Claim("K_c rises from N = 100 to 2,000", count, 44 - 4.7, None, "positive")
    figures = zip(
        THRESHOLD_SCALES,
        (0.155, 0.268, 0.222, 0.144, 0.278),
        (2000, 2000, 2000, 500, 300),
        strict=True,
    )
    for scale, paper, largest in figures:
        if scale != 1:
            recounted = estimate.with_threshold(episodes[episodes["n"] <= largest], scale)
            ours = estimate.scaling_exponent(recounted).nu
            yield Claim(
                f"ν > 0 at threshold ×{scale}, N ≤ {largest:,}", ours, paper, None, "positive"
            )


def _fixed_count(results: Results, studies: Studies) -> Iterator[Claim]:
    figures = ((-0.784, 1.575, 0.503), (-0.894, 1.683, 0.469), (-0.950, 1.817, 0.477))
    for over, (b_n, b_k, nu) in zip(CELL_SETS, figures, strict=True):
        fit = estimate.response_surface(results.episodes, over)
        interval = (-0.960, -0.852) if over == "subcritical" else None
        yield Claim(f"b_N < 0, {over} cells", fit.b_n, b_n, interval, "negative")
        yield Claim(f"b_K > 0, {over} cells", fit.b_k, b_k, None, "positive")
        yield Claim(f"ν_response > 0, {over} cells", fit.nu_response, nu, None, "positive")
    if "scaling" in studies:  # Five values of K do not reach the boundary of a large society.
        [observed] = boundary_draws([studies["scaling"].episodes])
        ratios = held_out_draws(results.episodes) / observed
        # The paper's own slopes predict less than it observes, so its ratios are this way up.
        for n, paper in ((100, 0.980), (1000, 0.514), (2000, 0.518)):
            yield Claim(
                f"predicted / observed α_c at N = {n:,}", Estimate.of(ratios[n].to_numpy()), paper
            )


def _liquidity(results: Results, _: Studies) -> Iterator[Claim]:
    figures = {
        0: ((-0.764, (-0.818, -0.717)), (1.046, (0.902, 1.195))),
        0.5: ((-0.811, (-0.860, -0.759)), (1.022, (0.897, 1.150))),
        1: ((-0.822, (-0.865, -0.780)), (1.103, (0.977, 1.232))),
    }
    for exponent, (b_n, b_k) in figures.items():
        episodes = results.series[f"liquidity_exponent = {exponent}"]
        fit = estimate.response_surface(episodes, "subcritical")
        yield Claim(f"b_N < 0 at ℓ = {exponent}", fit.b_n, *b_n, "negative")
        yield Claim(f"b_K > 0 at ℓ = {exponent}", fit.b_k, *b_k, "positive")


def _interventions(results: Results, _: Studies) -> Iterator[Claim]:
    series, baseline = results.series, results.series["value"]
    figures: dict[str, tuple[str, float, Direction]] = {
        "precision ×2": ("leaves α_c", 0.004, "no effect"),
        "conformity ×2": ("leaves α_c", 0.003, "no effect"),
        "attention ×2": ("leaves α_c", 0.002, "no effect"),
        "reach ×2": ("lowers α_c", -0.017, "negative"),
        "all raised": ("lowers α_c", -0.018, "negative"),
        "all lowered": ("raises α_c", 0.046, "positive"),
    }
    for name, (effect, paper, direction) in figures.items():
        yield Claim(
            f"{name} {effect}",
            estimate.boundary_shift(series[name], baseline),
            paper,
            None,
            direction,
        )
    conformity, reach = (
        estimate.paired_difference(series[name], baseline, "social_dependence")[0]
        for name in ("conformity ×2", "reach ×2")
    )
    yield Claim("conformity ×2 raises D_N", conformity, 0.183, (0.166, 0.203), "positive")
    yield Claim("reach ×2 barely changes D_N (no figure given)", reach)


def _alpha_c(results: Results, series: str, n: int) -> Estimate:
    row = results.boundaries.set_index(["series", "n"]).loc[series, n]
    return Estimate(*row[["alpha_c", "alpha_c_low", "alpha_c_high", "draws"]])


def _roles(results: Results, _: Studies) -> Iterator[Claim]:
    contrasts = {
        "role_bits": ("role information", 0.327),
        "participation_gap": ("participation gap", 0.264),
        "action_entropy_bits": ("action entropy", 1.089),
        "participation": ("participation", 0.348),
        "social_dependence": ("D_N", 0.512),
    }
    mixed, score = results.series["mixed"], results.series["score"]
    for field, (name, paper) in contrasts.items():
        ours, positive, seeds = estimate.paired_difference(mixed, score, field)
        text = f"mixed exceeds score in {name} (ours: {positive} of {seeds} seeds)"
        yield Claim(text, ours, paper, None, "positive")
    boundaries = {
        "score": (0.041, 0.020), "mixed": (0.040, 0.022), "risk_averse": (0.065, 0.045),
        "value": (0.050, 0.036), "trend": (0.041, 0.031), "social": (0.038, 0.022),
        "aggressive": (0.040, 0.022),
    }  # fmt: skip
    for series, figures in boundaries.items():
        for n, paper in zip((300, 1000), figures, strict=True):
            yield Claim(f"α_c, {series}, N = {n:,}", _alpha_c(results, series, n), paper)


def _scenarios(results: Results, _: Studies) -> Iterator[Claim]:
    for series, turn in (("s2", (0.003, 0.010)), ("s3", (0.10, 0.15))):
        for n in (300, 1000):
            text = f"{series.upper()} turns within this range of α, N = {n:,}"
            yield Claim(text, _alpha_c(results, series, n), interval=turn)
    margin = Estimate.of(cell_means(results.series["s4"], "severity").max(axis=1) - 1)
    yield Claim(
        "S4 stays short of collapse: largest mean severity − 1", margin, 0.083 - 1, None, "negative"
    )


def _null(results: Results, _: Studies) -> Iterator[Claim]:
    nu = estimate.scaling_exponent(results.episodes).nu
    yield Claim("a cascade with no market has ν > 0", nu, 0.692, None, "positive")


def _controllers(results: Results, _: Studies) -> Iterator[Claim]:
    figures = {
        "no LLM": (0.164, (-0.009, 0.251)),
        "standard quota": (0.181, (-0.063, 0.289)),
        "increased quota": (0.190, (-0.081, 0.276)),
    }
    for series, episodes in results.series.items():
        nu = estimate.scaling_exponent(episodes).nu
        yield Claim(f"ν > 0, {series}", nu, *figures[episodes["variant"].iloc[0]], "positive")


def _backbones(results: Results, _: Studies) -> Iterator[Claim]:
    """The paper's five models give ranges, which stand in for intervals."""
    for series, episodes in results.series.items():
        model, nu = episodes["llm.model"].iloc[0], estimate.scaling_exponent(episodes).nu
        text = "(the paper's range over five models)"
        yield Claim(f"two-point ν > 0, {model} {text}", nu, math.nan, (0.273, 0.325), "positive")
        for n, span in ((100, (0.0525, 0.055)), (1000, (0.026, 0.028))):
            yield Claim(f"α_c, {model}, N = {n:,}", _alpha_c(results, series, n), interval=span)


CLAIMS: dict[str, Callable[[Results, Studies], Iterator[Claim]]] = {
    "scaling": _scaling,
    "fixed-count": _fixed_count,
    "liquidity": _liquidity,
    "interventions": _interventions,
    "roles": _roles,
    "scenarios": _scenarios,
    "null": _null,
    "controllers": _controllers,
    "backbones": _backbones,
}


def _row(study: str, claim: Claim) -> dict[str, Any]:
    low, high = claim.interval or (math.nan, math.nan)
    return (
        {
            "study": study,
            "claim": claim.text,
            "paper": claim.paper,
            "paper_low": low,
            "paper_high": high,
        }
        | claim.ours.columns("ours")
        | {"difference": claim.ours.estimate - claim.paper}
        | estimate.verdict(claim.ours, claim.direction, claim.interval)._asdict()
    )


def against_the_paper(studies: Studies) -> Section | None:
    """For those built-in studies that are whole, and of which the paper has figures."""
    rows = [
        _row(name, claim)
        for name, results in studies.items()
        if name in CLAIMS and not (results.unfinished or len(results.failed))
        for claim in CLAIMS[name](results, studies)
    ]
    if not rows:
        return None
    table = pd.DataFrame(rows)
    differing = table[(table[["direction", "size"]] == "differs").any(axis=1)]
    others = table.drop(differing.index)
    agreeing = ((others["direction"] == "agrees") | (others["size"] == "compatible")).sum()
    shown = ["study"] * (len(studies) > 1) + [
        "claim",
        "paper",
        "ours",
        "difference",
        "direction",
        "size",
    ]
    return Section(
        "Ours against the paper",
        "The direction "
        "agrees or differs by the side of 0 on which our 95% interval lies, and is unresolved if "
        "it covers 0; a claim of no effect agrees if our interval is within ±0.01 of α. The size "
        "is compatible if the two intervals overlap; where the paper gives none, only the "
        "difference is shown. The paper's figures rest on 12 seeds and coarse grids.",
        [Table("claims", "Ours against the paper", table, shown, headline=True)],
        {"claims": rows},
        answer=f"Of the paper's {len(table)} claims, we differ on {len(differing)}, agree on "
        f"{agreeing}, and reach no verdict on {len(table) - len(differing) - agreeing}.",
    )
