"""What belongs to the instrument and not to one mapping: routes, inputs and the last slot."""

import json
import os

from micropython import const

from . import flash
from .routes import MAX_OUTPUTS, Routes, whole_number

_VERSION = const(1)
_MOST_BYTES = const(8192)

SOURCES = ("joystick", "midi", "sensor", "typed")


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
                flash.slot_path(settings.slot)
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
        stored = {
            "version": _VERSION,
            "source": self.source,
            "pedal": self.pedal,
            "slot": self.slot,
            "channel": channel,
            "routes": [
                (index + 1,) + self.routes.get(index)
                for index in range(MAX_OUTPUTS)
                if self.routes.get(index) != usual.get(index)
            ],
        }
        unfinished = flash.SETTINGS + ".tmp"
        with open(unfinished, "w") as file:
            file.write(json.dumps(stored))
        os.rename(unfinished, flash.SETTINGS)
