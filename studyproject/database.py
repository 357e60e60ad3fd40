"""Creating and migrating the database, which commands do for themselves."""

import secrets
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone
from filelock import FileLock


def prepare_database() -> None:
    with migration_lock():
        executor = MigrationExecutor(connection)
        if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
            return
        if connection.vendor == "sqlite" and executor.loader.applied_migrations:
            copy = settings.DATA / f"before-migration-{timezone.now():%Y%m%d-%H%M%S}.sqlite3"
            copy_sqlite(copy)
            print(f"Upgrading the database. A copy of it is in {copy}", file=sys.stderr)
        settings.DATA.chmod(0o700)
        call_command("migrate", verbosity=0, interactive=False)


@contextmanager
def migration_lock() -> Iterator[None]:
    if connection.vendor == "sqlite":
        with FileLock(settings.DATA / "migration.lock"):
            yield
        return
    # Other machines share the database but not the data folder.
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(hashtext('seeklab migration'))")
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(hashtext('seeklab migration'))")


def copy_sqlite(target: Path) -> None:
    """A consistent copy, even while others write."""
    connection.ensure_connection()
    with closing(sqlite3.connect(target)) as copy:
        connection.connection.backup(copy)


def create_first_administrator() -> str | None:
    """The new administrator's password, or None if there is an administrator already."""
    with migration_lock():
        if User.objects.filter(is_superuser=True).exists():
            return None
        password = secrets.token_urlsafe(12)
        User.objects.create_superuser("admin", password=password)
    return password
