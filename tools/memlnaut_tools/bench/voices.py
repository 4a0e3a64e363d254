"""Sounds whose pitch is known, to listen to."""

import numpy as np

from ..engines.patch import RATE

# The first three formants of five vowels, in Hz, from Peterson and Barney's (1952) men.
VOWELS = (
    (270, 2290, 3010),
    (530, 1840, 2480),
    (730, 1090, 2440),
    (570, 840, 2410),
    (300, 870, 2240),
)
BANDWIDTHS = (80, 100, 140)


def weak_fundamental(hz: float, seconds: float, noise_db: float, seed: int) -> np.ndarray:
    """Ten harmonics that fall as 1/n, of which the first is 20 dB under the second."""
    draw, time = np.random.default_rng(seed), np.arange(round(seconds * RATE)) / RATE
    levels = [0.05] + [1 / n for n in range(2, 11)]
    tone = sum(
        level * np.sin(2 * np.pi * (n * hz * time + draw.random()))
        for n, level in enumerate(levels, 1)
    )
    return _with_noise(np.asarray(tone), noise_db, draw)


def speech(hz: float, seconds: float, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """A voice that glides through vowels, and its pitch at each frame. Its intonation swings by
    four semitones either way, with jitter, syllables and breath."""
    draw, time = np.random.default_rng(seed), np.arange(round(seconds * RATE)) / RATE

    def wandering(values: np.ndarray) -> np.ndarray:
        return np.interp(time, np.linspace(0, seconds, len(values)), values)

    syllables = round(5 * seconds) + 1
    pitch = hz * 2 ** (wandering(draw.uniform(-4, 4, syllables // 2 + 1)) / 12)
    jitter = 1 + wandering(draw.normal(0, 0.003, round(hz * seconds)))
    turns = np.cumsum(pitch * jitter) / RATE
    vowels = np.array(VOWELS)[draw.integers(len(VOWELS), size=syllables)] * (hz / 110) ** 0.2
    formants = [wandering(track) for track in vowels.T]
    voice = np.zeros(len(time))
    for n in range(1, round(4_000 / hz)):
        gain = np.ones(len(time), complex) / n
        for formant, width in zip(formants, BANDWIDTHS, strict=True):
            ratio = n * pitch / formant
            gain /= 1 - ratio**2 + 1j * ratio * width / formant
        voice += (gain * np.exp(2j * np.pi * n * turns)).imag
    return _with_noise(voice * (0.65 + 0.35 * np.sin(2 * np.pi * 5 * time)), -25, draw), pitch


def _with_noise(sound: np.ndarray, noise_db: float, draw: np.random.Generator) -> np.ndarray:
    """At -20 dB."""
    return 0.1 * (sound / sound.std() + draw.normal(0, 10 ** (noise_db / 20), len(sound)))
