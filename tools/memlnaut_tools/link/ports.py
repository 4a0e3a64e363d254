"""Finding a board's serial port and opening it, with one clear line for each way that fails."""

import errno
import os

import serial
from mpremote.transport import TransportError
from mpremote.transport_serial import SerialTransport
from serial.tools import list_ports

from memlnaut_tools.errors import CommandError
from memlnaut_tools.link.reopening import remember_identity

# The longest that a board may be silent in mid-reply. A flash erase takes up to 0.4 s.
SILENCE_SECONDS = 5.0

MICROPYTHON_USB_IDS = {
    (0x2E8A, 0x0005),  # Raspberry Pi's, which most rp2 builds keep
    (0x2E8A, 0x10EC),
    (0x1B4F, 0x0046),
    (0x1B4F, 0x0047),
}


def attached() -> list[str]:
    """The serial ports of MicroPython boards. Other devices are never opened on a guess."""
    return sorted(
        port.device
        for port in list_ports.comports()
        if (port.vid, port.pid) in MICROPYTHON_USB_IDS or port.manufacturer == "MicroPython"
    )


def find_port(port: str | None) -> str:
    """`port` itself, or else that of the one attached board."""
    if port is not None:
        return port
    found = attached()
    if not found:
        raise CommandError(
            "No board is attached. Plug one in (`memlnaut flash` sets up a blank one), "
            "or use --port virtual."
        )
    if len(found) > 1:
        raise CommandError(
            f"{len(found)} boards are attached: choose with --port {' or --port '.join(found)}."
        )
    return found[0]


def open_transport(port: str | None) -> SerialTransport:
    """Opens the port and sends nothing."""
    port = find_port(port)
    if port.partition(":")[0] == "virtual":
        from memlnaut_tools.virtual.transport import VirtualTransport

        return VirtualTransport(port)
    try:
        transport = SerialTransport(port, timeout=SILENCE_SECONDS)
    except TransportError:
        raise CommandError(_why_not(port)) from None
    except ValueError:
        raise CommandError(f"{port} is not a serial port.") from None
    transport.serial.write_timeout = SILENCE_SECONDS
    # This makes mpremote block on a read. Otherwise it polls, which adds 30 ms to each exchange.
    transport.is_pty = True
    remember_identity(transport)
    return transport


def _why_not(port: str) -> str:
    # mpremote drops the cause, so the port is tried once more.
    try:
        serial.Serial(port, exclusive=True).close()
    except OSError as error:
        # Windows lends a port to one program at a time, and tells the rest "access is denied".
        denied_on_windows = os.name == "nt" and "PermissionError" in str(error)
        if error.errno in (errno.EBUSY, errno.EAGAIN) or denied_on_windows:
            return f"{port} is busy: close the program that has it open, such as Thonny or a REPL."
        if error.errno in (errno.EACCES, errno.EPERM):
            return (
                f"You have no permission to open {port}: join the group that owns it "
                "(usually dialout or uucp), then log in again."
            )
        if error.errno == errno.ENOENT or "FileNotFoundError" in str(error):
            return f"There is no port {port}. Leave out --port to find the board."
        return f"{port} cannot be opened as a serial port: {error}"
    return f"{port} was not ready. Try again."
