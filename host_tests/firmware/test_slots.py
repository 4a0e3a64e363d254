"""Any number of slots, in the same memory."""

from contextlib import closing

import pytest
from firmware_bench import booted
from unix_board import DeviceError, UnixBoard

NAMES = ["A", "b c", *(f"take-{number}" for number in range(1, 149)), "zither", "é"]


def add_slots(folder, names):
    data = (folder / "slots" / "A.nisps").read_bytes()
    for name in names:
        file = name.replace(" ", "%20").replace("é", "%C3%A9")
        (folder / "slots" / f"{file}.nisps").write_bytes(data)


@pytest.fixture
def bench(tmp_path):
    bench = booted("memlnaut", tmp_path)
    bench.execute("save('A')")
    add_slots(tmp_path, NAMES)
    return bench


def test_many_slots_behave_as_a_list_of_them_would(bench):
    slots = bench.evaluate("slots()")
    assert list(slots) == NAMES and slots == NAMES and slots != NAMES[:-1] + ["other"]
    assert len(slots) == len(NAMES) and "é" in slots and "take-149" not in slots
    for index in (0, 70, -1, slice(60, 70), slice(-3, None), slice(None, None, -50), slice(9, 3)):
        assert slots[index] == NAMES[index]
    with pytest.raises(IndexError):
        slots[len(NAMES)]
    assert f"'take-62'] and {len(NAMES) - 64} more" in repr(slots)


def test_every_slot_can_be_deleted_in_one_loop(bench):
    bench.execute("for name in slots(): delete(name)")
    assert bench.evaluate("slots()") == []


def test_the_dial_reaches_the_last_slot(bench):
    bench.power_cycle()
    for steps in (1, len(NAMES) + 1, 0):
        bench.panel.turn(steps)
        bench.run_ms(20)
        bench.panel.flick("select")
    assert bench.instrument.store.settings.slot == "é"


@pytest.mark.parametrize("name", ["pico", "memlnaut"])
def test_two_thousand_slots_need_no_more_memory_than_a_few(micropython, tmp_path, name):
    folder = tmp_path / "flash"
    with closing(UnixBoard(micropython, name, folder)) as board:
        board.boot()
        board.execute("import gc; like(); save('A'); load('A'); gc.collect()")
        # Their names alone would take 128,000 bytes.
        add_slots(folder, [f"unsaved-{number}" for number in range(1, 2001)])
        board.execute("room, ballast = bytearray(110_000), None")
        with pytest.raises(DeviceError, match="MemoryError"):
            board.execute("while True: ballast = ballast, bytearray(4000)")
        board.execute("room = None; gc.collect()")
        board.execute(
            "like([0] * len(outputs())); forget(); move(0, 0); like(); load('unsaved-2001')"
        )
        assert board.evaluate("len(copies()), copies()[-1], len(likes())") == [
            2002,
            "unsaved-2002",
            1,
        ]
        assert board.evaluate("len(repr(copies()))") < 2000
        board.run_ms(50)
        assert "Fault" not in board.take_output()
