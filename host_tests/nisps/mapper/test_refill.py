"""A mapper that has been played and is then used again, against one that is built afresh."""

import pytest
from beds import Bed


@pytest.mark.parametrize("name", ["micropython", "fpu"])
@pytest.mark.parametrize(
    ("seed", "how"), list(enumerate(["learning", "exploring", "jolting", "designing"] * 2))
)
def test_a_refilled_mapper_plays_and_learns_as_a_loaded_one(name, seed, how):
    loaded, refilled = Bed(name).call("refills.loaded_and_refilled", seed + seed // 4, how)
    assert refilled == loaded


@pytest.mark.parametrize("name", ["micropython", "fpu"])
@pytest.mark.parametrize("how", ["learning", "exploring", "jolting", "designing"])
def test_a_renewed_mapper_plays_and_learns_as_a_new_one(name, how):
    built, renewed = Bed(name).call("refills.built_and_renewed", how)
    assert renewed == built


@pytest.mark.parametrize(
    "options",
    [{"outputs": 4}, {"hidden": (5, 5)}, {"capacity": 4}, {"batch_size": 6}, {"undo_depth": 2}]
    + [{"rate": 0.02}],
    ids=str,
)
@pytest.mark.parametrize("attempt", ["refused", "not_renewed"])
def test_a_mapper_that_is_built_otherwise_is_left_as_it_was(attempt, options):
    taken, before, after = Bed("fpu").call(f"refills.{attempt}", options)
    assert taken is False and after == before
