"""Lets an owner check a real unit: the arithmetic, its speed, the sockets and each control."""

import board
from nisps import kernels
from nisps.kernels.on_demand import fetch_compiler

from .. import session
from ..heap import Borrowed, Packed, borrow, tidy
from ..ticker import between_ticks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..instrument import Instrument


def selftest(seconds: float = 30) -> bool:
    if not isinstance(seconds, (int, float)) or not 0 <= seconds <= 3600:
        raise ValueError(f"seconds must be from 0 to 3600, not {seconds!r}")
    instrument = session.instrument()
    was_running = instrument.ticker.running
    try:
        between_ticks(instrument.stop)  # so that trying a Forget button forgets nothing
        return _check_unit(instrument, int(seconds * 1000))
    finally:
        if was_running:
            between_ticks(instrument.start)


def _check_unit(instrument: "Instrument", controls_ms: int) -> bool:
    print(f"{board.TITLE}, {kernels.active()} kernels")
    try:
        with Packed():
            fetch_compiler()
            passed: bool = borrow("arithmetic_check").run()
    except MemoryError:
        passed = False
        print("arithmetic: no room to check it. Press Ctrl-D, and type selftest() first")
    finally:
        tidy()
    passed &= _check_sockets(instrument)
    if controls_ms:
        passed &= borrow("control_check").ControlCheck(instrument).run(controls_ms)
    if hasattr(board, "AUDIO"):
        passed &= _check_sound(instrument)
    print("selftest passed" if passed else "selftest did not pass")
    return passed


def _check_sound(instrument: "Instrument") -> bool:
    try:
        borrow("sound.following").player_of(instrument)
    except ValueError as error:
        print(error)
        return True
    with Borrowed():
        from ..sound.check import run

        return run(instrument)


def _check_sockets(instrument: "Instrument") -> bool:
    """Nothing need be plugged in, but what is must work."""
    usb, passed = instrument.destinations.usb, True
    if usb and usb.is_on:
        passed = usb.is_open
        print("USB MIDI:", "ok" if passed else "FAILED, no computer has taken it up")
    else:
        print("USB MIDI: off")
    if instrument.screen and instrument.screen.touch:
        answers = between_ticks(instrument.screen.touch.answers)
        print("touch panel:", "ok" if answers else "FAILED, it does not answer")
        passed &= answers
    if hasattr(board, "CARD"):
        from ..card import NoCard, try_out

        try:
            try_out()
            print("SD card: ok")
        except NoCard:
            print("SD card: none")
        except OSError as error:
            print("SD card: FAILED.", error)
            passed = False
    return passed
