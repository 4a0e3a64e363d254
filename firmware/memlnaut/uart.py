"""Opens a serial port that a board file describes."""

from machine import UART, Pin


def open_uart(port: dict[str, int], baudrate: int) -> UART:
    # The pull-up makes an input with nothing wired to it an idle line.
    receive = Pin(port["rx"], Pin.IN, Pin.PULL_UP)
    return UART(port["uart"], baudrate=baudrate, tx=Pin(port["tx"]), rx=receive, timeout=0)


def read_waiting(uart: UART, buffer: bytearray) -> int:
    """Read what has arrived. Asking for any more would wait a millisecond or two for it."""
    waiting = min(uart.any(), len(buffer))
    return (uart.readinto(buffer, waiting) or 0) if waiting else 0
