"""A hand on the controls, and cables in the sockets. It also runs on real MicroPython."""

import struct

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from .chip import Chip
    from .chip.uart import UartPort

FULL_SCALE = 4095
MIDI_BAUD, SENSOR_BAUD = 31250, 115200
# Longer than the firmware's lockout, so that one flick may follow another.
FLICK_MS = 70
BOUNCE_US = 400
QUARTER_STEP_US = 2000


class Panel:
    """Moves what a board file says is wired to `chip`."""

    def __init__(self, chip: "Chip", board: "Any") -> None:
        self._chip = chip
        self.board = board
        self.axes: tuple[int, ...] = getattr(board, "JOYSTICK", ())
        self.knobs: dict[str, int] = dict(getattr(board, "KNOBS", {}))
        if "gain" in getattr(board, "AUDIO", ()):
            self.knobs["gain"] = board.AUDIO["gain"]
        self.switches: dict[str, int] = getattr(board, "SWITCHES", {})
        for pin in self.axes + tuple(self.knobs.values()):
            self._set(pin, 0.5)
        has_touch = "touch_cs" in getattr(board, "SCREEN", ())
        self.glass: Any = chip.fit_touch_panel(board.SCREEN) if has_touch else None
        self.socket: Any = chip.fit_card_socket(board.CARD) if hasattr(board, "CARD") else None

    def joystick(self, *position: float) -> None:
        """Move the first axes, each to a place from 0 to 1."""
        if not 0 < len(position) <= len(self.axes):
            raise ValueError(f"this joystick has {len(self.axes)} axes")
        for value in position:
            _check_travel(value)
        for axis, value in enumerate(position):
            self._set(self.axes[axis], value)

    def knob(self, name: str, value: float) -> None:
        _check_travel(value)
        self._set(_find(self.knobs, name, "knob"), value)

    def press(self, name: str, bounces: int = 0) -> None:
        self._throw(_find(self.switches, name, "switch"), True, bounces)

    def release(self, name: str, bounces: int = 0) -> None:
        self._throw(_find(self.switches, name, "switch"), False, bounces)

    def flick(self, name: str, bounces: int = 0) -> None:
        """Press a switch and let it go. Time passes."""
        self.press(name, bounces)
        try:
            self.wait(FLICK_MS)
        finally:
            self.release(name, bounces)
        self.wait(FLICK_MS)

    def turn(self, steps: int) -> None:
        """Turn the encoder by whole clicks; A leads B when `steps` is positive. Time passes."""
        a, b = self._part("ENCODER")
        first, second = (a, b) if steps > 0 else (b, a)
        for _ in range(abs(steps)):
            for pin, closed in ((first, True), (second, True), (first, False), (second, False)):
                self._chip.gpio.ground(pin, closed)
                self._chip.clock.run_us(QUARTER_STEP_US)

    def touch(self, x: int, y: int) -> None:
        """Put a finger on that pixel, or slide it there."""
        if self.glass is None:
            raise ValueError(f"the {self.board.TITLE} has no touch panel")
        self.glass.press(x, y)

    def lift(self) -> None:
        if self.glass is not None:
            self.glass.lift()

    def tap(self, x: int, y: int) -> None:
        """Time passes."""
        self.touch(x, y)
        try:
            self.wait(FLICK_MS)
        finally:
            self.lift()
        self.wait(FLICK_MS)

    def insert_card(self, path: str) -> None:
        """`path` is a disk image, which the board may write to."""
        self._part("CARD")
        self.socket.insert(open(path, "r+b"))

    def pull_card(self) -> None:
        self._part("CARD")
        self.socket.pull()

    def wait(self, milliseconds: int) -> None:
        self._chip.clock.run_ms(milliseconds)

    def midi_in(self, data: "bytes | Sequence[int]") -> None:
        self._feed("MIDI", MIDI_BAUD, bytes(data))

    def sensor(self, *values: float) -> None:
        """Send one SLIP frame of floats to the sensor socket."""
        payload = struct.pack(f"<{len(values)}f", *values)
        escaped = payload.replace(b"\xdb", b"\xdb\xdd").replace(b"\xc0", b"\xdb\xdc")
        self.sensor_bytes(b"\xc0" + escaped + b"\xc0")

    def sensor_bytes(self, data: bytes) -> None:
        self._feed("SENSOR", SENSOR_BAUD, data)

    def is_pressed(self, name: str) -> bool:
        return bool(self._chip.gpio.grounded[_find(self.switches, name, "switch")])

    def travel(self, pin: int) -> float:
        """Of a knob or an axis, from 0 to 1."""
        return self._chip.gpio.pots[pin] / FULL_SCALE

    def led(self) -> bool:
        return bool(self._chip.gpio.level(self._part("LED")))

    def listen_to_midi(self, listener: "Any") -> None:
        """Plug in a cable: `listener(byte, time_us)` hears what the right pin sends as MIDI."""
        wiring = self._part("MIDI")
        port = self._chip.uarts[wiring["uart"]]

        def hear(byte: int, time_us: int) -> None:
            if port.tx == wiring["tx"] and port.baudrate == MIDI_BAUD:
                listener(byte, time_us)

        port.listener = hear

    def _feed(self, socket: str, baudrate: int, data: bytes) -> None:
        wiring = self._part(socket)
        port: UartPort = self._chip.uarts[wiring["uart"]]
        if port.rx == wiring["rx"] and port.baudrate == baudrate:
            port.feed(data)

    def _part(self, name: str) -> "Any":
        if not hasattr(self.board, name):
            raise ValueError(f"the {self.board.TITLE} has no {name.lower()}")
        return getattr(self.board, name)

    def _set(self, pin: int, value: float) -> None:
        self._chip.gpio.turn(pin, round(value * FULL_SCALE))

    def _throw(self, pin: int, closed: bool, bounces: int) -> None:
        gpio, clock = self._chip.gpio, self._chip.clock
        gpio.ground(pin, closed)

        def chatter() -> None:
            gpio.ground(pin, not gpio.grounded[pin])

        for edge in range(2 * bounces):
            clock.call_at(clock.now_us() + (edge + 1) * BOUNCE_US, chatter)


def _check_travel(value: float) -> None:
    if not isinstance(value, (int, float)) or not 0 <= value <= 1:
        raise ValueError(f"a position is a number from 0 to 1, not {value!r}")


def _find(pins: "dict[str, int]", name: str, kind: str) -> int:
    if name not in pins:
        raise ValueError(f"no {kind} {name!r}; this board has {', '.join(sorted(pins)) or 'none'}")
    return pins[name]
