import gc
import json
import weakref

import pytest
from firmware_bench import Bench, booted
from memlnaut_tools.virtual.chip.machine import Reset

HERE, THERE = [0.2, 0.2], [0.8, 0.8]


@pytest.fixture
def bench(tmp_path):
    return booted("pico2", tmp_path)


def files(folder):
    found = filter(lambda path: path.is_file(), folder.rglob("*"))
    return {str(path.relative_to(folder)): path.read_bytes() for path in found}


def fill_flash(bench):
    bench.flash.blocks -= bench.flash.free_blocks()


def test_autosave_waits_for_a_pause_and_then_boots(bench, tmp_path):
    bench.like_at(*HERE)
    bench.settle()
    for step in range(8):
        bench.panel.joystick(step % 2, 0.5)
        bench.run_ms(1000)
    assert list(files(tmp_path)) == ["journal/0"]
    bench.run_ms(5000)
    assert list(files(tmp_path)) == ["autosave.nisps"]
    bench.power_cycle()
    assert bench.likes() == [HERE]
    assert "unsaved" in bench.say("status()")


def test_autosave_spares_the_flash(bench):
    bench.run_ms(7000)
    assert bench.flash.erases == 0
    saves = 0
    for turn in range(10):
        erases = bench.flash.erases
        bench.execute(f"strength({turn / 10})")
        bench.run_ms(6000)
        saves += bench.flash.erases > erases
    assert saves == 2


def test_it_boots_into_the_slot_last_saved_or_loaded(bench):
    bench.like_at(*HERE)
    bench.execute("save('one')")
    bench.like_at(*THERE)
    bench.execute("stop(); save('two')")
    bench.power_cycle()
    assert bench.likes() == [HERE, THERE]
    assert bench.say("load('one')") == "loaded 'one'\n"
    bench.power_cycle()
    assert bench.likes() == [HERE]


@pytest.mark.parametrize("command", ["load('empty')", "forget()", "new()"])
@pytest.mark.parametrize("reboot", [False, True])
def test_unsaved_work_is_kept_first(bench, command, reboot):
    bench.execute("save('empty')")
    for number, position in enumerate([HERE, THERE], 1):
        bench.like_at(*position)
        if reboot:
            bench.execute("stop()")
            bench.power_cycle()
        assert f"'unsaved-{number}'" in bench.say(command)
        assert bench.likes() == []
    for number, position in enumerate([HERE, THERE], 1):
        bench.execute(f"load('unsaved-{number}')")
        assert bench.likes() == [position]


def test_saved_work_is_not_kept_twice(bench):
    bench.like_at(*HERE)
    bench.execute("save('one')")
    bench.settle()
    bench.execute("noise(0.1); load('one'); forget(); load('one')")
    assert bench.evaluate("slots(), copies()") == (["one"], [])


def test_saving_does_not_replace_another_slot_unasked(bench):
    bench.execute("save('one'); save('two'); save('two')")
    bench.like_at(*HERE)
    with pytest.raises(ValueError, match="replace=True"):
        bench.execute("save('one')")
    bench.execute("save('one', replace=True); load('two'); load('one')")
    assert bench.likes() == [HERE]


def test_deleting_the_playing_slot_keeps_the_mapping(bench):
    bench.like_at(*HERE)
    bench.execute("save('one'); delete('one')")
    bench.power_cycle()
    assert (bench.evaluate("slots()"), bench.likes()) == ([], [HERE])


def test_with_a_full_flash_nothing_is_lost_and_deleting_mends_it(bench):
    bench.execute("save('one'); save('two'); save('three')")
    bench.like_at(*HERE)
    fill_flash(bench)
    for command in ("save('four')", "save('three')", "load('one')", "forget()", "new()"):
        with pytest.raises(OSError, match="flash is full"):
            bench.execute(command)
    bench.panel.flick("forget")
    assert "Nothing was forgotten" in bench.say("status()")
    assert bench.likes() == [HERE]
    bench.execute("delete('one'); delete('two'); save('four'); load('three')")
    assert bench.evaluate("slots()") == ["four", "three"]


def leave_room_for(bench, outputs):
    """Make memory run out when the mappers that exist have more than so many outputs in all."""
    nisps, alive = bench.runtime.import_module("nisps"), weakref.WeakSet([bench.instrument.mapper])
    limit_tick = nisps.Mapper.limit_tick

    def limit_tick_or_run_out(mapper, cycles):
        alive.add(mapper)
        gc.collect()
        if sum(each.outputs for each in alive) > outputs:
            raise MemoryError
        limit_tick(mapper, cycles)

    nisps.Mapper.limit_tick = limit_tick_or_run_out


