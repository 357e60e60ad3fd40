"""Which columns of a collection are its id, title, text and picture."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from studies.errors import InputError
from studies.formats.tables import name_key, plain, require_column
from studies.formats.text import quoted
from studies.translatable import gettext as _

# The values that are not empty in each column, from the first records.
Sample = dict[str, list[str]]

KEY_NAMES = ("id", "docno", "docid", "documentid", "itemid", "key", "编号")
TITLE_NAMES = (
    *("title", "headline", "head", "hl", "name", "titel", "titre", "título"),
    *("题名", "正题名", "书名", "篇名", "片名", "标题", "题目", "图书名称", "名称"),
    *("題名", "書名", "標題"),
)
TEXT_NAMES = (
    *("text", "contents", "content", "body", "abstract", "description", "summary", "overview"),
    *("plot", "passage", "caption", "document", "synopsis", "正文", "内容", "摘要", "简介"),
    *("内容简介", "内容提要", "提要"),
)
# Short by nature, however long one file's values run.
FIELD_NAMES = (
    *("author", "authors", "bib", "byline", "year", "date", "genre", "genres", "subjects"),
    *("tags", "keywords", "category", "categories", "journal", "venue", "publisher", "url"),
    *("作者", "著者", "责任者", "出版社", "出版者", "出版年", "主题词", "关键词"),
    # A call number looks like an id, but volumes share one, and readers need to see it.
    *("索书号", "分类号"),
)
KNOWN_NAMES = (*KEY_NAMES, *TITLE_NAMES, *TEXT_NAMES, *FIELD_NAMES)
ID_LIKE = re.compile(r"(?:[a-z]I[dD]|(?i:[\W_](?:id|uid|key|no)|^(?:[pud]id|isbn|sku|asin|doi)))$")
IMAGE_NAME = re.compile(r"image|img|picture|photo|poster|thumb|cover|图片", re.I)
IMAGE_ADDRESS = re.compile(r"\.(?:jpe?g|png|gif|webp|avif|svg)(?:$|\?)", re.I)
SHORT_CHARACTERS = 100
PROSE_WORDS = 6


@dataclass(frozen=True)
class ColumnMapping:
    """The column or columns in each role. With no `key`, documents are numbered from 1."""

    key: str = ""
    title: str = ""
    text: tuple[str, ...] = ()
    image: str = ""
    fields: tuple[str, ...] = ()

    @property
    def columns(self) -> list[str]:
        return [n for n in (self.key, self.title, *self.text, self.image, *self.fields) if n]

    def describe(self) -> str:
        """One sentence that lets a researcher check the guess."""
        roles = {
            _("title"): [self.title],
            _("text"): self.text,
            _("picture"): [self.image],
            _("details"): self.fields,
        }
        parts = [
            _("Id from %(key)s") % {"key": quoted(self.key)}
            if self.key
            else _("Documents numbered from 1")
        ]
        parts += [
            _("%(role)s from %(names)s") % {"role": role, "names": ", ".join(map(quoted, names))}
            for role, names in roles.items()
            if any(names)
        ]
        return "; ".join(parts) + "."

    def spelled_as(self, columns: list[str], source: str) -> "ColumnMapping":
        """The same mapping in the file's spelling. A column that is not there is an error."""
        exact = set(columns)
        alike: dict[str, list[str]] = {}
        for column in columns:
            alike.setdefault(name_key(column), []).append(column)

        def spelled(name: str) -> str:
            return name and require_column(alike.get(plain(name), columns), [name], source)

        return ColumnMapping(
            spelled(self.key),
            spelled(self.title),
            tuple(map(spelled, self.text)),
            spelled(self.image),
            tuple(name if name in exact else spelled(name) for name in self.fields),
        )


def complete_mapping(
    sample: Sample,
    count: int,
    source: str,
    key: str | None,
    title: str | None,
    text: Sequence[str] | None,
    image: str | None,
) -> ColumnMapping:
    """Guess each role that is None from a sample of `count` records."""
    given = ColumnMapping(key or "", title or "", tuple(text or ()), image or "")
    given = given.spelled_as(list(sample), source)
    taken = set(given.columns)
    # Names such as ".X" are the classic form's citation lists and accession dates.
    free = {n: v for n, v in sample.items() if n not in taken and not n.startswith(".")}

    def take(name: str) -> str:
        free.pop(name, None)
        return name

    key = take(_key(free, count)) if key is None else given.key
    title = take(_title(free)) if title is None else given.title
    image = take(_image(free)) if image is None else given.image
    text = list(map(take, _text(free, bool(title)))) if text is None else given.text
    if not title and not text:
        raise InputError(
            _(
                "%(source)s: no column holds a title or text to search. Name one. The "
                "columns are %(names)s."
            )
            % {"source": source, "names": ", ".join(map(quoted, list(sample)[:30]))}
        )
    fields = [n for n, values in free.items() if plain(n) in FIELD_NAMES or not _is_long(values)]
    return ColumnMapping(key, title, tuple(text), image, tuple(fields))


def _key(free: Sample, count: int) -> str:
    def is_unique(name: str) -> bool:
        return len(set(free[name])) == count

    # A column that is plainly the id stays the id, so that a repeat is reported, not hidden.
    if named := [name for name in free if plain(name) in KEY_NAMES]:
        return next(filter(is_unique, named), named[0])
    id_like = [name for name in free if ID_LIKE.search(name)]
    if len(free) > 1 and plain(first := next(iter(free))) not in KNOWN_NAMES:
        values = free[first]
        is_code = all(re.fullmatch(r"[!-~]+", value) for value in values)
        if is_code and len(set(values)) > count / 2:
            id_like.append(first)
    nearly_unique = [name for name in id_like if len(set(free[name])) > count / 2]
    return next(filter(is_unique, id_like), next(iter(nearly_unique), ""))


def _title(free: Sample) -> str:
    exact = [name for wanted in TITLE_NAMES for name in free if plain(name) == wanted]
    ending = [name for name in free if re.search("title$|(product|item)name$", plain(name))]
    return min([*exact, *ending], key=lambda name: "title" not in plain(name), default="")


def _are_addresses(values: list[str]) -> bool:
    addresses = [value for value in values if re.match(r"https?://\S+$", value, re.I)]
    return len(addresses) > len(values) / 2


def _image(free: Sample) -> str:
    for name, values in free.items():
        if _are_addresses(values) and (IMAGE_NAME.search(name) or IMAGE_ADDRESS.search(values[0])):
            return name
    return ""


def _is_long(values: list[str]) -> bool:
    if not values or _are_addresses(values):
        return False
    return fmean(len(part) for value in values for part in value.split("|")) > SHORT_CHARACTERS


def _is_prose(values: list[str]) -> bool:
    # Two Chinese characters make about one word.
    words = [
        len(re.findall(r"[\u3400-\u9fff]{2}|[^\s\u3400-\u9fff]+", value.partition("|")[0][:500]))
        for value in values
    ]
    return _is_long(values) or (bool(words) and fmean(words) >= PROSE_WORDS)


def _text(free: Sample, has_title: bool) -> list[str]:
    open_names = [name for name in free if plain(name) not in FIELD_NAMES]
    text = [name for name in open_names if plain(name) in TEXT_NAMES or _is_prose(free[name])]
    if text or has_title:
        return text
    return [name for name in open_names if any(map(str.isalpha, "".join(free[name])))]
