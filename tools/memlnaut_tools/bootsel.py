"""The USB drive that an RP2040 or RP2350 shows in BOOTSEL mode."""

import os
import re
import string
import sys
from dataclasses import dataclass
from pathlib import Path

from memlnaut_tools.errors import CommandError

WAY_IN = (
    "On a MEMLNaut, hold boot select and press reset. On a Pico, hold BOOTSEL while plugging it in"
)
_INFO = "INFO_UF2.TXT"
_CHIPS = {b"RPI-RP2": "rp2040", b"RP2350": "rp2350"}


@dataclass(frozen=True)
class Drive:
    path: Path
    chip: str

    def copy(self, image: bytes) -> None:
        sent = False
        try:
            with (self.path / "micropython.uf2").open("wb") as file:
                file.write(image)
                file.flush()
                sent = True
                os.fsync(file.fileno())
        except OSError as error:
            # The chip restarts on the last block, which can be before the copy is acknowledged.
            # Whether it took the image then shows in whether its serial port appears.
            if not sent:
                raise CommandError(f"cannot copy to {self.path}: {error.strerror}") from error


def mount_points(platform: str = sys.platform, root: Path = Path("/")) -> list[Path]:
    if platform == "win32":
        return [Path(f"{letter}:\\") for letter in string.ascii_uppercase[2:]]
    if platform == "darwin":
        return sorted(root.glob("Volumes/*"))
    try:
        mounts = [line.split() for line in (root / "proc/mounts").read_bytes().splitlines()]
    except OSError:
        return []
    # The kernel writes a space in a name as \040. WSL mounts Windows' drives as drvfs or 9p.
    return [
        Path(os.fsdecode(re.sub(rb"\\([0-7]{3})", lambda code: bytes([int(code[1], 8)]), place)))
        for _, place, kind, *_ in mounts
        if kind in (b"vfat", b"msdos", b"drvfs", b"9p")
    ]


def find_drive(folder: Path | None) -> Drive:
    """The drive at `folder`, or else the only one that is mounted."""
    drives = [
        drive for path in ([folder] if folder else mount_points()) if (drive := _drive(path))
    ]
    if len(drives) > 1:
        places = " and ".join(str(drive.path) for drive in drives)
        raise CommandError(f"more than one board waits, at {places}: choose with --drive")
    if drives:
        return drives[0]
    if folder:
        raise CommandError(f"{folder} is not a BOOTSEL drive: no {_INFO} there names an RP2 chip")
    raise CommandError(
        f"no BOOTSEL drive found. {WAY_IN}. Then open the drive that appears (or name it with "
        "--drive). If the board has MicroPython already, use `memlnaut deploy`"
    )


def _drive(path: Path) -> Drive | None:
    try:
        board = re.search(rb"^Board-ID: *(\S+)", (path / _INFO).read_bytes(), re.MULTILINE)
    except OSError:
        return None
    return Drive(path, _CHIPS[board[1]]) if board and board[1] in _CHIPS else None
