"""The five features, and the inputs that they move."""

import numpy as np
import pytest
from memlnaut_tools.bench import sound as bench
from memlnaut_tools.bench import voices
from memlnaut_tools.engines.patch import RATE

PITCH, APERIODICITY, ENERGY, ATTACK, BRIGHTNESS = range(5)


@pytest.fixture
def ear():
    with bench.listening() as stage:
        yield stage


def sine(hz, level=0.1, seconds=0.2):
    return level * np.sin(2 * np.pi * hz * np.arange(round(seconds * RATE)) / RATE)


def test_pitch_holds_on_tones_with_a_weak_fundamental_and_noise(ear):
    errors = bench.tone_errors(ear, noise_db=-10, tones=19, seed=100)
    assert len(errors) > 300 and np.mean(errors <= 20) >= 0.95


def test_pitch_follows_speech(ear):
    errors = np.concatenate([bench.cents_off(ear, *voices.speech(hz, 1, 9)) for hz in (110, 210)])
    assert np.mean(errors <= 50) >= 0.95


def test_each_feature_means_what_the_manual_says(ear):
    low, high = bench.features(ear, sine(200)), bench.features(ear, sine(3000, 0.01, 0.3))
    assert low[-1, PITCH] == pytest.approx(np.log10(200 / 80), abs=0.002) and high[-1, PITCH] == 1
    assert (low[-1, ENERGY], high[-1, ENERGY]) == pytest.approx((2 / 3, 1 / 3), abs=0.04)
    assert low[-1, BRIGHTNESS] < 0.1 and high[-1, BRIGHTNESS] > 0.8
    assert low[:4, ATTACK].max() > 0.8 and low[-1, ATTACK] < 0.1 and high[:, ATTACK].max() < 0.1
    assert bench.features(ear, sine(200))[-1, APERIODICITY] < 0.02
    hiss = bench.features(ear, np.random.default_rng(1).normal(0, 0.1, 9000))
    assert hiss[10:, APERIODICITY].min() > 0.5
    silence = bench.features(ear, np.zeros(20_000))
    assert silence[-1, ENERGY] == 0 and silence[-1, BRIGHTNESS] < 0.01
    assert silence[-1, PITCH] == pytest.approx(low[-1, PITCH], abs=0.02)  # it stays where it was


def position(stage, sound):
    bench.features(stage, sound)
    return list(stage.instrument.mapper.position)


def test_it_moves_the_inputs_alone_or_after_the_joysticks(stage):
    assert "new(inputs=8)" in stage.attempt("source('both')")
    stage.execute("source('audio')")
    stage.panel.joystick(0.9, 0.1, 0.3)
    assert position(stage, sine(253)) == pytest.approx([0.5, 0, 2 / 3], abs=0.04)
    stage.execute("new(inputs=5); source('both'); save('both')")
    assert position(stage, sine(800)) == pytest.approx([0.9, 0.1, 0.3, 1, 0], abs=0.02)
    stage.execute("axis(2, feature='energy'); axis(4, invert=True, low=0, high=0.625)")
    assert "input 2: CC 2, 0 to 1, hears energy" in stage.take_output()
    stage.execute("save()")
    stage.power_cycle()
    stage.panel.joystick(0.2, 0.9)
    assert position(stage, sine(253)) == pytest.approx([0.2, 2 / 3, 0.3, 0.2, 0], abs=0.04)
    assert "feature must be one of" in stage.attempt("axis(1, feature='loudness')")
    stage.execute("source('joystick')")
    assert position(stage, sine(100))[:4] == pytest.approx([0.2, 0.9, 0.3, 0.2], abs=0.02)
    assert stage.instrument.notices.faults == 0


def test_it_can_change_places_with_the_sensor(stage):
    stage.execute("source('sensor'); source('audio'); source('sensor')")
    stage.panel.sensor(0.1, 0.2, 0.3)
    assert position(stage, sine(500)) == pytest.approx([0.1, 0.2, 0.3], abs=0.01)


def test_calibration_learns_a_voices_range(stage):
    stage.execute("new(inputs=4); source('both')")
    bench.features(stage, sine(160))
    stage.audio.play_into("line", np.concatenate([sine(160), sine(320)]))
    stage.execute("calibrate(0.4)")
    assert position(stage, sine(226))[3] == pytest.approx(0.5, abs=0.03)
