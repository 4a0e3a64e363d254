"""Lets an owner check a real unit: the arithmetic, its speed, and each control."""

import gc
import math
import time
from array import array

import board
from micropython import const
from nisps import MLP, Adam, RMSProp, kernels
from nisps.kernels.on_demand import fetch_compiler, new_program
from nisps.kernels.views import Buffer
from nisps.stack import Passes

from .. import session
from ..heap import Packed
from ..mappings import tidy
from ..ticker import between_ticks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from ..instrument import Instrument

_STEPS = const(5)
_TRAINER_BYTES = const(60_000)  # its code stays in the heap, which a Pico cannot spare
_REPORTED_MOVE = const(4_000)
_WIDE_TRAVEL = const(32_768)


def selftest(seconds: float = 30) -> bool:
    if not isinstance(seconds, (int, float)) or not 0 <= seconds <= 3600:
        raise ValueError(f"seconds must be from 0 to 3600, not {seconds!r}")
    instrument = session.instrument()
    was_running = instrument.ticker.running
    try:
        between_ticks(instrument.stop)  # so that trying a Forget button forgets nothing
        between_ticks(fetch_compiler)
        return _check_unit(instrument, int(seconds * 1000))
    finally:
        tidy()
        if was_running:
            between_ticks(instrument.start)


def _check_unit(instrument: "Instrument", controls_ms: int) -> bool:
    print(f"{board.TITLE}, {kernels.active()} kernels")
    passed = True
    with Packed():
        has_room = gc.mem_free() >= _TRAINER_BYTES
        # Apart, so that a Pico never holds both sets of programs.
        answers = _update_answers(has_room)
        answers = _network_answers() + answers
    for name, got, expected in answers:
        right = all([abs(a - b) < 1e-5 for a, b in zip(got, expected)])
        print(f"{name}: ok" if right else f"{name}: FAILED, got {got} for {expected}")
        passed &= right
    took = "no room to time it beside this mapping"
    try:
        took = f"{_step_us() / 1000:.2f} ms" if has_room else took
    except MemoryError:  # the controls can be checked all the same
        pass
    print("training step (10-16-16-32, 8 examples, RMSProp):", took)
    passed &= _check_sockets(instrument)
    if controls_ms:
        passed &= ControlCheck(instrument).run(controls_ms)
    print("selftest passed" if passed else "selftest did not pass")
    return passed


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


def _network_answers() -> "list[tuple[str, list[float], Sequence[float]]]":
    """Each is small enough to work out on paper."""
    net = MLP((2, 2, 1), ("leaky_relu", "linear"))
    net.set_weights((1, 0.5, -1, 0.25, 2, 4, 0.25, 0, -0.5))
    x = (0.5, 1.0)  # the hidden nodes give 1.25 and -0.0025
    answers: list[tuple[str, list[float], Sequence[float]]] = [
        ("forward pass", list(net.predict(x)), (1.99,))
    ]

    p, gradients = new_program(), array("f", [0] * 9)
    passes, error = (
        Passes(p, net.stack, Buffer("weights", net.parameters), p.constant(x)),
        p.vector(),
    )
    p.copy(error, 1)
    passes.backward(error, Buffer("gradients", gradients))
    p.compile().run()
    answers.append(
        ("backward pass", list(gradients), (1, 2, 0.02, 0.04, 1.25, -0.0025, 2, 0.04, 1))
    )

    for name, expected in (("sigmoid", 1 / (1 + math.exp(-0.75))), ("tanh", math.tanh(0.75))):
        net = MLP((1, 1), (name,))
        net.set_weights((1.5, 0))
        answers.append((name, list(net.predict((0.5,))), (expected,)))
    return answers


def _update_answers(with_rmsprop: bool) -> "list[tuple[str, list[float], Sequence[float]]]":
    answers: list[tuple[str, list[float], Sequence[float]]] = []
    for rule, step in ((RMSProp, 0.01 / math.sqrt(0.1)), (Adam, 0.01))[not with_rmsprop :]:
        optimizer, weights = rule(0.01), array("f", (1, -1))
        optimizer.update("selftest", weights, array("f", (2, -0.5)))
        answers.append((type(optimizer).__name__, list(weights), (1 - step, step - 1)))
    return answers


def _step_us() -> int:
    from nisps import Dataset, Trainer

    gc.collect()
    net = MLP((10, 16, 16, 32), ("leaky_relu", "leaky_relu", "hard_sigmoid"))
    data = Dataset(10, 32, capacity=8)
    for row in range(8):
        values = [(row * 5 + column * 3) % 11 / 10 for column in range(42)]
        data.add(values[:10], values[10:])
    trainer = Trainer(net, RMSProp(0.001))
    trainer.step(data)
    began = time.ticks_us()
    for _ in range(_STEPS):
        trainer.step(data)
    return time.ticks_diff(time.ticks_us(), began) // _STEPS


class ControlCheck:
    """Names each control as it moves, until all have been tried or the time is up."""

    def __init__(self, instrument: "Instrument") -> None:
        self._instrument = instrument
        self._banks = (
            (instrument.inputs.joystick, ["joystick " + axis for axis in "xyzw"]),
            (instrument.knobs, [name + " knob" for name in instrument.knob_names]),
        )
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
