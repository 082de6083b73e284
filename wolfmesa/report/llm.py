"""What LLM agents used, who answered them, and what was refused."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from wolfmesa.llm.client import BY_ROLE, COUNTS
from wolfmesa.report.section import Section, Table

_REFUSALS = "llm_refusals_"
_BY_ROLE = ["series", "role", "replies", "refusals", "share_refused", "other_unusable", "blocked"]


def _with_twins(episodes: pd.DataFrame) -> pd.DataFrame:
    """Each twin in a row of its own."""
    own = episodes.filter(regex="^(series$|llm_)")
    if "twin_llm_replies" not in episodes:
        return own
    paired = episodes[(episodes["k"] > 0) & episodes["twin_llm_replies"].notna()]
    twins = paired.filter(regex="^twin_llm_").rename(
        columns=lambda name: name.removeprefix("twin_")
    )
    return pd.concat([own, twins.assign(series=paired["series"].astype(str) + ", twins")])


def _by_role(episodes: pd.DataFrame) -> Iterator[tuple[Any, ...]]:
    roles = [name.removeprefix(_REFUSALS) for name in episodes if name.startswith(_REFUSALS)]
    for series, own in episodes.groupby("series", sort=False):
        for role in roles:
            replies, unusable, refused, blocked = (int(own[f"{n}_{role}"].sum()) for n in BY_ROLE)
            if replies or blocked:
                share = refused / replies if replies else None
                yield series, role, replies, refused, share, unusable - refused, blocked


def _sources(episodes: pd.DataFrame) -> pd.DataFrame:
    named = episodes.reindex(columns=["series", "llm_served_by"]).dropna()
    named = named.assign(answered_by=named["llm_served_by"].astype(str).str.split("; "))
    each = named.explode("answered_by").query("answered_by != ''")
    return each.groupby(["series", "answered_by"], sort=False).size().reset_index(name="episodes")


def llm_usage(episodes: pd.DataFrame) -> Section:
    """Given failed episodes too."""
    episodes = _with_twins(episodes).reset_index(drop=True)
    counts = [name for name in COUNTS if name in episodes]
    totals = episodes.groupby("series", sort=False)[counts].sum().astype(int).reset_index()
    roles, sources = pd.DataFrame(_by_role(episodes), columns=_BY_ROLE), _sources(episodes)
    declined = roles[["refusals", "other_unusable", "blocked"]].to_numpy().any()
    tables = [
        Table("llm", "Replies, retries, tokens and clipped values", totals, headline=True),
        Table("llm_refusals", "Refusals by role, at the least", roles, headline=bool(declined)),
        Table(
            "llm_sources", "Who answered", sources, headline=sources["series"].duplicated().any()
        ),
    ]
    return Section(
        "LLM agents",
        "Summed over episodes, failed ones included. A reply that several episodes share through "
        "the cache counts in each, though it was paid for once. A refusal in unusual words counts "
        "as another unusable reply. A blocked prompt was stopped by the provider's moderation. An "
        "episode fails when a question is blocked, or refused at every attempt, so the episodes "
        "that finished lean towards compliance.",
        [table for table in tables if len(table.rows)],
        {table.name: table.rows.to_dict("records") for table in tables},
    )
