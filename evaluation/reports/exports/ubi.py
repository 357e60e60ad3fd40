"""The log of the tasks as User Behavior Insights 1.3: queries.jsonl and events.jsonl in a zip."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import pandas as pd

from evaluation.reports.exports.csv_files import iso_times

# The others keep our names, which UBI allows.
ACTIONS = {"seen": "impression", "open": "click", "close": "dwell"}
LONGEST_MESSAGE = 1024


def write_ubi(
    path: Path, application: str, lists: Iterable[pd.DataFrame], events: Iterable[pd.DataFrame]
) -> None:
    encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
    files = {"queries.jsonl": map(_queries, lists), "events.jsonl": map(_events, events)}
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, chunks in files.items():
            with archive.open(name, "w", force_zip64=True) as out:
                for records in chunks:
                    lines = (encode({"application": application} | record) for record in records)
                    out.write("".join(f"{line}\n" for line in lines).encode())


def _rows(table: pd.DataFrame, columns: str) -> Iterator[tuple[Any, ...]]:
    """The timestamp and then these columns, with None for NaN."""
    cells = [table[name].to_numpy(object, na_value=None) for name in columns.split()]
    return zip(iso_times(table["at"]).to_pylist(), *cells, strict=True)


def _queries(lists: pd.DataFrame) -> Iterator[dict[str, Any]]:
    columns = "participant trial list query items task condition cause first_rank latency_ms error"
    for at, who, trial, number, query, items, *details in _rows(lists, columns):
        names = ("task", "condition", "cause", "first_rank", "response_ms", "error")
        yield {
            "query_id": f"{who}-{trial:.0f}-{number:.0f}",
            "client_id": who,
            "user_query": query,
            "timestamp": at,
            "query_response_hit_ids": items.split("\n") if items else [],
            "query_attributes": dict(zip(names, details, strict=True)),
        }


def _events(events: pd.DataFrame) -> Iterator[dict[str, Any]]:
    columns = "participant trial list kind item rank value text"
    for at, who, trial, number, kind, item, rank, value, text in _rows(events, columns):
        session = f"{who}-{trial:.0f}"
        record = {
            "action_name": ACTIONS.get(kind, kind),
            "client_id": who,
            "session_id": session,
            "timestamp": at,
        }
        if number is not None:
            record["query_id"] = f"{session}-{number:.0f}"
        if text:
            record["message"] = text[:LONGEST_MESSAGE]
        details: dict[str, Any] = {"object": {"object_id": item}} if item else {}
        if value is not None or kind in ("mark", "thumb"):
            details["dwell_ms" if kind == "close" else "value"] = value
        # UBI's attributes must have a position, so events without one keep theirs beside it.
        if rank is not None:
            record["event_attributes"] = details | {"position": {"ordinal": int(rank)}}
        elif details:
            record["details"] = details
        yield record
