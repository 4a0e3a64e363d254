"""The real interpreter's limits, held without it. `make test-chip` counts the bytes themselves."""

import ast
from pathlib import Path

import pytest
from call_limits import MOST_CALLS, MOST_FRAME_WORDS, Calls, frames_by_line
from command_line import succeed
from firmware_bench import Bench, booted
from memlnaut_tools.arm.mpy import parse
from memlnaut_tools.compiler import compile_source
from memlnaut_tools.link.boards import board_names
from memlnaut_tools.operations import songs
from memlnaut_tools.operations.instrument import instrument
from memlnaut_tools.paths import FIRMWARE
from studio_tour import Tour

PAD = Path(__file__).parents[2] / "examples" / "pad.csv"
# With this many, `make test-chip` finds the 1,500 bytes of stack that a Pico must have left. An
# RP2350's stack is half as large again, and only there has a tick menus to work.
MOST_WITH_A_TICK_ON_TOP = {"rp2040": 19, "rp2350": MOST_CALLS * 3 // 2}
LARGEST_PIECE = 512  # bytes: a Pico that has been played for a while has no gap of 1,500
COMMANDS = """
move(0.2, 0.8); outputs(); like(); like([0.5] * len(outputs())); likes(); dislike()
hold(); place(); explore(); nudge(); undo(); cancel(); randomise(); jolt(20); relearn()
focus(1); focus(); strength(1); rate(1)
noise(0.1); smoothing(0.1); save("é"); save(); slots(); like(); load("é"); copies()
randomise(); load("é"); randomise(); forget(); like(); save()
like(); new(outputs=3); like(); forget(); delete("é"); route(); route(1, cc=74); route(channel=2)
source("sensor"); source("midi"); source("joystick"); pedal(True); help(); status()
stop(); start(); selftest(0.02)
route(1, name="a", curve="s", steps=3); like(); axis(); axis(1, invert=True); calibrate(False)
save("a", program=1); synth(); synth("gm"); save("b"); setlist("a", "b"); setlist(); programs()
next_song(); previous_song(); lock(True); lock(False); teach(True); thru(True); usb(True)
for command in (card, backup, restore, lambda: calibrate(0.02), gestures, record,
    lambda: record("a"), lambda: cue("a"), unlearn, listen, answer, lambda: temperature(1),
    lambda: engine("paf"), lambda: volume(1), lambda: microphone(True), lambda: source("audio"),
    lambda: engine("space"), lambda: source("joystick")):
    try:
        command()
    except (OSError, ValueError):
        pass
"""


def told(chain):
    return f"{len(chain)} calls: " + " > ".join(chain)


def watcher(bench):
    def can_tick():
        session = bench.runtime.modules.get("memlnaut.session")
        playing = getattr(session, "current", None) and session.current.ticker.running
        return playing and not bench.chip.clock.in_callback

    return Calls(can_tick)


def play_everything(bench):
    """Every gesture that needs no flash, from the panel and the pedal, with all inputs moving."""
    switches = ("like", "like", "dislike", "hold", "jolt", "randomise", "undo", "explore")
    for step, switch in enumerate(switches):
        bench.panel.joystick(step / 9, step % 2)
        for knob in bench.panel.knobs:
            bench.panel.knob(knob, 0.3 + step / 20)
        bench.panel.midi_in([0xB0, 1 + step % 3, 127, 5, 70, 6, 90])
        bench.panel.midi_in([0x90, 60, 1, 0xF8, 0xC0, 9, 0xE0, 1, step, 0xB0, 16, step, 99, 0])
        bench.panel.midi_in([0xB0, 98, 1, 6, step, 38, step])
        if bench.chip.usb.host.endpoints:
            bench.panel.usb_in([0x90, 61, 1, 0xB0, 17, 3 * step])
        if bench.panel.glass:
            bench.panel.tap(50 + step, 100)
        bench.panel.sensor(0.1, step / 9)
        bench.panel.flick(switch)
    bench.panel.press("explore")
    for switch in ("dislike",) * 10 + ("undo", "like"):
        bench.panel.flick(switch)
    bench.panel.release("explore")


def push_the_dial(bench, *turns):
    for steps in turns:
        bench.panel.turn(steps)
        bench.run_ms(20)
        bench.panel.flick("select")


@pytest.mark.parametrize("name", board_names())
@pytest.mark.parametrize(
    "flash", ["blank", "autosave", "journal", "slot", "network", "damaged", "put off"]
)
def test_booting_is_shallow(tmp_path, name, flash):
    if flash != "blank":
        earlier = booted(name, tmp_path)
        earlier.execute("like(); stop()" if flash == "autosave" else "like(); save('one')")
        if flash == "journal":
            earlier.execute("rate(0); move(0, 0); like(); randomise()")
            earlier.run_ms(4500)
        if flash == "network":
            earlier.execute("import nisps; nisps.save('/slots/one.nisps', nisps.MLP((2, 3, 4)))")
        if flash == "put off":
            earlier.execute("import nisps; nisps.save('/upload', nisps.MLP((2, 3, 4)))")
            earlier.runtime.import_module("memlnaut.loading").put_off(
                earlier.instrument.store, "one", "/upload"
            )
        if flash == "damaged":
            (tmp_path / "autosave.nisps").write_text("nonsense")
    bench = Bench(name, tmp_path)
    with Calls().watching() as calls:
        bench.boot()
    assert bench.instrument.ticker.running
    assert calls.deepest[0] == "main.py" and len(calls.deepest) <= MOST_CALLS, told(calls.deepest)


@pytest.mark.long
@pytest.mark.parametrize("name", board_names())
def test_commands_and_gestures_are_shallow_even_one_on_top_of_the_other(tmp_path, name):
    bench = booted(name, tmp_path)
    with watcher(bench).watching() as calls:
        bench.execute(COMMANDS)
        play_everything(bench)
        bench.panel.midi_in([0xB0, 1, 127, 4, 127])  # a like, and Forget, which keeps it in a slot
        bench.run_ms(20)
        bench.execute("rate(0); move(0, 0); like()")
        bench.run_ms(5200)
        if "select" in bench.panel.switches:
            push_the_dial(bench, 1, 1, 1, 0, -9, 1, 1, 1, 3, 1)  # save, load, source, forget
    reached = {code.co_qualname for code in calls.reached}
    commands = set(bench.part("commands").__all__) - {"place", "next_song", "previous_song"}
    refused = {"record", "listen", "temperature"} if bench.data.CHIP == "rp2040" else set()
    assert commands - reached == refused
    assert {"Store.autosave", "Journal._append", "Gestures.forget"} <= reached
    assert ("SlotsPage.take" in reached) == ("select" in bench.panel.switches)
    print(f"\n{name}", *map(told, (calls.deepest, calls.exposed, calls.ticked)), sep="\n")
    assert len(calls.deepest) <= MOST_CALLS, told(calls.deepest)
    both = calls.exposed + calls.ticked
    assert len(both) <= MOST_WITH_A_TICK_ON_TOP[bench.data.CHIP], told(both)


@pytest.mark.long
@pytest.mark.parametrize("port", ["virtual:pico", "virtual:pico2"])
def test_what_the_computer_asks_of_the_board_is_shallow(tmp_path, monkeypatch, port):
    monkeypatch.setenv("MEMLNAUT_VIRTUAL_FLASH", str(tmp_path))
    model, mapping = tmp_path / "pad.nisps", tmp_path / "mapping.nisps"
    quick = ("--hidden", 2, "--epochs", 1, "--activation", "tanh")
    with Calls().watching() as calls:
        succeed("train", PAD, "--inputs", 2, *quick, "--out", model, "--port", port)
        succeed("push", model, "--port", port)
        succeed("pull", mapping, "--port", port)
        succeed("push", mapping, "--port", port)
    assert "_link" in {code.co_name for code in calls.reached}
    assert len(calls.deepest) <= MOST_CALLS, told(calls.deepest)


@pytest.mark.long
def test_what_the_studio_asks_of_a_pico_is_shallow(tmp_path, monkeypatch):
    monkeypatch.setenv("MEMLNAUT_VIRTUAL_FLASH", str(tmp_path))
    with Calls().watching() as calls, instrument("virtual:pico") as board:
        tour = Tour(board)
        tour.teach()
        tour.draw(1)
        tour.keep_songs()
        songs.apply_chart(board, "gm")
        songs.delete(board, "b")
    assert {"rename", "Mapper.change_like"} <= {code.co_qualname for code in calls.reached}
    assert len(calls.deepest) <= MOST_CALLS, told(calls.deepest)


@pytest.mark.parametrize("name", board_names())
@pytest.mark.parametrize(
    "source", ["joystick", *(pytest.param(s, marks=pytest.mark.long) for s in ("midi", "sensor"))]
)
def test_no_frame_of_a_tick_comes_from_the_heap(tmp_path, name, source):
    bench = booted(name, tmp_path)
    if name == "memlnaut" and source == "joystick":  # and so it listens too
        bench.execute("axis(3, feature='energy')")
        source = "both"
    bench.execute(f"source({source!r}); pedal(True); smoothing(0.3); noise(0.1); focus(1, 2)")
    bench.execute("thru(True); usb(True); route(5, nrpn=1); route(6, bend=True)")
    bench.execute("route(3, steps=3, curve='exp'); axis(1, invert=True)")
    bench.run_ms(200)
    bench.part("autosave").Autosave.save = lambda _: None  # writing a file must allocate
    if screen := bench.instrument.screen:  # and so must building a menu
        screen._pages[1:] = map(screen._new_menu, (1, 2))
        screen._keep_menu = lambda _: None
    with Calls().watching() as calls:
        play_everything(bench)
        bench.panel.midi_in([0xB0, 64, 127, 0x80, 60, 0, 0xB0, 64, 0, 123, 0])
        for _ in range(3 * ("select" in bench.panel.switches)):
            bench.panel.turn(1)
            bench.run_ms(100)
    wanted = {"Ticker.tick", "Mapper.dislike", "Design._fine", "Routes._uncurved", "Thru._expect"}
    wanted |= {"Keys._unvoiced_key"} if name == "memlnaut" else set()
    assert wanted <= {code.co_qualname for code in calls.reached}
    assert calls.heap_frames() == {}


def test_frames_are_read_as_the_interpreter_reads_them():
    """A frame is the locals, the deepest stack of values, and three words for each handler."""
    small = "def read(a, b):\n    return a + b\n"
    wide = f"def wide({', '.join('abcdefghijklmnopqr')}):\n    return a\n"
    guarded = "def read(a):\n    try:\n        a()\n    finally:\n        pass\n"
    frames = frames_by_line(small + wide + guarded)
    assert (frames[1], frames[3]) == (2 + 2, 18 + 1)
    assert 1 + 3 < frames[5] <= MOST_FRAME_WORDS


@pytest.mark.parametrize(
    "path", sorted((FIRMWARE / "memlnaut" / "commands").glob("[a-z]*.py")), ids=lambda p: p.stem
)
def test_a_command_is_fetched_in_pieces_that_fit_a_heap_full_of_holes(path):
    source = path.read_text()
    code = [block.code for block in parse(compile_source(source, path.name, "armv6m")).blocks]
    constants = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Constant)]
    texts = [node.value for node in constants if isinstance(node.value, (str, bytes))]
    assert max(map(len, code + texts)) <= LARGEST_PIECE
