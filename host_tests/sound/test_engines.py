"""The engines that are shipped, as core 1's machine code plays them."""

from pathlib import Path

import engine_models as models
import numpy as np
import pytest
from listening_in import FADE_IN, Take, aligned, cents, decibels, hold_outputs, hz_of, pitch_of
from memlnaut_tools.bench import sound as bench
from memlnaut_tools.engines.patch import RATE, page
from memlnaut_tools.engines.source import shipped_files
from memlnaut_tools.formats.models import nisps_bytes, read_model
from memlnaut_tools.paths import ENGINES

PAFSYNTH = Path(__file__).parents[1] / "tools" / "formats" / "models" / "pafsynth.bin"
USED_BY_PAF = [*range(6), *range(9, 20)]
HELD, BLOCKS = 150, 240
each_engine = pytest.mark.parametrize("engine", bench.ENGINES)


def drawn(seed, count):
    return np.random.default_rng(seed).integers(65536, size=count) / 65535


def played(take, notes):
    for note in notes:
        take.midi(0x90, note, 110)
    first = take.run(HELD)
    for note in notes:
        take.midi(0x80, note, 0)
    return aligned(first, take.run(BLOCKS - HELD + 3))


def error_db(heard, model):
    return decibels((heard - model)[FADE_IN:]) - decibels(model[FADE_IN:])


def test_the_compiled_engines_are_fresh():
    assert {path: path.read_bytes() for path in ENGINES.iterdir()} == shipped_files(), (
        "make kernels"
    )


@pytest.mark.parametrize("seed", range(4))
def test_paf_is_its_formulas(stage, seed):
    stage.choose("paf")
    outputs, notes = drawn(seed, 33), [40 + 5 * seed]
    heard = played(Take(stage, outputs[USED_BY_PAF]), notes)
    assert error_db(heard, models.paf(outputs, BLOCKS, notes, HELD, 110)) < -60


@pytest.mark.parametrize("seed", range(4))
def test_fm_is_its_formulas(stage, seed):
    outputs, notes = drawn(seed, 16), [38 + seed, 45, 52, 59][: seed + 1]
    heard = played(Take(stage, outputs), notes)
    assert error_db(heard, models.fm(outputs, BLOCKS, notes, HELD, 110)) < -60


@pytest.mark.parametrize("seed", range(4))
def test_space_is_its_formulas(stage, seed):
    stage.choose("space")
    outputs, blocks = drawn(seed, 16), 600
    time = np.arange(blocks * page.FRAMES) / RATE
    plucks = sum(np.sin(2 * np.pi * hz * time) for hz in (196, 587, 2217)) * np.exp(
        -time % 0.1 * 9
    )
    dry = np.where(time > 0.02, 0.1 * plucks, 0)
    heard = aligned(Take(stage, outputs).run(blocks + 3, dry))
    assert error_db(heard, models.space(outputs, blocks, dry)) < -60


def test_an_imported_pafsynth_model_plays_as_its_own_outputs_say(stage):
    stage.install(nisps_bytes(read_model(PAFSYNTH)))
    stage.execute("move(0.2, 0.7, 0.4)")
    stage.run_ms(20)
    outputs = np.array(stage.instrument.mapper.output_levels) / 65535
    assert stage.evaluate("engine()") == "paf" and len(outputs) == 33
    assert stage.instrument.mapper.metadata["outputs"][
        5:11
    ] == "width 4,y7,y8,y9,shift,attack".split(",")
    heard = played(Take(stage), [45])
    assert error_db(heard, models.paf(outputs, BLOCKS, [45], HELD, 110)) < -60


@pytest.mark.parametrize("engine", ["paf", "fm"])
def test_a_note_is_in_tune_at_the_true_rate(stage, engine):
    stage.choose(engine)
    names = stage.instrument.store.sound.parameters
    hold_outputs(stage, [name == "sustain" for name in names])
    stage.warm_up()
    assert stage.audio.rate == RATE
    for note in (28, 45, 60, 69, 96):
        stage.strike([note])
        stage.record(0.05)
        assert abs(cents(pitch_of(stage.record(0.4)[:, 0], hz_of(note)), hz_of(note))) < 2
        stage.strike([note], 0)


@each_engine
def test_nothing_that_it_is_given_upsets_it(stage, engine):
    stage.choose(engine)
    take, draw, heard = Take(stage), np.random.default_rng(17), []
    for turn in range(60):
        take.set(draw.integers(2, size=17) if turn % 2 else draw.random(17))
        take.midi(0x90, int(draw.integers(128)), 127)
        take.midi(0xE0, 0, int(draw.integers(128)))
        square = np.sign(np.sin(np.arange(20 * page.FRAMES) * draw.uniform(0.001, 1)))
        heard.append(take.run(20, 2 * (square if turn % 3 else np.ones_like(square))))
    assert 0.1 < np.abs(np.concatenate(heard)).max() < 1
    assert take.player.page[page.FAULTS] == 0

    # Held at the most that it can ring, with DC still coming in, it has no offset.
    take.set([not name.endswith("dull") for name in take.player.parameters])
    take.midi(0xB0, 123, 0)
    take.midi(0x90, 57, 127)
    steady = take.run(900, np.ones(900 * page.FRAMES))[-16_000:, 0]
    assert abs(np.average(steady, weights=np.hanning(len(steady)))) < 0.005


@each_engine
@pytest.mark.long
def test_its_longest_tail_dies_right_away(stage, engine):
    stage.choose(engine)
    take = Take(
        stage, [not name.endswith("dull") for name in stage.instrument.store.sound.parameters]
    )
    take.midi(0x90, 57, 127)
    take.run(600, np.random.default_rng(1).choice([-2, 2], 600 * page.FRAMES))
    take.midi(0x80, 57, 0)
    assert decibels(take.run(100)) > -60
    take.run(round((14 if engine == "space" else 3) * RATE / page.FRAMES))
    assert np.abs(take.run(400)).max() < 2**-23


@each_engine
@pytest.mark.long
def test_the_first_mapping_is_audible_and_varied_over_the_stick(stage, engine):
    stage.choose(engine)
    stage.warm_up()
    time = np.arange(round(0.45 * RATE)) / RATE
    pluck = (time * 110 % 1 - 0.5) * np.exp(-15 * np.maximum(time - 0.15, 0)) * (time > 0.1)
    spectra = []
    for place in ((0.5, 0.5), (0, 0), (0, 1), (1, 0), (1, 1)):
        stage.panel.joystick(*place)
        stage.audio.play_into("line", 0.3 * pluck)
        heard = stage.record(0.45)[-16_384:, 0]
        assert -32 < decibels(heard) < -6
        power = np.abs(np.fft.rfft(heard.reshape(4, -1) * np.hanning(4096))) ** 2
        bands = np.add.reduceat(power, np.geomspace(7, 650, 20).astype(int), 1)
        spectra.append(10 * np.log10(bands + 1e-5 * bands.sum()))
    apart = [np.std(a - b) for index, a in enumerate(spectra) for b in spectra[:index]]
    assert min(apart) > 2 and np.mean(apart) > 3, apart  # dB, by thirds of an octave and 84 ms


@each_engine
def test_with_listening_it_takes_at_most_half_of_core_1(engine):
    counted, priced = bench.worst_cycles(engine)
    assert 0.93 * priced < counted <= priced <= 1_536
