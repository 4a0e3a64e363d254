"""`--port virtual`: mpremote's own serial transport, on a line to a board in a thread."""

import os
import select
import socket
import threading
from pathlib import Path

import click
from filelock import FileLock, Timeout
from mpremote.transport import TransportError
from mpremote.transport_serial import SerialTransport
from platformdirs import user_data_path

from memlnaut_tools.errors import CommandError
from memlnaut_tools.link.reopening import reopen

from .board import VirtualBoard
from .prompt import Prompt

FLASH_VARIABLE = "MEMLNAUT_VIRTUAL_FLASH"
DEFAULT_BOARD = "memlnaut"
# A board gives up printing after this long if nobody reads.
PRINT_TIMEOUT = 0.5
READ_TIMEOUT = 5.0
START_UP_NS = 5_000_000_000
SHUT_DOWN_SECONDS = 15


def flash_folder(board: str) -> Path:
    """Where a virtual board keeps its flash from one command to the next."""
    chosen = os.environ.get(FLASH_VARIABLE)
    return (Path(chosen) if chosen else user_data_path("memlnaut") / "virtual") / board


class VirtualSerial:
    """The part of pyserial's port that mpremote uses. `fd` can be waited on, as a port's can."""

    def __init__(self, board: VirtualBoard) -> None:
        self.timeout: float | None = READ_TIMEOUT
        self._console = board.console
        self._usb = board.chip.usb
        self._connect()
        board.console.send = self._print
        self._usb.on_leaving = self._drop

    def _connect(self) -> None:
        self._host_end, self.board_end = socket.socketpair()
        self.board_end.settimeout(PRINT_TIMEOUT)
        self.fd = self._host_end.fileno()
        self._buffer = bytearray()
        self.dropped = False

    def _drop(self) -> None:
        self.dropped = True
        self.board_end.close()

    def open(self) -> None:
        """After the board has left the bus, and only once it is back."""
        if not self._usb.is_enumerated:
            raise FileNotFoundError("no such port")
        self.board_end.close()
        self._connect()

    def _print(self, data: bytes) -> None:
        try:
            self.board_end.sendall(data)
        except OSError:
            pass

    def _fetch(self, timeout: float | None) -> bool:
        if not select.select([self._host_end], [], [], timeout)[0]:
            return False
        data = self._host_end.recv(1 << 16)
        if not data:
            raise OSError("Device disconnected")
        self._buffer += data
        return True

    def write(self, data: bytes) -> int:
        if self.dropped:
            raise OSError("Device disconnected")
        self._console.receive(data)
        return len(data)

    def read(self, size: int = 1) -> bytes:
        while len(self._buffer) < size and self._fetch(self.timeout):
            pass
        data = bytes(self._buffer[:size])
        del self._buffer[:size]
        return data

    def inWaiting(self) -> int:
        if not self._buffer:
            self._fetch(0)
        return len(self._buffer)

    in_waiting = property(inWaiting)

    def close(self) -> None:
        self._host_end.close()


class VirtualTransport(SerialTransport):
    """Opening it powers a virtual board, which plays in real time until it is closed."""

    def __init__(self, port: str = "virtual") -> None:
        name = port.partition(":")[2] or DEFAULT_BOARD
        folder = flash_folder(name)
        try:
            self.board = VirtualBoard(name, folder, real_time=True)
            self._lock = FileLock(folder.with_name(f"{name}.lock"), thread_local=False)
            self._lock.acquire(blocking=False)
        except Timeout:
            raise CommandError(
                f"{port} is busy: leave the command that has it open, such as a REPL."
            ) from None
        except ValueError as error:
            raise CommandError(str(error)) from None
        except OSError as error:
            raise CommandError(
                f"cannot keep the virtual board's flash in {folder}: {error.strerror}. "
                f"Set {FLASH_VARIABLE} to another folder"
            ) from None
        self.serial = VirtualSerial(self.board)
        self.device_name = port
        self.in_raw_repl = self.mounted = False
        self.use_raw_paste = self.is_pty = True  # so mpremote blocks on a read, and never polls
        self._prompt = Prompt(self.board)
        self._thread = threading.Thread(target=self._run, name=port, daemon=True)
        self._thread.start()
        # A main.py of the user's may never return to the prompt.
        while not self._prompt.started.wait(0.05) and self.board.chip.clock.now < START_UP_NS:
            if not self._thread.is_alive():
                raise TransportError("the virtual board did not start")
        if self.serial.dropped:  # as USB MIDI started, which a real board does before it is opened
            reopen(self)

    def _run(self) -> None:
        try:
            self._prompt.serve()
            self.board.console.unplugged = False
            if complaint := self.board.save_work():
                reason = complaint.splitlines()[-1]
                click.echo(f"The virtual board could not save its work: {reason}", err=True)
        finally:
            self.serial.board_end.close()

    def close(self) -> None:
        """Switch off. A real board would play on and autosave, so this one saves first."""
        self.board.console.unplug()
        self._thread.join(SHUT_DOWN_SECONDS)
        self.serial.close()
        self._lock.release()
