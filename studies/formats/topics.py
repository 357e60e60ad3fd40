"""Reads topics (the queries of a test collection), and checks their ids against judgements."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from studies.errors import InputError
from studies.formats import limits
from studies.formats.records import Record, read_records, texts
from studies.formats.tables import match_column, require_column
from studies.formats.text import quoted
from studies.translatable import gettext as _

KEY_NAMES = ("query id", "qid", "topic id", "id", "num", "number", "topic number", "key")
DESCRIPTION_NAMES = ("description", "desc", "question")
TEXT_NAMES = ("query", "query text", "text", "title", "topic", *DESCRIPTION_NAMES)
NARRATIVE_NAMES = ("narrative", "narr")
# Classic TREC topics repeat each tag's name as a label.
LABELS = {"num": "Number:", "title": "Topic:", "desc": "Description:", "narr": "Narrative:"}


@dataclass(frozen=True)
class Topic:
    """`judgements` maps item ids to grades, for files that nest them inside their topics."""

    key: str
    text: str
    description: str = ""
    narrative: str = ""
    judgements: dict[str, int] = field(default_factory=dict)


def read_topics(path: Path, *, encoding: str | None = None) -> list[Topic]:
    """Topics in file order, from `id<TAB>text`, JSON, TREC, `.I/.W` or a table."""
    topics = []
    lines: dict[str, int] = {}
    roles: dict[tuple[str, ...], list[str | None]] = {}
    expect = (*KEY_NAMES, *TEXT_NAMES, *NARRATIVE_NAMES, "positives")
    for record in read_records(path, encoding, expect, phrases=True):
        columns = tuple(record.values)
        if columns not in roles:
            roles[columns] = _roles(record)
        key, text, description, narrative = (_value(record, name) for name in roles[columns])
        if not key or not (text or description):
            raise record.error(_("a topic needs an id and a text. Expected: id, a tab, the text."))
        if len(key) > limits.KEY_CHARACTERS:
            raise record.error(
                _("the id is longer than %(limit)s characters.") % {"limit": limits.KEY_CHARACTERS}
            )
        if key in lines:
            raise record.error(
                _("the topic id %(key)s is already used on line %(line)s. Change one.")
                % {"key": quoted(key), "line": lines[key]}
            )
        lines[key] = record.line
        topics.append(Topic(key, text or description, description, narrative, _positives(record)))
    if not topics:
        raise InputError(
            _("%(name)s: there are no topics in it. Expected: id, a tab, the text.")
            % {"name": path.name}
        )
    return topics


def _roles(record: Record) -> list[str | None]:
    place = _("%(source)s, line %(line)s") % {"source": record.source, "line": record.line}
    if len(record.values) == 1:
        raise record.error(_("a topic needs an id and a text. Expected: id, a tab, the text."))
    if list(record.values)[:2] == ["id", "column 2"] and len(record.values) > 2:
        raise record.error(_("with more than two columns, add a header that names id and query."))
    key = require_column(record.values, (*KEY_NAMES, "topic", "query"), place)
    others = [name for name in record.values if name != key]
    return [
        key,
        require_column(others, TEXT_NAMES, place),
        match_column(others, DESCRIPTION_NAMES, place),
        match_column(others, NARRATIVE_NAMES, place),
    ]


def _value(record: Record, column: str | None) -> str:
    if column is None:
        return ""
    text = " ".join(" ".join(texts(record.values[column])).split())
    is_element = isinstance(record.values[column], list)
    return text.removeprefix(LABELS.get(column, "")).strip() if is_element else text


def _positives(record: Record) -> dict[str, int]:
    positives: Any = record.values.get("positives") or []
    grades: dict[str, int] = {}
    for entry in positives if isinstance(positives, list) else [None]:
        judged = entry if isinstance(entry, dict) else {"id": entry}
        keys, grade = texts(judged.get("id")), str(judged.get("score", 1))
        if len(keys) != 1 or not re.fullmatch(r"-?[0-9]{1,9}(\.0*)?", grade):
            raise record.error(_('"positives" must be a list such as [{"id": "d1", "score": 2}].'))
        if grades.setdefault(keys[0], int(float(grade))) != int(float(grade)):
            raise record.error(
                _("the item %(key)s has two grades. Keep one.") % {"key": quoted(keys[0])}
            )
    return grades


def judged_by_position(topic_keys: Sequence[str], judged_keys: Iterable[str]) -> bool:
    """Whether judgements seem to number the topics 1, 2, 3… instead of using their ids.

    Cranfield's do. A join on the written ids then pairs topics with the wrong judgements,
    and raises no error. The sign is that positions account for every judged topic and ids do not.
    """
    judged = set(judged_keys)
    positions = {str(position) for position in range(1, len(topic_keys) + 1)}
    return judged <= positions and not judged <= set(topic_keys)


def numbered_by_position(topics: Iterable[Topic]) -> list[Topic]:
    """The same topics with the ids 1, 2, 3…"""
    return [replace(topic, key=str(position)) for position, topic in enumerate(topics, 1)]
