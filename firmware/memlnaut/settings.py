"""What belongs to the instrument and not to one song. settings_file.py reads it."""

from micropython import const

from . import flash

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

VERSION = const(2)

SOURCES = ("joystick", "midi", "sensor", "typed", "audio", "both")
FEATURES = ("pitch", "aperiodicity", "energy", "attack", "brightness")

MAX_INPUTS = const(16)
MAX_OUTPUTS = const(128)


def whole_number(name: str, value: object, low: int, high: int) -> int:
    if type(value) is not int or not low <= value <= high:
        raise ValueError(f"{name} must be a whole number from {low} to {high}, not {value!r}")
    return value


class Settings:
    """docs/file-format.md describes each."""

    def __init__(self) -> None:
        self.slot: str | None = None
        self.rig: dict[str, Any] = {"channel": 1, "routes": {}, "source": "joystick", "axes": {}}
        self.pedal = self.locked = self.usb = self.thru = False
        self.teach = True
        self.song_channel = 0
        self.song_pedals = [80, 81]
        self.joystick: list[list[int]] = []
        self.touch: list[int] = []

    def write(self) -> None:
        flash.write_json(flash.SETTINGS, dict(self.__dict__, version=VERSION))
