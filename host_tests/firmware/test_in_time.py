"""Gestures that are recorded and recognised, and phrases that are heard and answered."""

import shutil
from contextlib import closing
from pathlib import Path

import pytest
from call_limits import MOST_CALLS, Calls
from card_images import Image
from firmware_bench import Bench, booted
from showing import RIFF, SHAPES, hanging, notes_on, play, record, show, wait_for_models
from unix_board import UnixBoard

pytestmark = pytest.mark.long  # as nearly all need a board that has learnt

PITCHES = [pitch for pitch, _ in RIFF]


@pytest.fixture(scope="session")
def taught(tmp_path_factory):
    """The flash of a MEMLNaut that knows three gestures and a riff, with no song saved."""
    folder = tmp_path_factory.mktemp("taught")
    bench = booted("memlnaut", folder)
    bench.execute("engine(False)")
    record(bench, *SHAPES)
    bench.execute("listen()")
    for _ in range(2):
        play(bench, RIFF * 3, channel=2)
        bench.run_ms(1600)
    bench.execute("listen(False)")
    wait_for_models(bench)
    assert not bench.instrument.notices.all
    return folder


def started(folder, name="pico2"):
    bench = booted(name, folder)
    wait_for_models(bench)
    return bench


@pytest.fixture
def bench(taught, tmp_path):
    shutil.copytree(taught, tmp_path / "flash")
    bench = started(tmp_path / "flash")
    yield bench
    assert not bench.instrument.notices.faults, bench.instrument.notices.all


def recognised(bench, *names, seed=7):
    bench.synth.messages.clear()
    for name in names:
        show(bench, name, seed)
    assert not hanging(bench)
    return [message.note for message in notes_on(bench)]


def answer(bench, command="answer()", milliseconds=3500):
    bench.synth.messages.clear()
    bench.execute(command)
    bench.run_ms(milliseconds)
    return notes_on(bench)


def parts_of(bench):
    return sorted(path.name for path in (bench.flash.folder / "parts").glob("*"))


def test_three_gestures_are_recognised_and_again_after_a_power_cut(taught, tmp_path):
    shutil.copytree(taught, tmp_path / "flash")
    bench = started(tmp_path / "flash", "memlnaut")
    for seed in (7, 8):
        assert recognised(bench, *SHAPES, seed=seed) == [60, 61, 62]
        bench.power_cycle()
        wait_for_models(bench)
    assert bench.say("gestures()").splitlines()[1] == "'zigzag': 3 takes; note 61 on channel 1"


def test_ordinary_playing_is_no_gesture(bench):
    bench.synth.messages.clear()
    for x, y in ((0.9, 0.5), (0.9, 0.1), (0.2, 0.8), (0.22, 0.81), (0.5, 0.5)):
        start = bench.evaluate("list(__import__('memlnaut').session.current.mapper.position)")
        for step in range(1, 31):
            bench.panel.joystick(
                *(a + (b - a) * step / 30 for a, b in zip(start, (x, y), strict=False))
            )
            bench.run_ms(10)
        bench.run_ms(400)
    assert not notes_on(bench)


def test_the_mapping_plays_while_it_trains_and_teaching_or_a_cut_only_puts_that_off(tmp_path):
    bench = booted("pico2", tmp_path)
    record(bench, "circle", "zigzag", takes=2)
    bench.like_at(0.2, 0.2)
    before = bench.evaluate("move(0.9, 0.9) or outputs()")
    bench.execute("like(*[0.1] * 16)")
    bench.settle()
    workshop = bench.instrument.store.company.workshop
    while bench.instrument.gestures.percent < 10:
        bench.run_ms(50)
    sound = bench.synth.sound()
    bench.panel.joystick(0.1, 0.6)
    bench.run_ms(30)
    assert bench.synth.sound() != sound and "training" in bench.say("status()")
    bench.execute("undo()")  # whose weights are in the memory that was lent
    assert bench.evaluate("move(0.9, 0.9) or outputs()") == pytest.approx(before, abs=0.15)
    assert len(bench.likes()) == 1 and not workshop.is_settled()
    bench.panel.joystick(0.5, 0.5)
    bench.run_ms(4000)
    bench.power_cycle()
    wait_for_models(bench)
    assert recognised(bench, "zigzag", "circle") == [61, 60]
    assert len(parts_of(bench)) == 2 and not (tmp_path / "lent.part").exists()


