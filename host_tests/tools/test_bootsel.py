import errno
import os
from pathlib import Path

import pytest
from memlnaut_tools import bootsel
from memlnaut_tools.errors import CommandError


def make_drive(folder, board_id):
    folder.mkdir(parents=True)
    info = f"UF2 Bootloader v3.0\r\nModel: Raspberry Pi\r\nBoard-ID: {board_id}\r\n"
    (folder / "INFO_UF2.TXT").write_bytes(info.encode())
    return folder


def test_linux_looks_at_mounted_fat_volumes(tmp_path):
    (tmp_path / "proc").mkdir()
    (tmp_path / "proc/mounts").write_text(
        "/dev/sda2 / ext4 rw 0 0\n/dev/sdb1 /media/jo\\040b/RPI-RP2 vfat rw 0 0\n"
    )
    assert bootsel.mount_points("linux", tmp_path) == [Path("/media/jo b/RPI-RP2")]


def test_macos_looks_in_volumes(tmp_path):
    drive = make_drive(tmp_path / "Volumes/NO NAME", "RP2350")
    assert bootsel.mount_points("darwin", tmp_path) == [drive]


def test_windows_looks_at_drive_letters_but_not_floppies():
    places = [str(path) for path in bootsel.mount_points("win32")]
    assert (places[0], places[-1], len(places)) == ("C:\\", "Z:\\", 24)


def test_the_one_rp2_drive_is_found_among_others(tmp_path, monkeypatch):
    mounted = [tmp_path, make_drive(tmp_path / "feather", "SAMD21G18A-Feather-v0")]
    monkeypatch.setattr(bootsel, "mount_points", lambda: mounted)
    with pytest.raises(CommandError, match="boot select and press reset.*hold BOOTSEL"):
        bootsel.find_drive(None)

    mounted.append(make_drive(tmp_path / "pico", "RPI-RP2"))
    assert bootsel.find_drive(None) == bootsel.Drive(tmp_path / "pico", "rp2040")

    mounted.append(make_drive(tmp_path / "pico2", "RP2350"))
    with pytest.raises(CommandError, match="pico and .*pico2: choose with --drive"):
        bootsel.find_drive(None)
    assert bootsel.find_drive(tmp_path / "pico2").chip == "rp2350"


def test_a_drive_that_vanishes_after_the_last_block_is_no_failure(tmp_path, monkeypatch):
    def vanish(descriptor):
        raise OSError(errno.EIO, "Input/output error")

    monkeypatch.setattr(os, "fsync", vanish)
    bootsel.Drive(tmp_path, "rp2040").copy(b"image")
    assert (tmp_path / "micropython.uf2").read_bytes() == b"image"


def test_a_drive_that_vanishes_before_the_copy_is_one(tmp_path):
    with pytest.raises(CommandError, match="cannot copy to"):
        bootsel.Drive(tmp_path / "unplugged", "rp2040").copy(b"image")
