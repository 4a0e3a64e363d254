"""The virtual board's chip and panel around real MicroPython, driven as a VirtualBoard is."""

import json
import subprocess
from functools import partial
from pathlib import Path

from memlnaut_tools import virtual
from memlnaut_tools.link.boards import board_data
from memlnaut_tools.paths import BOARDS, FIRMWARE, LIB
from memlnaut_tools.virtual.synth import Synth

INSIDE = Path(__file__).parents[1] / "device" / "unix_board.py"
FAKE = Path(virtual.__file__).parent
REPLY_MARK = "\x1e"


class DeviceError(Exception):
    pass


class _Panel:
    def __init__(self, board):
        self._board = board

    def __getattr__(self, name):
        return partial(self._call, name)

    def _call(self, name, *arguments):
        return self._board.evaluate(f"panel.{name}(*{arguments!r})")


class UnixBoard:
    """Device code sees `chip` and `panel` among its globals.

    `compiled` is a folder of .mpy files to run in place of the source, the fake chip's included.
    """

    def __init__(self, micropython, name, folder, start_ms=0, heap=2 << 20, compiled=None):
        folder.mkdir(parents=True, exist_ok=True)
        self.data = board_data(name)
        self.synth = Synth()
        self.panel = _Panel(self)
        self._wire_path = folder.with_name(folder.name + ".midi")
        self._settings = {
            "virtual": str(compiled or FAKE),
            "board": str(BOARDS / f"{name}.py"),
            "flash": str(folder),
            "code": [str(path) for path in ([compiled] if compiled else [FIRMWARE, LIB])],
            "wire": str(self._wire_path),
            "start_ms": start_ms,
        }
        self._command = [micropython, "-X", f"heapsize={heap}", INSIDE]
        self._printed = ""
        self.soft_resets = 0
        self._power_on()

    def _power_on(self):
        self._wire_path.write_bytes(b"")
        self._wire = self._wire_path.open("rb")
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        self._process = subprocess.Popen(self._command, **pipes, encoding="utf-8", env={})
        print(json.dumps(self._settings), file=self._process.stdin)

    def close(self):
        with self._process, self._wire:
            self._process.kill()

    def boot(self):
        self.execute((FIRMWARE / "main.py").read_text(encoding="utf-8"))

    def power_cycle(self):
        self.close()
        self.synth.unplug()
        self.synth.controls.clear()
        self._power_on()
        self.boot()

    def run_ms(self, duration):
        self.panel.wait(duration)

    def execute(self, source):
        self._ask("exec", source)

    def evaluate(self, expression):
        """Its value, which must be JSON-able."""
        return self._ask("eval", expression)

    def take_output(self):
        printed, self._printed = self._printed, ""
        return printed

    def _ask(self, verb, source):
        print(json.dumps([verb, source]), file=self._process.stdin, flush=True)
        for line in self._process.stdout:
            printed, mark, reply = line.partition(REPLY_MARK)
            self._printed += printed
            if mark:
                break
        else:
            raise DeviceError(f"MicroPython ended:\n{self._printed[-2000:]}")
        for byte in self._wire.read():
            self.synth.hear(byte)
        outcome, value = json.loads(reply)
        if outcome == "failed":
            raise DeviceError(self._printed[-2000:])
        if outcome == "reset":
            self.soft_resets += 1
            self.power_cycle()
        return value
