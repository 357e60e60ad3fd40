from pathlib import Path

import pytest
from hypothesis import settings

from tests.fixtures.missing import missing

pytest_plugins = [f"tests.fixtures.{name}" for name in ("site", "browser", "installation", "services")]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        missing("the reference data is not at ../shared/data")
    return folder
