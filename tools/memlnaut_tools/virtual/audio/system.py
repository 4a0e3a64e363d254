"""Moves sound between the sockets and the rings, and runs core 1, a block at a time.

Emulating core 1 is slow, so audio time passes only while it matters: while there is a tape, a
speaker or a cable, or while the firmware sleeps, as it does to wait for core 1.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

import numpy as np

from ...arm.cpu import EmulationError
from ...arm.machine import Function, Machine
from ...arm.second_core import DOORBELL_IRQ, SecondCore
from ..chip import Chip
from ..chip.clock import SECOND
from .codec import I2C, Codec
from .dma import Controller
from .pio import Blocks, asm_pio
from .pwm import Slices
from .speaker import Speaker

FRAMES = 32
_FRAME_CYCLES = 3072
_TICKS_A_FRAME = 256
_IN_THE_FIFO = 20  # bytes, by which the output's DMA is ahead of the pins
_FULL_SCALE = 2**31
_LOCKOUT = 0x73A8831E
_PATIENCE = 10_000  # turns of core 1
_IDLE_CYCLES = 100  # a turn that is shorter had nothing to render


class Tape:
    """What comes out of the sockets, from -1 to 1, as frames of left and right."""

    def __init__(self) -> None:
        self.pieces: list[np.ndarray] = []

    def take(self) -> np.ndarray:
        pieces, self.pieces = self.pieces, []
        return np.concatenate(pieces) if pieces else np.zeros((0, 2))


class Audio:
    """`handshake` is how a flash write parks core 1: "fifo" as in SDK 2.2, "fifo twice" as in 2.1,
    or "doorbell". `cable` joins line out to line in, by a matrix from the sides to the sides."""

    machine: Machine

    def __init__(self, chip: Chip, wiring: dict[str, Any]) -> None:
        self._clock, self._wiring = chip.clock, wiring
        self.pio, self.dma = Blocks(chip.gpio, self.catch_up), Controller(self.catch_up)
        self.pwm = Slices(chip.gpio)
        self.codec = Codec(chip.clock, self._master_clock_hz) if "sda" in wiring else None
        self.core: SecondCore | None = None
        self.handshake, self.is_counted = "fifo", False
        self.tapes: list[Tape] = []
        self.speaker: Speaker | None = None  # Any thread may plug it in.
        self.cable: np.ndarray | None = None
        self.block_cycles: list[int] = []
        """Those of each block that was rendered, while it `is_counted`."""
        self._sockets = {"line": np.zeros((0, 2)), "microphone": np.zeros((0, 2))}
        self.now_ns = float(chip.clock.now)  # as far as the sound has got
        self._budget = self._argument = 0
        self._fifo, self._is_parked, self._is_busy = b"", False, False
        self._kept: object = None
        bus: dict[str, Any] = {
            "gpio": chip.gpio,
            "codec": self.codec,
            "before_a_change": self.catch_up,
        }
        bus["wired_to"] = wiring.get("sda"), wiring.get("scl")
        vars(chip.machine).update(I2C=type("I2C", (I2C,), bus), PWM=self.pwm.PWM, mem32=self.pwm)
        chip.clock.second_core = self
        self.modules = {
            "rp2": SimpleNamespace(
                asm_pio=asm_pio,
                PIO=self.pio.PIO,
                StateMachine=self.pio.StateMachine,
                DMA=self.dma.DMA,
            ),
            "_thread": SimpleNamespace(start_new_thread=self._launch, stack_size=lambda size=0: 0),
        }

    @property
    def rate(self) -> float:
        frames = self.pio.driving("out_base", self._wiring.get("data_out", -1))
        pwm = self.pwm.running.get(self._wiring.get("pwm", -1))
        if frames:
            return frames.ticks_a_second / _TICKS_A_FRAME
        return pwm.rate if pwm else self._clock.cpu_hz / _FRAME_CYCLES

    @contextmanager
    def taping(self) -> Iterator[Tape]:
        self.catch_up()
        self.tapes.append(tape := Tape())
        try:
            yield tape
            self.catch_up()
        finally:
            self.tapes.remove(tape)

    def play_into(self, socket: str, frames: np.ndarray) -> None:
        """From now, in place of whatever it was being given. One column is both sides."""
        self.catch_up()
        frames = np.asarray(frames, float).reshape(len(frames), -1)
        self._sockets[socket] = np.broadcast_to(frames, (len(frames), 2))

    def soft_reset(self) -> None:
        """The codec keeps its registers."""
        self.catch_up()
        self.core, self._kept, self._fifo, self._is_parked = None, None, b"", False
        self.pio.reset()
        self.pwm.running.clear()
        self.dma.channels.clear()

    def catch_up(self) -> None:
        clock = self._clock
        if self._is_busy:
            return
        if speaker := self.speaker:
            self.now_ns = clock.now
            return speaker.catch_up(self._pass, FRAMES, self.rate)
        is_fed = self.cable is not None or any(map(len, self._sockets.values()))
        if not (self.tapes or is_fed or self.core and clock.is_sleeping):
            self.now_ns = clock.now
            return
        block = FRAMES * SECOND / self.rate
        if count := int((clock.now - self.now_ns) / block):
            self.now_ns += count * block
            self._pass(count)

    def lock_out(self, on: bool) -> None:
        """Comes before and after each flash write."""
        self.catch_up()
        core, self._is_parked = self.core, False
        if core is None or not (on or self.handshake == "fifo twice"):
            return
        if self.handshake == "doorbell":
            core.pending.add(DOORBELL_IRQ)
        else:
            core.send(_LOCKOUT)
        was_sleeping, self._clock.is_sleeping = self._clock.is_sleeping, True
        try:
            for _ in range(_PATIENCE):
                with self._sharing():
                    self._turn(core)
                if self._is_parked or not self.core or _LOCKOUT in core.from_it:
                    return core.from_it.clear()
                self._clock.spend(int(FRAMES * SECOND / self.rate) + 1)
                self.catch_up()
        finally:
            self._clock.is_sleeping = was_sleeping
        raise EmulationError("a flash write hangs, as core 1 never lets it begin")

    def _launch(self, function: Any, arguments: tuple[Any, ...]) -> None:
        if self.core:
            raise OSError("core1 in use")
        if not isinstance(function, Function) or len(arguments) != 1:
            raise NotImplementedError("the virtual core 1 runs only assembly, with one buffer")
        self.catch_up()
        self._kept, self._argument = arguments, self.machine.address_of(arguments[0])
        given = self.machine.cpu, function.linked.code, self._argument, self.dma.register
        self.core = SecondCore(*given, self.is_counted)

    def _master_clock_hz(self) -> float:
        clock = self.pio.driving("set_base", self._wiring.get("mclk", -1))
        return clock.ticks_a_second / len(clock.program.words) if clock else 0

    @contextmanager
    def _sharing(self) -> Iterator[memoryview]:
        self._is_busy = True
        try:
            with self.machine.sharing([self._argument * bool(self.core), *self.dma.addresses()]):
                yield memoryview(self.machine.cpu.ram)
        finally:
            self._is_busy = False

    def _pass(self, blocks: int) -> np.ndarray:
        wiring, rate, count = self._wiring, self.rate, blocks * FRAMES
        frames = self.pio.driving("out_base", wiring.get("data_out", -1))
        pwm = self.pwm.running.get(wiring.get("pwm", -1))
        socket, gain = self.codec.hears(rate) if self.codec else ("line", 1)
        plays = self.codec is None or self.codec.plays(rate)
        coming, going = np.zeros((count, 2)), np.zeros((count, 2))
        for name, waiting in self._sockets.items():
            if name == socket:
                coming[: len(waiting)] = waiting[:count]
            self._sockets[name] = waiting[count:]
        with self._sharing() as ram:
            for at in range(0, count, FRAMES):
                out, into = going[at : at + FRAMES], coming[at : at + FRAMES]
                if frames and frames.pins.get("sideset_base") == wiring["bclk"]:
                    if self._shift_out(ram, frames, out, plays):
                        if self.cable is not None and socket == "line":
                            into += out @ self.cable
                        self._shift_in(ram, frames, into * gain)
                elif pwm:
                    data = self.dma.pull(ram, pwm.request, pwm.compare, 4 * FRAMES)
                    duties = np.frombuffer(data, "<u2")[pwm.half :: 2, None] / pwm.steps
                    out[:] = -1
                    out[: len(duties)] += 2 * np.minimum(duties, 1)
                if self.core and not self._is_parked:
                    self._render(self.core, int(self._clock.cpu_hz / rate * FRAMES))
        for tape in self.tapes:
            tape.pieces.append(going)
        return going

    def _shift_out(self, ram: memoryview, frames: Any, out: np.ndarray, plays: bool) -> bool:
        """False if the machine stalls, and with it the clocks."""
        wanted = 8 * FRAMES + _IN_THE_FIFO - len(self._fifo)
        self._fifo += self.dma.pull(ram, frames.out_request, frames, wanted)
        if len(self._fifo) < 8 * FRAMES:
            return False
        if plays:
            out[:] = np.frombuffer(self._fifo, "<i4", 2 * FRAMES).reshape(-1, 2) / _FULL_SCALE
        self._fifo = self._fifo[8 * FRAMES :]
        return True

    def _shift_in(self, ram: memoryview, frames: Any, sound: np.ndarray) -> None:
        if not frames.program.options.get("autopush"):
            return
        data = bytes(8 * FRAMES)
        if sound.any() and frames.hears(self._wiring["data_in"]):
            slots = sound[:, ::-1] if self._wiring.get("swapped") else sound
            data = (np.clip(slots, -1, 1 - 2**-23) * _FULL_SCALE).astype("<i4").tobytes()
        self.dma.push(ram, frames.in_request, frames, data)

    def _render(self, core: SecondCore, cycles: int) -> None:
        if not self.is_counted:
            return self._turn(core)
        self._budget += cycles
        while self._budget > 0 and self.core and not self._is_parked:
            before = core.spent
            self._turn(core)
            self._budget -= core.spent - before
            if core.spent - before < _IDLE_CYCLES:
                self._budget = 0
            else:
                self.block_cycles.append(core.spent - before)

    def _turn(self, core: SecondCore) -> None:
        """A core that has crashed answers nothing. One that has returned is no longer asked."""
        if not core.is_running:
            return
        core.run()
        if not core.is_running:
            self.core = None
        elif core.pending and core.takes_interrupts():  # and so the SDK's own handler parks it
            core.pending.clear()
            core.to_it.clear()
            self._is_parked = True
