"""Checks board.py, which owners edit, so that a slip in it is told by its line."""

import board

from .blame import Blame
from .settings import MAX_INPUTS, MAX_OUTPUTS, whole_number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_SWITCHES = "like dislike randomise jolt hold latch explore undo forget select next previous"
_SCREEN = "spi sck mosi miso dc cs reset"
# The entries that each table may have, and those that it must.
_TABLES = {
    "MAPPER": ("inputs outputs hidden capacity batch_size undo_depth optimizer", ""),
    "KNOBS": ("strength rate noise", ""),
    "SWITCHES": (_SWITCHES, ""),
    "MIDI": ("uart tx rx", "uart tx rx"),
    "SENSOR": ("uart tx rx", "uart tx rx"),
    "CARD": ("spi sck mosi miso cs", "spi sck mosi miso cs"),
    "AUDIO": ("pwm data_out bclk lrclk data_in mclk sda scl gain swapped engine", ""),
    "SCREEN": (_SCREEN + " touch_cs", _SCREEN),
}
_REQUIRED = ("NAME", "TITLE", "CHIP", "GPIO_COUNT", "MAPPER", "TICK_CYCLES")
_WIRED = (
    "JOYSTICK",
    "KNOBS",
    "SWITCHES",
    "ENCODER",
    "LED",
    "HELD_HIGH",
    "MIDI",
    "SENSOR",
    "SCREEN",
    "CARD",
    "AUDIO",
)
_NOT_PINS = ("uart", "spi", "swapped", "engine")


def check() -> None:
    """Whether a pin suits its job is for the port to say, when the part is built."""
    for name in _REQUIRED:
        if not hasattr(board, name):
            raise ValueError(f"board.py has no {name}")
    for name in ("NAME", "TITLE"):
        with Blame(name):
            _expect(getattr(board, name), str, "text in quotes")
    with Blame("GPIO_COUNT"):
        whole_number("it", board.GPIO_COUNT, 1, 48)
    with Blame("TICK_CYCLES"):
        whole_number("it", board.TICK_CYCLES, 10_000, 1_000_000_000)
    for name, (allowed, required) in _TABLES.items():
        if hasattr(board, name):
            _check_entries(name, allowed.split(), required.split())
    for entry, most in (("inputs", MAX_INPUTS), ("outputs", MAX_OUTPUTS)):
        with Blame("MAPPER", entry):
            whole_number(entry, board.MAPPER.get(entry, 1), 1, most)
    users: dict[int, str] = {}
    for name in _WIRED:
        for entry, pin in _pins(name):
            with Blame(name, entry):
                if whole_number(entry or "a pin", pin, 0, board.GPIO_COUNT - 1) in users:
                    raise ValueError(f"GPIO {pin} is already used by {users[pin]}")
            users[pin] = f"{name} {entry}".strip()
    if hasattr(board, "AUDIO"):
        with Blame("AUDIO"):
            _check_audio(board.AUDIO)


def _check_audio(pins: "dict[str, Any]") -> None:
    if board.CHIP != "rp2350":
        raise ValueError("sound takes an RP2350")
    if "pwm" in pins:
        if set(pins) - {"pwm", "gain", "engine"}:
            raise ValueError("pwm goes with no pins but gain")
    elif not {"data_out", "bclk", "lrclk"} <= set(pins):
        raise ValueError("it must have pwm, or else data_out, bclk and lrclk")
    elif pins["lrclk"] != pins["bclk"] + 1:
        raise ValueError("lrclk must be the pin after bclk")
    elif ("sda" in pins or "scl" in pins) and not {"sda", "scl", "mclk"} <= set(pins):
        raise ValueError("an SGTL5000 takes sda, scl and mclk")


def _expect(value: object, kind: "Any", description: str) -> None:
    if not isinstance(value, kind):
        raise ValueError(f"it must be {description}, not {value!r}")


def _check_entries(name: str, allowed: list[str], required: list[str]) -> None:
    table = getattr(board, name)
    with Blame(name):
        _expect(table, dict, "a table in { }")
        for entry in required:
            if entry not in table:
                raise ValueError(f"it has no {entry!r}")
    for entry in table:
        with Blame(name, entry):
            if entry not in allowed:
                raise ValueError(f"{entry!r} is not one of {', '.join(allowed)}")


def _pins(name: str) -> "list[tuple[str, Any]]":
    """Each pin of a part, and its entry if the part is a table."""
    if not hasattr(board, name):
        return []
    wiring = getattr(board, name)
    if name in _TABLES:
        return [(entry, pin) for entry, pin in wiring.items() if entry not in _NOT_PINS]
    if name == "LED":
        return [("", wiring)]
    with Blame(name):
        _expect(wiring, (tuple, list), "a list of pins, such as (26, 27) or (26,)")
        if name == "ENCODER" and len(wiring) != 2:
            raise ValueError("it must have two pins")
    return [("", pin) for pin in wiring]
