"""Splits delimited text or a workbook into rows of text cells, each with its line number."""

import csv
import datetime
import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from studies.errors import InputError
from studies.formats import limits
from studies.formats.notices import notify_line
from studies.formats.text import BLOCK, line_error, open_bytes, quoted, read_lines
from studies.translatable import gettext

Row = tuple[int, list[str]]

# In order of preference: a tab is rarely part of a value, and a comma often is.
SEPARATORS = ("\t", ";", ",", "::", "|")
SAMPLE_LINES = 200
SAMPLE_CHARACTERS = 50_000
ZIP_MARKS = (b"PK\x03\x04", b"PK\x05\x06")
ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)
XLS_MARK = b"\xd0\xcf\x11\xe0"
FILLED_CELL = re.compile(rb"""r=["']([A-Z]+)([0-9]{1,12})["'][^<>/]*>""")
EXCEL_SEPARATOR_LINE = re.compile(r'"?sep=.?"?\s*')
QUOTED_CELL = re.compile(r'"[^"]+"')

csv.field_size_limit(limits.RECORD_CHARACTERS)


def _mark(path: Path) -> bytes:
    with open_bytes(path) as stream:
        return stream.read(4)


def is_zip(path: Path) -> bool:
    """Whether this is a zip file, as a workbook also is."""
    return _mark(path) in ZIP_MARKS


def is_workbook(path: Path) -> bool:
    """Whether this is an xlsx file, whatever its name says.

    Other workbooks are refused, since the memory that they need cannot be told beforehand.
    """
    names = set()
    if is_zip(path):
        with open_zip(path) as archive:
            names = set(archive.namelist())
    if _mark(path) == XLS_MARK or names & {"mimetype", "xl/workbook.bin"}:
        raise InputError(
            gettext(
                "%(name)s: this is an xls, xlsb or ods file, another office file, or a "
                "workbook with a password. Save it as xlsx with no password, or as CSV."
            )
            % {"name": path.name}
        )
    return "xl/workbook.xml" in names


def open_zip(path: Path) -> zipfile.ZipFile:
    """Open a zip file whose content is within the limit. No member reads past its stated size."""
    try:
        archive = zipfile.ZipFile(path)
    except ZIP_FAULTS:
        raise InputError(
            gettext("%(name)s: the file is damaged, cut short or compressed twice. Save it again.")
            % {"name": path.name}
        ) from None
    limit = limits.unpacked_limit(path.stat().st_size)
    if sum(member.file_size for member in archive.infolist()) > limit:
        archive.close()
        raise InputError(
            gettext(
                "%(name)s: unpacks to more than %(limit)s MB, the limit for a compressed "
                "file of its size. Split it."
            )
            % {"name": path.name, "limit": f"{limit // limits.MB:,}"}
        )
    return archive


