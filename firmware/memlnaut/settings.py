"""What belongs to the instrument and not to one mapping: routes, inputs and the last slot."""

import json
import os

from micropython import const

from . import flash, slots

_VERSION = const(1)
_MOST_BYTES = const(8192)

SOURCES = ("joystick", "midi", "sensor", "typed")

MAX_INPUTS = const(16)
MAX_OUTPUTS = const(128)
MUTED = const(255)

# Numbers that MIDI leaves undefined come first, then sound and effect controllers, then the fine
# halves of 9 and 12..31. None selects a bank, sets volume, holds notes or changes mode.
_DEFAULT_RUNS = (
    (14, 31),
    (102, 119),
    (85, 87),
    (89, 90),
    (9, 9),
    (12, 13),
    (70, 83),
    (91, 95),
    (41, 41),
    (44, 63),
)


def whole_number(name: str, value: object, low: int, high: int) -> int:
    if type(value) is not int or not low <= value <= high:
        raise ValueError(f"{name} must be a whole number from {low} to {high}, not {value!r}")
    return value


class Routes:
    """Where each output goes.

    `table` has four bytes an output: channel 1..16, controller or MUTED, low and high.
    """

    def __init__(self) -> None:
        self.table = bytearray(bytes((1, MUTED, 0, 127)) * MAX_OUTPUTS)
        at = 1
        for first, last in _DEFAULT_RUNS:
            for controller in range(first, last + 1):
                self.table[at] = controller
                at += 4

    def get(self, index: int) -> tuple[int, int | None, int, int]:
        channel, controller, low, high = self.table[4 * index : 4 * index + 4]
        return channel, None if controller == MUTED else controller, low, high

    def set(self, index: int, channel: object, cc: object, low: object, high: object) -> None:
        """A `cc` of None mutes the output. `low` above `high` turns it upside down."""
        self.table[4 * index : 4 * index + 4] = bytes(
            (
                whole_number("channel", channel, 1, 16),
                MUTED if cc is None else whole_number("cc", cc, 0, 119),
                whole_number("low", low, 0, 127),
                whole_number("high", high, 0, 127),
            )
        )

    def set_channel(self, channel: object) -> None:
        channel = whole_number("channel", channel, 1, 16)
        for at in range(0, len(self.table), 4):
            self.table[at] = channel


class Settings:
    def __init__(self) -> None:
        self.routes = Routes()
        self.source = "joystick"
        self.pedal = False
        self.slot: str | None = None

    @staticmethod
    def read(path: str) -> "Settings":
        if os.stat(path)[6] > _MOST_BYTES:
            raise ValueError("it is too long")
        with open(path) as file:
            stored = json.load(file)
        settings = Settings()
        try:
            if stored["version"] != _VERSION:
                raise ValueError("it is from another version of the firmware")
            settings.source, settings.pedal = stored["source"], stored["pedal"]
            if settings.source not in SOURCES or not isinstance(settings.pedal, bool):
                raise ValueError("its source or pedal is unknown")
            settings.slot = stored["slot"]
            if settings.slot is not None:
                slots.path_of(settings.slot)
            settings.routes.set_channel(stored["channel"])
            for output, *route in stored["routes"]:
                settings.routes.set(whole_number("output", output, 1, MAX_OUTPUTS) - 1, *route)
        except (KeyError, TypeError):
            raise ValueError("an entry is missing or of the wrong kind")
        return settings

    def write(self) -> None:
        usual = Routes()
        channel = self.routes.get(MAX_OUTPUTS - 1)[0]
        usual.set_channel(channel)
        routes = []
        for index in range(MAX_OUTPUTS):
            if self.routes.get(index) != usual.get(index):
                routes.append((index + 1,) + self.routes.get(index))
        stored = {
            "version": _VERSION,
            "source": self.source,
            "pedal": self.pedal,
            "slot": self.slot,
            "channel": channel,
            "routes": routes,
        }
        unfinished = flash.SETTINGS + ".tmp"
        with open(unfinished, "w") as file:
            file.write(json.dumps(stored))
        os.rename(unfinished, flash.SETTINGS)
