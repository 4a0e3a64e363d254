"""The SD card, through the firmware's driver, on images that other tools made."""

import json
import re
from pathlib import Path

import pytest
from card_images import START, Image
from firmware_bench import booted
from memlnaut_tools.formats import cpp
from memlnaut_tools.formats.models import read_model, to_network
from memlnaut_tools.paths import ENGINES
from memlnaut_tools.virtual import VirtualBoard
from performance import sound_at
from unix_board import DeviceError, UnixBoard

MODELS = Path(__file__).parents[1] / "tools" / "formats" / "models"
TR8S = (MODELS / "tr8s.bin").read_bytes()
SONGS = ["a/b", "größe 音", "pad", "x" * 32]


@pytest.fixture
def image(tmp_path):
    image = Image(tmp_path / "card.img")
    image.mtool("mmd", "::tr8s", "::pafsynth")
    image.put("tr8s/1.bin", TR8S)
    image.put("tr8s/._1.bin", b"a Mac's")
    image.put("tr8s/slots.txt", b"1\r\n")
    image.put("pafsynth/A long name.bin", (MODELS / "pafsynth.bin").read_bytes())
    return image


@pytest.fixture(params=["shim", "micropython"])
def power_up(request, tmp_path):
    """Gives a board with a flash of its own, and that image in its socket."""

    def power_up(name, image):
        if request.param == "shim":
            board, path = VirtualBoard("memlnaut", tmp_path / name, meter="off"), image.path
            request.addfinalizer(board.panel.pull_card)
        else:
            board = UnixBoard(request.getfixturevalue("micropython"), "memlnaut", tmp_path / name)
            request.addfinalizer(board.close)
            board.execute(f"import vfs; vfs.mount(vfs.VfsPosix({str(tmp_path)!r}), '/host')")
            path = "/host/" + image.path.name
        board.boot()
        board.panel.insert_card(str(path))
        return board

    return power_up


@pytest.fixture
def bench(tmp_path, image):
    bench = booted("memlnaut", tmp_path / "flash")
    bench.panel.insert_card(image.path)
    yield bench
    bench.panel.pull_card()


def slot_files(folder):
    return {path.name: path.read_bytes() for path in (folder / "slots").iterdir()}


def test_a_cpp_model_plays_on_the_controllers_that_it_names(power_up, image, tmp_path):
    board = power_up("flash", image)
    assert board.evaluate("card()") == ["pafsynth/A long name", "tr8s/1"]
    board.execute("card('pafsynth/A long name'); card('tr8s/1.bin'); card('tr8s/1')")
    assert board.evaluate("slots()") == ["pafsynth A long name", "tr8s 1", "tr8s 1-2"]
    board.synth.controls.clear()
    board.execute("stop(); start(); move(0.25, 0.5, 1)")
    board.run_ms(100)
    wanted = read_model(MODELS / "tr8s.bin").predict([0.25, 0.5, 1] + [1.1 / 7] * 7)
    heard = {(10, 20 + n): 127 * value for n, value in enumerate(wanted)}
    assert board.synth.controls == pytest.approx(heard, abs=0.51)


@pytest.mark.parametrize("origin", [{}, {"enum_bytes": 4}, {"tag": None}], ids=str)
def test_the_board_reads_a_model_as_the_command_does(bench, origin):
    network = to_network(read_model(MODELS / "tr8s.bin"))
    network.metadata["cpp"].update(origin)
    (bench.flash.folder / "model").write_bytes(cpp.to_bytes(network))
    net = bench.part("card.cpp_model").read(bench.flash.open("model", "rb"))
    assert list(net.get_weights()) == network.parameters().tolist()
    assert net.metadata == cpp.parse(Path(), cpp.to_bytes(network)).metadata


@pytest.mark.parametrize(
    "data",
    [
        b"",
        TR8S[:-1],
        b"MEML\2" + TR8S[5:],
        b"\xff" * 99,
        TR8S[:-4] + b"\xff" * 4,
        TR8S[:118] + b"\7" + TR8S[119:],
    ],
    ids=range(6),
)
def test_a_bad_model_is_refused_and_changes_nothing(bench, image, data):
    image.put("bad.bin", data)
    bench.panel.insert_card(image.path)
    with pytest.raises(ValueError, match="Cannot play 'bad'"):
        bench.execute("card('bad')")
    with pytest.raises(ValueError, match="no model 'missing'"):
        bench.execute("card('missing')")
    assert not list(bench.flash.folder.iterdir())


@pytest.mark.parametrize("is_old", [False, True], ids=["SDHC, FAT32", "SD, FAT16"])
def test_every_song_goes_to_another_board_by_a_backup(power_up, tmp_path, is_old):
    image = Image(tmp_path / "card.img", *(16, 16) * is_old)
    first = power_up("first", image)
    first.execute(f"panel.socket.is_high_capacity = {not is_old}; route(channel=9); rate(0)")
    for number, name in enumerate(SONGS):
        first.execute(f"move({number / 4}, 0); like(); save({name!r}, program={number})")
    first.execute(
        "setlist('pad', 'a/b'); move(1, 1); like(); backup(); backup(); panel.pull_card()"
    )
    image.check()
    lines = image.get("memlnaut-backups/2/contents.txt").decode().splitlines()
    name, file = json.loads(lines[3])
    assert (
        image.get(f"memlnaut-backups/2/{file}") == slot_files(tmp_path / "first")[f"{name}.nisps"]
    )

    second = power_up("second", image)
    second.execute("restore(); restore(1)")
    assert slot_files(tmp_path / "second") == slot_files(tmp_path / "first")
    assert second.evaluate("slots(), copies(), setlist()") in (
        (SONGS, ["unsaved-1"], ["pad", "a/b"]),
        [SONGS, ["unsaved-1"], ["pad", "a/b"]],
    )
    second.panel.midi_in([0xC0, 1])
    second.run_ms(300)
    assert second.evaluate("len(likes())") == 2 and (9, 14) in second.synth.controls


