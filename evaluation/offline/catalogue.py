"""The items that could be recommended, with the tags or vectors that say how alike they are."""

import re
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from evaluation.measures.discovery import Features
from studies.errors import InputError
from studies.formats import pair_tables as tables
from studies.formats.tables import read_table
from studies.formats.text import line_error, quoted
from studies.translatable import gettext as _

if TYPE_CHECKING:
    import pandas as pd

Catalogue: TypeAlias = "str | PathLike[str] | pd.DataFrame | Features"
TAGS = ("tags", "genres", "categories", "subjects", "tag", "genre", "category", "subject")
# How MovieLens says that a film has no genre.
NO_TAGS = ("", "(no genres listed)")


def load_catalogue(source: Catalogue) -> Features:
    """From a dict, or a table with a column of tags between | marks, or a column `vector`."""
    features = (
        {tables.id_text(item): value for item, value in source.items()}
        if isinstance(source, Mapping)
        else _from_table(source)
    )
    if not features:
        raise InputError(_("The catalogue has no items. Add some."))
    if any(isinstance(value, str) for value in features.values()):
        raise InputError(_('The catalogue gives a string as tags. Give a list, as in ["drama"].'))
    vectors = (v for v in features.values() if len(v) and not isinstance(next(iter(v)), str))
    if len(set(map(len, vectors))) > 1:
        raise InputError(_("The catalogue's vectors differ in length. Make them all the same."))
    return features


def _from_table(source: "str | PathLike[str] | pd.DataFrame") -> Features:
    names = (*tables.column_names("item"), "id", "key")
    if isinstance(source, str | PathLike):
        frame = read_table(Path(source), expect=names + TAGS)
    else:
        frame = tables.numbered(source, "catalogue")
    items = tables.id_column(frame, *names)
    for line, item in items[items.duplicated()].head(1).items():
        problem = _("the item %(item)s is listed twice. Keep one row, with | between its tags.") % {
            "item": quoted(item)
        }
        raise line_error(frame.attrs["name"], line, problem)
    if column := tables.optional_column(frame, "vector", "embedding"):
        vectors = (_vector(cell, frame.attrs["name"], line) for line, cell in frame[column].items())
        return dict(zip(items, vectors, strict=True))
    if column := tables.optional_column(frame, *TAGS):
        return dict(zip(items, map(_tags, frame[column].fillna("")), strict=True))
    return dict.fromkeys(items, ())


def _tags(cell: str | list[str]) -> list[str]:
    tags = re.split("[|;,]", cell) if isinstance(cell, str) else np.atleast_1d(cell)
    return [text for tag in tags if (text := str(tag).strip()) not in NO_TAGS]


def _vector(cell: str | list[float], name: str, line: int) -> list[float]:
    parts = cell.strip("[]").replace(", ", " ").split() if isinstance(cell, str) else cell
    try:
        return list(np.asarray_chkfinite(parts, float))
    except (TypeError, ValueError):
        problem = _("%(cell)s is not a vector. Write numbers between spaces, as in 0.5 1 0.") % {
            "cell": quoted(cell)
        }
        raise line_error(name, line, problem) from None