def test_the_lent_memory_comes_back_whole(bench):
    arena = bench.instrument.store.arena
    bench.like_at(0.3, 0.3)
    bench.settle()
    teaching = (
        bench.instrument.mapper.lesson.buffers() + bench.instrument.mapper.snapshots.buffers()
    )
    before = [bytes(buffer) for buffer in teaching]
    assert len(arena.stretch_of(teaching)) > 7000
    bench.execute("unlearn('cross')")
    while bench.instrument.gestures.percent < 3:
        bench.run_ms(50)
    assert [bytes(buffer) for buffer in teaching] != before
    bench.instrument.store.company.workshop.leave_song()
    assert [bytes(buffer) for buffer in teaching] == before


def test_the_way_back_is_no_take_and_undo_drops_one(tmp_path):
    bench = booted("pico2", tmp_path)

    def sweep(start, end):
        for step in range(21):
            bench.panel.joystick(start + (end - start) * step / 20, 0.5)
            bench.run_ms(10)
        bench.run_ms(500)

    sweep(0.5, 0.1)
    bench.execute("record('swipe', 9)")
    for _ in range(3):
        sweep(0.1, 0.9)
        sweep(0.9, 0.1)
    bench.panel.flick("undo")
    bench.run_ms(400)
    assert "'swipe': 2 takes" in bench.say("record(); gestures()")
    assert len(parts_of(bench)) == 1


def test_the_panel_records_and_the_dial_puts_training_off(bench):
    bench = started(bench.flash.folder, "memlnaut")
    screen = bench.instrument.screen

    def choose(row, choice):
        bench.panel.tap(300, 10)
        names = [screen._page.name(n) for n in range(1, screen._page.rows)]
        for steps in (0, 1 + names.index(row) - screen._page.row, choice):
            bench.panel.turn(steps)
            bench.run_ms(20)
            if steps or not screen._page.entered and not screen._page.row:
                bench.panel.flick("select")

    choose(b"Record gesture", 1)
    show(bench, "circle", 1)
    assert "'shape 1': 1 take;" in bench.say("record(); gestures()")
    while bench.instrument.gestures.percent < 2:
        bench.run_ms(100)
    assert not screen._pages
    bench.panel.turn(1)
    bench.run_ms(300)
    assert screen._pages and bench.instrument.store.company.workshop.loan is None
    choose(b"Unlearn gesture", 4)
    wait_for_models(bench)
    assert "shape" not in bench.say("gestures()") and recognised(bench, "cross") == [62]


def test_cues_and_songs(bench):
    bench.execute("save('b'); cue('circle', note=36, channel=10); cue('cross', False, song='b')")
    bench.execute("cue('zigzag', note=False, answer=True); save('a')")
    bench.run_ms(300)
    assert recognised(bench, "circle") == [36] and notes_on(bench)[0].channel == 9
    show(bench, "zigzag", 7)
    assert bench.instrument.store.company.answerer.left
    show(bench, "cross", 7)
    assert bench.instrument.store.settings.slot == "b" and not hanging(bench)
    assert recognised(bench, "circle") == [60]
    bench.execute("new()")
    assert recognised(bench, "circle") == []


def test_examples_are_never_lost_and_parts_go_with_their_last_song(bench):
    assert "unsaved-1" in bench.say("unlearn()")
    bench.execute(
        "load('unsaved-1'); save('a'); delete('unsaved-1'); unlearn(phrases=True); save()"
    )
    assert bench.evaluate("copies()") == ["replaced-1", "unsaved-2"] and len(parts_of(bench)) == 4
    bench.execute("delete('replaced-1'); delete('unsaved-2')")
    assert len(parts_of(bench)) == 2
    bench.execute("record('circle', 1)")
    show(bench, "circle", 5)
    bench.execute("save()")  # which only adds, and so needs no copy
    assert bench.evaluate("copies()") == []
    bench.execute("new(); delete('a')")
    assert not (bench.flash.folder / "parts").exists()


def test_the_card_carries_them(bench, tmp_path):
    image = Image(tmp_path / "card.img")
    for folder, command in (
        (bench.flash.folder, "save('a'); backup()"),
        (tmp_path / "new", "restore(); load('a')"),
    ):
        board = booted("memlnaut", folder)
        board.panel.insert_card(str(image.path))
        board.execute(command)
        board.panel.pull_card()
    wait_for_models(board)
    assert recognised(board, "zigzag") == [61] and parts_of(board) == parts_of(bench)


