"""Modelled cycles repeat exactly, so each figure is held to the one that docs/speed.md gives."""

import json
import re
import subprocess
from pathlib import Path

import pytest
from command_line import succeed
from memlnaut_tools.bench import c_yardstick, speed, speed_report
from pty_board import PtyBoard
from rich.console import Console

PAGE = Path(__file__).parents[3] / "docs" / "speed.md"


def recorded(label):
    row = re.search(rf"^\| {label} \| ([\d,]+) \|", PAGE.read_text(), re.MULTILINE)
    return int(row[1].replace(",", ""))


def test_the_figures_meet_their_targets_and_match_the_page():
    figures = json.loads(succeed("bench", "--json"))
    for label, chip, key, target in speed_report.TARGETS:
        assert figures[chip][key] <= target, label
        assert figures[chip][key] == pytest.approx(recorded(label), rel=0.05), label
    assert all(found["buffer_bytes"] <= 24 * 1024 for found in figures.values())

    ours = figures["rp2350"]
    large, narrow = ours["shapes"].values()
    assert large["weights"] >= 10 * ours["weights"]
    for other, allowed in ((large, 1.25), (narrow, 1.6)):
        growth = other["weights"] / ours["weights"]
        assert other["step"] <= allowed * growth * ours["step"]
        assert other["buffer_bytes"] <= 1.25 * growth * ours["buffer_bytes"]

    console = Console(record=True, width=100)
    speed_report.show(console, figures)
    shown = console.export_text()
    assert f"{ours['step']:,}" in shown and "asm_rom.dot_products" in shown


def test_the_model_gives_the_c_yardstick_its_published_cycles():
    counted = c_yardstick.cycles()
    if counted is None:
        pytest.skip(f"{c_yardstick.GCC} is not installed")
    if not subprocess.check_output([c_yardstick.GCC, "-dumpversion"]).startswith(b"12."):
        pytest.skip("the published figure is gcc 12's")
    assert counted["step"] == pytest.approx(206_000, rel=0.02)


def test_viper_alone_fits_the_same_memory():
    assert speed.Rig("rp2350", "viper").buffer_bytes() <= 24 * 1024


def test_a_board_is_timed_in_microseconds(micropython, tmp_path):
    with PtyBoard(micropython, tmp_path / "flash") as board:
        timings = json.loads(succeed("bench", "--json", "--port", board.port).splitlines()[-1])
    assert timings["backend"] == "viper" and timings["step_us"] > 0 and "predict_us" in timings