def workbook_sheets(path: Path) -> Iterator[tuple[str, Iterator[Row]]]:
    """The name and the rows of each visible sheet."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        _check_workbook_size(path)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(path.read_bytes()))
        for sheet in workbook.sheets_metadata:
            if sheet.visible == SheetVisibleEnum.Visible:
                cells = workbook.get_sheet_by_name(sheet.name, load_merged_cells=False)
                values = cells.to_python(skip_empty_area=False)
                rows = enumerate(([_cell_text(cell) for cell in row] for row in values), 1)
                yield sheet.name, (row for row in rows if any(row[1]))
    except (CalamineError, *ZIP_FAULTS) as error:
        raise InputError(
            gettext(
                "%(name)s: the workbook cannot be read (%(error)s). Save it again as xlsx or CSV."
            )
            % {"name": path.name, "error": error}
        ) from None


def _check_workbook_size(path: Path) -> None:
    with open_zip(path) as archive:
        size, cells = sum(member.file_size for member in archive.infolist()), 0
        if size <= limits.WORKBOOK_BYTES:
            sheets = [name for name in archive.namelist() if "sheet" in name.lower()]
            cells = max((_sheet_cells(archive, name) for name in sheets), default=0)
    if size > limits.WORKBOOK_BYTES or cells > limits.SHEET_CELLS:
        raise InputError(
            gettext(
                "%(name)s: passes the limit for a workbook of %(limit)s MB unpacked, or "
                "%(other_limit)s cells from A1 to a sheet's furthest value. Remove stray "
                "cells, or save it as CSV."
            )
            % {
                "name": path.name,
                "limit": limits.WORKBOOK_BYTES // limits.MB,
                "other_limit": f"{limits.SHEET_CELLS:,}",
            }
        )


def _sheet_cells(archive: zipfile.ZipFile, name: str) -> int:
    """A sheet is loaded as a full rectangle, so one stray cell far away can use up all memory."""
    columns, rows, block = {b""}, 0, b""
    with archive.open(name) as sheet:
        while following := sheet.read(BLOCK):
            block = block[-200:] + following
            for column, row in FILLED_CELL.findall(block):
                columns.add(column[:4])
                rows = max(rows, int(row))
    last = max(columns, key=lambda letters: (len(letters), letters))
    return rows * sum((letter - 64) * 26**place for place, letter in enumerate(reversed(last)))


def _cell_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime.date):
        return value.isoformat()
    return str(value).replace("\r\n", "\n").strip()


def _reader(lines: Iterable[str], separator: str, **options: Any) -> Any:
    if separator == "::":  # MovieLens
        lines, separator = (line.replace("::", "\t") for line in lines), "\t"
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, **options)


def find_separator(path: Path, encoding: str | None, is_header: Callable[[list[str]], bool]) -> str:
    """The separator that reveals a known header, or else gives the most rows of equal width."""
    lines = islice(read_lines(path, encoding), SAMPLE_LINES)
    sample = [line[:SAMPLE_CHARACTERS] for _, line in lines]

    def fit(separator: str) -> tuple[bool, int]:
        rows = [row for row in _reader(sample, separator) if len(row) > 1]
        widths = Counter(map(len, rows))
        return any(map(is_header, rows[:20])), max(widths.values(), default=0)

    best = max(SEPARATORS, key=fit)
    # In a table of one column, commas and semicolons are part of the text.
    return "\t" if not fit(best)[0] and is_header(sample[:1]) else best


def delimited_rows(
    path: Path, encoding: str | None, separator: str, phrases: bool
) -> Iterator[Row]:
    """The rows that are not empty, without the spaces around each cell.

    With `phrases` the cells are queries, whose meaning changes with their quotation marks.
    """
    lines = (line for _, line in read_lines(path, encoding))
    literal_quotes = separator in ("\t", "::") and (
        (phrases and _has_phrases(path, encoding)) or _quotes_are_text(path, encoding, separator)
    )
    quoting = csv.QUOTE_NONE if literal_quotes else csv.QUOTE_MINIMAL
    reader = _reader(lines, separator, quoting=quoting, strict=True)
    line = 1
    try:
        for raw in reader:
            if len(raw) > limits.COLUMNS:
                problem = gettext(
                    "there are more than %(limit)s columns, the limit. Remove some."
                ) % {"limit": f"{limits.COLUMNS:,}"}
                raise line_error(path.name, line, problem)
            cells = list(map(str.strip, raw))
            if any(cells) and not (line == 1 and EXCEL_SEPARATOR_LINE.fullmatch(cells[0])):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        raise line_error(
            path.name,
            line,
            gettext(
                "a quotation mark opens a cell but does not close at its end. Put the "
                'whole cell in quotation marks, and double those inside it ("").'
            ),
        ) from None


def _quotes_are_text(path: Path, encoding: str | None, separator: str) -> bool:
    """Spreadsheets quote tab-separated cells; in test collections a quotation mark is just text."""
    reader = _reader((line for _, line in read_lines(path, encoding)), separator, strict=True)
    line, stray, spreadsheet = 0, 0, False
    try:
        for cells in reader:
            line += 1
            if reader.line_num > line:
                if _holds_rows(cells):
                    stray = stray or line
                else:
                    spreadsheet = True
                line = reader.line_num
    except csv.Error:
        return True
    if stray:
        notice = (
            gettext("a cell in quotation marks holds lines that look like rows. It is one cell.")
            if spreadsheet
            else gettext(
                "a quotation mark closes only on a later line. The lines look like rows, so "
                "they are read as rows, and quotation marks as text."
            )
        )
        notify_line(path.name, stray, notice)
    return bool(stray) and not spreadsheet


def _holds_rows(cells: list[str]) -> bool:
    """Whether a row of several lines is rather several rows, between two stray quotation marks."""
    if not any("\t" in cell for cell in cells):
        return False
    first, *following = "\t".join(cells).split("\n")
    others = list(filter(str.strip, following))
    rows = sum(line[0] != "\t" and line.count("\t") == first.count("\t") for line in others)
    return rows > len(others) / 2


def _has_phrases(path: Path, encoding: str | None) -> bool:
    """Whether a cell has quotation marks that no spreadsheet would have added."""
    phrase = doubtful = None
    for number, line in read_lines(path, encoding):
        cells = list(filter(None, map(str.strip, line.split("\t"))))
        marked = list(filter(QUOTED_CELL.fullmatch, cells))
        if len(marked) == len(cells) > 1:  # Some programs quote everything, even names and ids.
            return False
        for cell in marked:
            if re.search("[,;]", cell):
                doubtful = doubtful or (number, cell)
            else:
                phrase = phrase or (number, cell)
    if first := phrase or doubtful:
        notice = (
            gettext("the quotation marks around %(cell)s are kept, so it is searched as a phrase.")
            if phrase
            else gettext(
                "the quotation marks around %(cell)s are taken for a spreadsheet's, and removed. "
                "For a phrase, write three at each end."
            )
        )
        notify_line(path.name, first[0], notice % {"cell": quoted(first[1][1:-1])})
    return bool(phrase)
