"""An engine as part of a song: choosing it, keeping it, and finding it room."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from firmware_bench import booted
from listening_in import Take, aligned, decibels, push
from memlnaut_tools.engines.source import compile_patch
from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats.models import nisps_bytes, read_model
from memlnaut_tools.virtual.stage import Stage

TESTS = Path(__file__).parents[1]


def names(board):
    return board.instrument.mapper.metadata.get("outputs")


def is_heard(board):
    with board.audio.taping() as tape:
        board.run_ms(150)
    return decibels(tape.take()[-2000:]) > -70


@pytest.fixture
def cramped(stage):
    """With as little heap as a real MEMLNaut has."""
    stage.runtime.modules["gc"].mem_free = lambda: 45_000
    return stage


def test_its_parameters_name_the_outputs_and_midi_goes_out_beside_it(stage):
    assert names(stage)[:2] == ["ratio 1", "depth 1"]
    stage.execute("engine('paf'); route('fold', cc=74)")
    assert len(names(stage)) == 17 and names(stage)[-1] == "vib rate"
    assert is_heard(stage) and (1, 74) in stage.synth.controls
    stage.execute("route(1, name='mine'); engine(drone=50); new()")
    assert names(stage)[0] == "mine" and len(names(stage)) == 17 and is_heard(stage)
    stage.execute("engine(False)")
    assert names(stage)[:3] == ["mine", "y2", "y3"] and not is_heard(stage)
    stage.execute("new()")
    assert stage.evaluate("engine(), len(outputs())") == (None, 16)


def test_choosing_one_never_costs_a_like(stage):
    stage.execute("like(); engine('paf')")
    assert "this mapping moves 16" in stage.take_output()
    assert stage.evaluate("len(likes()), copies()") == (1, []) and is_heard(stage)
    stage.execute("save('a'); engine('space'); load('a')")
    assert stage.evaluate("engine(), copies()") == ("paf", ["unsaved-1"])
    stage.execute("load('unsaved-1')")
    assert stage.evaluate("engine()") == "space"


def test_each_song_has_its_own_by_program_change_and_after_a_power_cut(stage):
    stage.execute("save('fm', program=1); engine(False); save('midi', program=2)")
    stage.execute("engine('paf', drone=57); save('paf', program=3)")
    for program, engine in ((1, "fm"), (2, None), (3, "paf")):
        stage.panel.midi_in([0xC0, program])
        stage.run_ms(100)
        assert stage.evaluate("engine()") == engine and is_heard(stage) == bool(engine)
    stage.power_cycle()
    assert stage.evaluate("engine()") == "paf" and is_heard(stage)


def test_songs_from_the_last_release_stay_midi_only(tmp_path):
    flash = shutil.copytree(TESTS / "firmware" / "flash-1" / "flash", tmp_path / "flash")
    board = booted("memlnaut", flash)
    assert board.evaluate("engine()") is None and board.audio.core is None
    board.execute("engine('fm'); save('new')")
    for name in board.evaluate("slots() + copies()"):
        board.execute(f"load({name!r})")
        assert board.evaluate("engine()") == ("fm" if name == "new" else None)


def test_a_chart_or_another_synthesisers_model_takes_its_place(stage):
    stage.execute("save('a'); synth('gm')")
    assert stage.evaluate("engine()") is None
    stage.execute("load('a')")
    stage.install(nisps_bytes(read_model(TESTS / "tools" / "formats" / "models" / "tr8s.bin")))
    assert stage.evaluate("engine()") is None and "ratio 1" not in names(stage)


def test_the_screen_chooses_it(tmp_path):
    board = booted("memlnaut", tmp_path)
    board.panel.turn(-1)
    board.run_ms(50)
    board.panel.flick("select")
    for choice, engine in ((4, "space"), (1, None), (2, "paf")):
        page = board.instrument.screen._page
        row = [page.name(row) for row in range(1, page.rows)].index(b"Sound") + 1
        for steps in (row - page.row, choice):
            board.panel.turn(steps)
            board.run_ms(20)
            board.panel.flick("select")
        board.run_ms(200)
        assert board.evaluate("engine()") == engine
        assert page.value(row).strip().decode() == (engine or "off")
    assert board.instrument.notices.all == []


@pytest.mark.parametrize(
    "command, complaint",
    [
        ("engine('pfa')", "only paf, fm, space"),
        ("engine('../settings')", "there is no engine"),
        ("engine('listening')", "there is no engine"),
        ("engine(3)", "there is no engine 3"),
        ("engine(['fm'])", "there is no engine"),
        ("engine('paf', drone=200)", "from 0 to 127"),
        ("engine(channel=17)", "from 0 to 16"),
        ("volume(11)", "from 0 to 1"),
    ],
)
def test_a_slip_changes_nothing(stage, command, complaint):
    assert complaint in stage.attempt(command)
    assert stage.evaluate("engine(), volume()") == ("fm", 1) and not stage.instrument.store.unsaved


@pytest.mark.parametrize(
    "record",
    [{"name": "gone"}, "fm", {"name": "fm", "outputs": [0]}, {"name": None}, [1], {"x": 1}],
)
def test_a_song_whose_engine_cannot_be_played_plays_its_midi(stage, record):
    stage.instrument.mapper.metadata["engine"] = record
    stage.execute("save('odd')")
    stage.power_cycle()
    assert "No sound, but MIDI plays on" in stage.take_output()
    assert not is_heard(stage) and len(stage.synth.controls) == 16
    stage.execute("status(); new(); engine('fm')")
    assert is_heard(stage) and stage.instrument.notices.faults == 0


def test_a_damaged_engine_is_never_run(stage):
    push(stage, lambda p: p.noise())
    file = stage.flash.folder / "engines" / "own.engine"
    file.write_bytes(file.read_bytes()[:-30] + bytes(30))
    stage.power_cycle()
    assert "damaged" in stage.take_output() and not is_heard(stage)


def test_an_engine_that_an_earlier_release_compiled_plays_the_same(stage):
    """If this fails, an instruction or a word of the page has moved."""
    stage.choose("pluck", (TESTS / "sound" / "machine-1" / "pluck.engine").read_bytes())
    take = Take(stage, [0.3, 0.6, 0.5, 0.4, 0.8, 0.5])
    take.midi(0x90, 57, 100)
    heard = aligned(take.run(400))[::97, 0]
    assert heard == pytest.approx(
        np.loadtxt(TESTS / "sound" / "machine-1" / "heard.txt"), abs=1e-5
    )


def test_delay_lines_take_steps_of_undo_and_give_them_back(cramped):
    stage = cramped
    stage.execute("like([0.9] * 16); engine('space'); save('space')")
    assert stage.instrument.mapper.snapshots.depth in (2, 3)
    stage.audio.play_into("line", np.random.default_rng(1).normal(0, 0.3, 40_000))
    played = []
    for turn in range(5):
        stage.execute(f"move({turn / 5}, 0, 0); randomise()")
        played.append(list(stage.instrument.mapper.mapping.weights))
        stage.record(0.1)
    stage.execute("undo(); undo()")
    assert list(stage.instrument.mapper.mapping.weights) == played[2]
    stage.execute("new(outputs=5); engine('fm'); save('fm'); load('space')")
    stage.record(0.4)
    stage.execute("engine('paf')")
    assert stage.instrument.mapper.snapshots.depth == 8
    assert stage.instrument.notices.all == [] and is_heard(stage)


def test_one_that_has_no_room_is_refused_with_its_cost(cramped):
    with pytest.raises(CommandError, match=r"it needs 19\d KB, and there is room for [3-5]\d$"):
        cramped.choose("long", nisps_bytes(compile_patch(lambda p: p.delay(p.input(), 2000))))
    assert cramped.evaluate("engine(), engine('?')") == ("fm", ["paf", "fm", "space"])
    assert is_heard(cramped) and not list(cramped.flash.folder.glob("*.part"))


def test_a_pico_says_that_it_has_no_sound(tmp_path):
    board = booted("pico", tmp_path)
    for command in ("engine('paf')", "volume(1)", "microphone()"):
        assert "takes an RP2350" in board.attempt(command)


@pytest.mark.long
def test_it_rests_while_a_phrase_is_learnt_and_then_plays_the_answer(tmp_path):
    stage = Stage(tmp_path, has_screen=True)
    stage.execute("volume(0.8); listen()")
    for note in (60, 62, 64, 67) * 3:
        for velocity, ms in ((90, 150), (0, 50)):
            stage.strike([note], velocity)
            stage.run_ms(ms)
    stage.execute("answer(64)")
    rested = False
    while not stage.instrument.store.company.answerer.left:
        stage.run_ms(100)
        rested |= stage.audio.core is None
    assert rested and "The sound rests" in stage.instrument.notices.all[-1]
    assert decibels(stage.record(1.5)) > -40 and stage.evaluate("volume()") == 0.8
    stage.execute("answer(False)")
    assert stage.instrument.notices.faults == 0
