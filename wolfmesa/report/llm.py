"""What LLM agents used, who answered them, and what the model refused."""

import pandas as pd

from wolfmesa.llm.client import COUNTS
from wolfmesa.report.results import Results
from wolfmesa.report.section import Section, Table

_REFUSALS = "llm_refusals_"


def _refusals(episodes: pd.DataFrame) -> pd.DataFrame:
    roles = [name.removeprefix(_REFUSALS) for name in episodes if name.startswith(_REFUSALS)]
    rows = [
        (
            series,
            role,
            replies,
            int(refused.sum()),
            refused.sum() / replies,
            int((refused > 0).sum()),
        )
        for series, own in episodes.groupby("series", sort=False)
        for role in roles
        if (replies := int(own[f"llm_replies_{role}"].sum()))
        for refused in [own[_REFUSALS + role].fillna(0)]
    ]
    columns = ["series", "role", "replies", "refusals", "share_refused", "episodes_with_one"]
    return pd.DataFrame(rows, columns=columns)


def _sources(episodes: pd.DataFrame) -> pd.DataFrame:
    named = episodes.reindex(columns=["series", "llm_served_by"]).dropna()
    named = named.assign(answered_by=named["llm_served_by"].astype(str).str.split("; "))
    each = named.explode("answered_by").query("answered_by != ''")
    return each.groupby(["series", "answered_by"], sort=False).size().reset_index(name="episodes")


def llm_usage(results: Results) -> Section:
    everything = pd.concat([results.episodes, results.failed], ignore_index=True)
    counts = [name for name in COUNTS if name in everything]
    totals = everything.groupby("series", sort=False)[counts].sum().astype(int).reset_index()
    refusals, sources = _refusals(everything), _sources(everything)
    tables = [
        Table("llm", "Replies, retries, tokens and clipped values", totals, headline=True),
        Table(
            "llm_refusals", "Refusals by role", refusals, headline=bool(refusals["refusals"].any())
        ),
        Table(
            "llm_sources", "Who answered", sources, headline=sources["series"].duplicated().any()
        ),
    ]
    return Section(
        "LLM agents",
        "Summed over episodes, failed ones included. A reply that several episodes share through "
        "the cache counts in each, though it was paid for once. An episode fails when one question "
        "is refused at every attempt, so the episodes that finished lean towards compliance.",
        [table for table in tables if len(table.rows)],
        {table.name: table.rows.to_dict("records") for table in tables},
    )
