import json
import re

import pytest
from command_line import on_board, refuse, succeed, teach
from memlnaut_tools.link.bundle import firmware_files, library_files
from memlnaut_tools.link.connection import connect
from memlnaut_tools.link.survey import Survey
from memlnaut_tools.paths import FIRMWARE, LIB
from pty_board import PtyBoard


def deploy(port, *options):
    return succeed("deploy", "--board", "pico2", "--port", port, *options)


def contents(root):
    return {
        path.relative_to(root): path.read_bytes() for path in root.rglob("*") if path.is_file()
    }


def test_a_blank_memlnaut_ends_up_playing(micropython, tmp_path):
    with PtyBoard(micropython, tmp_path / "flash", build="WEACTSTUDIO_RP2350B_CORE") as blank:
        assert "is playing" in succeed("deploy", "--board", "MEMLNaut", "--port", blank.port)
        assert on_board(blank.port, "host.running(), host.info()['board']") == (True, "memlnaut")
    assert not list((blank.root / "lib").rglob("*.py"))


def test_the_virtual_board_takes_the_same_path(virtual_flash):
    assert "with fpu kernels" in deploy("virtual:pico2")
    assert (virtual_flash / "pico2/lib/nisps/kernels/fpu.mpy").exists()
    assert "0 copied" in deploy("virtual:pico2")


def test_unsaved_likes_slots_and_settings_survive(board):
    teach(board.port, (0.1, 0.1, 0.25))
    with connect(board.port, soft_reset=False) as link:
        link.run("save('first'); route(1, cc=74)")
    teach(board.port, (0.9, 0.9, 0.75))
    kept = [board.root / "settings.json", board.root / "slots/first.nisps"]
    before = [path.read_bytes() for path in kept]
    (board.root / "lib/nisps/trainer.mpy").write_bytes(b"an older release")
    deploy(board.port)
    assert on_board(board.port, "host.running(), len(likes())") == (True, 2)
    assert [path.read_bytes() for path in kept] == before


def test_only_what_differs_is_copied(board):
    whole = contents(board.root)
    assert "0 copied" in deploy(board.port)
    damaged = board.root / "lib/nisps/classifier.mpy"
    damaged.write_bytes(damaged.read_bytes()[:-1] + b"?")
    assert "2 copied" in deploy(board.port)  # with main.py, which is always put back last
    assert contents(board.root) == whole


def test_its_own_stale_files_go_and_no_one_elses(board):
    manifest = board.root / "lib/memlnaut-files.json"
    record = json.loads(manifest.read_text())
    record["files"] |= {"/lib/nisps/old/gone.mpy": [], "/notes.txt": []}
    manifest.write_text(json.dumps(record))
    (board.root / "lib/nisps/old").mkdir()
    files = {
        "lib/nisps/old/gone.mpy": b"from the last release",
        "lib/nisps/dataset.py": (LIB / "nisps/dataset.py").read_bytes(),  # as mip leaves it
        "lib/nisps/network.py": b"# edited",
        "lib/nisps/extra.py": b"# in no one's way",
        "nisps.py": b"# hides the package",
        "notes.txt": b"mine",
    }
    for name, data in files.items():
        (board.root / name).write_bytes(data)
    deploy(board.port)
    left = {
        str(path): data for path, data in contents(board.root).items() if data in files.values()
    }
    assert sorted(left) == [
        "lib/nisps/extra.py",
        "lib/nisps/network.py.bak",
        "nisps.py.bak",
        "notes.txt",
    ]
    assert not (board.root / "lib/nisps/old").exists()


def test_each_main_that_is_not_ours_is_kept(board):
    for text, copy in (("first = 1", "main.py.bak"), ("second = 2", "main.py.bak2")):
        (board.root / "main.py").write_text(text)
        assert f"kept as /{copy}." in deploy(board.port)
        assert (board.root / copy).read_text() == text
    assert (board.root / "main.py.bak").read_text() == "first = 1"
    assert (board.root / "main.py").read_bytes() == (FIRMWARE / "main.py").read_bytes()


@pytest.mark.parametrize(
    ("name", "bed", "message"),
    [
        ("pico", {"build": "RPI_PICO2"}, "has an RP2040, but this is .* RP2350"),
        ("memlnaut", {"build": "RPI_PICO2"}, "48 GPIOs, but this MicroPython build has 30"),
        ("pico2", {"build": "WEACTSTUDIO_RP2350B_CORE"}, "30 GPIOs, but"),
        ("pico2", {"build": "RPI_PICO2", "flash_blocks": 40}, "152 KB of flash free, and"),
    ],
)
def test_the_wrong_board_is_refused_untouched(micropython, tmp_path, name, bed, message):
    with PtyBoard(micropython, tmp_path / "flash", **bed) as blank:
        assert re.search(message, refuse("deploy", "--board", name, "--port", blank.port))
    assert not list(blank.root.iterdir())


def test_a_back_end_that_cannot_run_is_refused():
    said = refuse("deploy", "--board", "pico2", "--port", "virtual:pico2", "--backend", "rom")
    assert "use --backend fpu or viper" in said


def test_a_forced_back_end_sticks_until_the_next_deploy(board):
    preferred = "__import__('nisps.kernels.preferred').kernels.preferred.BACKEND"
    deploy(board.port, "--backend", "viper")
    board.power_cycle()
    assert on_board(board.port, preferred) == "viper"
    deploy(board.port)
    assert on_board(board.port, preferred) is None


@pytest.mark.parametrize("count", [14_000, 45_000, 110_000])
def test_a_cut_link_leaves_a_prompt_and_a_second_run_mends_it(board, count):
    whole = contents(board.root)
    for path in board.root.glob("lib/nisps/**/*.mpy"):
        path.write_bytes(b"an older release")
    board.cut_after(count)
    assert "Lost the link" in refuse("deploy", "--board", "pico2", "--port", board.port)
    board.power_cycle()
    with connect(board.port, soft_reset=False) as link:
        assert link.evaluate("1 + 1") == 2
    assert "is playing" in deploy(board.port)
    assert contents(board.root) == whole


def test_firmware_that_does_not_start_is_reported(board):
    (board.root / "array.py").write_text("raise ImportError('not the real one')")
    said = refuse("deploy", "--board", "pico2", "--port", board.port)
    assert "did not start" in said and "not the real one" in said


@pytest.mark.parametrize(
    ("chip", "arch", "name", "fast"),
    [
        ("rp2350", "armv7emsp", "memlnaut", {"fpu"}),
        ("rp2040", "armv6m", "pico", {"rom"}),
        ("rp2350", "rv32imc", "pico2", set()),
    ],
)
def test_everything_compiles_for_each_chip_with_only_its_back_ends(chip, arch, name, fast):
    found = Survey((1, 29, 0), chip, chip, arch, 4096, 0)
    files = library_files(found, None) | firmware_files(found, name)
    assert {kind for kind in ("fpu", "rom") if any(kind in path for path in files)} == fast
    assert "/lib/nisps/kernels/viper.mpy" in files
