"""A long night on real MicroPython. SOAK_MINUTES sets its length in virtual time."""

import os
from contextlib import closing
from pathlib import Path

import pytest
from unix_board import UnixBoard

# Notices that are the right answer to what the player does.
EARNED = ("is clamped", "There is no SD card", "There are no songs yet")
MINUTES = int(os.environ.get("SOAK_MINUTES", "1"))
PLAYER = Path(__file__).parents[1] / "device" / "soak.py"
WRAP_MS = 1 << 30
WARM_UP_MS = 37_000
# What is in use differs a little with the moment: slot names, the last gesture, a stale pointer.
HEAP_SLACK = 2048
TOLERANCE = 4


def sound_at(board, x, y):
    board.panel.joystick(x, y)
    board.run_ms(400)
    return board.synth.sound()


@pytest.mark.parametrize("name", ["memlnaut", "pico"])
@pytest.mark.long
def test_a_long_night(micropython, tmp_path, name):
    start_ms = WRAP_MS - WARM_UP_MS - MINUTES * 30_000
    with closing(UnixBoard(micropython, name, tmp_path / "flash", start_ms)) as board:
        board.boot()
        board.execute(PLAYER.read_text(encoding="utf-8"))
        # Modules load on first use, which is not a leak.
        board.execute("source('sensor'); like(); save('pad'); load('pad'); relearn()")
        # Nor is what an action keeps from its first use, so the player has time to try them all.
        board.execute("night = Night(chip, panel, seed=8); night.play(30); night.rest()")
        board.synth.messages.clear()
        heap, sent = [board.evaluate("night.heap()")], 0
        for _ in range(MINUTES):
            board.execute("night.play(53); night.rest()")
            heap.append(board.evaluate("night.heap()"))
            assert "Traceback" not in board.take_output()
            notices = board.evaluate("session.current.notices.all")
            assert [told for told in notices if not any(part in told for part in EARNED)] == []
            assert board.synth.malformed == 0
            assert all(message.is_cc() for message in board.synth.messages)
            assert len(board.synth.messages) > 5000
            sent += len(board.synth.messages)
            board.synth.messages.clear()

        assert board.soft_resets == 0
        assert board.evaluate("chip.time.ticks_ms()") < start_ms, "the clock has wrapped"
        assert board.evaluate("chip.clock.errors + session.current.notices.faults") == 0
        count = board.data.MAPPER["outputs"]
        assert len({controller for _, controller in board.synth.controls}) == count
        counts, ticks, copies = board.evaluate("night.counts, chip.clock.callbacks, len(copies())")
        print(f"\n{name}, {MINUTES} min: {ticks} ticks, {sent} CCs, {copies} copies, {counts}")
        print(f"heap: {heap[0]} at first, {max(heap)} at most, {heap[-1]} at last", flush=True)
        assert max(heap) <= heap[0] + HEAP_SLACK

        # The night's likes contradict each other; its weights and optimiser state stay.
        board.execute("forget(); stop(); panel.wait(20)")
        board.synth.controls.clear()  # The encoder may have changed the channel.
        board.execute("start()")
        lessons = {(0.2, 0.3): [0.2, 0.7] * (count // 2), (0.8, 0.7): [0.8, 0.3] * (count // 2)}
        for position, sound in lessons.items():
            sound_at(board, *position)
            board.execute(f"like({sound})")
        board.run_ms(20_000)
        for position, sound in lessons.items():
            wanted = [value * 127 for value in sound]
            assert sound_at(board, *position) == pytest.approx(wanted, abs=TOLERANCE)
