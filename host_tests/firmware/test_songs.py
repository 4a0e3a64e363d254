"""Songs: their own rigs, Program Change, the set list and the lock."""

import json
import random
import shutil
from array import array
from contextlib import closing
from pathlib import Path

import pytest
from firmware_bench import booted
from memlnaut_tools.virtual import VirtualBoard
from performance import assert_no_faults, sound_at
from unix_board import UnixBoard

RELEASED = Path(__file__).parent / "flash-1" / "flash"
TR8S = [
    20, 23, 96, 25, 28, 97, 46, 47, 102, 49, 103, 52, 104, 55, 105, 58, 59, 106, 61, 62, 107,
    80, 81, 108, 83, 109, 86, 110, 91, 16, 17, 18,
]  # fmt: skip
STEAMPIPE = [70, 71, 73, 77, 78, 80, 81, 82, 86, 88, 89, 90, 91, 93, 94, 95]
LEFT, RIGHT = (0.1, 0.5), (0.9, 0.5)


@pytest.fixture
def bench(tmp_path):
    return booted("pico2", tmp_path)


def send(board, *data, ms=400):
    board.panel.midi_in(list(data))
    board.run_ms(ms)


def playing(bench):
    return bench.instrument.store.settings.slot


@pytest.mark.parametrize("bed", ["shim", "micropython"])
def test_three_songs_on_two_synthesisers_with_a_power_cut(request, tmp_path, bed):
    if bed == "shim":
        board = VirtualBoard("memlnaut", tmp_path / "flash", meter="off")
    else:
        board = UnixBoard(request.getfixturevalue("micropython"), "memlnaut", tmp_path / "flash")
        request.addfinalizer(board.close)
    board.boot()
    dice, songs = random.Random(15), {}
    for program, chart, channel, controllers in (
        (7, "'tr8s'", 10, TR8S),
        (0, "'steampipe', channel=3", 3, STEAMPIPE),
        (127, "'tr8s'", 10, TR8S),
    ):
        board.execute(f"new(); synth({chart})")
        songs[program] = {}
        for place in (LEFT, RIGHT):
            values = [dice.randrange(128) for _ in controllers]
            sound_at(board, *place)
            board.execute(f"like({[value / 127 for value in values]})")
            songs[program][place] = {
                (channel, cc): v for cc, v in zip(controllers, values, strict=True)
            }
        board.execute(f"save('song {program}', program={program})")

    def hears(program, place):
        board.panel.joystick(*place)
        board.run_ms(400)
        assert board.synth.controls == pytest.approx(songs[program][place], abs=1)

    for program, cuts in ((7, False), (0, True), (127, False), (0, False)):
        board.synth.controls.clear()
        send(board, 0xC5, program)
        hears(program, RIGHT)
        hears(program, LEFT)
        if cuts:
            board.power_cycle()
            hears(program, LEFT)
        hears(program, RIGHT)
    assert board.evaluate("copies()") == []
    assert_no_faults(board)


