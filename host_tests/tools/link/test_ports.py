import errno
from types import SimpleNamespace

import pytest
import serial
from memlnaut_tools.errors import CommandError
from memlnaut_tools.link import ports
from pty_board import PtyBoard


def usb(device, vid, pid, manufacturer=None):
    return SimpleNamespace(device=device, vid=vid, pid=pid, manufacturer=manufacturer)


PICO = usb("/dev/ttyACM0", 0x2E8A, 0x0005)
OTHER_BOARD = usb("/dev/ttyACM1", 0xF055, 0x9800, "MicroPython")
NOT_BOARDS = [
    usb("/dev/ttyS0", None, None),
    usb("/dev/ttyACM2", 0x2E8A, 0x000C, "Raspberry Pi"),  # a debug probe
    usb("/dev/ttyUSB0", 0x0403, 0x6001, "FTDI"),
]


@pytest.fixture
def plug(monkeypatch):
    return lambda *found: monkeypatch.setattr(ports.list_ports, "comports", lambda: found)


def test_the_one_board_is_found_among_other_devices(plug):
    plug(*NOT_BOARDS, PICO)
    assert ports.find_port(None) == "/dev/ttyACM0"


def test_no_board_names_the_virtual_one(plug):
    plug(*NOT_BOARDS)
    with pytest.raises(CommandError, match="No board is attached.*--port virtual"):
        ports.find_port(None)


def test_two_boards_are_both_named(plug):
    plug(PICO, OTHER_BOARD)
    with pytest.raises(CommandError, match="--port /dev/ttyACM0 or --port /dev/ttyACM1"):
        ports.find_port(None)


def test_a_busy_port(micropython, tmp_path):
    with PtyBoard(micropython, tmp_path / "flash") as board:
        with serial.Serial(board.port, exclusive=True), pytest.raises(CommandError, match="busy"):
            ports.open_transport(board.port)


def test_a_missing_permission(monkeypatch, tmp_path):
    # No file mode keeps root out, so the refusal is put in the operating system's mouth.
    def refuse(path, *_):
        raise PermissionError(errno.EACCES, "Permission denied", path)

    with monkeypatch.context() as patch, pytest.raises(CommandError, match="permission.*dialout"):
        patch.setattr(serial.serialposix.os, "open", refuse)
        ports.open_transport(str(tmp_path / "tty"))


def test_a_missing_port(tmp_path):
    with pytest.raises(CommandError, match="There is no port"):
        ports.open_transport(str(tmp_path / "tty"))


def test_a_file_given_as_the_port_is_not_written_to(tmp_path):
    file = tmp_path / "notes.txt"
    file.write_text("mine")
    with pytest.raises(CommandError, match="cannot be opened as a serial port"):
        ports.open_transport(str(file))
    assert file.read_text() == "mine"
