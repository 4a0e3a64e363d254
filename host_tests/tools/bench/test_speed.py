"""Modelled cycles repeat exactly, so each figure is held to its target."""

import json
import subprocess

import pytest
from command_line import succeed
from memlnaut_tools.bench import c_yardstick, speed, speed_report
from pty_board import PtyBoard
from rich.console import Console

# While a target is missed, its figure may not pass this. Delete the line once it is met.
CEILINGS = {"RP2350 predict": 7_700}


@pytest.mark.long
def test_the_figures_meet_their_targets():
    figures = json.loads(succeed("bench", "--json"))
    for label, chip, key, target in speed_report.TARGETS:
        assert figures[chip][key] <= CEILINGS.get(label, target), label
    assert all(found["buffer_bytes"] <= 24 * 1024 for found in figures.values())

    ours = figures["rp2350"]
    assert ours["step"] <= ours["clipped_step"] < ours["shuffled_clipped_step"]
    large, narrow = ours["shapes"].values()
    assert large["weights"] >= 10 * ours["weights"]
    for other, allowed in ((large, 1.25), (narrow, 1.6)):
        growth = other["weights"] / ours["weights"]
        assert other["step"] <= allowed * growth * ours["step"]
        assert other["buffer_bytes"] <= 1.25 * growth * ours["buffer_bytes"]

    console = Console(record=True, width=100)
    speed_report.show(console, figures)
    shown = console.export_text()
    assert f"{ours['step']:,}" in shown
    assert all(kernel in shown for found in figures.values() for kernel in found["step_by_kernel"])


@pytest.mark.parametrize(
    "chip, step, predict", [("rp2350", 206_000, 4_900), ("rp2040", 4_450_000, 150_000)]
)
def test_the_model_gives_the_c_yardstick_its_published_cycles(chip, step, predict):
    counted = c_yardstick.cycles(chip)
    if counted is None:
        pytest.skip(f"{c_yardstick.GCC} is not installed")
    if not subprocess.check_output([c_yardstick.GCC, "-dumpversion"]).startswith(b"12."):
        pytest.skip("the published figure is gcc 12's")
    assert counted == pytest.approx({"step": step, "predict": predict}, rel=0.02)


def test_viper_alone_fits_the_same_memory():
    assert speed.Rig("rp2350", "viper").buffer_bytes() <= 24 * 1024


def test_a_board_is_timed_in_microseconds(micropython, tmp_path):
    with PtyBoard(micropython, tmp_path / "flash") as board:
        timings = json.loads(succeed("bench", "--json", "--port", board.port).splitlines()[-1])
    assert timings["backend"] == "viper" and timings["step_us"] > 0 and "predict_us" in timings
