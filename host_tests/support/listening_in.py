"""Playing a virtual board's sound to the frame, and measuring what comes out."""

import numpy as np
from memlnaut_tools.engines.patch import RATE, page
from memlnaut_tools.engines.source import compile_patch
from memlnaut_tools.formats.models import nisps_bytes

FADE_IN = 17 * page.FRAMES


def decibels(x):
    return 20 * np.log10(np.sqrt(np.mean(np.square(x))) + 1e-20)


def pitch_of(sound, near):
    """The frequency of the strongest partial within a semitone of `near`."""
    size = 1 << 20
    spectrum = np.abs(np.fft.rfft(sound * np.hanning(len(sound)), size))
    low, high = (round(near * 2 ** (side / 12) * size / RATE) for side in (-1, 1))
    return (low + np.argmax(spectrum[low:high])) * RATE / size


def cents(hz, wanted):
    return 1200 * np.log2(hz / wanted)


def hz_of(note):
    return 440 * 2 ** ((note - 69) / 12)


def largest_step(sound):
    return np.abs(np.diff(sound, axis=0)).max()


def push(stage, play, **options):
    stage.choose("own", nisps_bytes(compile_patch(play)), **options)


def hold_outputs(stage, values):
    for index, value in enumerate(values):
        stage.instrument.mapper.set_output_level(index, round(65535 * value))


class Take:
    """The stage's engine from its very first block, with no ticks, and parameters at `values`."""

    def __init__(self, stage, values=()):
        self._stage, self.player = stage, stage.instrument.store.sound
        stage.warm_up()
        stage.execute("stop()")
        self.player.keys.end_notes()
        self.player.built_for = None
        stage.instrument.store.changes += 1
        stage.instrument.follow_mapper()
        stage.record(0.01)
        self.set(values)
        self._has_begun = False

    def set(self, values):
        for index, value in enumerate(values):
            self.player.page[page.LEVELS + index] = round(65535 * value)

    def midi(self, *message):
        self.player.keys.hear(bytearray((0, *message)))

    def run(self, blocks, sound=None):
        """What it renders in so many blocks, from the input `sound`, is heard two blocks later."""
        audio = self._stage.audio
        if sound is not None:
            audio.play_into("line", np.concatenate([np.zeros(page.FRAMES), sound]) / 2)
        with audio.taping() as tape:
            self.player.page[page.WANTED] = self.player.address
            wanted = page.FRAMES * (blocks + (not self._has_begun))
            self._stage.chip.clock.sleep(
                round(audio.now_ns + 1e9 * (wanted + 1) / RATE) - self._stage.chip.clock.now
            )
        self._has_begun = True
        return tape.take()


def aligned(*runs):
    """Those of a Take from its first block on."""
    return np.concatenate(runs)[4 * page.FRAMES :]
