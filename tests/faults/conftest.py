import os
import shutil
from urllib.parse import urlsplit
from uuid import uuid4

import pytest

from tests.fixtures.installation import Installation


@pytest.fixture(scope="session")
def demo_backup(tmp_path_factory):
    """The backup of a demo, and its exports."""
    folder = tmp_path_factory.mktemp("demo")
    demo = Installation(folder / "data")
    demo.run("demo", "--participants", 6, "--no-serve", "--out", folder / "out")
    demo.run("backup", folder / "backup.zip")
    shutil.rmtree(demo.folder)
    return folder / "backup.zip", folder / "out"


@pytest.fixture
def postgres():
    """The address of a new, empty database on the server that DATABASE_URL names."""
    import psycopg

    server, name = os.environ["DATABASE_URL"], f"test_{uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
        yield urlsplit(server)._replace(path=f"/{name}").geturl()
        connection.execute(f"DROP DATABASE {name} WITH (FORCE)")
