"""Finds a board's port again, after it has left the bus to start or stop USB MIDI."""

import time
from contextlib import suppress

from mpremote.transport_serial import SerialTransport
from serial.tools import list_ports

# A computer takes a second or two to meet a device. The first moments are still the old port's.
RETURN_SECONDS = 6.0
SETTLE_SECONDS = 0.2


def remember_identity(transport: SerialTransport) -> None:
    """The port may come back under another name, but with the same serial number."""
    numbers = {port.device: port.serial_number for port in list_ports.comports()}
    transport.serial_number = numbers.get(transport.device_name)


def reopen(transport: SerialTransport) -> None:
    """Raises OSError if it does not come back."""
    serial, number = transport.serial, getattr(transport, "serial_number", None)
    with suppress(OSError):
        serial.close()
    deadline = time.monotonic() + RETURN_SECONDS
    while True:
        time.sleep(SETTLE_SECONDS)
        for port in list_ports.comports() if number else ():
            if port.serial_number == number:
                serial.port = port.device
        try:
            return serial.open()
        except OSError:
            if time.monotonic() > deadline:
                raise
