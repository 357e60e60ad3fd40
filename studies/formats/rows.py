"""Splits delimited text or a workbook into rows of text cells, each with its line number."""

import csv
import datetime
import io
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

from studies.errors import InputError
from studies.formats import limits
from studies.formats.text import line_error, open_bytes, read_lines

Row = tuple[int, list[str]]

# In order of preference: a tab is rarely part of a value, and a comma often is.
SEPARATORS = "\t;,|"
SAMPLE_LINES = 200
ZIP_MARKS = (b"PK\x03\x04", b"PK\x05\x06")
XLS_MARK = b"\xd0\xcf\x11\xe0"
EXCEL_SEPARATOR_LINE = re.compile(r'"?sep=.?"?\s*')

csv.field_size_limit(limits.RECORD_CHARACTERS)


def _mark(path: Path) -> bytes:
    with open_bytes(path) as stream:
        return stream.read(4)


def is_zip(path: Path) -> bool:
    """Whether this is a zip file, as most workbooks also are."""
    return _mark(path) in ZIP_MARKS


def is_workbook(path: Path) -> bool:
    """Whether this is an xlsx, xls or ods file, whatever its name says."""
    if not is_zip(path):
        return _mark(path) == XLS_MARK
    with open_zip(path) as archive:
        return any(name.startswith(("xl/workbook.", "mimetype")) for name in archive.namelist())


def open_zip(path: Path) -> zipfile.ZipFile:
    """Open a zip file whose content is within the limit. No member reads past its stated size."""
    try:
        archive = zipfile.ZipFile(path)
    except zipfile.BadZipFile:
        raise InputError(
            f"{path.name}: the file is damaged, cut short or compressed twice. Save it again."
        ) from None
    limit = limits.unpacked_limit(path.stat().st_size)
    if sum(member.file_size for member in archive.infolist()) > limit:
        archive.close()
        raise InputError(
            f"{path.name}: unpacks to more than {limit // limits.MB:,} MB, the limit for a "
            "compressed file of its size. Split it."
        )
    return archive


def workbook_sheets(path: Path) -> Iterator[tuple[str, Iterator[Row]]]:
    """The name and the rows of each visible sheet."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    size = path.stat().st_size
    if is_zip(path):
        with open_zip(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
    if size > limits.WORKBOOK_BYTES:
        raise InputError(
            f"{path.name}: holds more than {limits.WORKBOOK_BYTES // limits.MB} MB, the limit "
            "for a workbook. Save it as CSV."
        )
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(path.read_bytes()))
        for sheet in workbook.sheets_metadata:
            if sheet.visible == SheetVisibleEnum.Visible:
                values = workbook.get_sheet_by_name(sheet.name).to_python(skip_empty_area=False)
                rows = enumerate(([_cell_text(cell) for cell in row] for row in values), 1)
                yield sheet.name, (row for row in rows if any(row[1]))
    except CalamineError as error:
        raise InputError(
            f"{path.name}: the workbook cannot be read ({error}). Save it again as xlsx or CSV."
        ) from None


def _cell_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime.date):
        return value.isoformat()
    return str(value).replace("\r\n", "\n").strip()


def find_separator(path: Path, encoding: str | None, is_header: Callable[[list[str]], bool]) -> str:
    """The separator that reveals a known header, or else gives the most rows of equal width."""
    sample = []
    size = 0
    for _, line in islice(read_lines(path, encoding), SAMPLE_LINES):
        sample.append(line)
        size += len(line)
        if size > limits.MB and len(sample) > 5:
            break

    def fit(separator: str) -> tuple[bool, int]:
        rows = [row for row in csv.reader(sample, delimiter=separator) if len(row) > 1]
        widths = Counter(map(len, rows))
        return any(map(is_header, rows[:20])), max(widths.values(), default=0)

    return max(SEPARATORS, key=fit)


def delimited_rows(path: Path, encoding: str | None, separator: str) -> Iterator[Row]:
    """The rows that are not empty, without the spaces around each cell."""
    lines = (line for _, line in read_lines(path, encoding))
    literal_quotes = separator == "\t" and not _quotes_pair_up(path, encoding)
    reader = csv.reader(
        lines,
        delimiter=separator,
        quoting=csv.QUOTE_NONE if literal_quotes else csv.QUOTE_MINIMAL,
        skipinitialspace=True,
        strict=True,
    )
    line = 1
    try:
        for raw in reader:
            cells = list(map(str.strip, raw))
            if any(cells) and not (line == 1 and EXCEL_SEPARATOR_LINE.fullmatch(cells[0])):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        raise line_error(
            path.name,
            line,
            "a quotation mark opens a cell but does not close at its end. Put the whole cell "
            'in quotation marks, and double those inside it ("").',
        ) from None


def _quotes_pair_up(path: Path, encoding: str | None) -> bool:
    """Spreadsheets quote tab-separated cells; in test collections a quotation mark is just text."""
    lines = (line for _, line in read_lines(path, encoding))
    try:
        for _ in csv.reader(lines, delimiter="\t", skipinitialspace=True, strict=True):
            pass
    except csv.Error:
        return False
    return True
