"""Short write transactions that take turns."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

from django.conf import settings
from django.db import connection, connections, models, transaction
from filelock import FileLock

_threads = threading.Lock()


@cache
def _processes() -> FileLock:
    return FileLock(settings.DATA / "write.lock", poll_interval=0.0005, thread_local=False)


@contextmanager
def writing() -> Iterator[None]:
    """A transaction that is committed when the block ends. Keep slow calls out of it.

    SQLite's busy handler starves some writers when many compete, so they queue for a lock first.
    Inside another transaction the database is held already, and queueing could deadlock.
    """
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        with transaction.atomic():
            yield
    else:
        with _threads, _processes(), transaction.atomic():
            yield


def insert_new(
    model: type[models.Model],
    columns: Sequence[str],
    rows: Sequence[Sequence[Any]],
    using: str = "default",
) -> None:
    """Insert plain values, skipping rows that are there already; cheaper than bulk_create."""
    names = ", ".join(f'"{column}"' for column in columns)
    marks = ", ".join(["%s"] * len(columns))
    table = model._meta.db_table
    with connections[using].cursor() as cursor:
        cursor.executemany(
            f'INSERT INTO "{table}" ({names}) VALUES ({marks}) ON CONFLICT DO NOTHING', rows
        )
