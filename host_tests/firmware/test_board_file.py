"""A slip in board.py is told by its line, and costs nothing."""

import pytest
from firmware_bench import booted
from memlnaut_tools.errors import CommandError
from memlnaut_tools.link import boards
from memlnaut_tools.paths import BOARDS

SLIPS = [
    ("pico2", "TICK_CYCLES = 450_000", "TICK_CYCLES = 450e3", "whole number"),
    ("pico2", 'TITLE = "Pico 2"', "TITLE = 2", "text in quotes"),
    ("pico2", '"undo": 15', '"undo": 35', "from 0 to 29, not 35"),
    ("pico2", '"undo": 15', "'unod': 15", "'unod' is not one of like"),
    ("pico2", '"undo": 15', '"undo": 10', "GPIO 10 is already used by SWITCHES like"),
    ("pico2", "JOYSTICK = (26, 27)", "JOYSTICK = (26)", "a list of pins"),
    ("pico2", "JOYSTICK = (26, 27)", "JOYSTICK = (26, 7)", "ADC"),
    ("pico2", '"tx": 4', '"tx": 2', "bad TX pin"),
    ("pico2", '"tx": 4, ', "", "has no 'tx'"),
    ("pico2", "LED = 25", "LED = None", "not None"),
    ("pico", '"outputs": 8', '"outputs": 800', "from 1 to 128"),
    ("pico", '"capacity"', '"likes"', "'likes' is not one of"),
    ("memlnaut", "ENCODER = (11, 17)", "ENCODER = (11,)", "two pins"),
]


def edit(bench, folder, old, new):
    """Soft-resets with that edit in board.py, and gives its line."""
    source = (BOARDS / f"{bench.data.NAME}.py").read_text()
    (folder / "board.py").write_text(source.replace(old, new, 1))
    bench.boot(main=False)
    exec(source.replace(old, new, 1), vars(bench.runtime.modules["board"]))
    return source[: source.index(old)].count("\n") + 1


@pytest.mark.parametrize(("name", "old", "new", "reason"), SLIPS, ids=[s[2] for s in SLIPS])
def test_a_slip_is_named_by_its_line_and_no_file_is_touched(tmp_path, name, old, new, reason):
    bench = booted(name, tmp_path)
    bench.execute("like(); save('one'); move(0, 0); like(); stop()")
    line = edit(bench, tmp_path, old, new)
    before = sorted(tmp_path.rglob("*"))
    with pytest.raises(ValueError, match=f"^board.py, line {line}: .*{reason}"):
        bench.execute("from memlnaut.commands import *; start()")
    assert sorted(tmp_path.rglob("*")) == before
    assert "Play" in bench.say("help()")
    bench.power_cycle()
    assert len(bench.likes()) == 2


def test_a_mapper_that_cannot_be_built_is_named_by_its_line(tmp_path):
    bench = booted("pico2", tmp_path)
    line = edit(bench, tmp_path, "(24, 24)", "24")
    with pytest.raises(ValueError, match=f"line {line}: MAPPER: hidden must list"):
        bench.execute("from memlnaut.commands import *; start()")


@pytest.mark.parametrize(
    ("source", "reason"),
    [("A = 1\nB = (", "line 2: "), ("A = 1\n\nB = pico", "line 3: .*'pico'"), ("", "has no NAME")],
)
def test_the_host_names_the_line_too(tmp_path, monkeypatch, source, reason):
    monkeypatch.setattr(boards, "BOARDS", tmp_path)
    (tmp_path / "mine.py").write_text(source)
    with pytest.raises(CommandError, match=reason):
        boards.board_data("mine")
