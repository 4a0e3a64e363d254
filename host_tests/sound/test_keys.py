"""Notes, from the MIDI socket to the voices."""

from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from listening_in import cents, hz_of, largest_step, pitch_of, push
from memlnaut_tools.engines.patch import RATE
from unix_board import UnixBoard

NOTES = (45, 60, 62, 64, 67, 71)


def organ(voices):
    def play(p):
        return sum(p.sine(p.phase(n.hz)) * p.envelope(n, 4, 1, 1, 8) / 5 for n in p.notes(voices))

    return play


def sounding(stage, *message):
    """Which of NOTES, after it."""
    stage.panel.midi_in(message)
    stage.record(0.03)
    heard = stage.record(0.1)[:, 0]
    turns = np.outer([hz_of(note) for note in NOTES], np.arange(len(heard)) / RATE)
    levels = np.abs(np.exp(2j * np.pi * turns) @ (heard * np.hanning(len(heard)))) / len(heard)
    return [note for note, level in zip(NOTES, levels, strict=True) if level > 0.004]


@pytest.fixture
def four(stage):
    push(stage, organ(4))
    stage.warm_up()
    return stage


@pytest.mark.parametrize("thru", [False, True])
def test_it_drones_until_a_note_and_then_plays_the_newest_four(four, thru):
    four.execute(f"thru({thru})")
    assert sounding(four, 0xB0, 123, 0) == [45]
    assert sounding(four, 0x93, 60, 99) == [60]
    assert sounding(four, 0x90, 62, 99, 64, 99, 67, 99, 71, 99) == [62, 64, 67, 71]
    assert sounding(four, 0x80, 64, 0) == [60, 62, 67, 71]
    assert sounding(four, 0x90, 60, 0, 62, 0) == [67, 71]
    assert sounding(four, 0xB0, 123, 0) == []
    assert any(message.type == "note_on" for message in four.synth.messages) == thru


def test_the_drone_stays_away_through_a_change_of_song_until_an_engine_is_chosen(four):
    four.execute("save('a'); engine('fm'); save('b')")
    sounding(four, 0x90, 60, 99)
    four.execute("load('a')")
    assert sounding(four) == [60] and sounding(four, 0x80, 60, 0) == []
    four.execute("load('b')")
    assert np.abs(four.record(0.1)[-2000:]).max() < 1e-4
    four.execute("engine('own', drone=64)")
    assert sounding(four) == [64]
    four.execute("engine(drone=False, channel=2)")
    assert sounding(four, 0x90, 60, 99) == [] and sounding(four, 0x91, 62, 99) == [62]


def test_one_voice_goes_back_to_the_key_that_is_still_down(stage):
    push(stage, organ(1))
    stage.warm_up()
    assert sounding(stage, 0x90, 60, 99, 62, 99, 67, 99) == [67]
    assert sounding(stage, 0x80, 62, 0) == [67] and sounding(stage, 0x80, 67, 0) == [60]
    assert sounding(stage, 0x80, 60, 0) == []


def test_the_pedal_sustains_and_its_notes_are_the_first_to_give_way(four):
    assert sounding(four, 0xB0, 64, 127, 0x90, 60, 99, 62, 99, 62, 0, 64, 99) == [60, 62, 64]
    assert sounding(four, 0x90, 67, 99, 71, 99, 71, 0) == [60, 64, 67, 71]
    assert sounding(four, 0xB0, 64, 0) == [60, 64, 67]


def test_velocity_bend_and_a_note_shorter_than_a_tick(four):
    sounding(four, 0x90, 69, 64, 0xE0, 0, 96)
    heard = four.record(0.2)[:, 0]
    assert heard.max() == pytest.approx((64 / 127) ** 2 / 5, rel=0.01)
    assert cents(pitch_of(heard, hz_of(70)), 440) == pytest.approx(100, abs=1)
    sounding(four, 0x80, 69, 0)
    four.execute("usb(True)")
    four.run_ms(300)
    four.panel.usb_in([0x90, 69, 127, 0x80, 69, 0])
    blip = four.record(0.06)[:, 0]
    assert blip.max() > 0.15 and np.abs(blip[-300:]).max() < 0.002 and largest_step(blip) < 0.02


def test_a_note_that_an_effect_ignored_does_not_sound_in_the_next_song(four):
    four.execute("save('organ'); engine('space')")
    sounding(four, 0x90, 60, 99, 60, 0)
    four.execute("load('organ')")
    assert sounding(four) == []


def test_more_keys_than_it_remembers_leave_none_hanging(four):
    order = np.random.default_rng(1).permutation(range(50, 80)).tolist()
    four.strike(range(50, 80))
    four.strike(order, 0)
    four.record(0.15)
    assert np.abs(four.record(0.03)).max() < 1e-3


def test_ticks_allocate_nothing_for_notes_the_knob_or_listening(micropython, tmp_path):
    with closing(UnixBoard(micropython, "memlnaut", tmp_path / "flash")) as board:
        board.boot()
        board.execute("source('audio')")
        board.run_ms(500)
        board.execute((Path(__file__).parents[1] / "device" / "locked_sound.py").read_text())
        strikes, volume, level = board.evaluate("locked_ticks(chip, panel)")
        assert (strikes, level) == (20, 16384) and volume > 50_000
        assert board.evaluate("chip.clock.errors + session.current.notices.faults") == 0
