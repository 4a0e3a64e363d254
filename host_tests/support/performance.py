"""A short performance by the pins, for any bed that has a panel and a synthesiser."""

import pytest

INSTRUMENT = "__import__('memlnaut.session').session.current"
# In MIDI steps, of 127. The joystick's noise alone is worth one.
TOLERANCE = 4


def sound_at(board, x, y):
    board.panel.joystick(x, y)
    board.run_ms(300)
    return board.synth.sound()


def distance(sound, other):
    return max(abs(a - b) for a, b in zip(sound, other, strict=True))


def let_it_learn(board):
    for _ in range(600):
        board.run_ms(100)
        if not board.panel.led():
            return
    pytest.fail("the LED says that it is still learning")


def assert_no_faults(board):
    assert board.evaluate(f"{INSTRUMENT}.notices.all") == []
    assert "Traceback" not in board.take_output()
    assert board.synth.malformed == 0


def perform(board):
    """Carries one sound across, and finds another by exploring. Returns where they are."""
    here, there = (0.15, 0.2), (0.85, 0.8)
    untaught = sound_at(board, *there)
    carried = sound_at(board, *here)
    assert len(carried) == board.data.MAPPER["outputs"]
    assert distance(carried, untaught) > 3 * TOLERANCE
    board.panel.press("hold", 3)
    board.run_ms(100)
    assert sound_at(board, *there) == carried
    board.panel.release("hold", 3)
    let_it_learn(board)

    untaught = sound_at(board, *here)
    board.panel.press("explore", 3)
    found = sound_at(board, *here)
    assert distance(found, untaught) > 3 * TOLERANCE
    board.panel.flick("like", 3)
    board.panel.release("explore", 3)
    let_it_learn(board)
    assert board.evaluate("len(likes())") == 2
    return {there: carried, here: found}


def assert_recalls(board, placed):
    for position, sound in placed.items():
        assert distance(sound_at(board, *position), sound) <= TOLERANCE
