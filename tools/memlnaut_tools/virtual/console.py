"""The board's end of the USB serial line: `sys.stdin`, `sys.stdout`, `select` and Ctrl-C."""

import builtins
import threading
from collections import deque
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from .chip.clock import MS, Clock

CTRL_C = 3
POLLIN, POLLOUT = 1, 4
_LINGER_SECONDS = 0.003


class Unplugged(BaseException):
    """Ends whatever the board is running, as pulling its cable would."""


class Console:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self.printed = bytearray()
        self.send: Callable[[bytes], object] = self.printed.extend
        self.interrupt_key = -1
        self.interrupted = False
        self.unplugged = False
        self._waiting_for_input = False
        self._activity = threading.Event()
        self._typed: deque[int] = deque()
        binary = SimpleNamespace(read=self.read, readinto=self.readinto, write=self.write)
        binary.readline = self.readline
        self.stdout = SimpleNamespace(buffer=binary, write=self.write_text, flush=lambda: None)
        self.stdin = SimpleNamespace(
            buffer=binary,
            read=lambda size: self.read(size).decode().replace("\r", "\n"),
            readline=lambda: self.readline(b"\r\n").decode()[:-1] + "\n",
        )
        self.select = SimpleNamespace(poll=lambda: Poll(self), POLLIN=POLLIN, POLLOUT=POLLOUT)

    def receive(self, data: bytes) -> None:
        """Bytes from the computer. Any thread may call this."""
        for byte in data:
            if byte == self.interrupt_key:
                self._typed.clear()
                self.interrupted = True
            else:
                self._typed.append(byte)
        self._activity.set()

    def kbd_intr(self, key: int) -> None:
        self.interrupt_key = key

    def ignore_interrupts(self) -> None:
        """At a prompt Ctrl-C is only a byte."""
        self.interrupt_key, self.interrupted = -1, False

    def unplug(self) -> None:
        self.unplugged = True
        self._activity.set()

    def check_interrupt(self, deliverable: bool) -> None:
        # Never inside a callback, so that the instrument is whole when it saves.
        if self.unplugged and not self._clock.in_callback:
            raise Unplugged
        if self.interrupted and deliverable:
            self.interrupted = False
            raise KeyboardInterrupt

    def wait(self, timeout_ms: int = -1) -> bool:
        """Whether a byte came in time. Soft callbacks run meanwhile."""
        clock = self._clock
        end = clock.now + timeout_ms * MS
        self._waiting_for_input = True
        try:
            clock.charge()
            clock.service()
            while not self._typed and (timeout_ms < 0 or clock.now < end):
                clock.sleep(5 * MS if timeout_ms < 0 else min(5 * MS, end - clock.now))
        finally:
            self._waiting_for_input = False
        return bool(self._typed)

    @property
    def is_answered(self) -> bool:
        """Whether the prompt or a program is waiting for a byte, and one has come."""
        return self._waiting_for_input and bool(self._typed) and not self._clock.in_callback

    def pause(self, seconds: float) -> None:
        """Let real time pass, but no more once there is something for the board to answer."""
        self._activity.clear()
        if not (self.unplugged or self.interrupted or self.is_answered):
            self._activity.wait(seconds)

    def linger(self) -> None:
        """Gives the computer a moment to go on, before ticks that are far slower to emulate."""
        if not self._typed:
            self._activity.clear()
            if not self._typed:
                self._activity.wait(_LINGER_SECONDS)

    def read_byte(self) -> int:
        while True:
            try:
                return self._typed.popleft()
            except IndexError:
                self.wait()

    def read(self, size: int) -> bytes:
        return bytes(self.read_byte() for _ in range(size))

    def readinto(self, buffer: Any, size: int | None = None) -> int:
        view = memoryview(buffer).cast("B")[:size]
        view[:] = self.read(len(view))
        return len(view)

    def readline(self, endings: bytes = b"\n") -> bytes:
        line = self.read(1)
        while line[-1] not in endings:
            line += self.read(1)
        return line

    def write(self, data: Any, size: int | None = None) -> int:
        data = data.encode() if isinstance(data, str) else bytes(data)[:size]
        self.send(data)
        return len(data)

    def write_text(self, text: Any) -> int:
        data = text.encode() if isinstance(text, str) else bytes(text)
        self.send(data.replace(b"\n", b"\r\n"))
        return len(data)

    def print(self, *values: object, sep: str = " ", end: str = "\n", file: Any = None) -> None:
        if file is None:
            self.write_text(sep.join(map(str, values)) + end)
        else:
            builtins.print(*values, sep=sep, end=end, file=file)

    def input(self, prompt: str = "") -> str:
        self.write_text(prompt)
        line = self.readline(b"\r\n")[:-1].decode()
        self.write_text(line + "\n")
        return line


class Poll:
    """`select.poll()`, for the serial line alone."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._streams: list[Any] = []

    def register(self, stream: Any, events: int = POLLIN) -> None:
        if stream is not self._console.stdin and stream is not self._console.stdin.buffer:
            raise NotImplementedError("the virtual board polls only sys.stdin")
        self._streams = [stream]

    def unregister(self, stream: Any) -> None:
        self._streams = []

    def poll(self, timeout: int = -1) -> list[tuple[Any, int]]:
        ready = self._console.wait(timeout)
        return [(stream, POLLIN) for stream in self._streams if ready]

    ipoll = poll