def test_it_goes_on_from_the_last_phrase_in_its_tempo_and_on_its_channel(bench):
    play(bench, RIFF[:4], quaver_ms=200, channel=2)
    notes = answer(bench, "temperature(0); answer(8)")
    assert [note.note for note in notes] == (PITCHES * 3)[4:16]
    gaps = [(b.time - a.time) / 1000 for a, b in zip(notes, notes[1:], strict=False)]
    assert gaps == pytest.approx([200 * q for _, q in (RIFF * 3)[4:15]], abs=12)
    assert {note.channel for note in notes} == {2} and not hanging(bench)


def test_it_follows_midi_clock_from_the_next_beat_and_stops_with_it(bench):
    bench.panel.midi_in([0xFA])
    times = []
    for clock in range(24 * 5 + 4):
        if clock == 30:
            bench.synth.messages.clear()
            bench.execute("temperature(0); answer(16)")
        times.append(bench.chip.clock.now_us())
        bench.panel.midi_in([0xF8])
        bench.run_ms(15 if clock < 80 else 30)
    clocks = [max(n for n, time in enumerate(times) if time < m.time) for m in notes_on(bench)]
    assert clocks[0] == 48 and len(clocks) > 4 and not any(clock % 12 for clock in clocks)
    assert hanging(bench)
    bench.panel.midi_in([0xFC])
    bench.run_ms(20)
    assert not hanging(bench) and not bench.instrument.store.company.answerer.left


def test_the_temperature_can_be_an_output(bench):
    bench.execute("temperature(output=3)")
    tunes = []
    for level in (0, 0, 1, 1):
        bench.execute(f"like(*[{level}] * 16)")
        tunes.append([note.note for note in answer(bench, "answer(12)", 5000)])
    assert tunes[0] == tunes[1] != tunes[2] != tunes[3]
    assert bench.evaluate("temperature()") == pytest.approx(2, abs=0.01)


@pytest.mark.parametrize(
    "cut",
    [
        "answer(False)",
        "stop()",
        "new()",
        "load('a')",
        "unlearn(phrases=True)",
        "answer(channel=5); answer(False)",
        "record('x')",
        "thru(False); answer(False)",
        "__import__('memlnaut.host').host.save_work(); stop()",
    ],
)
def test_no_note_is_left_hanging(bench, cut):
    bench.execute("thru(True); save('a')")
    answer(bench, milliseconds=60)
    assert hanging(bench)
    bench.execute(cut)
    bench.run_ms(30)
    assert not hanging(bench)


def test_a_note_that_a_power_cut_left_is_ended_at_the_next_start(bench):
    answer(bench, milliseconds=60)
    assert hanging(bench)
    bench.power_cycle()
    bench.run_ms(100)
    assert not hanging(bench)


def test_a_damaged_model_is_learnt_again_and_damaged_examples_are_named(bench):
    folder, record = bench.flash.folder / "parts", bench.instrument.mapper.metadata
    (folder / (record["phrases"]["heard"] + ".learnt")).write_text("junk")
    (folder / (record["gestures"]["takes"] + ".learnt")).unlink()
    (folder / record["gestures"]["takes"]).write_bytes(bytes(484))
    bench.power_cycle()
    wait_for_models(bench)
    assert answer(bench, milliseconds=500)
    assert bench.instrument.notices.all == [
        "This song's gestures cannot be played: their examples are missing or damaged"
    ]


def test_what_there_is_no_room_to_learn_in_play_is_learnt_at_the_next_start(bench):
    def no_room(*_):
        raise MemoryError

    (
        bench.flash.folder
        / "parts"
        / (bench.instrument.mapper.metadata["phrases"]["heard"] + ".learnt")
    ).unlink()
    bench.power_cycle()
    bench.part("in_time.pool").Pool.lend = no_room
    wait_for_models(bench)
    assert "no room for this song's phrases now: restart" in bench.say("status()")
    bench.power_cycle()
    assert len(parts_of(bench)) == 4 and not (bench.flash.folder / "to-learn.json").exists()


