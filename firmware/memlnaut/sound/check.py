"""The part of selftest() that plays a sweep, and listens for it on a loop-back cable."""

from struct import unpack_from
from time import sleep_ms

from board import AUDIO
from micropython import const

from . import catalogue, codec, image, preferences, room, starting
from .following import open_path
from .page import FEATURES, LEVELS, UNDERRUNS, VOLUME, WANTED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_FULL = const(65_535)
_HALF = const(32_768)
_TONE = const(21_845)  # a third of the way from 100 Hz to 6,400
_TONE_HZ = const(400)
_STEPS = const(64)
_LEAST = 0.004  # of full scale, where about 0.08 goes out


def run(instrument: "Any") -> bool:
    """The instrument has stopped. It builds its own engine again when it starts."""
    store, player = instrument.store, instrument.store.sound
    try:
        open_path(instrument)
    except (OSError, ValueError) as error:
        print("sound: FAILED,", error)
        return False
    room.give_back(store)
    store.changes += 1
    page, underruns, volume = player.page, player.page[UNDERRUNS], player.page[VOLUME]
    try:
        path = catalogue.shipped_path("selftest")
        starting.play(store, [path], [image.header_of(path)])
        _set(page, 0, 0, 0)
        page[VOLUME], page[WANTED] = _HALF, player.address
        print("sound: a sweep from 100 to 6,400 Hz, and then a tone on the left and on the right")
        for step in range(_STEPS + 1):
            _set(page, _FULL * step // _STEPS, _FULL, _FULL)
            sleep_ms(20)
        passed = _check_cable(page)
        if page[UNDERRUNS] != underruns:
            print("sound: FAILED, core 1 fell behind")
        return passed and page[UNDERRUNS] == underruns
    finally:
        player.release()
        page[VOLUME] = volume


def _check_cable(page: "Any") -> bool:
    has_codec = "sda" in AUDIO
    try:
        if has_codec:
            codec.choose_input(None)
        quiet, left, right = [_heard(page, *sides) for sides in ((0, 0), (_FULL, 0), (0, _FULL))]
    finally:
        if has_codec:
            codec.choose_input(preferences.read()["microphone"])
    if "data_in" not in AUDIO:
        return True
    least = max(_LEAST, 4 * max(quiet[:2]))
    found = [level > least for level in left[:2] + right[:2]]
    verdict = "ok"
    if not any(found):
        verdict = "none"
    elif found == [False, True, True, False]:
        verdict = "FAILED, left and right are exchanged"
    elif found != [True, False, False, True]:
        verdict = "FAILED, a side is missing, or the two are joined"
    elif max(abs(left[2] - _TONE_HZ), abs(right[2] - _TONE_HZ)) > _TONE_HZ / 100:
        verdict = "FAILED, the tone comes back at another pitch"
    print("loop-back cable:", verdict)
    return verdict in ("ok", "none")


def _heard(page: "Any", left: int, right: int) -> tuple:
    _set(page, _TONE, left, right)
    sleep_ms(300)
    return unpack_from("<3f", page, 4 * FEATURES)


def _set(page: "Any", *levels: int) -> None:
    for index, level in enumerate(levels):
        page[LEVELS + index] = level
