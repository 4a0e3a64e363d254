"""Reads /settings.json, of either version."""

from micropython import const

from . import flash, rig_checks, slots
from .settings import MAX_OUTPUTS, VERSION, Settings, whole_number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .unread import UnreadFiles

_LARGEST_FACTOR = const(1 << 28)


def read(unread: "UnreadFiles") -> Settings:
    try:
        if flash.exists(flash.SETTINGS):
            return _from_stored(flash.read_json(flash.SETTINGS))
    except Exception as error:  # whatever is wrong, the instrument must start
        unread.note(flash.SETTINGS, error, isinstance(error, ValueError))
    return Settings()


def _from_stored(stored: "Any") -> Settings:
    settings = Settings()
    try:
        if stored["version"] == 1:
            stored = dict(settings.__dict__, **_from_version_1(stored))
        elif stored["version"] != VERSION:
            raise ValueError("it is from another version of the firmware")
        for name, usual in list(settings.__dict__.items()):
            if usual is not None and type(stored[name]) is not type(usual):
                raise ValueError(f"its {name} is of the wrong kind")
            setattr(settings, name, stored[name])
        _check(settings)
    except (KeyError, TypeError, AttributeError):
        raise ValueError("an entry is missing or of the wrong kind")
    return settings


def _from_version_1(stored: "Any") -> "dict[str, Any]":
    routes = {}
    for output, channel, cc, low, high in stored["routes"]:
        whole_number("output", output, 1, MAX_OUTPUTS)
        routes[str(output)] = {"channel": channel, "cc": cc, "low": low, "high": high}
    rig = {"channel": stored["channel"], "routes": routes, "source": stored["source"], "axes": {}}
    return {"slot": stored["slot"], "pedal": stored["pedal"], "rig": rig}


def _check(settings: Settings) -> None:
    if settings.slot is not None:
        slots.path_of(settings.slot)
    rig_checks.check(settings.rig)
    whole_number("song_channel", settings.song_channel, 0, 16)
    if len(settings.song_pedals) != 2 or len(settings.touch) not in (0, 6):
        raise ValueError("an entry has the wrong length")
    for controller in settings.song_pedals:
        whole_number("a pedal", controller, 0, 119)
    for low, high in settings.joystick:
        whole_number(
            "the joystick's end", high, whole_number("its start", low, 0, 65534) + 1, 65535
        )
    for factor in settings.touch:
        whole_number("touch", factor, -_LARGEST_FACTOR, _LARGEST_FACTOR)
