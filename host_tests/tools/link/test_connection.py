import os
import pty
import random

import pytest
from memlnaut_tools.errors import CommandError
from memlnaut_tools.link import connection, ports
from memlnaut_tools.link.connection import BoardError, LinkLost, connect, literal
from memlnaut_tools.link.survey import interpret
from pty_board import PtyBoard

DATA = random.Random(1).randbytes(10_000)
AWKWARD = ["it's", 'say "hi"', "a\nb\r", "\x01\x03\x04\x1e", "');raise SystemExit#", "é♯🎹", "\\"]


@pytest.fixture
def board(micropython, tmp_path):
    with PtyBoard(micropython, tmp_path / "flash") as board:
        yield board


@pytest.fixture(params=["pty", "virtual"])
def port(request, monkeypatch, tmp_path):
    monkeypatch.setenv("MEMLNAUT_VIRTUAL_FLASH", str(tmp_path / "virtual"))
    return request.getfixturevalue("board").port if request.param == "pty" else "virtual:pico2"


def test_files_go_there_and_back(port):
    with connect(port, soft_reset=False) as link:
        for path, data in {"/a/b/it's": DATA, "/empty": b""}.items():
            link.write(path, data)
            assert link.read(path) == data


def test_text_stays_text(port):
    with connect(port, soft_reset=False) as link:
        for text in AWKWARD:
            assert link.evaluate(f"list({literal(text)}.encode())") == list(text.encode())


def test_an_exception_is_one_line_and_the_link_goes_on(port):
    with connect(port, soft_reset=False) as link:
        with pytest.raises(BoardError, match="^The board refused: no good$"):
            link.run("raise ValueError('no good')")
        lines = []
        assert link.run("print(1); print(2)", lines.append) == "1\n2\n"
        assert lines == ["1", "2"]


def test_without_a_reset_the_players_globals_are_left_as_they_were(board):
    with connect(board.port, soft_reset=False) as link:
        link.run("f = w = 5")
    with connect(board.port, soft_reset=False) as link:
        before = link.evaluate("sorted(globals())")
        link.write("/file", DATA)
    with connect(board.port, soft_reset=False) as link:
        assert link.evaluate("sorted(globals())") == before
        assert link.evaluate("(f, w)") == (5, 5)
    assert board.resets == 0


def test_a_reset_skips_main_and_runs_it_afterwards_even_on_failure(board):
    (board.root / "main.py").write_text("started = True")
    with pytest.raises(BoardError), connect(board.port, soft_reset=True) as link:
        link.run("started")
    with connect(board.port, soft_reset=False) as link:
        assert link.evaluate("started")


def test_a_main_that_never_returns_is_interrupted(board):
    (board.root / "main.py").write_text("import time\nwhile True:\n    time.sleep_ms(5)")
    with connect(board.port, soft_reset=True):
        pass
    with connect(board.port, soft_reset=False) as link:
        assert link.evaluate("time.__name__") == "time"


@pytest.mark.parametrize("count", [1, 2, 3, 40, 3000, 9000, 13_600])
def test_a_cut_in_mid_transfer_keeps_the_old_file(board, count):
    (board.root / "file").write_bytes(b"old")
    with pytest.raises(LinkLost, match="cable"), connect(board.port, soft_reset=False) as link:
        link.call("files.exists", "/")
        board.cut_after(count)
        link.write("/file", DATA)
    assert (board.root / "file").read_bytes() == b"old"
    board.plug_in()
    with connect(board.port, soft_reset=False) as link:
        link.write("/file", DATA)
    assert [path.read_bytes() for path in board.root.iterdir()] == [DATA]


def test_a_file_damaged_on_its_way_is_not_kept(board, monkeypatch):
    encode = connection.base64.b64encode
    monkeypatch.setattr(connection.base64, "b64encode", lambda data: encode(data[::-1]))
    with (
        pytest.raises(CommandError, match="damaged"),
        connect(board.port, soft_reset=False) as link,
    ):
        link.write("/file", DATA)
    assert not list(board.root.iterdir())


def test_a_device_that_never_answers(monkeypatch, capsys):
    monkeypatch.setattr(ports, "SILENCE_SECONDS", 0.05)
    monkeypatch.setattr(connection, "SILENCE_SECONDS", 0.05)
    ends = pty.openpty()
    with pytest.raises(LinkLost, match="No MicroPython prompt"):
        with connect(os.ttyname(ends[1]), soft_reset=False):
            pass
    for end in ends:
        os.close(end)
    assert capsys.readouterr().out == ""


def facts(machine="Raspberry Pi Pico with RP2040", mpy=4870, version=(1, 29, 0)):
    return {"version": version, "mpy": mpy, "machine": machine, "block_bytes": 1, "free_bytes": 1}


@pytest.mark.parametrize(
    ("machine", "mpy", "arch", "backends"),
    [
        ("Raspberry Pi Pico with RP2040", 4870, "armv6m", ("rom", "viper")),
        ("Raspberry Pi Pico2 with RP2350", 7942, "armv7emsp", ("fpu", "viper")),
        ("Raspberry Pi Pico2 with RP2350-RISCV", 12038, "rv32imc", ("viper",)),
        ("Seeed Xiao with SAMD21G18A", 4870, "armv6m", ("viper",)),
    ],
)
def test_the_chip_decides_the_back_ends(machine, mpy, arch, backends):
    found = interpret(facts(machine, mpy))
    assert (found.arch, found.backends) == (arch, backends)


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ({"version": (1, 27, 0)}, "1.27.0, and 1.28 or later"),
        ({"mpy": 774}, "cannot load our machine code"),
        ({"mpy": 4871}, "cannot load our machine code"),
    ],
)
def test_a_micropython_that_will_not_do(wrong, message):
    with pytest.raises(CommandError, match=message):
        interpret(facts(**wrong))
