"""Boards for the commands to talk to: real MicroPython on a pty, and the virtual one."""

import shutil

import pytest
from command_line import succeed
from pty_board import PtyBoard

BUILD = "RPI_PICO2"


@pytest.fixture(autouse=True)
def virtual_flash(monkeypatch, tmp_path):
    monkeypatch.setenv("MEMLNAUT_VIRTUAL_FLASH", str(tmp_path / "virtual"))
    return tmp_path / "virtual"


@pytest.fixture(scope="session")
def deployed_flash(micropython, tmp_path_factory):
    with PtyBoard(micropython, tmp_path_factory.mktemp("deployed") / "f", build=BUILD) as blank:
        succeed("deploy", "--board", "pico2", "--port", blank.port)
    return blank.root


@pytest.fixture
def board(micropython, deployed_flash, tmp_path):
    """A Pico 2 as `deploy` leaves it: playing."""
    flash = shutil.copytree(deployed_flash, tmp_path / "flash")
    with PtyBoard(micropython, flash, build=BUILD) as playing:
        yield playing


@pytest.fixture(params=["pty", "virtual"])
def port(request):
    return request.getfixturevalue("board").port if request.param == "pty" else "virtual:pico2"