def test_with_memory_for_one_mapper_the_old_one_goes_first(tmp_path):
    bench = booted("memlnaut", tmp_path)
    bench.execute("save('empty')")
    bench.like_at(0.2, 0.2, 0.2)
    leave_room_for(bench, outputs=20)
    with pytest.raises(ValueError, match="does not fit"):
        bench.execute("new(outputs=21)")
    assert len(bench.likes()) == 1
    bench.execute("load('empty')")
    assert bench.likes() == []
    bench.execute("load('unsaved-1')")
    bench.run_ms(50)
    assert len(bench.likes()) == 1
    assert bench.instrument.notices.all == []


def restart_by(bench, command):
    with pytest.raises(SystemExit):
        bench.execute(command)
    bench.boot()


def test_with_no_room_left_for_the_old_mapping_the_board_restarts_into_it(bench):
    bench.like_at(*HERE)
    leave_room_for(bench, outputs=0)
    restart_by(bench, "new(outputs=3)")
    assert bench.likes() == [HERE]


def test_a_tick_that_cannot_bring_the_old_mapping_back_restarts_into_it(bench):
    bench.like_at(*HERE)
    bench.execute("save('a')")
    leave_room_for(bench, outputs=0)
    bench.instrument.store.mapper = None  # as a load that fails leaves it
    with pytest.raises(Reset):
        bench.run_ms(100)
    bench.boot()
    assert bench.likes() == [HERE]


def test_a_new_mapping_of_the_same_size_needs_no_room(bench):
    bench.like_at(*HERE)
    sound = bench.evaluate("outputs()")
    leave_room_for(bench, outputs=0)
    bench.execute(f"new(); move({HERE})")
    assert bench.likes() == [] and bench.evaluate("outputs()") != sound
    sound = bench.evaluate("outputs()")
    bench.boot()
    assert bench.evaluate(f"move({HERE}) or outputs()") == sound
    bench.execute("load('unsaved-1')")
    assert bench.likes() == [HERE]


def test_a_pico_needs_no_compiler_to_start_afresh_or_load_at_the_same_size(tmp_path):
    bench = booted("pico", tmp_path)
    bench.execute("like(); save('a')")
    bench.execute("import sys; sys.modules['nisps.kernels.program'] = None")
    bench.execute("from memlnaut import heap; heap.release_compiler = lambda: None")
    bench.execute("new(); emptied = likes(); load('a')")
    assert bench.evaluate("len(emptied), len(likes())") == (0, 1)


def test_a_pico_restarts_to_make_room_for_a_new_mapping(tmp_path):
    bench = booted("pico", tmp_path)
    bench.execute("route(1, cc=74, name='cutoff')")
    bench.like_at(0.2, 0.2)
    leave_room_for(bench, outputs=0)
    restart_by(bench, "new(outputs=5, hidden=(6, 7))")
    assert bench.instrument.mapper.shape == (2, 6, 7, 5) and bench.instrument.notices.all == []
    assert bench.say("route(1)").startswith("output 1 'cutoff': channel 1, CC 74")
    bench.execute("load('unsaved-1')")
    assert len(bench.likes()) == 1


def test_a_slot_that_fits_only_a_fresh_heap_plays_after_a_restart(bench):
    bench.execute("new(outputs=30); save('big'); new()")
    bench.like_at(*HERE)
    leave_room_for(bench, outputs=20)
    restart_by(bench, "load('big')")
    assert bench.instrument.mapper.outputs == 30 and bench.instrument.notices.all == []
    bench.execute("load('unsaved-1')")
    bench.boot()
    assert bench.likes() == [HERE]


@pytest.mark.parametrize("kept_by", ["the journal", "the autosave"])
def test_likes_that_are_made_before_a_put_off_load_s_restart_are_kept(bench, kept_by):
    bench.execute("new(outputs=30); save('big'); new()")
    leave_room_for(bench, outputs=20)
    with pytest.raises(SystemExit):  # a program catches it, and plays on
        bench.execute("load('big')")
    bench.execute("start()")
    bench.like_at(*HERE)
    if kept_by == "the journal":
        bench.run_ms(4500)
    else:
        bench.execute("stop()")
    bench.boot()
    assert bench.likes() == [HERE]


