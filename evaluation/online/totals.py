"""From the events of some visitors to one row of totals for each who was exposed."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from evaluation.online.plan import Plan
from studies.formats.ubi import ANSWERS, Kind

# The columns of the log that are read, with their types.
EVENT_COLUMNS = {
    "visitor": "int64",
    "kind": "int8",
    "at": "float64",
    "arm": "float64",
    "query": "int64",
    "items": "str",
    "teams": "str",
    "rank": "float64",
    "value": "float64",
    "text": "str",
}
REFORMULATION_SECONDS = 120
# The same words again within this time are a reload or another page, not another query.
SAME_QUERY_SECONDS = 1_800
ACTS = ["add_to_cart", "watch", "purchase"]
LIST = ["visitor", "query"]
RESULT = ["items", "unnamed_rank"]


def visitor_totals(events: pd.DataFrame, plan: Plan) -> pd.DataFrame:
    """`events` must hold all of each visitor's events. Their order must not depend on arrival."""
    running = np.zeros(len(events), bool)
    for start, end in plan.periods:
        running |= events["at"].between(start, end).to_numpy()
    events = events[running].sort_values(["visitor", "at"], kind="stable", ignore_index=True)
    exposures = events.loc[events["arm"].notna(), ["visitor", "at", "arm"]].groupby("visitor")
    visitors = exposures.agg(exposed_at=("at", "first"), arm=("arm", "first"))
    visitors["switched"] = exposures["arm"].nunique() > 1

    since = events["at"] - events["visitor"].map(visitors["exposed_at"])
    # What is tied to a list stands or falls with that list, even if its clock runs behind.
    follows_list = events["kind"].isin([Kind.SEEN, Kind.CLICK]) & (events["query"] != 0)
    earlier_lists = events[(events["kind"] == Kind.QUERY) & (since < 0)]
    observed = (since < plan.window_seconds) & ((since >= 0) | follows_list)
    kinds = np.where(observed, events["kind"], -1)
    of_kind = {kind: events.take(np.flatnonzero(kinds == kind)) for kind in Kind}

    lists = _lists(of_kind[Kind.QUERY], earlier_lists)
    clicks = _on_lists(of_kind[Kind.CLICK], lists[[*LIST, "search", "listed", "owners"]])
    actions = of_kind[Kind.ACTION]
    acts = actions[actions["text"].isin([*ACTS, *plan.conversions])]
    conversions = actions[actions["text"].isin(plan.conversions)].groupby("visitor")["value"]
    dwells = of_kind[Kind.DWELL].dropna(subset="value")
    reported = pd.concat([lists[LIST], earlier_lists[LIST]]).drop_duplicates()
    matched = of_kind[Kind.CLICK][LIST].merge(reported, how="left", indicator=True)
    sums = {
        **_query_sums(lists, clicks, acts[LIST].merge(lists[[*LIST, "search"]])["search"]),
        **_result_sums(_on_lists(of_kind[Kind.SEEN], lists[[*LIST, "search"]]), clicks),
        "response_ms": lists.groupby("visitor")["value"].sum(),
        "timed_lists": lists.groupby("visitor")["value"].count(),
        "conversions": conversions.size(),
        "conversion_value": conversions.sum(),
        "dwell_seconds": dwells.groupby("visitor")["value"].sum() / 1000,
        "dwells": _identified(dwells).drop_duplicates([*LIST, *RESULT]).groupby("visitor").size(),
        "stray_clicks": matched[matched["_merge"] == "left_only"].groupby("visitor").size(),
    }
    answers = of_kind[Kind.ANSWER]
    return visitors.assign(
        **{name: total.reindex(visitors.index, fill_value=0) for name, total in sums.items()},
        **{
            question: answers[answers["text"] == question]
            .groupby("visitor")["value"]
            .first()
            .reindex(visitors.index)
            for question in ANSWERS
        },
        lead_of_b=_lead_of_b(clicks).reindex(visitors.index),
    )


def _lists(queries: pd.DataFrame, earlier: pd.DataFrame) -> pd.DataFrame:
    """One row for each query id. `search` numbers the queries, which may have several lists."""
    # A server and a page may each report part of one list, and the server's part may precede the
    # exposure: it then fills gaps, but makes no list by itself.
    parts = pd.concat([queries, earlier.assign(at=np.nan)])
    lists = (
        parts.assign(text=parts["text"].where(parts["text"] != ""))
        # The teams go with their own results.
        .sort_values("teams", key=pd.isna, kind="stable")
        .groupby(LIST, as_index=False)
        .agg(
            at=("at", "min"),
            listed=("items", "first"),
            owners=("teams", "first"),
            words=("text", "first"),
            value=("value", "first"),
        )
        .dropna(subset="at")
        .sort_values(["visitor", "at"], kind="stable", ignore_index=True)
    )
    lists["typed"] = lists["words"].notna()
    # A list with no words, such as a carousel, neither ends a query nor reformulates it.
    typed = lists.loc[lists["typed"], ["visitor", "at", "words"]]
    before = typed.shift()
    gap = (typed["at"] - before["at"]).where(typed["visitor"] == before["visitor"])
    same = typed["words"] == before["words"]
    own = lists.index.to_series()
    starts = own[typed.index].mask(same & (gap <= SAME_QUERY_SECONDS)).ffill()
    lists["search"] = starts.reindex(lists.index).fillna(own).astype("int64")
    reformulated = (~same & (gap <= REFORMULATION_SECONDS)).shift(-1, fill_value=False)
    lists["reformulated"] = reformulated.reindex(lists.index, fill_value=False)
    return lists


