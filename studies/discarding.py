"""Taking what was deleted off the disk too."""

from django.core.files.storage import default_storage
from django.db import connection


def delete_files(names: list[str]) -> None:
    for name in names:
        default_storage.delete(name)


def delete_folder(folder: str) -> None:
    try:
        folders, files = default_storage.listdir(folder)
    except FileNotFoundError:
        return
    for name in folders:
        delete_folder(f"{folder}/{name}")
    delete_files([f"{folder}/{name}" for name in files])


def empty_journal() -> None:
    """SQLite's write-ahead log still holds the erased rows' old pages."""
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
