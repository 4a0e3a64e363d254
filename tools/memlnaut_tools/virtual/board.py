"""A whole board on the shim: it boots the real main.py, and runs the real kernels emulated."""

import copy
import time
import weakref
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from memlnaut_tools.arm.bytecode_meter import BytecodeMeter
from memlnaut_tools.link.boards import board_data, board_names
from memlnaut_tools.paths import FIRMWARE, LIB
from memlnaut_tools.shim import Runtime

from . import fat
from .audio import Audio
from .chip import Chip
from .chip.clock import SECOND, Host
from .console import CTRL_C, Console
from .flash import Flash
from .interpreter import BETWEEN_BYTECODES, ECHO, compile_typed, format_exception
from .screen import Screen
from .synth import Synth
from .typed_panel import TypedPanel

LOOP_CYCLES = 1250
# How far virtual time may run ahead of the wall's, or lag it, and still make that up.
DRIFT_SECONDS = 0.05
# While it is heard it rests as long as it has worked, up to this, even if it then falls behind:
# a computer with no time to spare would be late with the sound and with each answer.
_LONGEST_REST = 0.005


class VirtualBoard:
    """Time passes only while device code or `run_ms` runs; `real_time` paces it."""

    def __init__(
        self,
        name: str,
        folder: Path,
        start_ms: int = 0,
        meter: str = "cached",
        real_time: bool = False,
        **wiring: object,
    ) -> None:
        """`wiring` takes the place of those names in the board's file, and None removes one."""
        if name not in board_names():
            raise ValueError(f"No virtual board {name!r}: choose {', '.join(board_names())}.")
        given = vars(board_data(name)) | wiring
        self.data = SimpleNamespace(**{key: v for key, v in given.items() if v is not None})
        self.chip = Chip(self.data.BUILD, start_ms)
        self.chip.clock.host = self._host = _ShimHost(self, real_time)
        self.console = Console(self.chip.clock)
        self.flash = Flash(Path(folder), self.chip)
        self.synth = Synth()
        self.screen = Screen(self.chip, self.data.SCREEN) if hasattr(self.data, "SCREEN") else None
        self.audio = Audio(self.chip, getattr(self.data, "AUDIO", {}))
        self.panel = TypedPanel(self.chip, self.data, self.synth, self.screen, self.audio)
        if hasattr(self.data, "MIDI"):
            self.panel.listen_to_midi(self.synth.hear)
        self.bytecode = BytecodeMeter(self.data.CHIP)
        self._meter = meter
        self._start_interpreter()

    def _start_interpreter(self) -> None:
        chip, console, flash = self.chip, self.console, self.flash
        self.runtime = Runtime(
            chip.build.chip,
            search_path=[FIRMWARE, LIB, flash.folder, flash.folder / "lib"],
            modules={
                **(self.audio.modules if chip.build.chip == "rp2350" else {}),
                "board": copy.deepcopy(self.data),
                "machine": chip.machine,
                "os": flash,
                "select": console.select,
                "time": chip.time,
                "vfs": fat,
            },
            builtins={
                "help": self._help,
                "input": console.input,
                "open": flash.open,
                "panel": self.panel,
                "print": console.print,
                BETWEEN_BYTECODES: self._between_bytecodes,
                ECHO: self._echo,
            },
            meter=self._meter,
        )
        for name in ("exit", "quit"):
            self.runtime.builtins.pop(name, None)
        self.runtime.modules["builtins"] = SimpleNamespace(**self.runtime.builtins)
        system, micropython = self.runtime.modules["sys"], self.runtime.modules["micropython"]
        system.stdin, system.stdout, system.stderr = console.stdin, console.stdout, console.stdout
        system.print_exception = self._print_exception
        system.implementation._build = chip.build.name
        system.implementation._machine = chip.build.machine
        micropython.schedule, micropython.kbd_intr = chip.clock.schedule, console.kbd_intr
        self.runtime.machine.after_call = chip.clock.between_bytecodes
        self.audio.machine = self.runtime.machine
        self.namespace = self.runtime.namespace()
        self._host.charged = self.cycles()
        flash.chdir("/")

    def stop_metering(self) -> None:
        """Kernels then take no virtual time, and far less of the computer's."""
        self._meter = self.runtime.machine.meter = "off"

    def cycles(self) -> int:
        """Modelled cycles: the kernels', and the bytecode's while `bytecode` was running."""
        return self.runtime.cycles + self.bytecode.cycles

    def _between_bytecodes(self) -> None:
        self.chip.clock.between_bytecodes(LOOP_CYCLES)

    def _help(self, topic: object = None) -> None:
        if topic is None:
            self.console.print("Ctrl-D resets the board, and Ctrl-C interrupts a program.")
        else:
            names = [f"\n  {name}" for name in dir(topic) if not name.startswith("_")]
            self.console.print(f"object {topic!r} is of type {type(topic).__name__}", *names)

    def _echo(self, value: object) -> None:
        if value is not None:
            self.console.print(repr(value))

    def _print_exception(self, error: BaseException, file: Any = None) -> None:
        self.console.print(format_exception(error, self.flash.folder), end="", file=file)

    def boot(self, main: bool = True) -> None:
        """A soft reset, then boot.py and main.py. The raw REPL's reset skips main.py."""
        self.audio.soft_reset()
        self.chip.soft_reset()
        self.synth.unplug()
        self._start_interpreter()
        scripts = [self.flash.folder / "boot.py"]
        if main:
            own = self.flash.folder / "main.py"
            scripts.append(own if own.is_file() else FIRMWARE / "main.py")
        for script in filter(Path.is_file, scripts):
            source = script.read_text(encoding="utf-8", errors="replace")
            if complaint := self.attempt(source, script.name):
                self.console.write_text(complaint)
                return

    def power_cycle(self) -> None:
        """Pull the plug, with no chance to save, and put it back."""
        self.chip.hard_reset()
        self.synth.controls.clear()
        self.audio.soft_reset()
        if self.audio.codec:
            self.audio.codec.power_up()
        if self.screen:
            self.screen.reset()
        self.boot()

    def save_work(self) -> str:
        """Have a playing instrument autosave now. Returns the traceback, if it could not."""
        if "memlnaut" not in self.runtime.modules:
            return ""
        return self.attempt("__import__('memlnaut.host').host.save_work()")

    def run_ms(self, duration: int) -> None:
        self.chip.clock.run_ms(duration)

    def execute(self, source: str, filename: str = "<stdin>", echo: bool = False) -> None:
        """Run `source` among the REPL's globals."""
        if "@micropython." in source:
            self.runtime.execute(source, self.namespace, filename)
        else:
            exec(compile_typed(source, filename, echo), self.namespace)

    def evaluate(self, expression: str) -> Any:
        return eval(expression, self.namespace)

    def attempt(self, source: str, filename: str = "<stdin>", echo: bool = False) -> str:
        """`execute` as a REPL does: Ctrl-C interrupts, and an exception is returned as text."""
        self.console.kbd_intr(CTRL_C)
        try:
            self.execute(source, filename, echo)
        except (Exception, KeyboardInterrupt) as error:
            return format_exception(error, self.flash.folder)
        finally:
            self.console.ignore_interrupts()
        return ""

    def take_output(self) -> str:
        """What has been printed since this was last called."""
        text = self.console.printed.decode().replace("\r\n", "\n")
        self.console.printed.clear()
        return text


