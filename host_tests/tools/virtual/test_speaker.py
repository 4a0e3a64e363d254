"""The sound keeps the wall's time, here a made-up one."""

from types import SimpleNamespace

import numpy as np
import pytest
from memlnaut_tools.virtual.audio import speaker

RATE, BLOCK = 48_000, 32


def listen(monkeypatch, steps, cost=0.0):
    """Core 0 works for each of `steps`. Gives the seconds heard, gone by, and spent on sound."""
    wall, heard, spent = [0.0], [], []
    monkeypatch.setattr(speaker, "time", SimpleNamespace(monotonic=lambda: wall[0]))

    def render(blocks):
        spent.append(cost * blocks * BLOCK / RATE)
        wall[0] += spent[-1]
        return np.zeros((blocks * BLOCK, 2))

    playing = speaker.Speaker(lambda frames, rate: heard.append(len(frames) / rate))
    for step in steps:
        wall[0] += step
        playing.catch_up(render, BLOCK, RATE)
    return sum(heard), wall[0], sum(spent)


def test_every_second_is_heard_however_unevenly_core_0_runs(monkeypatch):
    heard, gone, _ = listen(monkeypatch, [0.001, 0.04, 0.0002, 0.1] * 50 + [0.001] * 50, 0.4)
    assert heard == pytest.approx(gone, abs=0.02)


def test_a_computer_that_has_slept_does_not_play_the_night(monkeypatch):
    assert listen(monkeypatch, [30_000])[0] == pytest.approx(0.25, abs=0.001)


def test_one_too_slow_for_the_sound_still_runs_core_0(monkeypatch):
    _, gone, spent = listen(monkeypatch, [0.001] * 5000, 2)
    assert spent / gone < 0.82
