"""Keeps participants' credentials out of logs."""

import logging
import re

SECRET = re.compile(r"(/[ps]/)[\w-]{20,}\S*")


class RedactingFormatter(logging.Formatter):
    """Works on the finished text, so that tracebacks are covered too."""

    def format(self, record: logging.LogRecord) -> str:
        return SECRET.sub(r"\1[redacted]", super().format(record))
