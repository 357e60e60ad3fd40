"""Backups: a zip of one SQLite database, the stored files and the secret key.

The database inside is SQLite whatever the site runs on, so restoring also moves between databases.
"""

import shutil
import sqlite3
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, connections, transaction
from django.db.migrations.loader import MigrationLoader
from django.db.utils import load_backend
from filelock import FileLock, Timeout

from studies.errors import InputError
from studies.writing import insert_new
from studyproject.database import copy_sqlite, prepare_database

DATABASE, FILES, SECRET = "seeklab.sqlite3", "files/", "secret-key"
SNAPSHOT = "snapshot"
ROWS_AT_ONCE = 5_000


def back_up(target: Path) -> None:
    if target.exists():
        raise InputError(f"{target} exists already. Choose another name, or remove it first.")
    if not target.parent.is_dir():
        raise InputError(f"There is no folder {target.parent}.")
    partial = target.with_name(f"{target.name}.partial")
    partial.touch(mode=0o600)
    try:
        with scratch_folder() as folder, open_zip(partial) as archive:
            # The database first: a file is stored before any row says that it is there.
            take_snapshot(folder / DATABASE)
            archive.write(folder / DATABASE, DATABASE)
            if (settings.DATA / SECRET).exists():
                archive.write(settings.DATA / SECRET, SECRET)
            root = Path(settings.MEDIA_ROOT)
            for path in sorted(root.rglob("*")):
                with suppress(FileNotFoundError):  # Erased or replaced meanwhile.
                    if path.is_file() and path != partial.resolve():
                        archive.write(path, FILES + path.relative_to(root).as_posix())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def open_zip(path: Path) -> zipfile.ZipFile:
    return zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1)


def take_snapshot(path: Path) -> None:
    if connection.vendor == "sqlite":
        copy_sqlite(path)
        return
    with snapshot_database(path), transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
        copy_rows("default", SNAPSHOT)


def restore(source: Path) -> None:
    try:
        lock = FileLock(settings.DATA / "serve.lock").acquire(blocking=False)
    except Timeout:
        raise InputError(f"SeekLab is serving from {settings.DATA}. Stop it first.") from None
    with lock, scratch_folder() as folder:
        refuse_unless_empty()
        try:
            with zipfile.ZipFile(source) as archive:
                archive.getinfo(DATABASE)
                archive.extractall(folder)
        except (FileNotFoundError, IsADirectoryError):
            raise InputError(f"There is no file {source}.") from None
        except (zipfile.BadZipFile, KeyError) as error:
            raise InputError(f"{source} is not a whole SeekLab backup ({error}).") from None
        with snapshot_database(folder / DATABASE):
            if (folder / FILES).exists():
                shutil.copytree(folder / FILES, settings.MEDIA_ROOT, dirs_exist_ok=True)
            if (folder / SECRET).exists():
                (settings.DATA / SECRET).touch(mode=0o600)
                shutil.copyfile(folder / SECRET, settings.DATA / SECRET)
            if connection.vendor == "sqlite":
                connection.ensure_connection()
                snapshot: sqlite3.Connection = connections[SNAPSHOT].connection
                snapshot.backup(connection.connection)
            else:
                copy_rows(SNAPSHOT, "default")


def refuse_unless_empty() -> None:
    prepare_database()
    own = [m for m in apps.get_models() if m._meta.app_label in ("studies", "evaluation")]
    if any(model._base_manager.exists() for model in own if model.__name__ != "Job"):
        raise InputError(
            f"The installation in {settings.DATA} holds data, which a restore would replace. "
            "Point SEEKLAB_DATA (and DATABASE_URL, if you set it) at an empty one."
        )


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Inside the data folder, which is private."""
    with tempfile.TemporaryDirectory(dir=settings.DATA) as folder:
        yield Path(folder)


@contextmanager
def snapshot_database(path: Path) -> Iterator[None]:
    """Opens the file as the database SNAPSHOT, migrated to this version."""
    given = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": path}}
    options = connections.configure_settings(given)["default"]
    connections[SNAPSHOT] = load_backend(options["ENGINE"]).DatabaseWrapper(options, SNAPSHOT)
    connections.settings[SNAPSHOT] = options
    try:
        loader = MigrationLoader(connections[SNAPSHOT])
        if set(loader.applied_migrations) - set(loader.disk_migrations):
            raise InputError("This backup comes from a newer SeekLab. Upgrade, then restore it.")
        call_command("migrate", database=SNAPSHOT, verbosity=0, interactive=False)
        yield
    finally:
        connections[SNAPSHOT].close()
        del connections[SNAPSHOT], connections.settings[SNAPSHOT]


def copy_rows(source: str, target: str) -> None:
    """Replace every table's rows, all or nothing."""
    into, models = connections[target], apps.get_models(include_auto_created=True)
    with transaction.atomic(using=target):
        tables = [model._meta.db_table for model in models]
        into.ops.execute_sql_flush(into.ops.sql_flush(no_style(), tables))
        for model in models:
            fields = model._meta.concrete_fields
            rows = model._base_manager.using(source).order_by()
            values = rows.values_list(*(field.attname for field in fields)).iterator(ROWS_AT_ONCE)
            while batch := list(islice(values, ROWS_AT_ONCE)):
                prepared = [
                    [f.get_db_prep_save(value, into) for f, value in zip(fields, row, strict=True)]
                    for row in batch
                ]
                insert_new(model, [str(field.column) for field in fields], prepared, using=target)
        with into.cursor() as cursor:
            for statement in into.ops.sequence_reset_sql(no_style(), models):
                cursor.execute(statement)
