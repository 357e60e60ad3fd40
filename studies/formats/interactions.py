"""Reads who rated, clicked or bought what, and when."""

from pathlib import Path

import pandas as pd

from studies.errors import InputError
from studies.formats.columns import refuse, to_numbers, to_times
from studies.formats.tables import match_column, open_table, require_column
from studies.translatable import gettext as _

NAMES = {
    "user": (
        *("user", "user id", "uid", "customer id", "customer", "visitor id", "reviewer id"),
        *("participant", "participant id"),
    ),
    "item": (
        *("item", "item id", "iid", "movie id", "movie", "product id", "product", "book id"),
        *("doc id", "document id", "article id", "track id", "artist id", "isbn", "asin"),
    ),
    "rating": ("rating", "ratings", "book rating", "score", "stars", "overall", "weight"),
    "time": ("time", "timestamp", "datetime", "date", "ts", "created at", "unix review time"),
}


def read_interactions(
    path: Path, *, encoding: str | None = None, columns: dict[str, str] | None = None
) -> pd.DataFrame:
    """`user` and `item` as text, with `rating` and `time` (UTC) if the file has them.

    The index is the line number. `columns` gives the file's name for any of the four, and
    `attrs["columns"]` records those that were used. With no header, they come in that order.
    """
    chosen = columns or {}
    names = {**NAMES, **{role: (name,) for role, name in chosen.items()}}
    table = open_table(path, encoding=encoding, expect=[n for ns in names.values() for n in ns])
    if not chosen and all(any(map(str.isdigit, cell)) for cell in table.header[1]):
        table = table.without_header(list(NAMES))
    used = {}
    for role, candidates in names.items():
        find = require_column if role in ("user", "item", *chosen) else match_column
        if column := find(table.columns, candidates, table.name):
            used[role] = column

    frame = table.frame()
    if frame.empty:
        raise InputError(
            _("%(name)s: there are no rows under the header. Add interactions.")
            % {"name": table.name}
        )
    if "date" in map(str.lower, frame.columns) and used.get("time", "").lower() == "time":
        day, clock = require_column(frame.columns, ["date"], table.name), frame[used["time"]]
        frame[used["time"]] = clock.mask(clock.str.match(r"\d\d?:"), frame[day] + " " + clock)
    interactions = pd.DataFrame({role: frame[used[role]] for role in ("user", "item")})
    for role in ("user", "item"):
        refuse(
            frame,
            used[role],
            interactions[role] == "",
            _("names no %(role)s. Remove the row.") % {"role": role},
        )
    if "rating" in used:
        interactions["rating"] = to_numbers(frame, used["rating"], required=True)
        problem = _("is too large for a rating. If these are times, name the column `time`.")
        refuse(frame, used["rating"], interactions["rating"] > 1e8, problem)
    if "time" in used:
        interactions["time"] = to_times(frame, used["time"], required=True)
    interactions.attrs = {"name": table.name, "columns": used}
    return interactions
