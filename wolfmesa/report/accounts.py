"""The section on whom to watch and whom to protect, with the check of that advice."""

import pandas as pd

from wolfmesa import estimate
from wolfmesa.report import figures
from wolfmesa.report.answers import listed
from wolfmesa.report.results import Results
from wolfmesa.report.searches import boundaries_found
from wolfmesa.report.section import Picture, Section, Table
from wolfmesa.studies.accounts import ADVISED, AT_RANDOM, BY_FOLLOWERS, NOBODY, ranking_file

_SHOWN = 10


def _verdict(rows: pd.DataFrame, measure: str, higher_is_safer: bool) -> str:
    """A choice wins only if its whole interval lies beyond the other's."""
    ends = rows.set_index("series")[[f"{measure}_low", f"{measure}_high"]].astype(float)
    low, high = (ends.iloc[:, 0].fillna(1), ends.iloc[:, 1].fillna(1))
    if not higher_is_safer:
        low, high = -high, -low
    others = {
        NOBODY: "protecting nobody",
        AT_RANDOM: "choosing at random",
        BY_FOLLOWERS: "choosing by followers",
    }
    verdicts: dict[str, list[str]] = {}
    for series, words in others.items():
        how = "cannot be told from"
        if low[ADVISED] > high[series] or high[ADVISED] < low[series]:
            how = "does better than" if low[ADVISED] > high[series] else "does worse than"
        verdicts.setdefault(how, []).append(words)
    clauses = (f"{how} {listed(words, 'or')}" for how, words in verdicts.items())
    return f"protecting the advised accounts {', and '.join(clauses)}."


def accounts(results: Results) -> Section:
    section = Section(
        "The accounts, ranked",
        "An account's reach is the share of all accounts that it would reach as a lone bot: watch "
        "those that could reach most. Its relayed reach is the share that an attack reaches only "
        "through its relays: protect those that add most. A protected account relays nothing. "
        "Both figures come from the closed form of diffusion, and the check from simulation.",
    )
    firsts = []
    if (path := ranking_file(results.folder)).exists():
        ranking = pd.read_parquet(path)
        for whom, measure in (("watch", "reach"), ("protect", "reach_relayed")):
            top = ranking[ranking[measure] > 0].nsmallest(_SHOWN, f"{whom}_rank")
            shown = [f"{whom}_rank", "label", "followers", measure]
            section.parts.append(Table(whom, f"Whom to {whom}", top, shown, headline=True))
            firsts += [f"{whom} {label!r} first" for label in top["label"][:1]]
        section.files["accounts.csv"] = ranking
    count = len(results.study.variants[ADVISED]["defences.protected"])
    if results.study.search:
        rows, measure, label = boundaries_found(results)[0], "alpha_c", "critical share $α_c$"
        beyond = (rows["status"] == "unresolved") & rows["alpha_c_low"].isna()
        rows.loc[beyond, "alpha_c_low"] = highest = results.study.search_up_to
        rows.loc[beyond, "status"] = f"no α up to {highest} collapses"
        caption = f"The boundary, with {count:,} protected"
    else:
        measure, label = "q_peak", "peak diffusion q"
        rows = results.per_series(
            lambda episodes: [
                estimate.mean_of(episodes, measure).columns(measure)
                | {"collapsed": episodes["collapsed"].mean()}
            ]
        )
        caption = f"The attackers' reach, with {count:,} protected"
    section.parts += [
        Table("check", caption, rows.rename(columns={"series": "protected"}), headline=True),
        Picture(
            "check",
            f"{caption}. Lines are 95% intervals, and an arrow means beyond.",
            figures.forest(rows, {measure: label}),
        ),
    ]
    verdict = _verdict(rows, measure, higher_is_safer=bool(results.study.search))
    section.answer = f"The advice is to {listed(firsts)}; in" if firsts else "In"
    section.answer += f" simulations, {verdict}"
    section.summary["check"] = rows.to_dict("records")
    return section
