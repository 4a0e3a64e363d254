"""MicroPython's friendly and raw REPLs, byte for byte as mpremote expects them."""

import codeop
import os.path
import re
import rlcompleter
import struct
import threading
from itertools import count, takewhile

from .board import VirtualBoard
from .chip.machine import Reset
from .console import Unplugged
from .line_editor import COMMANDS, CTRL_A, CTRL_B, CTRL_C, CTRL_D, CTRL_E, LineEditor

PASTE_WINDOW = 4096
RAW_BANNER = "raw REPL; CTRL-B to exit\r\n>"


class Prompt:
    """What the board's own `main` does: start up, serve a REPL, and reset when told to."""

    def __init__(self, board: VirtualBoard) -> None:
        self._board = board
        self._console = board.console
        self._write = board.console.write
        self._editor = LineEditor(board.console, self._complete)
        self._raw = False
        self.started = threading.Event()

    def serve(self) -> None:
        """Run until the board is unplugged."""
        while True:
            try:
                self._board.boot(main=not self._raw)
                self.started.set()
                while self._raw_repl() if self._raw else self._friendly_repl():
                    self._raw = not self._raw
            except SystemExit:
                pass
            except Reset:
                self._board.chip.hard_reset()
                self._raw = False
                continue
            except Unplugged:
                return
            self._write("MPY: soft reboot\r\n")

    def _friendly_repl(self) -> bool:
        """True to change to the other REPL, False to reset."""
        banner = f"MicroPython v1.29.0 (virtual); {self._board.chip.build.machine}\r\n"
        banner += 'Type "help()" for more information.\r\n'
        self._write(banner)
        while True:
            source = self._read_statement()
            if source in COMMANDS:
                self._write("\r\n")
            if source in (CTRL_A, CTRL_D):
                return source == CTRL_A
            if source == CTRL_B:
                self._write(banner)
            elif source == CTRL_E:
                self._console.write_text(self._board.attempt(self._read_paste()))
            elif source != CTRL_C and source.strip():
                self._console.write_text(self._board.attempt(source + "\n", echo=True))

    def _read_statement(self) -> str:
        source = self._editor.read(">>> ")
        while source not in COMMANDS and _is_unfinished(source):
            line = self._editor.read("... ")
            if line == CTRL_D:
                break
            source = CTRL_C if line in COMMANDS else f"{source}\n{line}"
        return source

    def _read_paste(self) -> str:
        self._write("paste mode; Ctrl-C to cancel, Ctrl-D to finish\r\n=== ")
        pasted = b""
        while (key := self._console.read(1)) not in b"\x03\x04":
            pasted += key
            self._write(b"\r\n=== " if key == b"\r" else key)
        self._write("\r\n")
        return pasted.decode(errors="replace") if key == b"\x04" else ""

    def _complete(self, typed: str) -> str:
        """What every name that could follow `typed` goes on with."""
        stem = re.split(r"[^\w.]", typed)[-1]
        completer = rlcompleter.Completer(self._board.namespace)
        names = takewhile(bool, (completer.complete(stem, index) for index in count()))
        return os.path.commonprefix([str(name).partition("(")[0] for name in names])[len(stem) :]

    def _raw_repl(self) -> bool:
        self._write(RAW_BANNER)
        source = bytearray()
        while True:
            self._console.linger()
            key = self._console.read(1)
            if key == b"\x01" and source == b"\x05A":
                self._run_raw(self._read_raw_paste())
            elif key == b"\x01":
                self._write(RAW_BANNER)
            elif key == b"\x02":
                self._write("\r\n")
                return True
            elif key == b"\x04":
                self._write("OK" if source else "OK\r\n")
                if not source:
                    return False
                self._run_raw(source)
            elif key != b"\x03":
                source += key
                continue
            source.clear()

    def _read_raw_paste(self) -> bytearray:
        self._write(b"R\x01" + struct.pack("<H", PASTE_WINDOW) + b"\x01")
        source = bytearray()
        while True:
            self._console.linger()
            if (key := self._console.read_byte()) in b"\x03\x04":
                break
            source.append(key)
            if len(source) % PASTE_WINDOW == 0:
                self._write(b"\x01")
        self._write(b"\x04")
        return source if key == 4 else bytearray(b"raise KeyboardInterrupt")

    def _run_raw(self, source: bytearray) -> None:
        complaint = ""
        try:
            complaint = self._board.attempt(source.decode(errors="replace"))
        finally:
            self._console.write_text(f"\x04{complaint}\x04")
        self._write(">")


def _is_unfinished(source: str) -> bool:
    try:
        return codeop.compile_command(source) is None
    except (SyntaxError, ValueError, OverflowError):
        return False
