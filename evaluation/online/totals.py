"""From the events of some visitors to one row of totals for each who was exposed."""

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


def visitor_totals(events: pd.DataFrame, plan: Plan) -> pd.DataFrame:
    """`events` must hold all of each visitor's events. Their order must not depend on arrival."""
    running = np.zeros(len(events), bool)
    for start, end in plan.periods:
        running |= events["at"].between(start, end).to_numpy()
    events = events[running].sort_values(["visitor", "at"], kind="stable")
    exposures = events[events["arm"].notna()].groupby("visitor")
    visitors = exposures.agg(exposed_at=("at", "first"), arm=("arm", "first"))
    visitors["switched"] = exposures["arm"].nunique() > 1

    since = events["at"] - events["visitor"].map(visitors["exposed_at"])
    # What is tied to a list stands or falls with that list, even if its clock runs behind.
    follows_list = events["kind"].isin([Kind.SEEN, Kind.CLICK]) & (events["query"] != 0)
    earlier_lists = events.loc[(events["kind"] == Kind.QUERY) & (since < 0), LIST]
    events = events[(since < plan.window_seconds) & ((since >= 0) | follows_list)]
    of_kind = {kind: events[events["kind"] == kind] for kind in Kind}

    lists = _lists(of_kind[Kind.QUERY])
    clicks = _on_lists(of_kind[Kind.CLICK], lists)
    actions = of_kind[Kind.ACTION]
    acts = actions[actions["text"].isin([*ACTS, *plan.conversions])]
    conversions = actions[actions["text"].isin(plan.conversions)].groupby("visitor")["value"]
    dwells = of_kind[Kind.DWELL].dropna(subset="value")
    reported = pd.concat([lists[LIST], earlier_lists]).drop_duplicates()
    matched = of_kind[Kind.CLICK][LIST].merge(reported, how="left", indicator=True)
    sums = {
        **_query_sums(lists, clicks, acts[LIST].merge(lists[[*LIST, "search"]])["search"]),
        **_result_sums(_on_lists(of_kind[Kind.SEEN], lists[[*LIST, "search"]]), clicks),
        "response_ms": lists.groupby("visitor")["value"].sum(),
        "timed_lists": lists.groupby("visitor")["value"].count(),
        "conversions": conversions.size(),
        "conversion_value": conversions.sum(),
        "dwell_seconds": dwells.groupby("visitor")["value"].sum() / 1000,
        "dwells": dwells.drop_duplicates([*LIST, "items"]).groupby("visitor").size(),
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


def _lists(queries: pd.DataFrame) -> pd.DataFrame:
    """One row for each query id. `search` numbers the queries, which may have several lists."""
    # A server and a page may each report part of one list. The teams go with their own results.
    lists = (
        queries.sort_values("teams", key=pd.isna, kind="stable")
        .groupby(LIST, as_index=False)
        .agg(
            at=("at", "min"),
            listed=("items", "first"),
            owners=("teams", "first"),
            words=("text", "first"),
            value=("value", "first"),
        )
        .sort_values(["visitor", "at"], kind="stable", ignore_index=True)
    )
    before = lists.shift()
    typed = lists["words"] != ""
    follows = (lists["visitor"] == before["visitor"]) & typed
    gap, same = lists["at"] - before["at"], lists["words"] == before["words"]
    lists["search"] = (~(follows & same & (gap <= SAME_QUERY_SECONDS))).cumsum()
    lists["typed"] = typed
    typed_lists = lists[typed]
    following = typed_lists.shift(-1)
    lists["reformulated"] = (
        (following["visitor"] == typed_lists["visitor"])
        & (following["words"] != typed_lists["words"])
        & (following["at"] - typed_lists["at"] <= REFORMULATION_SECONDS)
    ).reindex(lists.index, fill_value=False)
    return lists


def _on_lists(events: pd.DataFrame, lists: pd.DataFrame) -> pd.DataFrame:
    """In time order. A result with no id is known by its rank."""
    joined = events[[*LIST, "items", "rank"]].merge(lists, on=LIST)
    joined["unnamed_rank"] = joined["rank"].where(joined["items"].isna(), 0)
    return joined


def _places(clicks: pd.DataFrame) -> pd.Series:
    """Where each clicked result stands in its list, from 1; NaN if it is not there."""
    pairs = zip(clicks["items"].tolist(), clicks["listed"].fillna("").tolist(), strict=True)
    found = ((item, listed.split("\n")) for item, listed in pairs)
    places = [items.index(item) + 1 if item in items else np.nan for item, items in found]
    return pd.Series(places, clicks.index, float)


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
    rank = first["rank"].fillna(_places(first[first["rank"].isna()]))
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
    result = ["visitor", "search", "items", "unnamed_rank"]
    clicked = clicks.loc[clicks["visitor"].isin(seen["visitor"]), result].drop_duplicates()
    either = pd.concat([seen[result], clicked]).drop_duplicates()
    return {
        "results_clicked": clicked.groupby("visitor").size(),
        "results_seen": either.groupby("visitor").size(),
    }


def _lead_of_b(clicks: pd.DataFrame) -> pd.Series:
    """B's wins less A's, for each visitor who clicked a result that a team owns."""
    clicks = clicks[clicks["owners"].notna()]
    places = _places(clicks).where(clicks["items"].notna(), clicks["rank"])
    clicks = clicks.assign(place=places).dropna(subset="place").drop_duplicates([*LIST, "place"])
    pairs = zip(clicks["owners"].tolist(), clicks["place"].astype(int).tolist(), strict=True)
    credit = [{"a": -1, "b": 1}.get(owners[place - 1 : place], np.nan) for owners, place in pairs]
    credited = clicks.assign(credit=np.array(credit, float)).dropna(subset="credit")
    return credited.groupby(LIST)["credit"].sum().clip(-1, 1).groupby("visitor").sum()
