import os
import pty
import select
import subprocess
import sys

import pytest
from click.testing import CliRunner
from memlnaut_tools.cli import main
from memlnaut_tools.link.connection import connect
from PIL import Image
from pty_board import PtyBoard


@pytest.fixture(autouse=True)
def own_flash(tmp_path, monkeypatch):
    monkeypatch.setenv("MEMLNAUT_VIRTUAL_FLASH", str(tmp_path / "virtual"))
    monkeypatch.chdir(tmp_path)


def piped(script, port="virtual"):
    return CliRunner().invoke(main, ["repl", "--port", port], input=script)


class Terminal:
    """`memlnaut repl` with a terminal of its own."""

    def __init__(self, port):
        self.ours, theirs = pty.openpty()
        start = "from memlnaut_tools.cli import main; main()"
        command = [sys.executable, "-c", start, "repl", "--port", port]
        self.process = subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs)
        os.close(theirs)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.ours)

    def type(self, keys, until=b"\n>>> "):
        os.write(self.ours, keys)
        shown = b""
        while until not in shown:
            assert select.select([self.ours], [], [], 120)[0], shown
            shown += os.read(self.ours, 1)
        return shown.decode()

    def leave(self):
        os.write(self.ours, b"\x1d")
        return self.process.wait(60)


def test_typing_at_the_virtual_board_and_keeping_the_work():
    with Terminal("virtual") as terminal:
        assert "MEMLNaut is playing" in terminal.type(b"")
        terminal.type(b"panel.joystick(0, 1); panel.wait(50); panel.flick('like')\r")
        terminal.type(b"while True: print('on'); panel.wait(500)\r\r", until=b"on\r\n")
        assert "KeyboardInterrupt" in terminal.type(b"\x03")
        assert "back end  fpu" in terminal.type(b"status()\r")
        assert terminal.leave() == 0
    assert "[[0.0, 1.0, 0.5" in piped("[[round(v, 1) for v in at] for at in likes()]").output


def test_typing_at_real_micropython(micropython, tmp_path):
    with PtyBoard(micropython, tmp_path / "flash") as board:
        with Terminal(board.port) as terminal:
            terminal.type(b"")
            assert "\n42\r" in terminal.type(b"answer = 6 * 7; answer\r")
            assert terminal.leave() == 0
        script = "for step in (0, 1):\n\tanswer += step\nanswer, 'é'"
        assert piped(script, board.port).output.endswith("(43, 'é')\n")


def test_a_script_starts_an_instrument_that_a_soft_reset_has_left_silent(board):
    with connect(board.port, soft_reset=False) as link:
        link.transport.enter_raw_repl(soft_reset=True)  # as mpremote does
    assert "Pico 2: playing" in piped("status()", board.port).output


def test_a_script_goes_on_after_a_soft_reset_of_its_own(board):
    result = piped("import machine; machine.soft_reset(); status()", board.port)
    assert result.exit_code == 0 and "Pico 2: playing" in result.output


def test_a_script_stops_at_its_first_exception(tmp_path):
    script = "\ufeffpanel.wait(1500)\r\npanel.screenshot()\r\n\r\nmove(64)\r\nprint('further')\r\n"
    result = piped(script)
    assert result.exit_code == 1 and "Line 4: ValueError" in result.output
    assert "further" not in result.output
    with Image.open(tmp_path / "screen-1.png") as picture:
        assert picture.size == (320, 240)


def test_a_script_with_a_syntax_error_is_not_begun(tmp_path):
    result = piped("like()\nlike(")
    assert result.exit_code == 1 and "Line 2" in result.output
    assert not (tmp_path / "virtual").exists()