def test_a_restore_loses_nothing_and_passes_a_damaged_file_by(bench, image):
    bench.execute("rate(0); save('spoilt'); save('gone'); save('pad'); backup()")
    bench.execute("like(); save(); move(0, 0); like(); delete('gone'); delete('spoilt')")
    image.put("memlnaut-backups/1/3-spoilt.nisps", b"NISP")
    bench.panel.insert_card(image.path)
    said = bench.say("restore()")
    assert "2 songs" in said and "1 that they replaced" in said and "['spoilt']" in said
    bench.power_cycle()
    assert len(bench.likes()) == 2 and bench.evaluate("slots()") == ["gone", "pad"]
    for slot, likes in (("replaced-1", 1), ("pad", 0)):
        bench.execute(f"load({slot!r})")
        assert len(bench.likes()) == likes


TROUBLES = {
    "panel.pull_card()": "There is no SD card",
    "panel.socket.blocks_left = 25": "pulled out",
    "panel.socket.waking_ms = 9000": "does not start",
    "panel.socket.fault = 'rejects'": "refused a write",
    "panel.socket.fault = 'forgets'": "did not keep",
    "panel.socket.fault = 'garbles'": "garbled",
    "panel.socket.fault = 'hangs'": "never finished",
}


@pytest.mark.parametrize("trouble", TROUBLES)
def test_trouble_gets_a_notice_and_play_goes_on(power_up, image, trouble):
    board = power_up("flash", image)
    board.execute(f"save('pad'); {trouble}")
    ticks, began = board.evaluate("panel._chip.clock.callbacks, panel._chip.clock.now_us()")
    with pytest.raises((OSError, DeviceError), match=TROUBLES[trouble]):
        board.execute("backup()")
    now = board.evaluate("panel._chip.clock.callbacks, panel._chip.clock.now_us()")
    assert now[0] - ticks >= (now[1] - began) // 5000 - 2
    board.take_output()
    board.execute("status()")
    assert TROUBLES[trouble] in board.take_output()
    assert sound_at(board, 0, 0) != sound_at(board, 1, 1)


def test_a_backup_that_was_cut_short_is_never_restored(bench, image):
    bench.execute("save('pad'); backup(); like(); save(); panel.socket.blocks_left = 60")
    with pytest.raises(OSError, match="No backup was made"):
        bench.execute("backup()")
    bench.panel.insert_card(image.path)
    assert b"2" in image.mtool("mdir", "-b", "::memlnaut-backups")
    assert "backup 1" in bench.say("restore()")


@pytest.mark.parametrize(("kind", "told"), [(7, "is exFAT"), (0x83, "no FAT file system")])
def test_a_card_that_is_not_fat_is_named_and_left_alone(power_up, image, kind, told):
    with image.path.open("r+b") as file:
        file.seek(START * 512)
        file.write(b"\xeb\x76\x90EXFAT   ".ljust(510, b"\0") if kind == 7 else bytes(512))
    image.mark_partition(kind)
    before = image.path.read_bytes()
    with pytest.raises((OSError, DeviceError), match=told):
        power_up("flash", image).execute("backup()")
    assert image.path.read_bytes() == before


def test_a_full_card(power_up, tmp_path):
    image = Image(tmp_path / "card.img", 12, 2)
    free = int(
        image.mtool("mdir", "::").split(b"bytes free")[0].splitlines()[-1].replace(b" ", b"")
    )
    image.put("filler", bytes(free - 3000))
    with pytest.raises((OSError, DeviceError), match="No backup was made.*full"):
        power_up("flash", image).execute("save('pad'); backup()")


def test_the_card_is_worked_from_the_screen(bench):
    def choose(steps):
        for turns in (steps, 1):
            bench.panel.turn(turns)
            bench.panel.flick("select")
        bench.run_ms(600)
        return bench.instrument.notices.all[-1]

    bench.execute("save('pad')")
    bench.panel.turn(2)
    bench.panel.flick("select")
    assert choose(15).startswith("Backup 1 has 1")
    bench.execute("delete('pad')")
    assert choose(1).startswith("1 songs")
    assert "2 C++ models" in choose(1)
    assert choose(2) == "loaded 'tr8s 1'"
    bench.panel.pull_card()
    assert choose(-4) == "There is no SD card"
    assert bench.instrument.notices.faults == 0


def test_selftest(bench, image):
    assert "SD card: ok" in bench.say("selftest(0)")
    image.check()
    assert b"selftest" not in image.mtool("mdir", "::")
    bench.panel.socket.fault = "forgets"
    assert "SD card: FAILED" in bench.say("selftest(0)")
    bench.panel.pull_card()
    assert re.search("SD card: none\n.*selftest passed", bench.say("selftest(0)"), re.DOTALL)


def test_a_backup_has_the_engines_that_were_pushed(bench):
    folder = bench.flash.folder / "engines"
    folder.mkdir()
    for name in ("lost", "changed"):
        (folder / f"{name}.engine").write_bytes((ENGINES / "paf.engine").read_bytes())
    bench.execute("engine('lost'); save('a'); backup(); engine(False)")
    (folder / "lost.engine").unlink()
    (folder / "changed.engine").write_bytes(b"newer")
    bench.execute("restore(); load('a')")
    assert bench.instrument.store.sound.parameters[0] == "formant 1"
    assert (folder / "changed.engine").read_bytes() == b"newer"
