"""A session with a board's raw REPL, which leaves the board playing however it ends."""

import ast
import base64
import hashlib
import io
import json
import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from pathlib import Path
from typing import Any

from mpremote.transport import TransportError
from mpremote.transport_serial import SerialTransport

from memlnaut_tools.errors import CommandError
from memlnaut_tools.link.ports import SILENCE_SECONDS, find_port, open_transport
from memlnaut_tools.link.reopening import reopen

ONBOARD = Path(__file__).with_name("onboard")
PARTIAL_FILE = "/memlnaut-transfer.part"
MODEL_IN_TRANSIT = "/memlnaut-model.part"
# One flash block: littlefs copies a part-filled block each time that a file is reopened.
CHUNK_BYTES = 4096
# A chunk is in the heap three times over. A Pico that is playing has only small pieces to spare.
CHUNK_BYTES_WHILE_PLAYING = 1024
CHUNK_BYTES_IN_A_FULL_HEAP = 192
FULL_HEAP_BYTES = 40_000
BOOT_SECONDS = 15.0
REPLY_SECONDS = 60.0
LINK_ERRORS = (OSError, TransportError, struct.error)
_PROMPT = b">>> "
_REPLY_MARK = "\x1e"

# The only name that is put among the player's globals. Replies are JSON after a mark, so neither
# stray printing nor a control character in an error message can upset the protocol. Collecting
# keeps the helpers together, where they would otherwise cut the free heap into pieces.
_DISPATCHER = f"""
def _link(helper, name, arguments, helpers={{}}):
    import gc, json
    try:
        if name is None:
            gc.collect()
            exec(arguments, helpers.setdefault(helper, {{"__name__": helper}}))
            reply = None, None
        else:
            reply = None, helpers[helper][name](*arguments)
    except ValueError as error:
        reply = "ValueError", str(error)
    except Exception as error:
        reply = type(error).__name__, str(error)
    print({_REPLY_MARK!r} + json.dumps(reply))
"""


class LinkLost(CommandError):
    """The board can no longer be reached."""


class BoardError(CommandError):
    """An exception raised on the board."""

    def __init__(self, kind: str, detail: str) -> None:
        self.kind, self.detail = kind, detail
        if kind == "ValueError":
            message = f"The board refused: {detail}"
        elif kind == "MemoryError":
            message = f"The board ran out of memory: {detail}"
        elif kind == "OSError" and ("ENOSPC" in detail or detail == "28"):
            message = "The board's flash is full: remove some files from it."
        else:
            message = f"The board raised {kind}: {detail}"
        super().__init__(" ".join(message.split()))


def _error_in(traceback: bytes) -> BoardError:
    last_line = traceback.decode(errors="replace").strip().rpartition("\n")[2]
    kind, _, detail = last_line.partition(": ")
    return BoardError(kind, detail)


def literal(value: Any) -> str:
    """`value` as MicroPython source. Text stays text, and holds no byte that the REPL acts on."""
    return ascii(value)


@contextmanager
def link_errors(port: str) -> Iterator[None]:
    """Turns the ways in which a serial link fails into one line."""
    try:
        yield
    except LINK_ERRORS:
        raise LinkLost(
            f"Lost the link to {port}. Check the cable, then run the command again."
        ) from None


