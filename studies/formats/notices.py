"""What a reader left out or had to choose, on its way to whoever gave it the file."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from studies.formats.text import line_error

_collected: ContextVar[list[str]] = ContextVar("notices")


@contextmanager
def collected_notices() -> Iterator[list[str]]:
    """The notices of all that is read in this block, each once, for the caller to show."""
    token = _collected.set([])
    try:
        yield _collected.get()
    finally:
        _collected.reset(token)


def notify(message: str) -> None:
    """With nobody collecting, as in a script, the notice goes to standard error."""
    notices = _collected.get(None)
    if notices is None:
        logging.getLogger(__name__).warning(message)
    elif message not in notices:
        notices.append(message)


def notify_line(name: str, line: int, message: str) -> None:
    notify(str(line_error(name, line, message)))