def test_bad_requests_are_named_and_change_nothing(bench, tmp_path):
    before = dict(bench.instrument.mapper.metadata)
    for command, cause in {
        "record(3)": "text in quotes",
        "record('')": "1 to 40",
        "record('x', 0)": "takes",
        "record('x', 128)": "room for 119",
        "cue('nothing', 1)": "no gesture 'nothing'",
        "cue('cross', 128)": "note",
        "cue('cross', song='none')": "no slot",
        "unlearn('nothing')": "no gesture",
        "gestures(pause=9)": "0.05 to 2",
        "temperature(3)": "0 to 2",
        "temperature(output=17)": "output",
        "answer(0)": "beats",
    }.items():
        with pytest.raises(ValueError, match=cause):
            bench.execute(command)
    assert bench.instrument.mapper.metadata == before
    with pytest.raises(ValueError, match="heard no phrases"):
        booted("pico2", tmp_path / "blank").execute("answer()")
    with pytest.raises(ValueError, match="for an RP2350"):
        booted("pico", tmp_path / "pico").execute("record('x')")


@pytest.mark.parametrize(
    "odd", [5, {"takes": "../settings.json"}, {"names": [1]}, {"cues": 0, "names": ["a"]}]
)
def test_a_song_with_an_odd_record_still_plays_and_can_be_saved_over(tmp_path, odd):
    bench = booted("pico2", tmp_path)
    bench.instrument.mapper.metadata["gestures"] = odd
    bench.execute("save('a'); load('a')")
    bench.run_ms(300)
    (notice,) = bench.instrument.notices.all
    assert notice.startswith("This song's gestures cannot be played") and bench.synth.sound()
    bench.execute("like(); save('a'); new(); save('a', replace=True); load('a')")
    assert "gestures" not in bench.instrument.mapper.metadata


def test_calls_are_shallow_and_no_frame_of_a_tick_comes_from_the_heap(bench):
    bench = Bench("memlnaut", bench.flash.folder)
    with Calls().watching() as calls:
        bench.boot()
        bench.run_ms(500)
        bench.execute("cue('cross', 1); gestures(); temperature(output=1); record('circle', 1)")
        show(bench, "circle", 4)
        while bench.instrument.gestures.percent < 1:
            bench.run_ms(20)
    # An RP2350's stack is half as large again as the one that MOST_CALLS is for.
    assert len(calls.deepest) <= MOST_CALLS * 3 // 2, calls.deepest
    with Calls().watching() as training:
        bench.run_ms(50)
    wait_for_models(bench)
    bench.part("autosave").Autosave.save = lambda _: None  # writing a file must allocate
    answer(bench, "answer(16)", 10)
    with Calls().watching() as playing:
        bench.panel.midi_in([0xF8, 0x90, 60, 9, 0x80, 60, 0])
        show(bench, "circle", 7)
        bench.run_ms(400)
    assert {"Recogniser.recognise", "Answerer._next"} <= {c.co_qualname for c in playing.reached}
    assert playing.heap_frames() == {}
    assert set(training.heap_frames()) <= {
        "lessons._learn",
        "lessons.provide",
        "workshop.Workshop._provide",
    }


def test_ticks_allocate_nothing_while_it_recognises_answers_and_trains(
    micropython, taught, tmp_path
):
    shutil.copytree(taught, tmp_path / "flash")
    with closing(UnixBoard(micropython, "memlnaut", tmp_path / "flash")) as board:
        board.boot()
        board.run_ms(1500)
        board.execute((Path(__file__).parents[1] / "device" / "locked_in_time.py").read_text())
        board.execute("answer(64); temperature(output=1)")
        board.run_ms(100)
        board.execute("locked_circle(chip, panel)")
        assert board.evaluate("session.current.store.company.watcher.names(0)") == ["circle"]
        assert len(notes_on(board)) > 3
        board.execute("answer(False); unlearn('cross')")
        while (before := board.evaluate("session.current.gestures.percent")) < 1:
            board.run_ms(100)
        board.execute("locked_circle(chip, panel)")
        assert board.evaluate("session.current.gestures.percent") > before
        assert board.evaluate("session.current.notices.faults + chip.clock.errors") == 0
        assert board.evaluate("session.current.notices.all") == []


def test_a_held_note_that_a_long_phrase_has_dropped_does_not_keep_it_open(tmp_path):
    bench = booted("pico2", tmp_path)
    ear = bench.part("in_time.ear").Ear()
    ear.note(0, 36, 80)
    for _ in range(100):
        ear.note(0, 60, 80)
        ear.release(60)
    bench.run_ms(1600)
    assert ear.has_ended(False)