class Link:
    """Runs code and moves files on one board."""

    def __init__(self, transport: SerialTransport, port: str) -> None:
        self.transport = transport
        self.port = port
        self.needs_restart = False
        self.has_instrument = False
        self._helpers: set[str] = set()
        self._in_step = False  # False while an exchange is unfinished
        self._farewell = b""  # while a loop on the board has the line, what ends it

    def _chunk_bytes(self) -> int:
        if self.needs_restart:
            return CHUNK_BYTES
        is_full = self.call("files.free_heap") < FULL_HEAP_BYTES
        return CHUNK_BYTES_IN_A_FULL_HEAP if is_full else CHUNK_BYTES_WHILE_PLAYING

    def enter(self, soft_reset: bool) -> None:
        """Goes to the raw REPL. mpremote's own default for `soft_reset` changes in 1.30."""
        drops = soft_reset and self._in_step and self.call("instrument.uses_usb")
        self._helpers.clear()
        self._farewell = b""
        self.needs_restart |= soft_reset
        if drops:
            with suppress(*LINK_ERRORS), redirect_stdout(io.StringIO()):
                self.transport.enter_raw_repl(True, timeout_overall=SILENCE_SECONDS)
            with link_errors(self.port):
                reopen(self.transport)
        # A program's timer can swallow a Ctrl-C, so there is a second try.
        for _ in range(2):
            # mpremote prints whatever it got in place of the prompt.
            with link_errors(self.port), suppress(TransportError), redirect_stdout(io.StringIO()):
                self.transport.enter_raw_repl(soft_reset, timeout_overall=SILENCE_SECONDS)
                self._in_step = True
                return
        raise LinkLost(
            f"No MicroPython prompt on {self.port}. Unplug the board and plug it in again; "
            "if it has other firmware, use `memlnaut flash`."
        )

    def empty_the_heap(self) -> None:
        """The instrument saves its work first, and `restart` brings it back."""
        self.has_instrument = self.call("instrument.save_work")
        self.enter(soft_reset=True)

    def run(
        self,
        source: str,
        on_line: Callable[[str], None] | None = None,
        timeout: float | None = REPLY_SECONDS,
    ) -> str:
        """What `source` printed. It may be silent for `timeout` seconds."""
        printed = bytearray()
        line_start = 0

        def consume(byte: bytes) -> None:
            nonlocal line_start
            printed.extend(byte.replace(b"\x04", b""))
            if on_line and byte == b"\n":
                on_line(printed[line_start:].decode(errors="replace").rstrip("\r\n"))
                line_start = len(printed)

        self._get_the_prompt()
        self._in_step = False
        with link_errors(self.port):
            _, traceback = self.transport.exec_raw(source, timeout, consume)
        self._finish(traceback)
        return printed.decode(errors="replace").replace("\r\n", "\n")

    def chat(self, loop: str, request: bytes, farewell: bytes) -> bytes:
        """Asks a program that stays running until the prompt is next needed, and is then sent
        `farewell`. Its replies are 0x80, any bytes that have the top bit set, and Ctrl-D."""
        with link_errors(self.port):
            if not self._farewell:
                self._get_the_prompt()
                self._in_step = False
                self.transport.exec_raw_no_follow(loop)
                self._farewell = farewell
            self.transport.serial.write(request)
            reply = self.transport.read_until(1, b"\x04", REPLY_SECONDS)
            if reply.startswith(b"\x80") and reply.endswith(b"\x04") and min(reply[:-1]) >= 128:
                return reply[1:-1]
            # The prompt has what the program did not read, and so is entered afresh.
            self._farewell = b""
            if reply != b"\x04":
                raise TransportError("garbled")
            raise _error_in(self.transport.read_until(1, b"\x04")[:-1])

    def _get_the_prompt(self) -> None:
        if farewell := self._farewell:
            self._farewell = b""
            with link_errors(self.port):
                self.transport.serial.write(farewell)
                _, traceback = self.transport.follow(REPLY_SECONDS)
            self._finish(traceback)
        elif not self._in_step:
            self.enter(soft_reset=False)

    def _finish(self, traceback: bytes) -> None:
        self._in_step = True
        if traceback:
            raise _error_in(traceback)

    def evaluate(self, expression: str) -> Any:
        return ast.literal_eval(self._reply(f"print({_REPLY_MARK!r} + repr(({expression})))"))

    def call(self, function: str, *arguments: Any, timeout: float | None = REPLY_SECONDS) -> Any:
        """Calls a function of onboard/, such as "files.exists". Its file is sent on first use."""
        helper, name = function.split(".")
        self._get_the_prompt()
        if not self._helpers:
            self.run(_DISPATCHER)
        if helper not in self._helpers:
            source = (ONBOARD / f"{helper}.py").read_text(encoding="utf-8")
            # A definition at a time: a playing Pico has no room to compile a whole file.
            for definition in source.split("\n\n\n"):
                self._dispatch((helper, None, definition), REPLY_SECONDS)
            self._helpers.add(helper)
        return self._dispatch((helper, name, arguments), timeout)

    def read(self, path: str) -> bytes:
        found = self.call("files.inventory", path)
        if path not in found:
            raise CommandError(f"The board has no file {path!r}.")
        (size, digest), step = found[path], self._chunk_bytes()
        data = b"".join(
            base64.b64decode(self.call("files.read", path, offset, step))
            for offset in range(0, size, step)
        )
        if hashlib.sha256(data).hexdigest() != digest:
            raise CommandError(f"{path} was damaged on its way from the board. Try again.")
        return data

    def take(self, path: str) -> bytes:
        """Reads a file, and removes it."""
        data = self.read(path)
        self.call("files.remove", path)
        return data

    def write(self, path: str, data: bytes) -> None:
        """Afterwards `path` is either as it was or verified to hold `data`."""
        step = self._chunk_bytes()
        try:
            for offset in range(0, len(data) or 1, step):
                chunk = base64.b64encode(data[offset : offset + step])
                self.call("files.append", PARTIAL_FILE, chunk, offset == 0)
        except BoardError:
            self.call("files.remove", PARTIAL_FILE)
            raise
        if not self.call("files.commit", PARTIAL_FILE, path, hashlib.sha256(data).hexdigest()):
            raise CommandError(f"{path} was damaged on its way to the board. Try again.")

    def restart(self, seconds: float = BOOT_SECONDS) -> str:
        """Resets from the friendly prompt, as only that runs main.py. Returns what it printed."""
        transport = self.transport
        self._get_the_prompt()
        drops = self.has_instrument and self.call("instrument.uses_usb")
        self._in_step = self.needs_restart = False
        self._helpers.clear()
        with link_errors(self.port):
            transport.exit_raw_repl()
            transport.serial.write(b"\x04")
            if drops:
                return self._follow_through_usb_start(seconds)
            if not transport.read_until(1, b"soft reboot\r\n").endswith(b"soft reboot\r\n"):
                raise TransportError("no soft reset")
            if not self.has_instrument:
                return ""  # Someone else's main.py need never return to the prompt.
            # The next command's Ctrl-C must not land in the middle of start-up.
            printed = transport.read_until(1, _PROMPT, seconds, None, seconds)
        return printed.decode(errors="replace").replace("\r\n", "\n")

    def _follow_through_usb_start(self, seconds: float = BOOT_SECONDS) -> str:
        """The port may go at the reset, and again when main.py starts USB MIDI."""
        transport = self.transport
        for turn in range(3):
            with suppress(OSError):
                if turn:
                    transport.serial.write(b"\r")  # The prompt may have come while it was away.
                else:
                    transport.read_until(1, b"soft reboot\r\n")
                printed = transport.read_until(1, _PROMPT, seconds, None, seconds)
                return printed.decode(errors="replace").replace("\r\n", "\n")
            reopen(transport)
        raise TransportError("it keeps leaving the bus")

    def rejoin(self) -> bool:
        """After LinkLost: whether the port only went because USB MIDI started or stopped."""
        try:
            with link_errors(self.port):
                self._follow_through_usb_start()
            self.enter(soft_reset=False)
            return bool(self.call("instrument.uses_usb"))
        except LinkLost:
            return False

    def forget_helpers(self) -> None:
        """They are sent again as they are needed."""
        self._helpers.clear()
        self.run("globals().pop('_link', None)")

    def was_reset(self) -> bool:
        """Whether code that was run has soft-reset the board, since the last `call`."""
        if self.evaluate("'_link' in globals()"):
            return False
        self._helpers.clear()
        return True

    def leave(self) -> None:
        if self.needs_restart:
            self.restart()
        elif self.transport.in_raw_repl:
            self.forget_helpers()
            with link_errors(self.port):
                self.transport.exit_raw_repl()
                self.transport.read_until(1, _PROMPT)

    def _reply(self, source: str, timeout: float | None = REPLY_SECONDS) -> str:
        return self.run(source, timeout=timeout).rpartition(_REPLY_MARK)[2].partition("\n")[0]

    def _dispatch(self, request: tuple[Any, ...], timeout: float | None) -> Any:
        try:
            kind, value = json.loads(self._reply(f"_link{literal(request)}", timeout))
        except json.JSONDecodeError:
            raise CommandError(f"A reply from {self.port} was garbled. Try again.") from None
        if kind:
            raise BoardError(kind, value)
        return value


@contextmanager
def connect(port: str | None, *, soft_reset: bool) -> Iterator[Link]:
    """A link to the board.

    Without `soft_reset` the instrument plays on. With it, the instrument saves its work and the
    heap is emptied; at the end the board starts afresh, into the mapping that it had.
    """
    port = find_port(port)
    transport = open_transport(port)
    link = Link(transport, port)
    try:
        link.enter(soft_reset=False)
        if soft_reset:
            link.empty_the_heap()
        yield link
    except LinkLost:
        raise
    except BaseException:
        with suppress(CommandError):
            link.leave()
        raise
    else:
        link.leave()
    finally:
        try:
            transport.close()
        except OSError:  # mpremote first lowers DTR, which a board that has gone cannot do.
            transport.serial.close()
