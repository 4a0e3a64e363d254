"""The real saving code on real littlefs, in MicroPython. Run with -s to see the counts."""

from pathlib import Path

import pytest
from beds import Bed
from memlnaut_tools.paths import BOARDS, FIRMWARE

INSIDE = Path(__file__).parents[1] / "device" / "power_cuts.py"
ACTIONS = (
    "first_autosave",
    "autosave",
    "save_to_a_new_slot",
    "save_over_the_slot",
    "load_another_slot",
    "push",
    "start_afresh",
    "library_save",
    "new_field",
    "autosave_over_a_journal",
    "save_that_drops_likes",
    "first_gesture",
)


def run(test, action):
    source = f"{INSIDE.read_text()}\nresult = {test}({action})"
    paths = {"firmware": str(FIRMWARE), "board_file": str(BOARDS / "memlnaut.py")}
    return Bed("micropython", heap="3M").run(source, **paths)


@pytest.mark.parametrize(
    "action", [*ACTIONS, "another_gesture", "autosave_that_rewrites_the_folder", "delete_the_slot"]
)
@pytest.mark.long
def test_a_cut_at_any_write_or_erase_leaves_the_old_mapping_or_the_new(action):
    outcomes = run("cut_everywhere", action)
    assert set(outcomes) == {"old", "new"}
    assert outcomes == sorted(outcomes, reverse=True)  # Once it is new, it stays new.
    print(f"\n{action}: {len(outcomes)} cuts")


@pytest.mark.parametrize("action", ACTIONS)
@pytest.mark.long
def test_a_full_disk_leaves_the_old_mapping_or_the_new(action):
    levels = run("fill_up", action)
    assert (levels[0]["worked"], levels[-1]["worked"]) == (False, True)
    for level in levels:
        assert set(level["outcomes"]) <= {"old", "new"}
    print(f"\n{action}: {sum(len(level['outcomes']) for level in levels)} cuts on a full disk")


def test_a_cut_in_a_rename_loses_neither_the_slot_nor_its_journal():
    assert set(run("cut_everywhere", "rename_the_slot")) == {"old"}


def test_a_slot_can_be_deleted_from_a_full_disk():
    (level,) = run("fill_up", "delete_the_slot")
    assert set(level["outcomes"]) == {"old", "new"}
    print(f"\ndelete_the_slot: {len(level['outcomes'])} cuts on a full disk")


def test_the_cuts_catch_a_save_that_writes_in_place():
    assert set(run("cut_everywhere", "careless_save")) - {"old", "new"}


def test_no_write_of_the_journal_halts_play_for_over_100_ms():
    halts = sorted(run("halts_of_a_long_performance", 140))
    print(f"\n{len(halts)} writes: median {halts[len(halts) // 2]} ms, longest {halts[-1]} ms")
    assert len(halts) > 140 and halts[-1] <= 100
