"""Each part that an engine can wire, and what is said of one that is wired wrongly."""

import math
import re
from pathlib import Path

import engine_models as models
import numpy as np
import pytest
from listening_in import FADE_IN, Take, aligned, decibels, largest_step, pitch_of, push
from memlnaut_tools.engines import blocks
from memlnaut_tools.engines.patch import RATE, page
from memlnaut_tools.engines.source import compile_file, compile_patch
from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats.models import nisps_bytes
from memlnaut_tools.kernels import SOURCES
from memlnaut_tools.virtual.stage import Stage

BLOCKS = 60
TIME = np.arange(BLOCKS * page.FRAMES) / RATE
X = 0.3 * np.sin(2 * np.pi * 310 * TIME) + 0.15 * np.sin(2 * np.pi * 4100 * TIME)
COUNT = np.arange(1, len(X) + 1)
SLOW = 0.9 * models.lfo(37, BLOCKS) - 0.45
ARITHMETIC = {
    "sum": (lambda p, x: 0.3 - x / 2 + (x - 0.2) * x, lambda x: 0.3 - x / 2 + (x - 0.2) * x),
    "quotient": (lambda p, x: x / (2 + x) + 0.2 / (2 - x), lambda x: x / (2 + x) + 0.2 / (2 - x)),
    "powers": (lambda p, x: x**3 / 2 - 0.1 * 3**x, lambda x: x**3 / 2 - 0.1 * 3**x),
    "size": (lambda p, x: abs(x) / 2, lambda x: abs(x) / 2),
    "limits": (
        lambda p, x: p.minimum(p.maximum(x, -0.1), 0.2),
        lambda x: np.clip(x, -0.1, 0.2),
    ),
    "above": (lambda p, x: p.above(x, 0.123) / 2, lambda x: (x > 0.123) / 2),
    "floor": (lambda p, x: p.floor(x * 3.3 + 0.05) / 9, lambda x: np.floor(x * 3.3 + 0.05) / 9),
    "remainder": (lambda p, x: (x + 0.013) % 0.37, lambda x: (x + 0.013) % 0.37),
    "sine": (lambda p, x: p.sine(9 * x, x) / 2, lambda x: np.sin(2 * np.pi * 10 * x) / 2),
    "tanh": (lambda p, x: p.tanh(20 * x) / 2, lambda x: np.tanh(20 * x) / 2),
    "exp2": (lambda p, x: p.exp2(9 * x - 10), lambda x: 2 ** (9 * x - 10)),
    "log2": (lambda p, x: p.log2(x * x + 0.01) / 20, lambda x: np.log2(x * x + 0.01) / 20),
    "table": (
        lambda p, x: p.table(x, math.cos, -0.2, 0.3) * 4 - 3.9,
        lambda x: np.cos(np.clip(x, -0.2, 0.3)) * 4 - 3.9,
    ),
}
PARTS = {
    "lowpass": (lambda p, x: p.lowpass(x, 2000, 3), models.biquad(X, "lowpass", 2000, 3)),
    "bandpass": (lambda p, x: p.bandpass(x, 400, 2), models.biquad(X, "bandpass", 400, 2)),
    "highpass": (lambda p, x: p.highpass(x, 15000), models.biquad(X, "highpass", 15000, 0.7071)),
    "delay": (lambda p, x: p.delay(x, 3.21, -0.5, 0.4), models.line(X, 3.21, -0.5, 0.4)),
    "allpass": (lambda p, x: p.allpass(x, 0.7, 0.6), models.line(X, 0.7, 0.6, 0, True)),
    "swept delay": (
        lambda p, x: p.delay(x, 1 + 5 * x, longest=2),
        models.line(X, np.minimum(1 + 5 * X, math.ceil(RATE / 500) * 1000 / RATE), 0),
    ),
    "phase": (lambda p, x: p.phase(-777) / 2, COUNT * -777 / RATE % 1 / 2),
    "fast phase": (
        lambda p, x: p.sine(p.phase(200 + 3000 * x)) / 2,
        np.sin(2 * np.pi * np.cumsum(200 + 3000 * X) / RATE) / 2,
    ),
    "hold": (
        lambda p, x: p.hold(x, p.phase(999)),
        X[
            np.maximum.accumulate(
                np.where(np.diff(COUNT * 999 / RATE % 1, prepend=1) < 0, COUNT, 0)
            )
            - 1
        ],
    ),
}


def through(stage, part):
    push(stage, lambda p: part(p, p.input()))
    return aligned(Take(stage).run(BLOCKS + 3, X))[:, 0]


def assert_alike(name, heard, wanted):
    wanted = models.without_dc(wanted)
    assert decibels((heard - wanted)[FADE_IN:]) < decibels(wanted) - 60, name


@pytest.mark.long
def test_each_part_is_its_formula(stage):
    for name, (part, formula) in ARITHMETIC.items():
        assert_alike(name, through(stage, part), formula(X))
        slowly = through(stage, lambda p, _, part=part: part(p, 0.9 * p.lfo(37) - 0.45))
        assert_alike("slow " + name, slowly, models.joined(formula(SLOW)))
    for name, (part, wanted) in PARTS.items():
        assert_alike(name, through(stage, part), wanted)


def test_each_noise_is_white_and_its_own(stage):
    push(stage, lambda p: (p.noise() / 2, p.noise() / 2))
    left, right = aligned(Take(stage).run(300))[FADE_IN:].T
    assert left.std() == pytest.approx(12**-0.5, rel=0.03)
    for other in (right[1:], left[:-1]):
        assert abs(np.corrcoef(left[1:], other)[0, 1]) < 0.04


