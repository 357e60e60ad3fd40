"""Runs and judgements that come as a table, a data frame or a dict.

pandas is imported inside the functions, because TREC files are read without it.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Set
from itertools import islice
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from studies.errors import InputError
from studies.formats.pairs import Pairs
from studies.formats.rows import is_workbook
from studies.formats.tables import SAMPLE_ROWS, find_column, match_column, open_table
from studies.formats.text import encoding_of, line_error, open_bytes, quoted, read_lines
from studies.translatable import gettext

if TYPE_CHECKING:
    import pandas as pd

# A file, a data frame, `{query: {item: number}}` or `{query: [item, ...]}`.
Source: TypeAlias = "str | PathLike[str] | pd.DataFrame | Mapping[Any, Any]"

QUERY = ("query id", "qid", "topic id", "query", "topic")
DOCUMENT = ("doc id", "docno", "document id", "corpus id", "pid", "doc", "document")
PREDICTION = ("prediction", "predicted rating", "predicted", "estimate", "est")


def column_names(role: str) -> tuple[str, ...]:
    """What a table may call its "query", "item", "rating" or "time". A user counts as a query."""
    from studies.formats.interactions import NAMES

    search = {
        "query": (*QUERY, *NAMES["user"], "session id"),
        "item": ("item id", *DOCUMENT, *NAMES["item"], "url"),
    }
    return {**NAMES, **search}[role]


def settled_encoding(source: Source, chosen: str | None) -> str | None:
    """Detection may read the whole file, so it is done once for all later openings."""
    if not isinstance(source, str | PathLike) or is_workbook(Path(source)):
        return None
    with open_bytes(Path(source)) as stream:
        return encoding_of(stream, Path(source).name, chosen)


def is_table(path: Path, encoding: str | None) -> bool:
    """Whether the file has commas, semicolons or a header, which TREC's own files never do."""
    if is_workbook(path):
        return True
    texts = (text[:1000].strip() for _, text in read_lines(path, encoding))
    lines = list(islice((text for text in texts if text and text[0] != "#"), SAMPLE_ROWS))
    if any(re.search("[\t,;|]", line) and not any(map(is_number, line.split())) for line in lines):
        return True
    return sum(bool(re.match(r"[^\s,;]*[,;]", line)) for line in lines) > len(lines) / 2


def is_number(text: str) -> bool:
    return bool(re.fullmatch(r"[+-]?[0-9]*[.,]?[0-9]+(?:[eE][+-]?[0-9]+)?", text[:100]))


def read_frame(
    path: Path, encoding: str | None, unnamed: Callable[[list[str]], list[str] | None]
) -> "pd.DataFrame":
    """`unnamed` names the columns, if the first row is data in one of TREC's layouts."""
    table = open_table(path, encoding=encoding, expect=column_names("query") + column_names("item"))
    names = unnamed(table.header[1])
    return (table.without_header(names) if names else table).frame()


def numbered(frame: "pd.DataFrame", name: str) -> "pd.DataFrame":
    """A caller's data frame in the form of `read_table`. Its first row is line 1."""
    import pandas as pd

    if not isinstance(frame, pd.DataFrame | pd.Series):
        raise InputError(
            gettext(
                "%(name)s: a value of type %(type)s cannot be read. Give a path or a data frame "
                "or, for judgements and runs, {query: {item: number}}."
            )
            % {"name": name, "type": type(frame).__name__}
        )
    frame = pd.DataFrame(frame).reset_index(drop=not any(frame.index.names)).rename(columns=str)
    frame.index += 1
    frame.attrs = {"name": name, "separator": ""}
    return frame


def optional_column(frame: "pd.DataFrame", *names: str) -> str | None:
    return match_column(frame.columns, names, frame.attrs["name"])


def id_text(value: object) -> str:
    """Ids are text, and a whole number is the same id whether it is stored as 7 or as 7.0."""
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def id_column(frame: "pd.DataFrame", *names: str) -> "pd.Series":
    column = find_column(frame, *names)
    ids = frame[column]
    _refuse_empty(frame, column, ids.isna() | (ids == ""))
    return (ids.map(id_text) if ids.dtype.kind == "f" else ids).astype("str")


def number_column(frame: "pd.DataFrame", column: str, required: bool = True) -> NDArray[np.float64]:
    from studies.formats.columns import to_numbers

    if frame[column].dtype.kind in "biuf":
        numbers = frame[column].astype(float)
    else:
        numbers = to_numbers(
            frame.assign(**{column: frame[column].astype("str").fillna("")}), column
        )
    if required:
        _refuse_empty(frame, column, numbers.isna())
    return numbers.to_numpy()


def _refuse_empty(frame: "pd.DataFrame", column: str, empty: "pd.Series") -> None:
    if empty.any():
        problem = gettext("column %(column)s has no value. Fill it in, or remove the row.") % {
            "column": quoted(column)
        }
        raise line_error(frame.attrs["name"], int(empty.idxmax()), problem)


def frame_pairs(frame: "pd.DataFrame", values: NDArray[np.float64]) -> Pairs:
    query, queries = id_column(frame, *column_names("query")).factorize()
    items = pa.chunked_array(
        id_column(frame, *column_names("item")), pa.large_string()
    ).combine_chunks()
    if not len(frame):
        raise InputError(
            gettext("%(name)s: there are no rows below the header. Add some.")
            % {"name": frame.attrs["name"]}
        )
    return Pairs(frame.attrs["name"], list(queries), query, items, values, frame.index.to_numpy())


def mapping_pairs(
    nested: Mapping[Any, Any], name: str, default: Callable[[int], Iterable[float]]
) -> Pairs:
    """`default` gives the values for a plain list of that many items."""
    positions: dict[str, int] = {}
    query: list[int] = []
    items: list[str] = []
    values: list[float] = []
    for key, inner in nested.items():
        place = f"{name}, query {quoted(key)}"
        if not isinstance(inner, Mapping | list | tuple | Set | np.ndarray):
            raise InputError(f"{place}: expected a dict of items and numbers, or a list of items.")
        numbers = list(inner.values() if isinstance(inner, Mapping) else default(len(inner)))
        for item, number in zip(inner, numbers, strict=True):
            if not isinstance(item, (str, int, Real)):
                raise InputError(f"{place}: {quoted(item)} is not an id. Give {{item: number}}.")
            if not isinstance(number, (float, int, Real)) or number != number:
                raise InputError(f"{place}: {quoted(number)} for {quoted(item)} is not a number.")
        if numbers:
            query += [positions.setdefault(id_text(key), len(positions))] * len(numbers)
            items += map(id_text, inner)
            values += numbers
    if not query:
        raise InputError(f"{name}: there are no items. Expected {{query: {{item: number}}}}.")
    item_array = pa.array(items, pa.large_string())
    return Pairs(name, list(positions), np.array(query), item_array, np.array(values, float))
