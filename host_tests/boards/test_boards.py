import ast

import pytest
from memlnaut_tools.link.boards import board_data, board_names
from memlnaut_tools.paths import BOARDS

ADC_PINS = {30: range(26, 29), 48: range(40, 48)}


def pins_of(board):
    pins = [*getattr(board, "JOYSTICK", ()), *getattr(board, "ENCODER", ())]
    pins += getattr(board, "HELD_HIGH", ())
    pins += [board.LED] if hasattr(board, "LED") else []
    for part in ("KNOBS", "SWITCHES", "MIDI", "SENSOR", "SCREEN"):
        wiring = getattr(board, part, {})
        pins += [pin for name, pin in wiring.items() if name not in ("uart", "spi")]
    return pins


@pytest.mark.parametrize("name", board_names())
def test_a_board_file_is_only_data(name):
    _, *statements = ast.parse((BOARDS / f"{name}.py").read_text()).body
    values = {line.targets[0].id: ast.literal_eval(line.value) for line in statements}
    assert values["NAME"] == name


@pytest.mark.parametrize("name", board_names())
def test_each_pin_exists_and_has_one_use(name):
    board = board_data(name)
    pins = pins_of(board)
    assert len(set(pins)) == len(pins)
    assert set(pins) <= set(range(board.GPIO_COUNT))
    analogue = {*getattr(board, "JOYSTICK", ()), *getattr(board, "KNOBS", {}).values()}
    assert analogue <= set(ADC_PINS[board.GPIO_COUNT])


def test_the_memlnaut_leaves_its_header_pin_alone():
    assert 43 not in pins_of(board_data("memlnaut"))