@pytest.mark.parametrize("name", ["memlnaut", "pico2"])
@pytest.mark.parametrize("unsaved", [False, True], ids=["saved", "with likes to keep first"])
def test_a_load_is_heard_within_300_ms(tmp_path, name, unsaved):
    bench = booted(name, tmp_path, meter="cached")
    for song, chart in enumerate(("tr8s", "steampipe")):
        bench.execute(f"synth({chart!r}); rate(0)")
        for like in range(24):
            bench.like_at(like % 5 / 4, like // 5 / 4)
        bench.execute(f"save({chart!r}, program={song})")
    if unsaved:
        bench.like_at(0.6, 0.6)
    bench.run_ms(100)
    bench.synth.messages.clear()
    began = bench.chip.clock.now_us()
    with bench.bytecode.running():
        send(bench, 0xC0, 0, ms=350)
    first = {m.control: m.time for m in reversed(bench.synth.messages) if m.channel == 9}
    took = (max(first.values()) - began) / 1000
    print(f"\n{name}: the last of {len(first)} controllers is heard after {took:.0f} ms")
    assert sorted(first) == sorted(TR8S) and took <= 300
    bench.run_ms(100)
    assert not bench.instrument.mapper.unfinished
    assert bench.evaluate("len(copies())") == unsaved


def test_a_gesture_straight_after_a_load_is_as_good_as_a_later_one(bench):
    bench.execute(
        "like(); noise(0.2); focus(1, 2, 3); save('one'); noise(0); focus(); save('two')"
    )
    bench.execute("new(outputs=3); save('small')")
    found = []
    for wait in (0, 500):
        bench.execute("load('small'); load('two')")
        bench.run_ms(wait)
        assert bool(bench.instrument.mapper.unfinished) == (not wait)
        bench.execute("move(0.1, 0.9); dislike(); randomise(); like([0.3] * 16)")
        bench.settle()
        found.append(list(bench.instrument.mapper.mapping.weights))
    assert found[0] == found[1]
    bench.execute("load('one')")
    bench.run_ms(500)
    assert bench.instrument.notices.all == []


def test_a_slot_keeps_its_routes_names_and_input_settings(bench):
    bench.execute("route(2, cc=74, name='cutoff', curve='exp'); route(channel=5); source('midi')")
    bench.execute("axis(1, cc=16, invert=True, name='tilt'); save('one')")
    told = bench.say("route(); axis()"), bench.evaluate("source()")
    bench.execute("route(2, nrpn=9, name='other'); source('typed'); axis(1, cc=20); save('two')")
    bench.power_cycle()
    bench.execute("load('one')")
    assert (bench.say("route(); axis()"), bench.evaluate("source()")) == told
    assert "output 2 'cutoff': channel 5, CC 74, 0 to 127, exp curve" in told[0]
    assert "input 1 'tilt': CC 16, 0 to 1, inverted" in told[0]


def test_a_slot_of_version_1_goes_on_using_the_instrument_s_routes(tmp_path):
    bench = booted("pico2", shutil.copytree(RELEASED, tmp_path / "flash"))
    bench.execute("load('pad é')")
    routes = bench.say("route()")
    bench.execute("new(); route(channel=16); save('new'); route(1, cc=1); load('pad é')")
    assert bench.say("route()") == routes
    bench.execute("route(1, cc=99); load('new'); load('unsaved-1')")
    bench.power_cycle()
    assert "CC 99" in bench.say("route(1)")


def test_a_changed_route_is_saved_at_once_and_is_never_lost_to_a_load(bench):
    bench.execute("save('one'); save('two'); route(1, cc=74)")
    bench.power_cycle()
    assert "CC 74" in bench.say("route(1)") and "unsaved" in bench.say("status()")
    assert "'unsaved-1'" in bench.say("load('one')")
    assert "CC 14" in bench.say("load('two'); route(1)")
    assert "CC 74" in bench.say("load('unsaved-1'); route(1)")
    bench.execute("route(1, cc=74); load('one'); route(1, cc=14); new(); load('one')")
    assert bench.evaluate("copies()") == ["unsaved-1"]


def test_a_new_mapping_takes_over_the_routes_and_the_names(bench):
    bench.execute("route(2, cc=74, name='cutoff'); save('one'); new(outputs=3)")
    assert bench.say("route('CUTOFF')") == "output 2 'cutoff': channel 1, CC 74, 0 to 127\n"


def test_program_change(bench):
    bench.execute("save('a', program=3); save('b', program=4); save('b')")
    send(bench, 0xC0, 3)
    assert playing(bench) == "a"
    bench.like_at(0.2, 0.2)
    send(bench, 0xC0, 3, 0xC0, 5)
    assert len(bench.likes()) == 1, "neither its own program nor a stranger's loads anything"
    bench.execute("programs(channel=16)")
    send(bench, 0xC0, 4)
    assert playing(bench) == "a"
    send(bench, 0xCF, 4)
    assert playing(bench) == "b" and bench.evaluate("copies()") == ["unsaved-1"]


def test_a_program_is_taken_only_when_asked_and_goes_with_its_song(bench):
    bench.execute("save('a', program=3)")
    for program in (3, 128, -1, "3", True):
        with pytest.raises(ValueError, match="(?i)program"):
            bench.execute(f"save('b', program={program!r})")
    assert bench.evaluate("slots()") == ["a"]
    bench.execute("save('b', program=3, replace=True); save('c', program=0)")
    assert bench.evaluate("programs()") == {3: "b", 0: "c"}
    bench.execute("save(program=False); delete('b'); save('b')")
    assert bench.evaluate("programs()") == {}


def test_the_set_list_is_stepped_through_by_command_and_by_pedal(bench):
    with pytest.raises(ValueError, match="no songs"):
        bench.execute("next_song()")
    bench.execute("save('z', program=2); save('m'); save('a'); save('y', program=1)")
    assert bench.evaluate("setlist()") == ["y", "z", "a", "m"]
    assert bench.say("next_song(); previous_song(); previous_song()").split()[1::2] == [
        "'z'",
        "'y'",
        "'m'",
    ]
    bench.execute("setlist('a', 'z', 'y'); pedal(True)")
    bench.power_cycle()
    for controller, wanted in ((80, "a"), (80, "z"), (81, "a"), (81, "y")):
        send(bench, 0xB0, controller, 127, controller, 0)
        assert playing(bench) == wanted
    bench.execute("pedal(next=66)")
    send(bench, 0xB0, 66, 127, 66, 0, 66, 127, 80, 127)
    assert playing(bench) == "z"
    for bad in ("'a', 'nothing'", "'a', 'a'", "3"):
        with pytest.raises(ValueError):
            bench.execute(f"setlist({bad})")
    bench.execute("delete('a')")
    assert bench.evaluate("setlist()") == ["z", "y"]
    bench.execute("setlist([])")
    assert bench.evaluate("setlist()") == ["y", "z", "m"]


def test_a_damaged_song_gets_a_notice_and_the_set_goes_on(bench, tmp_path):
    bench.execute("save('b'); save('c'); save('a'); pedal(True)")
    (tmp_path / "slots" / "b.nisps").write_bytes(b"NISP")
    send(bench, 0xB0, 80, 127)
    assert playing(bench) == "a" and "'b' is damaged" in bench.say("status()")
    send(bench, 0xB0, 80, 127)
    assert playing(bench) == "c"


@pytest.mark.parametrize("text", ["", "[]", '{"version": 1, "programs": {"a": 300}, "order": []}'])
def test_a_damaged_set_list_is_set_aside(tmp_path, text):
    (tmp_path / "songs.json").write_text(text)
    bench = booted("pico2", tmp_path)
    assert "Cannot read /songs.json" in bench.take_output()
    bench.execute("save('a', program=1)")
    assert (tmp_path / "songs.json.damaged").read_text() == text


@pytest.mark.parametrize(
    "rig",
    [3, {}, {"channel": 1, "routes": {"1": {"cc": 500}}, "source": "midi", "axes": {}}],
    ids=range(3),
)
def test_a_song_with_an_impossible_rig_is_refused_and_the_old_one_plays_on(bench, rig):
    bench.execute(f"import nisps; m = nisps.Mapper(2, 4); m.metadata['rig'] = {rig}")
    bench.execute("save('good'); nisps.save('/slots/bad.nisps', m)")
    with pytest.raises(ValueError, match="Cannot play 'bad'"):
        bench.execute("load('bad')")
    assert playing(bench) == "good" and bench.evaluate("slots()") == ["bad", "good"]


def test_the_dial_changes_song_in_three_moves(tmp_path):
    bench = booted("memlnaut", tmp_path)
    bench.execute("save('b'); save('c'); save('a')")
    bench.panel.flick("select")
    bench.panel.turn(2)
    bench.panel.flick("select")
    assert playing(bench) == "c"


def test_a_locked_panel_changes_nothing_but_plays_on(tmp_path):
    bench = booted("memlnaut", tmp_path)
    bench.execute("save('other', program=1); like(); pedal(True); save('song')")
    bench.settle()
    bench.panel.press("explore")
    bench.run_ms(100)
    bench.execute("lock(True)")
    bench.run_ms(6000)
    bench.power_cycle()
    mapper, panel, dice = bench.instrument.mapper, bench.panel, random.Random(2)

    def state():
        files = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
        return files, mapper.revision, mapper.exploring, mapper.holding, mapper.designing

    before, sound = state(), sound_at(bench, *LEFT)
    for _ in range(60):
        dice.choice((panel.press, panel.release))(dice.choice(list(panel.switches)))
        panel.knob(dice.choice(list(panel.knobs)), dice.random())
        panel.turn(dice.choice((-1, 1)))
        panel.midi_in([0xB0, dice.choice((1, 2, 3, 4, 5, 6, 14, 15)), 127])
        panel.tap(dice.randrange(320), dice.randrange(240))
    bench.run_ms(6000)
    assert state() == before and bench.synth.sound() == sound
    assert sound_at(bench, *RIGHT) != sound
    send(bench, 0xC0, 1)
    assert playing(bench) == "other"
    panel.release("like")
    bench.execute("lock(False)")
    bench.run_ms(100)
    panel.flick("like")
    assert len(bench.likes()) == 1


def test_ticks_allocate_nothing_with_every_socket_in_use(micropython, tmp_path):
    script = Path(__file__).parents[1] / "device" / "locked_concert.py"
    with closing(UnixBoard(micropython, "memlnaut", tmp_path / "flash")) as board:
        board.boot()
        board.execute("route(1, nrpn=300, name='a'); route(2, bend=True); route(3, cc=1, bits=14)")
        board.execute("route(4, steps=3, curve='exp'); axis(1, low=-5, high=5, invert=True)")
        board.execute("source('sensor'); thru(True); usb(True); pedal(True)")
        board.run_ms(500)
        board.execute(script.read_text())
        designed = board.evaluate("locked_concert(chip, panel, 600)")
        assert board.evaluate("session.current.notices.faults + chip.clock.errors") == 0
        assert designed > 100 and board.evaluate("len(likes())") >= 2
        assert board.evaluate("chip.usb.host.received") > 600, "about one a tick, or more"
        assert sum(message.type == "note_on" for message in board.synth.messages) > 100


def test_settings_are_stored_as_the_manual_says(bench, tmp_path):
    bench.execute("route(2, nrpn=(2, 44), steps=3); lock(True)")
    stored = json.loads((tmp_path / "settings.json").read_text())
    assert stored["version"] == 2 and stored["locked"] is True
    assert stored["rig"]["routes"] == {"2": {"nrpn": 300, "steps": 3}}


def test_songs_of_every_size_take_their_turn_in_the_arena(bench):
    sounds = {}
    for name, sizes in (("a", "outputs=32"), ("b", ""), ("c", "outputs=60"), ("d", "hidden=4")):
        bench.execute(f"new({sizes}); rate(0); like(); move(0.9, 0.9); dislike(); save({name!r})")
        sounds[name] = bench.evaluate("move(0.3, 0.8) or outputs()")
    for name in "adcbdaccab":
        bench.execute(f"load({name!r})")
        bench.run_ms(200)
        assert bench.evaluate("move(0.3, 0.8) or outputs()") == sounds[name]
        bench.execute("randomise(); explore(); cancel(); undo()")
        assert bench.evaluate("outputs()") == sounds[name]


@pytest.mark.parametrize("outputs", [16, 32])
def test_a_mapper_asks_a_heap_in_pieces_for_no_large_buffer(tmp_path, outputs):
    bench = booted("memlnaut", tmp_path)
    bench.execute(f"new(outputs={outputs})")
    sizes, seen, left = [], set(), [bench.instrument.mapper]
    while left:
        thing = left.pop()
        if isinstance(thing, array | bytearray):  # what the arena lends is a memoryview
            sizes.append(len(bytes(thing)))
        elif id(thing) not in seen and not callable(thing):
            seen.add(id(thing))
            left += thing if isinstance(thing, list | tuple) else vars_of(thing)
    assert 1_000 < max(sizes) < 3_000


def vars_of(thing):
    return vars(thing).values() if type(thing).__module__.startswith("nisps") else ()


@pytest.mark.parametrize(("outputs", "steps"), [(16, 8), (32, 2)])
def test_a_larger_mapping_has_fewer_steps_of_undo(tmp_path, outputs, steps):
    bench = booted("memlnaut", tmp_path)
    bench.execute(f"new(outputs={outputs})\nfor n in range(10): move(n / 9); like()")
    while bench.instrument.mapper.undo():
        pass
    assert len(bench.likes()) == 10 - steps
