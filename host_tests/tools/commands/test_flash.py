"""A folder stands for the BOOTSEL drive, and a server on loopback for the download site."""

import io
import struct
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from memlnaut_tools.commands import flash as command
from pty_board import PtyBoard

RP2040, ABSOLUTE, RP2350, RISC_V, SAMD21 = (
    0xE48BFF56,
    0xE48BFF57,
    0xE48BFF59,
    0xE48BFF5A,
    0x68ED2B88,
)


def block(family, number, total):
    address = 0x10000000 + 256 * number
    head = struct.pack("<4s7I", b"UF2\n", 0x9E5D5157, 0x2000, address, 256, number, total, family)
    return head.ljust(508, bytes([number])) + struct.pack("<I", 0x0AB16F30)


def image(family, blocks=3):
    first = block(ABSOLUTE, 0, 2) if family in (RP2350, RISC_V) else b""
    return first + b"".join(block(family, number, blocks) for number in range(blocks))


@pytest.fixture
def rig(tmp_path, monkeypatch):
    site, drive = tmp_path / "site", tmp_path / "drive"
    site.mkdir()
    drive.mkdir()
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=site))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    rig = SimpleNamespace(server=server, deployed=[], appears=["new"], real_deploy=command.deploy)

    def copied():
        return [path.read_bytes() for path in drive.glob("*.uf2")]

    def publish(build, data):
        (site / f"{build}-20260824-v1.29.0.uf2").write_bytes(data)

    def flash(board, *options, board_id="RP2350", typed=None):
        (drive / "INFO_UF2.TXT").write_text(f"UF2 Bootloader v1.0\nBoard-ID: {board_id}\n")
        mirror = f"http://127.0.0.1:{server.server_port}/"
        arguments = ["--board", board, "--drive", drive, "--mirror", mirror, "--wait", 0, *options]
        return CliRunner().invoke(
            command.flash, map(str, arguments), typed, catch_exceptions=False
        )

    # Another board is attached throughout. Ours has a port only once it has an image.
    monkeypatch.setattr(command, "attached", lambda: ["other", *rig.appears * len(copied())])
    monkeypatch.setattr(command, "deploy", lambda **options: rig.deployed.append(options))
    rig.copied, rig.publish, rig.flash = copied, publish, flash
    yield rig
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize(
    "board, board_id, build, family",
    [
        ("memlnaut", "RP2350", "WEACTSTUDIO_RP2350B_CORE", RP2350),
        ("pico2", "RP2350", "RPI_PICO2", RP2350),
        ("pico", "RPI-RP2", "RPI_PICO", RP2040),
    ],
)
def test_each_board_gets_its_own_build_and_is_deployed(rig, board, board_id, build, family):
    rig.publish(build, image(family))
    assert rig.flash(board, board_id=board_id).exit_code == 0
    assert rig.copied() == [image(family)]
    assert rig.deployed == [{"board": board, "port": "new"}]


@pytest.mark.parametrize("family", [RP2350, RISC_V])
def test_a_given_image_needs_no_download(rig, tmp_path, family):
    (tmp_path / "mine.uf2").write_bytes(image(family))
    result = rig.flash("pico2", "--uf2", tmp_path / "mine.uf2")
    assert result.exit_code == 0 and "Downloading" not in result.output
    assert rig.copied() == [image(family)]


def test_a_blank_board_ends_up_playing(rig, micropython, tmp_path, monkeypatch):
    monkeypatch.setattr(command, "deploy", rig.real_deploy)
    rig.publish("RPI_PICO2", image(RP2350))
    with PtyBoard(micropython, tmp_path / "flash", heap="8M", build="RPI_PICO2") as board:
        rig.appears = [board.port]
        result = rig.flash("pico2")
    assert result.exit_code == 0 and "is playing" in result.output, result.output
    assert (board.root / "main.py").is_file()


class Terminal(io.BytesIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(
    "typed, options, asked, written",
    [
        (Terminal(b"y\n"), [], True, True),
        (Terminal(b"n\n"), [], True, False),
        (Terminal(b"\n"), [], True, False),
        (Terminal(b""), [], True, False),
        (Terminal(b""), ["--yes"], False, True),
        (None, [], False, True),
    ],
)
def test_it_warns_of_the_samples_and_asks_at_a_terminal(rig, typed, options, asked, written):
    rig.publish("WEACTSTUDIO_RP2350B_CORE", image(RP2350))
    result = rig.flash("memlnaut", *options, typed=typed)
    assert "samples" in result.output and ("Go on?" in result.output) == asked
    assert len(rig.copied()) == len(rig.deployed) == written == (result.exit_code == 0)


def test_the_help_gives_the_memlnauts_way_into_bootsel():
    shown = " ".join(CliRunner().invoke(command.flash, ["--help"]).output.split())
    assert "hold boot select and press reset" in shown


def test_the_board_is_never_guessed(rig, tmp_path):
    result = CliRunner().invoke(command.flash, ["--drive", str(tmp_path)])
    assert result.exit_code == 2 and "--board" in result.output


def assert_refused(rig, result, *words):
    assert result.exit_code == 1
    for word in words:
        assert word in result.output.splitlines()[-1]
    assert rig.copied() == rig.deployed == []


def test_a_drive_of_the_other_chip_is_left_alone(rig):
    rig.publish("RPI_PICO", image(RP2040))
    assert_refused(rig, rig.flash("pico"), "a Pico has an RP2040", "has an RP2350")


@pytest.mark.parametrize(
    "data, cause",
    [
        (image(RP2040), "is for RP2040, but the board has an RP2350"),
        (image(SAMD21), "is for another kind of chip"),
        (block(ABSOLUTE, 0, 2), "is for another kind of chip"),
        (image(RP2350)[:-512], "2 of 3 blocks"),
        (image(RP2350)[:-1], "cut short"),
        (image(RP2350)[:-1] + b"\0", "damaged at byte 1536"),
        (b"<html>Sign in to this network</html>", "not a UF2 file"),
        (b"", "not a UF2 file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_image_is_not_copied(rig, tmp_path, data, cause):
    (tmp_path / "mine.uf2").write_bytes(data)
    assert_refused(rig, rig.flash("pico2", "--uf2", tmp_path / "mine.uf2"), "mine.uf2", cause)
    rig.publish("RPI_PICO2", data)
    assert_refused(rig, rig.flash("pico2"), "download failed", cause, "--uf2")


def test_a_failed_download_says_where_to_get_the_file(rig):
    advice = "micropython.org/download/WEACTSTUDIO_RP2350B_CORE/", "--uf2"
    assert_refused(rig, rig.flash("memlnaut"), "not found", *advice)
    rig.server.shutdown()
    rig.server.server_close()
    assert_refused(rig, rig.flash("memlnaut"), "refused", *advice)


@pytest.mark.parametrize(
    "appears, advice", [([], "memlnaut deploy --board pico2"), (["a", "b"], "a and b both")]
)
def test_no_port_is_taken_on_a_guess(rig, appears, advice):
    rig.publish("RPI_PICO2", image(RP2350))
    rig.appears = appears
    result = rig.flash("pico2")
    assert result.exit_code == 1 and advice in result.output
    assert rig.deployed == []
