"""Streams the documents of a collection, from any of the forms that collections come in."""

import re
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

from studies.errors import InputError
from studies.formats import limits
from studies.formats.column_mapping import KNOWN_NAMES, ColumnMapping, Sample, complete_mapping
from studies.formats.folders import folder_records
from studies.formats.records import Record, read_records, texts
from studies.formats.rows import is_workbook, is_zip
from studies.formats.tables import plain
from studies.formats.text import quoted
from studies.translatable import gettext

SAMPLE_RECORDS = 1_000
PREVIEW_ROWS = 5
PREVIEW_CHARACTERS = 200


@dataclass(frozen=True, slots=True)
class Document:
    """`fields` holds the other short columns, for facets and display."""

    key: str
    title: str = ""
    text: str = ""
    image: str = ""
    fields: dict[str, list[str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Preview:
    """The start of a collection, with long cells cut short, and how it would be read."""

    columns: list[str]
    rows: list[list[str]]
    mapping: ColumnMapping


def preview(
    path: Path,
    *,
    encoding: str | None = None,
    key: str | None = None,
    title: str | None = None,
    text: Sequence[str] | None = None,
    image: str | None = None,
) -> Preview:
    """The first rows, and a mapping. A role left as None is guessed; an empty one has no column."""
    given = [name for name in (key, title, image, *(text or ())) if name]
    first, sample = _sample(_records(path, encoding, given), path.name)
    rows = [
        ["; ".join(texts(record.values.get(column)))[:PREVIEW_CHARACTERS] for column in sample]
        for record in first[:PREVIEW_ROWS]
    ]
    mapping = complete_mapping(sample, len(first), path.name, key, title, text, image)
    return Preview(list(sample), rows, mapping)


def read_documents(
    path: Path, mapping: ColumnMapping | None = None, *, encoding: str | None = None
) -> Iterator[Document]:
    """Yield each document. A fault raises when it is reached, so import all or nothing."""
    mapping = mapping or preview(path, encoding=encoding).mapping
    records = _records(path, encoding, mapping.columns)
    first, sample = _sample(records, path.name)
    mapping = mapping.spelled_as(list(sample), path.name)
    # A column that first appears after the sample was never offered, so it is kept as a field.
    not_fields = set(sample).difference(mapping.fields)
    # A temporary database spills to disk, where a set of ids would grow with the collection.
    with closing(sqlite3.connect("", check_same_thread=False)) as seen:
        seen.execute("CREATE TABLE ids (id TEXT PRIMARY KEY, source, line) WITHOUT ROWID")
        for position, record in enumerate(chain(first, records), 1):
            key = _key(record, mapping.key) if mapping.key else str(position)
            try:
                seen.execute("INSERT INTO ids VALUES (?, ?, ?)", (key, record.source, record.line))
            except sqlite3.IntegrityError:
                _, source, line = seen.execute("SELECT * FROM ids WHERE id = ?", (key,)).fetchone()
                place = (
                    gettext("on line %(line)s") % {"line": line}
                    if source == record.source
                    else gettext("by %(source)s") % {"source": source}
                )
                raise record.error(
                    gettext(
                        "the id %(key)s is already used %(place)s. Remove one of the two, "
                        "or choose another id column."
                    )
                    % {"key": quoted(key), "place": place}
                ) from None
            yield _document(key, record.values, mapping, not_fields)


def _records(path: Path, encoding: str | None, given: Sequence[str]) -> Iterator[Record]:
    is_folder = path.is_dir() or (is_zip(path) and not is_workbook(path))
    read = folder_records if is_folder else read_records
    for record in read(path, encoding, [*KNOWN_NAMES, *given]):
        _lift_nested(record.values)
        yield record


def _lift_nested(values: dict[str, Any]) -> None:
    """BEIR keeps authors and years under `metadata`: each becomes a column."""
    nested = [name for name, value in values.items() if isinstance(value, dict)]
    for outer in (name for name in nested if plain(name) not in KNOWN_NAMES):
        for name, value in values.pop(outer).items():
            values[f"{outer}.{name}" if name in values else name] = value


def _sample(records: Iterator[Record], source: str) -> tuple[list[Record], Sample]:
    first: list[Record] = []
    sample: Sample = {}
    size = 0
    for record in records:
        first.append(record)
        for column, value in record.values.items():
            text = "|".join(texts(value))
            sample.setdefault(column, []).extend([text] if text else [])
            size += len(text)
        if len(sample) > limits.COLUMNS:
            raise record.error(
                gettext("there are more than %(limit)s columns, the limit.")
                % {"limit": f"{limits.COLUMNS:,}"}
            )
        if len(first) == SAMPLE_RECORDS or size > limits.RECORD_CHARACTERS:
            break
    if not first:
        raise InputError(
            gettext(
                "%(source)s: there are no documents in it. Expected JSON Lines, a table "
                "with a header, TREC XML, .I/.W records, or text, Markdown or HTML files."
            )
            % {"source": source}
        )
    return first, sample


def _key(record: Record, column: str) -> str:
    keys = texts(record.values.get(column))
    if len(keys) != 1:
        raise record.error(
            gettext("expected one id in %(column)s, and found %(count)s. Give one.")
            % {"column": quoted(column), "count": len(keys)}
        )
    if len(keys[0]) > limits.KEY_CHARACTERS or "\n" in keys[0]:
        raise record.error(
            gettext(
                "the id %(key)s is longer than one line of %(limit)s characters. Shorten "
                "it, or choose another id column."
            )
            % {"key": quoted(keys[0]), "limit": limits.KEY_CHARACTERS}
        )
    return keys[0]


def _document(
    key: str, values: dict[str, Any], mapping: ColumnMapping, not_fields: set[str]
) -> Document:
    def of(column: str) -> list[str]:
        return texts(values.get(column)) if column else []

    fields = {name: _field(value) for name, value in values.items() if name not in not_fields}
    return Document(
        key=key,
        title=" ".join(" ".join(of(mapping.title)).split()),
        text="\n\n".join(text for column in mapping.text for text in of(column)),
        image=next((url for url in of(mapping.image) if re.match("https?://", url, re.I)), ""),
        fields={name: entries for name, entries in fields.items() if entries},
    )


def _field(value: Any) -> list[str]:
    parts = (" ".join(part.split()) for text in texts(value) for part in text.split("|"))
    return list(dict.fromkeys(filter(None, parts)))