def _identified(events: pd.DataFrame) -> pd.DataFrame:
    """A result with no id is known by its rank."""
    unnamed_rank = events["rank"].where(events["items"].isna(), 0)
    return events[[*LIST, "items", "rank"]].assign(unnamed_rank=unnamed_rank)


def _on_lists(events: pd.DataFrame, lists: pd.DataFrame) -> pd.DataFrame:
    """In time order."""
    return _identified(events).merge(lists, on=LIST)


def _places(items: pd.Series, shown: Iterable[list[str]]) -> pd.Series:
    """Where each item stands among the results shown with it, from 1; NaN if it is not there."""
    pairs = zip(items.tolist(), shown, strict=True)
    places = [results.index(item) + 1 if item in results else np.nan for item, results in pairs]
    return pd.Series(places, items.index, float)


def _ranks_across_pages(items: pd.Series, lists: pd.DataFrame) -> pd.Series:
    """For items indexed by `search`. A further page's results follow those shown before it."""
    pages = lists[lists["search"].isin(items.index) & (lists["listed"].fillna("") != "")]
    joined: dict[int, list[str]] = {search: [] for search in items.index.tolist()}
    for search, listed in zip(pages["search"].tolist(), pages["listed"].tolist(), strict=True):
        joined[search].append(listed)
    shown = (list(dict.fromkeys("\n".join(listed).split("\n"))) for listed in joined.values())
    return _places(items, shown)


def _query_sums(
    lists: pd.DataFrame, clicks: pd.DataFrame, acted_on: pd.Series
) -> dict[str, pd.Series]:
    queries = lists.groupby("search").agg(
        visitor=("visitor", "first"),
        listed=("listed", "first"),
        typed=("typed", "first"),
        reformulated=("reformulated", "max"),
    )
    first = clicks.drop_duplicates("search").set_index("search")
    rank = first["rank"].fillna(
        _ranks_across_pages(first.loc[first["rank"].isna(), "items"], lists)
    )
    clicked = queries.index.isin(first.index)
    reciprocal = (1 / rank).reindex(queries.index, fill_value=0)
    counts = pd.DataFrame(
        {
            "queries": 1,
            "clicked_queries": clicked,
            "abandoned_queries": ~(clicked | queries.index.isin(acted_on)),
            "reciprocal_ranks": reciprocal,
            "ranked_queries": reciprocal.notna(),
            "listed_queries": queries["listed"].notna(),
            "empty_queries": queries["listed"] == "",
            "typed_queries": queries["typed"],
            "reformulated_queries": queries["reformulated"],
        }
    )
    return dict(counts.groupby(queries["visitor"]).sum().items())


def _result_sums(seen: pd.DataFrame, clicks: pd.DataFrame) -> dict[str, pd.Series]:
    """Only for visitors whose views are reported: for the rest every result seen is a click."""
    result = ["visitor", "search", *RESULT]
    clicked = clicks.loc[clicks["visitor"].isin(seen["visitor"]), result].drop_duplicates()
    either = pd.concat([seen[result], clicked]).drop_duplicates()
    return {
        "results_clicked": clicked.groupby("visitor").size(),
        "results_seen": either.groupby("visitor").size(),
    }


def _lead_of_b(clicks: pd.DataFrame) -> pd.Series:
    """B's wins less A's, for each visitor who clicked a result that a team owns."""
    clicks = clicks[clicks["owners"].notna()]
    shown = (listed.split("\n") for listed in clicks["listed"].tolist())
    places = _places(clicks["items"], shown).where(clicks["items"].notna(), clicks["rank"])
    clicks = clicks.assign(place=places).dropna(subset="place").drop_duplicates([*LIST, "place"])
    pairs = zip(clicks["owners"].tolist(), clicks["place"].astype(int).tolist(), strict=True)
    credit = [{"a": -1, "b": 1}.get(owners[place - 1 : place], np.nan) for owners, place in pairs]
    credited = clicks.assign(credit=np.array(credit, float)).dropna(subset="credit")
    return credited.groupby(LIST)["credit"].sum().clip(-1, 1).groupby("visitor").sum()
