"""Keeps users' text as text in the CSV files that we write."""

import re
from collections.abc import Iterable

FORMULA_START = re.compile(r"[=@\t\r]|[+-](?![0-9.]*$)")


def inert(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{text}" if FORMULA_START.match(text) else text


def inert_row(row: Iterable[object]) -> list[object]:
    return [inert(cell) if isinstance(cell, str) else cell for cell in row]
