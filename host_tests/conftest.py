import os
import random
from pathlib import Path

import pytest
import unix_port
from beds import bed  # noqa: F401
from hypothesis import settings
from memlnaut_tools.bench.browser import find_chromium
from memlnaut_tools.virtual import flash

collect_ignore = ["chip"]  # `make test-chip` runs those

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def seeded_board(monkeypatch):
    """So that `new()` on a virtual board draws the same weights in each run of a test."""
    monkeypatch.setattr(flash.Flash, "urandom", staticmethod(random.Random(1).randbytes))


@pytest.fixture(scope="session")
def micropython():
    """The path of real MicroPython."""
    return unix_port.require()


@pytest.fixture(scope="session")
def chromium():
    """Its path. CI may not go without."""
    if not find_chromium():
        missing = "no Chromium on the PATH or in MEMLNAUT_CHROMIUM"
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(missing)
    return find_chromium()


@pytest.fixture(scope="session")
def shared_data():
    """Other people's data, which is kept beside the checkout and never in it."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("../shared/data is absent")
    return folder
