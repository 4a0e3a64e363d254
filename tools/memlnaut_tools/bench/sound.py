"""What the sound costs, how late it is, and how well it listens. docs/sound.md has the method."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from rich.console import Console
from rich.table import Table

from ..engines.patch import RATE, page
from ..engines.source import compile_patch
from ..formats.models import nisps_bytes
from ..virtual.stage import Stage
from . import voices

ENGINES = ("paf", "fm", "space")
SETTLING_MS = 60  # of a tone, before its pitch counts
LAG_MS = 15  # by which a pitch that moves is heard late
_WATCH_MS = 5


@contextmanager
def staged(**options: Any) -> Iterator[Stage]:
    with tempfile.TemporaryDirectory() as folder:
        yield Stage(Path(folder), **options)


def worst_cycles(engine: str) -> tuple[float, int]:
    """A frame's, in the dearest block, with listening, a full chord and jumps to every corner of
    the parameters; and the compiler's price."""
    draw = np.random.default_rng(1)
    with staged(is_counted=True) as stage:
        stage.choose(engine)
        stage.execute("source('audio')")
        # A high tone in noise has the most dips to look into.
        high = np.sin(2 * np.pi * 3_000 * np.arange(4_000) / RATE) + draw.normal(0, 0.5, 4_000)
        stage.audio.play_into("line", high / 8)
        stage.strike([48, 55, 64, 71])
        for _ in range(4):
            for index, level in enumerate(draw.integers(2, size=stage.instrument.mapper.outputs)):
                stage.instrument.mapper.set_output_level(index, 65535 * int(level))
            stage.record(0.02)
        return max(stage.audio.block_cycles) / page.FRAMES, stage.instrument.store.sound.cycles


def input_to_output_ms() -> float:
    """From pin to pin, and so without the codec's own filters."""
    with staged() as stage:
        stage.choose("wire", nisps_bytes(compile_patch(lambda p: p.input("left"))))
        stage.warm_up()
        stage.audio.play_into("line", np.array([0.5]))
        return 1000 * int(np.argmax(stage.record(0.02)[:, 0])) / RATE


def stick_to_sound_ms(tries: int = 10) -> float:
    """The longest, until a jump of the stick has made a twentieth of its change to a gain. The
    screen draws meanwhile, and bytecode is charged."""

    def tone(p: Any) -> Any:
        sine = p.sine(p.phase(5_000))
        return 0.5 * p.parameter("gain") * sine, 0.5 * sine

    longest = 0.0
    with staged(meter="cached", has_screen=True) as stage:
        stage.choose("tone", nisps_bytes(compile_patch(tone)))
        for x in (0, 1):
            stage.execute(f"move({x}, 0.5, 0.5); like([{x}] * len(outputs()))")
        stage.panel.joystick(0)
        while stage.instrument.mapper.learning:
            stage.run_ms(500)
        for turn in range(tries):
            stage.panel.joystick(0)
            stage.record(0.5)
            clock = stage.chip.clock
            with stage.audio.taping() as tape, stage.bytecode.running():
                stage.run_ms(10)
                stage.audio.catch_up()
                tape.take()
                began = stage.audio.now_ns
                moved = (clock.now_us() // 5_000 + 1) * 5_000 + turn * 5_000 // tries
                clock.call_at(moved, lambda: stage.panel.joystick(1))
                stage.run_ms(40)
            left, right = np.abs(tape.take()).T
            heard = int(np.argmax((left > right / 20) & (right > 0.1))) / RATE
            longest = max(longest, 1000 * heard + (began / 1000 - moved) / 1000)
    return longest


@contextmanager
def listening() -> Iterator[Stage]:
    with staged() as stage:
        stage.execute("engine(False); new(inputs=5, outputs=1); source('audio')")
        yield stage


def features(stage: Stage, sound: np.ndarray) -> np.ndarray:
    """The five, every 5 ms while it lasts, as core 0 finds them."""
    shared = np.frombuffer(stage.instrument.store.sound.page, np.float32)
    stage.audio.play_into("line", np.asarray(sound) / 2)
    rows = []
    for _ in range(int(1000 * len(sound) / RATE / _WATCH_MS)):
        stage.run_ms(_WATCH_MS)
        rows.append(shared[page.FEATURES : page.FEATURES + 5].copy())
    return np.array(rows)


def cents_off(stage: Stage, sound: np.ndarray, pitch: np.ndarray | float) -> np.ndarray:
    heard = 80 * 10 ** features(stage, sound)[:, 0]
    frames = (np.arange(1, len(heard) + 1) * _WATCH_MS - LAG_MS) * RATE / 1000
    wanted = np.broadcast_to(pitch, len(sound))[frames.clip(0).astype(int)]
    return 1200 * np.abs(np.log2(heard / wanted))[SETTLING_MS // _WATCH_MS :]


def tone_errors(stage: Stage, noise_db: float, tones: int = 41, seed: int = 0) -> np.ndarray:
    pitches = np.geomspace(80, 800, tones)
    order = np.random.default_rng(seed).permutation(tones)
    sounds = [
        (voices.weak_fundamental(pitches[n], 0.16, noise_db, seed + n), pitches[n]) for n in order
    ]
    return np.concatenate([cents_off(stage, *sound) for sound in sounds])


def real_time_share(engine: str) -> float:
    """Of one of this computer's cores, for the whole virtual board."""
    with staged(meter="cached", has_screen=True) as stage:
        stage.choose(engine)
        stage.record(1.5)
        began = time.process_time()
        stage.record(2)
        return (time.process_time() - began) / 2


def report(console: Console) -> None:
    table = Table("Engine", "Cycles a frame, with listening", "Priced at", "Of a core, to emulate")
    for engine in ENGINES:
        counted, priced = worst_cycles(engine)
        table.add_row(engine, f"{counted:.0f}", str(priced), f"{real_time_share(engine):.0%}")
    console.print("Sound, modelled", table)
    console.print(f"Input to output: {input_to_output_ms():.1f} ms")
    console.print(f"Stick to sound: {stick_to_sound_ms():.1f} ms")
    table = Table("Pitch of", "Frames", "Within 20 cents", "Within 50")
    with listening() as stage:
        rows = {f"tones, noise at {db} dB": tone_errors(stage, db) for db in (-20, -10, -5)}
        for hz in (110, 210, 320):
            takes = [voices.speech(hz, 2, seed) for seed in range(3)]
            rows[f"speech near {hz} Hz"] = np.concatenate([cents_off(stage, *t) for t in takes])
    for name, errors in rows.items():
        shares = (f"{np.mean(errors <= cents):.1%}" for cents in (20, 50))
        table.add_row(name, str(len(errors)), *shares)
    console.print(table)
