"""These tests run the real rp2 firmware. They take many minutes, and print their figures."""

import os
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats.files import read_file
from memlnaut_tools.formats.uf2 import check_image
from memlnaut_tools.link import ports
from mpremote import transport_serial
from real_pico import RealPico, deployed_files

NEEDED = "MEMLNAUT_UF2 must name MicroPython's RPI_PICO image, 1.28 or later"


@pytest.fixture(scope="session")
def uf2():
    path = Path(os.environ.get("MEMLNAUT_UF2", ""))
    try:
        check_image(str(path), read_file(path), "rp2040")
    except CommandError as error:
        pytest.fail(f"{NEEDED}: {error.message}", pytrace=False)
    return path


@pytest.fixture(scope="module")
def pico(uf2):
    """Deployed and playing. Booting is slow, so the tests of a file share it."""
    board = RealPico(uf2, deployed_files())
    board.boot()
    assert "Pico is playing" in board.take_output()
    return board


@pytest.fixture
def port(pico, monkeypatch):
    """The emulator is slow, so the command's patience is counted on the Pico's own clock."""
    clock = SimpleNamespace(monotonic=lambda: pico.now_us() / 1e6, sleep=time.sleep)
    monkeypatch.setattr(ports, "SILENCE_SECONDS", 600)
    monkeypatch.setattr(transport_serial, "time", clock)
    return pico.serial_port
