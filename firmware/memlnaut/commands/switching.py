"""Commands that switch something on or off. With no value, each says how it stands."""

import time

import machine

from ..session import instrument
from ..settings import whole_number
from .common import as_list, change, on_or_off

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def lock(on: bool | None = None) -> bool | None:
    if on is not None:
        instrument().lock(on_or_off("The lock", on))
    return None if on is not None else instrument().store.settings.locked


def pedal(on: bool | None = None, next: int | None = None, previous: int | None = None) -> "Any":
    """`next` and `previous` are the controllers that step through the set list."""
    store = instrument().store
    if next is None and previous is None:
        return _switch("pedal", on)
    pedals = [
        kept if cc is None else cc
        for cc, kept in zip((next, previous), store.settings.song_pedals)
    ]
    if whole_number("next", pedals[0], 7, 119) == whole_number("previous", pedals[1], 7, 119):
        raise ValueError("next and previous must be different controllers")
    return store.set(song_pedals=pedals, pedal=on is None or on_or_off("pedal", on))


def thru(on: bool | None = None) -> bool | None:
    return _switch("thru", on)


def teach(on: bool | None = None) -> bool | None:
    return _switch("teach", on)


def usb(on: bool | None = None) -> bool | None:
    store = instrument().store
    if on is None:
        return store.settings.usb
    if on_or_off("usb", on) and not hasattr(machine, "USBDevice"):
        raise ValueError("This build of MicroPython has no machine.USBDevice")
    if on != store.settings.usb:
        print("The serial port drops out for a moment, as the computer meets the board anew.")
        time.sleep_ms(50)  # for that to get out first
        change(store.set, usb=bool(on))
    return None


def focus(*numbers: "Any") -> None:
    """Let only these outputs move. They count from 1."""
    mapper = instrument().mapper
    chosen = [whole_number("An output", number, 1, mapper.outputs) for number in as_list(numbers)]
    mapper.focus([n + 1 in chosen for n in range(mapper.outputs)] if chosen else None)


def _switch(name: str, on: bool | None) -> bool | None:
    if on is None:
        return getattr(instrument().store.settings, name)
    instrument().store.set(**{name: on_or_off(name, on)})
    return None
