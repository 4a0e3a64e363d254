"""Commands for the instrument's own sound."""

import board

from ..heap import borrow
from ..session import instrument
from .common import say, say_outcome

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def engine(name: "Any" = None, drone: "Any" = None, channel: int | None = None) -> "Any":
    """With no name it gives the song's, with "?" those that there are, and False takes it away.
    `drone` is the note that sounds until others come, or False. `channel` is 0 for any."""
    _check_fitted()
    playing = borrow("names").engine(instrument().mapper.metadata).get("name")
    record: dict[str, Any] = {} if drone is None else {"drone": None if drone is False else drone}
    if channel is not None:
        record["channel"] = channel
    if name == "?":
        return borrow("sound.catalogue").available()
    if name is False:
        borrow("sound.choosing").switch_off(instrument().store)
        return say("MIDI only")
    if name is None and not record:
        return playing
    if name is None and playing is None:
        raise ValueError('Say which engine, as in engine("paf")')
    record["name"] = playing if name is None else name
    count, rescued = borrow("sound.choosing").choose(instrument(), record)
    text = f"{record['name']} has {count} parameters"
    if count > instrument().mapper.outputs:
        text += f", and this mapping moves {instrument().mapper.outputs}: new() makes one for all"
    return say_outcome(text, rescued)


def volume(level: "Any" = None) -> "Any":
    """From 0 to 1. Where there is a gain knob, that goes on from there."""
    _check_fitted()
    from ..sound.page import VOLUME

    player, preferences = instrument().store.sound, borrow("sound.preferences")
    if level is None:
        is_on = player and player.path
        return round(player.page[VOLUME] / 65535, 2) if is_on else preferences.read()["volume"]
    if type(level) not in (int, float) or not 0 <= level <= 1:
        raise ValueError(f"The volume is from 0 to 1, not {level!r}")
    if player:
        player.page[VOLUME] = round(65535 * level)
        if player.knob:
            player.knob.rest()
    return preferences.write(instrument().store, volume=level)


def microphone(gain: "Any" = None) -> "Any":
    """True, or its gain in dB, takes the input from the microphone, and False from line in."""
    _check_fitted()
    if "sda" not in board.AUDIO:
        raise ValueError(f"A {board.TITLE} has no codec to choose an input")
    codec, preferences = borrow("sound.codec"), borrow("sound.preferences")
    if gain is None:
        gain = preferences.read()["microphone"]
        return False if gain is None else gain
    gain = 20 if gain is True else None if gain is False else gain
    if gain is not None and (type(gain) is not int or gain not in codec.GAINS):
        raise ValueError(f"The microphone is True, False, or a gain of {codec.GAINS} dB")
    player = instrument().store.sound
    if player and player.path:
        codec.choose_input(gain)
    return preferences.write(instrument().store, microphone=gain)


def _check_fitted() -> None:
    if not hasattr(board, "AUDIO"):
        raise ValueError(f"A {board.TITLE} has no sound: that takes an RP2350, and AUDIO")
