"""The part of selftest() in which the owner works each control."""

import time

import board
from micropython import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .instrument import Instrument

_REPORTED_MOVE = const(4_000)
_WIDE_TRAVEL = const(32_768)


class ControlCheck:
    """Names each control as it moves, until all have been tried or the time is up."""

    def __init__(self, instrument: "Instrument") -> None:
        self._instrument = instrument
        self._banks = [
            (instrument.inputs.joystick, ["joystick " + axis for axis in "xyzw"]),
            (instrument.knobs, [name + " knob" for name in instrument.knob_names]),
        ]
        if instrument.store.sound and instrument.store.sound.knob:
            self._banks.append((instrument.store.sound.knob, ["gain knob"]))
        # The level last printed, the lowest and the highest.
        self._seen = {name: [level] * 3 for name, level in self._levels()}
        self._untried = set(self._seen) | set(getattr(board, "SWITCHES", ()))
        if instrument.encoder:
            self._untried.add("encoder")
        self._touch = instrument.screen and instrument.screen.touch
        if self._touch:
            self._untried.add("touch")

    def run(self, limit_ms: int) -> bool:
        print("Work every control, each from end to end. Ctrl-C stops.")
        began = time.ticks_ms()
        while self._untried and time.ticks_diff(time.ticks_ms(), began) < limit_ms:
            self._poll()
            time.sleep_ms(5)
        if self._untried:
            print("not seen to work:", ", ".join(sorted(self._untried)))
        return not self._untried

    def _poll(self) -> None:
        instrument = self._instrument
        while name := instrument.switches.next_change():
            self._switch(name, instrument.switches.pressed)
        for name, level in self._levels():
            seen = self._seen[name]
            seen[1:] = [min(seen[1], level), max(seen[2], level)]
            if seen[2] - seen[1] > _WIDE_TRAVEL:
                self._untried.discard(name)
            if abs(level - seen[0]) > _REPORTED_MOVE:
                seen[0] = level
                print(f"{name}: {level / 65535:.2f}")
        steps = instrument.encoder.take() if instrument.encoder else 0
        if steps:
            self._untried.discard("encoder")
            print(f"encoder: {steps:+d}")
        if self._touch and self._touch.poll() and self._touch.is_new:
            self._untried.discard("touch")
            print(f"touch: {self._touch.x}, {self._touch.y}")
        for port in instrument.destinations.all:
            for at in range(0, port.receive(), 4):
                if port.events[at + 1] < 0xF8:
                    message = port.events[
                        at + 1 : at + (3 if port.events[at + 1] >> 5 == 6 else 4)
                    ]
                    print("MIDI in:" if port.IS_WIRE else "USB in:", message.hex(" "))

    def _levels(self) -> list[tuple[str, int]]:
        levels: list[tuple[str, int]] = []
        for pots, names in self._banks:
            pots.poll()
            levels.extend(zip(names, pots.levels))
        return levels

    def _switch(self, name: str, pressed: bool) -> None:
        print(f"{name}: " + ("on" if pressed else "off"))
        if not pressed:
            self._untried.discard(name)
