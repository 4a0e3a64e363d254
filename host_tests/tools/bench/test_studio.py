"""The studio's benchmark runs. Its times depend on the computer, and so are not held here."""

import pytest
from memlnaut_tools.bench import studio


@pytest.mark.long
def test_every_move_is_counted_while_it_sounds_and_learns(chromium):
    found = studio.measure(3)
    assert found["likes"] == 1 and found["played"] > 0
    assert found["delays"] and min(found["delays"]) > 0