class _ShimHost(Host):
    def __init__(self, board: VirtualBoard, real_time: bool) -> None:
        self._board = board
        self._real_time = real_time
        self._wall_at_zero = self._woke_at = time.monotonic()
        self.charged = 0

    def cycles(self) -> int:
        before, self.charged = self.charged, self._board.cycles()
        return self.charged - before

    def idle(self, duration: int) -> bool:
        if not self._real_time:
            return False
        console = self._board.console
        woken = (self._board.chip.clock.now + duration) / SECOND
        ahead = self._wall_at_zero + woken - time.monotonic()
        allowed = min(max(ahead, -DRIFT_SECONDS), DRIFT_SECONDS)
        self._wall_at_zero += allowed - ahead
        if self._board.audio.speaker:
            allowed = max(allowed, min(time.monotonic() - self._woke_at, _LONGEST_REST))
        if allowed > 0:
            console.pause(allowed)
        self._woke_at = time.monotonic()
        return console.is_answered

    def check_interrupt(self, deliverable: bool) -> None:
        self._board.console.check_interrupt(deliverable)

    def report(self, error: BaseException) -> None:
        self._board.console.write_text(format_exception(error, self._board.flash.folder))

    def hold(self, timer: Any) -> Callable[[], Any]:
        return weakref.ref(timer)