def test_a_chart_that_fits_only_a_fresh_heap_is_applied_after_a_restart(bench):
    bench.like_at(*HERE)
    leave_room_for(bench, outputs=20)
    with pytest.raises(SystemExit):
        bench.execute("synth('tr8s', channel=4)")
    bench.boot()
    assert bench.say("route(32)").startswith("output 32 'Feedback': channel 4, CC 18")
    bench.execute("load('unsaved-1')")
    assert bench.likes() == [HERE]


def test_a_slot_that_does_not_fit_is_refused_and_the_old_mapping_plays_on(bench, tmp_path):
    bench.execute("new(outputs=30); save('big'); new()")
    bench.like_at(*HERE)
    leave_room_for(bench, outputs=20)
    with pytest.raises(SystemExit):
        bench.execute("load('big')")
    bench.boot(main=False)
    bench.execute("from memlnaut import mappings; mappings.has_headroom = lambda _, new: not new")
    bench.execute("from memlnaut.commands import *; start()")
    assert bench.instrument.notices.all == [
        "Cannot play 'big': it does not fit in this board's memory"
    ]
    assert bench.likes() == [HERE]
    assert bench.instrument.ticker.running
    assert not list(tmp_path.rglob("*.damaged"))


@pytest.mark.parametrize("fault", [RuntimeError, MemoryError, OSError, TypeError, ValueError])
def test_a_healthy_file_that_cannot_be_played_is_never_lost_or_called_damaged(
    bench, tmp_path, fault
):
    def boot_badly():
        bench.boot(main=False)
        mapper = bench.runtime.import_module("nisps").Mapper
        limit_tick = mapper.limit_tick

        def refuse_taught(self, cycles):
            if self.like_count:
                raise fault("not now")
            limit_tick(self, cycles)

        mapper.limit_tick = refuse_taught
        assert "It is left as it is" in bench.say("from memlnaut.commands import *; start()")
        mapper.limit_tick = limit_tick

    bench.like_at(*HERE)
    bench.execute("save('one')")
    bench.like_at(*THERE)
    bench.execute("stop()")
    before = files(tmp_path)
    boot_badly()
    bench.run_ms(6000)
    assert files(tmp_path) == before
    bench.power_cycle()
    assert bench.likes() == [HERE, THERE]

    boot_badly()
    bench.like_at(0.5, 0.5)
    assert "kept as the copy 'unread-1'" in bench.say("stop()")
    bench.execute("load('unread-1')")
    assert bench.likes() == [HERE, THERE]
    assert files(tmp_path)["slots/one.nisps"] == before["slots/one.nisps"]


def test_a_stack_overflow_while_loading_is_not_taken_for_damage(bench, tmp_path, monkeypatch):
    def overflow(*_, **__):
        raise RuntimeError("maximum recursion depth exceeded")

    bench.execute("save('one'); new(outputs=3)")
    with monkeypatch.context() as patch:
        patch.setattr(bench.runtime.import_module("nisps").Mapper, "__init__", overflow)
        with pytest.raises(RuntimeError):
            bench.execute("load('one')")
    assert bench.evaluate("slots(), len(outputs())") == (["one"], 3)


def test_settings_that_could_not_be_read_are_kept_before_they_are_replaced(bench, tmp_path):
    def fail(*_):
        raise OSError(5, "EIO")

    bench.execute("route(channel=9)")
    stored = files(tmp_path)["settings.json"]
    bench.boot(main=False)
    bench.part("flash").read_json = fail
    bench.execute("from memlnaut.commands import *; start()")
    assert files(tmp_path) == {"settings.json": stored}
    bench.execute("pedal(True)")
    assert files(tmp_path)["settings.json.bak"] == stored


NAMES = ["../main.py", "/", ".", "a/b", "a%2Fb", 'it\'s "so"', "Größe 音", " a", "x" * 32]


def test_slot_names_are_text_and_never_paths(bench, tmp_path):
    for name in NAMES:
        bench.execute(f"save({name!r})")
    assert sorted(bench.evaluate("slots()")) == sorted(NAMES)
    assert {name.rpartition("/")[0] for name in files(tmp_path)} == {"", "slots"}
    assert {path.name for path in tmp_path.iterdir()} == {"slots", "journal", "settings.json"}
    for name in NAMES:
        assert bench.say(f"load({name!r})") == f"loaded {name!r}\n"


