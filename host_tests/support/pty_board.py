"""Real MicroPython behind a serial port, for real mpremote to talk to.

Unix MicroPython differs from a board, and a relay between it and the pty makes up for that:
a soft reset starts a new process, which stays in the raw REPL or else runs main.py; print ends
lines with CR LF; a folder is the whole file system; and the cable can be pulled.
"""

import os
import pty
import re
import select
import signal
import socket
import subprocess
import threading
import time
import tty
from contextlib import suppress
from pathlib import Path

from memlnaut_tools.paths import LIB

TOOLS = LIB.parent / "tools"
RAW_BANNER = b"raw REPL; CTRL-B to exit\r\n"
FRIENDLY_BANNER = b'Type "help()" for more information.\r\n'
START_UP = Path(__file__).parents[1] / "device" / "pty_start_up.py"


class PtyBoard:
    """`port` is the serial device and `root` the flash. `build` adds that board's fake pins."""

    def __init__(self, micropython, root, heap="2M", build=None, flash_blocks=768):
        self.root = Path(root)
        self.root.mkdir(parents=True, exist_ok=True)
        self.port = str(self.root.with_name(self.root.name + "-tty"))
        self.resets = 0
        self.received = 0
        self._command = [micropython, "-X", f"heapsize={heap}", "-i", "-c"]
        self._settings = (str(self.root), str(TOOLS), build, flash_blocks)
        self._cut_at = None
        self._cut_on_reply = None
        self._recent = b""
        self._master = None
        self._lock = threading.RLock()
        self._prompted = threading.Event()
        self._closing = False

    def __enter__(self):
        self._start(raw=False)
        self.plug_in()
        self._thread = threading.Thread(target=self._relay, daemon=True)
        self._thread.start()
        self._prompted.wait(10)
        return self

    def __exit__(self, *_):
        self._closing = True
        self._thread.join()
        self.unplug()
        self._stop()

    def cut_after(self, count):
        """Pulls the cable once `count` more bytes have reached the board, which keeps running."""
        self._cut_at = self.received + count

    def cut_reply_after(self, count):
        """Pulls the cable once the board has sent `count` more bytes."""
        self._cut_on_reply = count

    def unplug(self):
        with self._lock:
            self._cut_at = self._cut_on_reply = None
            if self._master is not None:
                os.unlink(self.port)
                os.close(self._master)
                os.close(self._slave)
                self._master = None

    def plug_in(self):
        with self._lock:
            self.unplug()
            self._master, self._slave = pty.openpty()
            tty.setraw(self._slave)
            os.set_blocking(self._master, False)
            os.symlink(os.ttyname(self._slave), self.port)

    def power_cycle(self):
        with self._lock:
            self._stop()
            self._start(raw=False)
            self.plug_in()
        self._prompted.wait(10)

    def _start(self, raw):
        self._wire, theirs = socket.socketpair()
        arguments = ", ".join(map(repr, (*self._settings, not raw)))
        source = f"exec({START_UP.read_text() + f'start({arguments})'!r}, {{'main': globals()}})"
        with theirs:
            self._process = subprocess.Popen(
                [*self._command, source], stdin=theirs, stdout=theirs, stderr=theirs, env={}
            )
        self._prompted.clear()
        self._raw = raw
        self._hidden = b"" if raw else None  # the way back to the raw REPL, which a board skips
        self._recent = b""
        if raw:
            self._wire.sendall(b"\x01")

    def _stop(self):
        self._process.kill()
        self._process.wait()
        self._wire.close()

    def _relay(self):
        while not self._closing:
            watched = [self._wire] + [self._master] * (self._master is not None)
            with suppress(OSError, ValueError):  # closed meanwhile by the test
                select.select(watched, [], [], 0.02)
            with self._lock:
                if select.select([self._wire], [], [], 0)[0]:
                    self._from_board()
                if self._master is not None:
                    with suppress(BlockingIOError, BrokenPipeError):
                        self._to_board(os.read(self._master, 4096))

    def _to_board(self, data):
        if self._cut_at is not None:
            data = data[: self._cut_at - self.received]
        self.received += len(data)
        if b"\x03" in data and not self._prompted.is_set() and not self._raw:
            # Unix dies of a SIGINT that comes between programs, so main.py is given time to end.
            if not self._await_prompt():
                self._process.send_signal(signal.SIGINT)
                self._await_prompt()
                data = data.rpartition(b"\x03")[2]
        self._wire.sendall(data)
        if self.received == self._cut_at:
            self.unplug()

    def _await_prompt(self):
        deadline = time.monotonic() + 1.5
        while not self._prompted.is_set() and time.monotonic() < deadline:
            if select.select([self._wire], [], [], 0.02)[0]:
                self._from_board()
        return self._prompted.is_set()

    def _from_board(self):
        try:
            data = self._wire.recv(4096)
        except ConnectionResetError:
            data = b""
        if not data:
            self._stop()
            self.resets += 1
            self._start(self._raw)
            self._to_host(b"MPY: soft reboot\r\n")
            return
        if self._hidden is not None:
            self._hidden += data
            if RAW_BANNER not in self._hidden:
                return
            data, self._hidden = self._hidden[self._hidden.index(RAW_BANNER) :], None
        if not (data.startswith(b"\n") and self._recent.endswith(b"\r")):
            data = re.sub(rb"(?<!\r)\n", b"\r\n", data)
        self._recent = self._recent[-64:] + data
        raw_at, friendly_at = map(self._recent.rfind, (RAW_BANNER, FRIENDLY_BANNER))
        if raw_at != friendly_at:
            self._raw = raw_at > friendly_at
            self._prompted.set()
        self._to_host(data)

    def _to_host(self, data):
        if self._cut_on_reply is not None:
            self._cut_on_reply -= len(data)
            if self._cut_on_reply < 0:
                self.unplug()
        # As on a board, what the host does not read within half a second is dropped.
        while data and self._master is not None and select.select([], [self._master], [], 0.5)[1]:
            data = data[os.write(self._master, data) :]
