import pytest
from memlnaut_tools.virtual.stage import Stage


@pytest.fixture
def stage(tmp_path):
    return Stage(tmp_path / "flash")