@pytest.mark.parametrize("name", ["", "  ", "a\nb", "a\0", "x" * 33, "😀" * 21, 3, b"pad"])
def test_a_bad_slot_name_is_refused(bench, tmp_path, name):
    with pytest.raises(ValueError, match="slot's name"):
        bench.execute(f"save({name!r})")
    assert files(tmp_path) == {}


def test_other_files_among_the_slots_are_passed_by(bench, tmp_path):
    bench.execute("save('one')")
    for name in ("notes.txt", "%zz.nisps", "%FF.nisps", ".nisps", "one.nisps.damaged"):
        (tmp_path / "slots" / name).touch()
    assert bench.evaluate("slots()") == ["one"]


def test_a_damaged_autosave_is_set_aside_each_time_and_the_last_slot_plays(bench, tmp_path):
    bench.like_at(*HERE)
    bench.execute("save('one')")
    for ending, damage in (("damaged", b"first"), ("damaged2", b"second")):
        (tmp_path / "autosave.nisps").write_bytes(damage)
        bench.power_cycle()
        assert f"kept as /autosave.nisps.{ending}\n" in bench.take_output()
        assert bench.likes() == [HERE]
    kept = files(tmp_path)
    assert kept["autosave.nisps.damaged"] + kept["autosave.nisps.damaged2"] == b"firstsecond"


def test_a_damaged_file_that_will_not_move_is_not_overwritten(tmp_path):
    (tmp_path / "autosave.nisps").write_bytes(b"precious")
    bench = Bench("pico2", tmp_path)

    def refuse(old, new):
        raise OSError(5, "EIO")

    bench.flash.rename = refuse
    bench.boot()
    assert "left as it is" in bench.take_output()
    del bench.flash.rename
    bench.like_at(*HERE)
    bench.execute("stop()")
    assert files(tmp_path)["autosave.nisps.damaged"] == b"precious"


def test_loading_a_damaged_slot_sets_it_aside_and_plays_on(bench, tmp_path):
    bench.execute("save('one')")
    bench.like_at(*HERE)
    path = tmp_path / "slots" / "one.nisps"
    damaged = path.read_bytes()[:-1]
    path.write_bytes(damaged)
    with pytest.raises(ValueError, match="'one' is damaged"):
        bench.execute("load('one')")
    assert files(tmp_path)["slots/one.nisps.damaged"] == damaged
    assert bench.likes() == [HERE]


def test_routes_and_settings_outlast_the_power(bench):
    bench.execute("route(channel=10); route(2, cc=74, channel=3, low=90, high=9); route(3, False)")
    bench.execute("source('sensor'); pedal(True)")
    routes = bench.say("route()")
    bench.power_cycle()
    assert bench.say("route()") == routes
    assert routes.splitlines()[:3] == [
        "output 1: channel 10, CC 14, 0 to 127",
        "output 2: channel 3, CC 74, 90 to 9",
        "output 3: channel 10, muted",
    ]
    assert bench.evaluate("source(), pedal()") == ("sensor", True)


FIRST_SETTINGS = {
    "version": 1,
    "source": "midi",
    "pedal": False,
    "slot": None,
    "channel": 4,
    "routes": [[1, 2, 74, 0, 100]],
}


def test_settings_of_version_1_open(tmp_path):
    (tmp_path / "settings.json").write_text(json.dumps(FIRST_SETTINGS))
    bench = booted("pico2", tmp_path)
    assert list(bench.synth.controls)[:2] == [(2, 74), (4, 15)]


@pytest.mark.parametrize(
    "text",
    ["", "[]", "{", json.dumps(FIRST_SETTINGS)[:-9], " " * 40_000]
    + [
        json.dumps(FIRST_SETTINGS | change)
        for change in (
            {"version": 2},
            {"version": 3},
            {"source": 1},
            {"slot": 7},
            {"routes": [[1, 1, 200, 0, 1]]},
        )
    ],
    ids=range(10),
)
def test_damaged_settings_are_set_aside_and_the_instrument_starts(tmp_path, text):
    (tmp_path / "settings.json").write_text(text)
    bench = booted("pico2", tmp_path)
    assert "Cannot read /settings.json" in bench.take_output()
    assert files(tmp_path) == {"settings.json.damaged": text.encode()}
    assert (1, 14) in bench.synth.controls
