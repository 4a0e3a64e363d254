"""Sound files, as frames of left and right from -1 to 1."""

import io
from pathlib import Path

import numpy as np
import soundfile
import soxr

from memlnaut_tools.errors import CommandError

LONGEST_SECONDS = 600


def read_sound(path: Path, rate: float, seconds: float = LONGEST_SECONDS) -> np.ndarray:
    """Its first `seconds`, at `rate`. A mono file is halved between the sides, so that their sum
    is as loud as it is."""
    try:
        with path.open("rb") as file, soundfile.SoundFile(file) as sound:
            if sound.channels > 2:
                raise CommandError(f"{path} has {sound.channels} channels, and the input has two")
            if not 4_000 <= sound.samplerate <= 384_000:
                raise CommandError(
                    f"{path} has a rate of {sound.samplerate} Hz, which no audio has"
                )
            frames = sound.read(int(seconds * sound.samplerate) + 1, "float32", always_2d=True)
    except OSError as error:
        raise CommandError(f"cannot read {path}: {error.strerror}") from None
    except soundfile.LibsndfileError as error:
        raise CommandError(f"{path} is not a sound file: {error.error_string}") from None
    if not len(frames):
        raise CommandError(f"{path} has no sound in it")
    if not np.isfinite(frames).all():
        raise CommandError(f"{path} has samples that are not numbers")
    frames = soxr.resample(frames, sound.samplerate, rate)
    return frames if sound.channels == 2 else np.hstack([frames / 2] * 2)


def wav_bytes(frames: np.ndarray, rate: float) -> bytes:
    """In 16 bits, which anything can play, and at the board's own rate."""
    made = io.BytesIO()
    soundfile.write(made, frames, round(rate), "PCM_16", format="WAV")
    return made.getvalue()