def test_the_sides_are_the_sockets_own_though_the_board_exchanges_them(stage):
    push(stage, lambda p: (p.input("left"), p.input("right") / 2))
    stage.warm_up()
    stage.audio.play_into("line", np.stack([X, 0 * X], 1))
    left, right = stage.record(0.03).T
    assert left.std() == pytest.approx(X.std(), rel=0.1) and not right.any()


def test_a_jump_of_a_parameter_glides_without_steps(stage):
    push(stage, lambda p: p.parameter("level", 0, 0.9, glide=40) * p.sine(p.phase(10)))
    take = Take(stage, [0])
    assert not take.run(30).any()
    take.set([1])
    rising = take.run(30)[:, 0]
    assert rising.max() > 0.2 and largest_step(rising) < 0.004


def test_an_engine_that_gives_no_number_is_silenced_and_starts_afresh(stage):
    push(
        stage, lambda p: p.lowpass(p.sine(p.phase(440)) * 0.1 / p.parameter("gain", glide=0), 900)
    )
    stage.instrument.mapper.set_output_level(0, 65535)
    stage.warm_up()
    stage.instrument.mapper.set_output_level(0, 0)
    assert np.abs(stage.record(0.1)).max() < 0.11 and not stage.record(0.05).any()
    stage.instrument.mapper.set_output_level(0, 65535)
    assert "not a number" in stage.instrument.notices.unread[-1]
    stage.record(0.5)
    assert pitch_of(stage.record(0.1)[:, 0], 440) == pytest.approx(440, abs=1)


def test_wild_operands_reach_no_memory_but_the_engines_own(stage):
    """The emulator fails a write outside a buffer, and what lies around them is NaN."""

    def play(p):
        wild = p.noise() * 1e30 * p.noise() * 1e30 * p.floor(p.noise() + 0.5)  # infinities and NaN
        tame = p.table(wild, abs, size=3) + p.delay(p.noise(), wild, 1e9, -5, longest=0.1)
        return 0.1 * (tame + p.lowpass(p.noise(), -1e9 + 2e9 * p.lfo(90), 1e9 * p.lfo(7)))

    push(stage, play)
    stage.warm_up()
    assert stage.record(0.05).any() and stage.instrument.store.sound.page[page.FAULTS] == 0


def test_what_leads_nowhere_costs_nothing():
    def play(p):
        p.delay(p.input(), 2000)
        return p.noise()

    compiled = compile_patch(play)
    assert (
        compiled.cycles == compile_patch(lambda p: p.noise()).cycles and not compiled.takes_input
    )


def test_the_back_end_numbers_its_routines_as_the_assembly_does():
    cases = re.findall(r"cases (.*)", (SOURCES / "sound_machine.inc").read_text())
    named = [
        name.removesuffix("_block").replace("_", " ") for name in ", ".join(cases).split(", ")
    ]
    assert named == [name for name, _, _ in blocks.ROUTINES]


def test_the_manuals_engine_is_short_and_plays(tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "sound.md").read_text("utf-8")
    (source,) = re.findall(r"^```py\n(.*?)^```", manual, re.DOTALL | re.MULTILINE)
    assert source.count("\n") < 30
    (tmp_path / "pluck.py").write_text(source)
    stage = Stage(tmp_path / "flash")
    stage.choose("pluck", nisps_bytes(compile_file(tmp_path / "pluck.py")), drone=None)
    stage.warm_up()
    stage.strike([57])
    heard = stage.record(0.3)[:, 0]
    assert decibels(heard) > -35 and pitch_of(heard, 220) == pytest.approx(220, abs=2)


@pytest.mark.parametrize(
    "line, complaint",
    [
        ("return p.sine(", "line 2: '(' was never closed"),
        ("return p.saw(1)", "line 2: AttributeError"),
        ("return 0.5", "must return a signal"),
        ("return p.noise(), p.noise(), p.noise()", "must return a signal"),
        ("return max(p.noise(), 0)", "line 2: a signal has no value"),
        ("return __import__('math').sin(p.noise())", "a signal has no value"),
        ("return p.noise() * 'loud'", "must be a number, not 'loud'"),
        ("return p.noise() * float('nan')", "not nan"),
        ("return (-2) ** p.noise()", "must be above 0, not -2"),
        ("return p.noise() / 0", "ZeroDivisionError"),
        ("return p.lowpass(p.noise(), p.noise())", "a number or a slow signal"),
        ("return p.delay(p.noise(), p.lfo(1))", "needs longest="),
        ("return p.delay(p.noise(), 1e6)", "from 0 to 2000"),
        ("return p.parameter('a') + p.parameter('A')", "is called 'A' already"),
        ("return p.parameter('')", "A name is text"),
        ("return p.parameter('a', 0, 9, 'exp')", "must be above 0"),
        ("return sum(p.parameter(str(n)) for n in range(65))", "more than 64 parameters"),
        ("return p.notes(9)", "1 to 8"),
        ("return p.envelope(1, 1, 1, 1, 1)", "is a note"),
        ("return p.table(p.noise(), lambda x: 1 / x)", "ZeroDivisionError"),
        ("return sum(p.tanh(p.noise()) for _ in range(40))", "cycles a frame, and an engine may"),
        ("while True: p.noise()", "more than 1000 steps"),
        ("return sum(p.table(p.lfo(1), abs, 0, n + 1) for n in range(130))", "128 buffers"),
        ("exit()", "SystemExit"),
    ],
)
def test_a_slip_is_told_in_one_line(tmp_path, line, complaint):
    (tmp_path / "mine.py").write_text(f"def play(p):\n    {line}\n")
    with pytest.raises(CommandError, match=re.escape(complaint)) as refusal:
        compile_file(tmp_path / "mine.py")
    assert "mine.py" in refusal.value.message and "\n" not in refusal.value.message
